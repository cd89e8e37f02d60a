load("//rules:library.bzl", "library", "static_library")
load(":build_defs.bzl", "gpu_linkopts")

package(default_visibility = ["//visibility:public"])

exports_files(["delegate.cc", "metal_delegate.cc", "metal_delegate.h"])

filegroup(name = "headers", srcs = glob(["*.h"]))

static_library(name = "delegate", srcs = ["delegate.cc"], linkopts = gpu_linkopts())

cc_library(name = "gl_delegate", srcs = ["gl_delegate.cc"], deps = ["//tensorflow/lite:headers", "@com_google_absl//:base"])

library(name = "tensorflow_lite_gpu_dylib", srcs = ["metal_delegate.cc"], deps = ["@cpuinfo"])
