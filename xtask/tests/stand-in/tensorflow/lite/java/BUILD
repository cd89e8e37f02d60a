load("//rules:containers.bzl", "aar")
load("//rules:library.bzl", "library")

exports_files(["AndroidManifest.xml"])

library(name = "tensorflowlite_jni", srcs = ["//tensorflow/lite/c:c_api.cc"])

library(name = "tensorflowlite_gpu_jni", srcs = ["//tensorflow/lite/delegates/gpu:delegate.cc"])

aar(name = "tensorflow-lite", library = ":tensorflowlite_jni")

aar(name = "tensorflow-lite-gpu", library = ":tensorflowlite_gpu_jni")
