package org.tensorflow.lite.gpu;

public class GpuDelegateFactory {}
