#include "tensorflow/lite/delegates/gpu/delegate.h"

TfLiteStatus TfLiteGpuDelegateV2Create(void) { return kTfLiteOk; }
TfLiteStatus TfLiteGpuDelegateV2Delete(void) { return kTfLiteOk; }
TfLiteStatus TfLiteGpuDelegateOptionsV2Default(void) { return kTfLiteOk; }
