when: { target: linux-gpu, version: ">=2.12, <2.19" }
why: The GPU delegate links Android's libnativewindow, which Linux lacks
maybe_fixed: true
replace:
  - file: tensorflow/lite/delegates/gpu/build_defs.bzl
    find: "}) + nativewindow_linkopts()"
    with: "})"
