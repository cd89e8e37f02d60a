// BuiltinOpResolverWithoutDefaultDelegates());
