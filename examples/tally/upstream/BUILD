genrule(
    name = "version",
    outs = ["include/tally/version.h"],
    cmd = "echo '#define TALLY_VERSION 1' > $@",
)

cc_library(
    name = "tally",
    srcs = ["src/tally.cc"],
    hdrs = [
        "include/tally/tally.h",
        ":version",
    ],
    strip_include_prefix = "include",
    deps = ["@digits"],
)

cc_binary(
    name = "tally-cli",
    srcs = ["src/main.cc"],
    deps = [":tally"],
)
