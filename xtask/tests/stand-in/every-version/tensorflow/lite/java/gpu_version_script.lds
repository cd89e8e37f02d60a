{ global: JNI_OnLoad; TfLiteGpu*; local: *; };
