when: { target: [linux-x86_64, linux-arm64, windows-x86_64, macos, ios, android], version: ">=2.12" }
why: The C API leaves XNNPACK off, unlike the Java and Python ones. A caller that adds a delegate gets only that one
replace:
  - file: tensorflow/lite/core/create_op_resolver_with_builtin_ops.cc
    find: "namespace tflite {\n"
    with: |
      namespace tflite {

      // XNNPACK can fail in the middle of a run on dynamic tensors, so a graph that has them is not given to it.
      struct ResolverWithXnnpack : ops::builtin::BuiltinOpResolver {
        ResolverWithXnnpack() {
          for (auto& create : delegate_creators_) {
            create = [upstreams = create](TfLiteContext* context) {
              auto delegate = upstreams(context);
              if (delegate) delegate->flags &= ~kTfLiteDelegateFlagsAllowDynamicTensors;
              return delegate;
            };
          }
        }
      };
  - file: tensorflow/lite/core/create_op_resolver_with_builtin_ops.cc
    find: tflite::ops::builtin::BuiltinOpResolverWithoutDefaultDelegates());
    with: ResolverWithXnnpack());
  - file: tensorflow/lite/core/c/c_api.cc
    find: "tflite::CreateOpResolver();\n"
    with: |
      tflite::CreateOpResolver();
        if (optional_options && (optional_options->use_nnapi || !optional_options->delegates.empty())) {
          // This copies the operators, and not the default delegates.
          std::unique_ptr<tflite::MutableOpResolver> plain(new tflite::MutableOpResolver());
          plain->AddAll(*resolver);
          resolver.swap(plain);
        }
