// lite_host MODEL INPUT: runs a model, and stops with its tensors and some hand-made ones in scope.
#include <stdint.h>
#include <stdio.h>

#include "tensorflow/lite/c/c_api.h"

#ifndef OPAQUE
#include "tensorflow/lite/c/common.h"

#define SHAPE(...) (TfLiteIntArray*)(int[]){__VA_ARGS__}
#define TENSOR(id, code, shape, element, ...)                                      \
  element id##_data[] = {__VA_ARGS__};                                             \
  TfLiteTensor id = {.name = #id, .type = code, .dims = shape, .data.raw = (char*)id##_data, .bytes = sizeof id##_data}

TENSOR(f16, 10, SHAPE(1, 2), uint16_t, 0x3c00, 0xc500);
TENSOR(bf16, 19, SHAPE(1, 2), uint16_t, 0x3fc0, 0xc000);
TENSOR(f64, 11, SHAPE(0), double, 2.5);
TENSOR(e4m3, 22, SHAPE(1, 3), uint8_t, 0x38, 0xfe, 0x7f);
TENSOR(e5m2, 23, SHAPE(1, 1), uint8_t, 0x3e);
TENSOR(i2, 20, SHAPE(1, 4), uint8_t, 0xe4);
TENSOR(i4, 18, SHAPE(1, 3), uint8_t, 0xf7, 0x08);
TENSOR(i16, 7, SHAPE(1, 1), int16_t, -300);
TENSOR(i32, 2, SHAPE(2, 2, 2), int32_t, 1, -2, 3, -4);
TENSOR(i64, 4, SHAPE(1, 1), int64_t, INT64_MIN);
TENSOR(u8, 3, SHAPE(1, 1), uint8_t, 200);
TENSOR(u16, 17, SHAPE(1, 1), uint16_t, 65535);
TENSOR(u32, 16, SHAPE(1, 1), uint32_t, UINT32_MAX);
TENSOR(u64, 13, SHAPE(1, 1), uint64_t, UINT64_MAX);
TENSOR(flags, 6, SHAPE(1, 2), uint8_t, 1, 0);
TENSOR(c64, 8, SHAPE(1, 1), float, 1, -2);
TENSOR(c128, 12, SHAPE(1, 1), double, 0.5, 3);
TENSOR(words, 5, SHAPE(1, 2), int32_t, 2, 16, 18, 20, 0x0a786968);
TENSOR(channels, 9, SHAPE(2, 2, 2), int8_t, 2, 4, 2, 4);
TENSOR(empty, 1, SHAPE(2, 0, 3), float, 0);
TENSOR(unallocated, 1, SHAPE(1, 1), float, 0);
TENSOR(wild, 1, SHAPE(1, 1), float, 0);
TENSOR(deep, 1, SHAPE(1000000), float, 0);
TENSOR(huge, 1, SHAPE(2, 2000000000, 2000000000), float, 0);
TENSOR(odd, 99, SHAPE(0), float, 0);
TfLiteAffineQuantization by_row;

static void spoil(void) {
  static struct { int size; float data[2]; } scales = {2, {0.5f, 10}};
  static int zero_points[] = {2, 0, 1};
  by_row = (TfLiteAffineQuantization){(TfLiteFloatArray*)&scales, (TfLiteIntArray*)zero_points, 0};
  channels.quantization = (TfLiteQuantization){kTfLiteAffineQuantization, &by_row};
  unallocated.data.raw = NULL;
  wild.data.raw = (char*)16;
}
#else
static void spoil(void) {}
#endif

const TfLiteTensor *input, *output, *absent, *dangling = (TfLiteTensor*)8;

static int stop(void) { return 0; }

int main(int argc, char** argv) {
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(TfLiteModelCreateFromFile(argv[1]), NULL);
  if (argc != 3 || TfLiteInterpreterAllocateTensors(interpreter) != kTfLiteOk) return 1;
  input = TfLiteInterpreterGetInputTensor(interpreter, 0);
  output = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  // A run may overwrite its input, so it is read again afterwards.
  for (int pass = 0; pass < 2; pass++) {
    if (!fread(TfLiteTensorData(input), TfLiteTensorByteSize(input), 1, fopen(argv[2], "rb"))) return 1;
    if (pass == 0 && TfLiteInterpreterInvoke(interpreter) != kTfLiteOk) return 1;
  }
  spoil();
  return stop();
}
