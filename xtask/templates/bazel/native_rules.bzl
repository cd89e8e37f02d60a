"""The C++ rules, as Bazel has them built in up to version 8."""

load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "artifact_name_pattern", "env_entry", "env_set", "feature", "flag_group", "flag_set", "tool_path")

def _binary(**attributes):
    native.cc_binary(**attributes)

def _library(**attributes):
    native.cc_library(**attributes)

def _toolchain(**attributes):
    native.cc_toolchain(**attributes)

def _suite(**attributes):
    native.cc_toolchain_suite(**attributes)

cc = struct(
    ConfigInfo = CcToolchainConfigInfo,
    Info = CcInfo,
    artifact_name_pattern = artifact_name_pattern,
    binary = _binary,
    common = cc_common,
    env_entry = env_entry,
    env_set = env_set,
    feature = feature,
    flag_group = flag_group,
    flag_set = flag_set,
    library = _library,
    suite = _suite,
    tool_path = tool_path,
    toolchain = _toolchain,
)
