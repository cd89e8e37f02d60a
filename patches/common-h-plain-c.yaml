when: { version: ">=2.18, <2.20" }
why: common.h gives an enum a base type, which C allows only from C23
maybe_fixed: true
replace:
  - file: tensorflow/lite/core/c/common.h
    find: "typedef enum TfLiteQuantizationType : int {"
    with: "typedef enum TfLiteQuantizationType {"
