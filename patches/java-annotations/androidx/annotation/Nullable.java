package androidx.annotation;

/** Lets javac record this name in the classes, where Kotlin and Android's lint look for it. It does not ship. */
public @interface Nullable {}
