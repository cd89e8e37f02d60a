#include "tensorflow/lite/core/c/c_api_types.h"

// Each kernel is a string, so that a test can see which ones a library has.
#define KERNEL(name) static inline const char* name() { return "kernel of " #name; }
#define AddBuiltin(code, kernel, ...) add(kernel)
#define AddCustom(name, kernel) add(kernel)

KERNEL(ADD) KERNEL(CONV_2D) KERNEL(SOFTMAX) KERNEL(Mfcc)

API void TfLiteListKernels(void (*add)(const char*)) {
  AddBuiltin(BuiltinOperator_ADD, ADD(), 1, 5);
  AddBuiltin(BuiltinOperator_CONV_2D, CONV_2D(),
             /* from */ 1,
             /* to */ 7);
  AddBuiltin(BuiltinOperator_SOFTMAX, SOFTMAX());
  AddCustom("Mfcc", Mfcc());
}
