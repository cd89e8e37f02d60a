"""The C++ rules from Bazel 9. The name is the canonical one, since the upstream may call rules_cc otherwise."""

load("@@rules_cc+//cc:cc_binary.bzl", "cc_binary")
load("@@rules_cc+//cc:cc_library.bzl", "cc_library")
load("@@rules_cc+//cc:cc_toolchain_config_lib.bzl", "artifact_name_pattern", "env_entry", "env_set", "feature", "flag_group", "flag_set", "tool_path")
load("@@rules_cc+//cc/common:cc_common.bzl", "cc_common")
load("@@rules_cc+//cc/common:cc_info.bzl", "CcInfo")
load("@@rules_cc+//cc/toolchains:cc_toolchain.bzl", "cc_toolchain")
load("@@rules_cc+//cc/toolchains:cc_toolchain_config_info.bzl", "CcToolchainConfigInfo")

cc = struct(
    ConfigInfo = CcToolchainConfigInfo,
    Info = CcInfo,
    artifact_name_pattern = artifact_name_pattern,
    binary = cc_binary,
    common = cc_common,
    env_entry = env_entry,
    env_set = env_set,
    feature = feature,
    flag_group = flag_group,
    flag_set = flag_set,
    library = cc_library,
    suite = None,
    tool_path = tool_path,
    toolchain = cc_toolchain,
)
