namespace tflite {
}
// tflite::ops::builtin::BuiltinOpResolverWithoutDefaultDelegates());
