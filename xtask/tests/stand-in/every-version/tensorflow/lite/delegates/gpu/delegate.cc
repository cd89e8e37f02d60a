#include "tensorflow/lite/delegates/gpu/delegate.h"

TfLiteStatus TfLiteGpuDelegateV2Create(void) { return kTfLiteOk; }
TfLiteStatus TfLiteGpuDelegateV2Delete(void) { return kTfLiteOk; }
TfLiteStatus TfLiteGpuDelegateOptionsV2Default(void) { return kTfLiteOk; }
TfLiteStatus tflite_plugin_create_delegate(void) { return kTfLiteOk; }

#if defined(CL_TARGET_OPENCL_VERSION) && CL_TARGET_OPENCL_VERSION < 300
#error "this version of OpenCL lacks a name that the delegate uses"
#endif
