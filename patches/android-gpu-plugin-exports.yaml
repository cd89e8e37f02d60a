when: { target: android-gpu, version: ">=2.17" }
why: The GPU AAR's header declares two functions that its library hides
replace:
  - file: tensorflow/lite/java/gpu_version_script.lds
    find: "TfLiteGpu*;"
    with: "TfLiteGpu*; tflite_plugin_*;"
