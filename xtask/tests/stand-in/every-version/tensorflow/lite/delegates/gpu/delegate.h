#pragma once
#include "tensorflow/lite/core/c/c_api_types.h"

API TfLiteStatus TfLiteGpuDelegateV2Create(void);
API TfLiteStatus TfLiteGpuDelegateV2Delete(void);
API TfLiteStatus TfLiteGpuDelegateOptionsV2Default(void);
API TfLiteStatus tflite_plugin_create_delegate(void);
