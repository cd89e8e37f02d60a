#pragma once
#include "tensorflow/lite/core/c/c_api_types.h"

API TfLiteStatus TfLiteGpuDelegateCreate(void);
API TfLiteStatus TfLiteGpuDelegateDelete(void);
API TfLiteStatus TfLiteGpuDelegateBindBufferToTensor(void);
