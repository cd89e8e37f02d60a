cc_library(
    name = "digits",
    srcs = ["parse.cc"],
    hdrs = glob(["public/digits/*.h"]),
    defines = ["DIGITS_BASE=10"],
    includes = ["public"],
    visibility = ["//visibility:public"],
)
