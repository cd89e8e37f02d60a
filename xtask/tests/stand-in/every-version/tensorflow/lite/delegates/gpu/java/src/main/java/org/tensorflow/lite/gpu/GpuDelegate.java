package org.tensorflow.lite.gpu;

public class GpuDelegate {
  @androidx.annotation.Nullable org.tensorflow.lite.InterpreterApi interpreter;
}
