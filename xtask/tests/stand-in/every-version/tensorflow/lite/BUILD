cc_library(
    name = "headers",
    hdrs = glob(["core/**/*.h", "delegates/**/*.h"]) + [
        "//tensorflow/compiler:mlir/lite/core/c/tflite_types.h",
        "//tensorflow/lite/c:headers",
        "//tensorflow/lite/delegates/gpu:headers",
    ],
    visibility = ["//visibility:public"],
)

exports_files(["core/kernels/register.cc", "delegates/coreml/coreml_delegate.cc", "delegates/coreml/coreml_delegate.h"])
