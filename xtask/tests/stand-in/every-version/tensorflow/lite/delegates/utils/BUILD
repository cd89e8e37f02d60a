dict(
    hdrs = ["utils.h"],
    tflite_deps = [
        "//tensorflow/lite/c:c_api_experimental",
    ],
)
