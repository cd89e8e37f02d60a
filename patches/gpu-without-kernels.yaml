when: { target: [android-gpu, linux-gpu], version: ">=2.14" }
why: The GPU delegate depends on the whole C API without using it, so every CPU kernel is compiled and then dropped
maybe_fixed: true
replace:
  - file: tensorflow/lite/delegates/utils/BUILD
    find: "hdrs = [\"utils.h\"],\n    tflite_deps = [\n        \"//tensorflow/lite/c:c_api_experimental\",\n"
    with: "hdrs = [\"utils.h\"],\n    tflite_deps = [\n"
