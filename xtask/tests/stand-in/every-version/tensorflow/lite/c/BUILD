load("//rules:library.bzl", "library")

package(default_visibility = ["//visibility:public"])

exports_files(["c_api.cc", "c_api.h"])

filegroup(name = "headers", srcs = glob(["*.h"]))

SOURCES = ["c_api.cc", "//tensorflow/lite:core/kernels/register.cc"]

[library(name = name, srcs = SOURCES, stem = "tensorflowlite_c", deps = ["@cpuinfo", "@fft2d"]) for name in [
    "shared/tensorflowlite_c",
    "tensorflowlite_c.dll",
]]

# As in TensorFlow, the label is a filegroup, which passes on neither a DLL's import library nor its PDB.
filegroup(name = "tensorflowlite_c", srcs = select({
    "@platforms//os:windows": [":tensorflowlite_c.dll"],
    "//conditions:default": [":shared/tensorflowlite_c"],
}))
