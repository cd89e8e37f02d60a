// tflite::CreateOpResolver();
