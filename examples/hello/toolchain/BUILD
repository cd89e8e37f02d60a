# clang and lld for eleven slices. There is no SDK: see sysroot/ for what stands in for each libc.
load(":config.bzl", "slice")

package(default_visibility = ["//visibility:public"])

constraint_setting(name = "hardware", default_constraint_value = ":device")

constraint_value(name = "device", constraint_setting = ":hardware")

constraint_value(name = "simulator", constraint_setting = ":hardware")

filegroup(name = "wrappers", srcs = ["ar.sh", "clang.sh"])

# The versions in these triples are only defaults: `min_os` in the matrix replaces them.
[slice(name, triple) for name, triple in {
    "android_arm": "armv7a-linux-androideabi30",
    "android_arm64": "aarch64-linux-android30",
    "android_x86_64": "x86_64-linux-android30",
    "ios_arm64": "arm64-apple-ios15.0",
    "ios_sim_arm64": "arm64-apple-ios15.0-simulator",
    "ios_sim_x86_64": "x86_64-apple-ios15.0-simulator",
    "linux_arm64": "aarch64-linux-gnu",
    "linux_x86_64": "x86_64-linux-gnu",
    "macos_arm64": "arm64-apple-macos13.0",
    "macos_x86_64": "x86_64-apple-macos13.0",
    "windows_x86_64": "x86_64-pc-windows-msvc",
}.items()]
