load("//rules:containers.bzl", "aar", "jar")
load("//rules:library.bzl", "library")

exports_files(["AndroidManifest.xml"])

[cc_binary(
    name = "libtensorflowlite_%s.so" % name,
    srcs = [source],
    linkopts = ["-Wl,--version-script,$(location %s)" % script, "-Wl,-soname,libtensorflowlite_%s.so" % name],
    linkshared = True,
    deps = ["//tensorflow/lite:headers", script],
) for name, source, script in [
    ("jni", "//tensorflow/lite/c:c_api.cc", "tflite_version_script.lds"),
    ("gpu_jni", "//tensorflow/lite/delegates/gpu:delegate.cc", "gpu_version_script.lds"),
]]

filegroup(name = "java_runtime_srcs", srcs = ["src/main/java/org/tensorflow/lite/Interpreter.java"])

filegroup(name = "java_api_srcs", srcs = ["src/main/java/org/tensorflow/lite/InterpreterApi.java"])

# The upstream's own rule.
library(name = "tensorflowlite_jni", srcs = ["//tensorflow/lite/c:c_api.cc"])

jar(name = "Interpreter")

aar(name = "tensorflow-lite", classes = ":Interpreter", libraries = [":tensorflowlite_jni"])
