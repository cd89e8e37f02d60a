load("//rules:library.bzl", "library")

package(default_visibility = ["//visibility:public"])

exports_files(["c_api.cc", "c_api.h"])

filegroup(name = "headers", srcs = glob(["*.h"]))

library(name = "shared/tensorflowlite_c", srcs = ["c_api.cc"], stem = "tensorflowlite_c", deps = ["@cpuinfo"])

# As in TensorFlow, the label is a filegroup, which does not pass on the DLL's import library.
filegroup(name = "tensorflowlite_c", srcs = [":shared/tensorflowlite_c"])
