load(":library.bzl", "triple")

triple(name = "triple")

# Bazel 6 looks up --cpu here even though the platform picks the toolchain.
cc_toolchain_suite(
    name = "any_cpu",
    toolchains = {cpu: "@toolchain//:linux_x86_64_clang" for cpu in ["aarch64", "darwin", "darwin_x86_64", "k8"]},
    visibility = ["//visibility:public"],
)
