load("//rules:library.bzl", "library")

package(default_visibility = ["//visibility:public"])

exports_files(["delegate.cc", "metal_delegate.cc", "metal_delegate.h"])

filegroup(name = "headers", srcs = glob(["*.h"]))

library(name = "libtensorflowlite_gpu_delegate.so", srcs = ["delegate.cc"], stem = "tensorflowlite_gpu_delegate")

library(name = "libtensorflowlite_gpu_gl.so", srcs = ["gl_delegate.cc"], stem = "tensorflowlite_gpu_gl")

library(name = "tensorflow_lite_gpu_dylib", srcs = ["metal_delegate.cc"], deps = ["@cpuinfo"])
