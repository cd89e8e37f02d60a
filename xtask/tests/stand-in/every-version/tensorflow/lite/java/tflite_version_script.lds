{ global: JNI_OnLoad; TfLite*; local: *; };
