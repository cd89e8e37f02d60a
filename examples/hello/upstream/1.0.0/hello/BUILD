load("@toolchain//:shared_library.bzl", "shared_library")

shared_library(
    name = "hello",
    srcs = glob(["*.cc", "*.h"]),
    local_defines = ["HELLO_BUILD"],
)
