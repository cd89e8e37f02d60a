package org.tensorflow.lite;

public interface InterpreterApi {
  void run(@org.checkerframework.checker.nullness.qual.NonNull Object input);
}
