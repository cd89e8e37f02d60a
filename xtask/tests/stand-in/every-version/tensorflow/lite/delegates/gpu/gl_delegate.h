#pragma once
#include "absl/base/attributes.h"
#include "tensorflow/lite/core/c/c_api_types.h"

ABSL_DEPRECATED("Use TfLiteGpuDelegateV2Create defined in delegate.h instead.")
API TfLiteStatus TfLiteGpuDelegateCreate(void);
API TfLiteStatus TfLiteGpuDelegateDelete(void);
API TfLiteStatus TfLiteGpuDelegateBindBufferToTensor(void);
#ifndef TFLITE_GPU_BINARY_RELEASE
API TfLiteStatus TfLiteGpuDelegateGetModelMetadata(void);
#endif
