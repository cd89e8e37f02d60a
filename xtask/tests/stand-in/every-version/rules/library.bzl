"""Libraries that honour the minimum OS as the NDK's and Xcode's toolchains do."""

load("@local_config_android//:android.bzl", "API_LEVEL", "DOWNLOADS_CLANG")
load("@toolchain//:shared_library.bzl", "shared_library")

def _triple_impl(ctx):
    triple = ctx.attr.toolchain[cc_common.CcToolchainInfo].target_gnu_system_name
    if "android" in triple and triple.endswith("30"):
        triple = triple.replace("30", API_LEVEL or fail("the NDK and SDK are not configured"))
    if DOWNLOADS_CLANG and triple.endswith("linux-gnu"):
        fail("this would be built by a downloaded clang, not by the host's compiler")
    triple = triple.replace("ios15.0", "ios" + ctx.attr.ios).replace("macos13.0", "macos" + ctx.attr.macos)
    return [platform_common.TemplateVariableInfo({"TRIPLE": triple})]

_triple = rule(implementation = _triple_impl, attrs = {
    "ios": attr.string(),
    "macos": attr.string(),
    "toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
})

def triple(name):
    """Declares $(TRIPLE). Starlark cannot read the two flags, but it can select on their values."""
    choices = {}
    for os in ["ios", "macos"]:
        for version in ["11.0", "12.0"]:
            native.config_setting(name = os + version, values = {os + "_minimum_os": version})
        choices[os] = select({os + "11.0": "11.0", os + "12.0": "12.0", "//conditions:default": "17.0"})
    _triple(name = name, visibility = ["//visibility:public"], **choices)

_FOR_TARGET = {"copts": ["--target=$(TRIPLE)"], "toolchains": ["//rules:triple"]}

def library(name, srcs, stem = None, deps = [], linkopts = []):
    shared_library(
        name = name,
        srcs = srcs,
        stem = stem,
        deps = deps + ["//tensorflow/lite:headers"],
        linkopts = linkopts + ["--target=$(TRIPLE)"],
        visibility = ["//visibility:public"],
        **_FOR_TARGET
    )

def static_library(name, srcs, defines = [], linkopts = []):
    deps = ["//tensorflow/lite:headers"]
    native.cc_library(name = name, srcs = srcs, local_defines = defines, linkopts = linkopts, linkstatic = True, deps = deps, **_FOR_TARGET)
