when: { target: ios-metal, version: "<2.17" }
why: The Metal framework hides TFLGpuDelegateOptionsDefault, which its header declares
replace:
  - file: tensorflow/lite/ios/allowlist_TensorFlowLiteCMetal.txt
    find: _TFLGpuDelegateCreate
    with: "_TFLGpuDelegateOptionsDefault\n_TFLGpuDelegateCreate"
