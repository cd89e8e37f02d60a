package org.checkerframework.checker.nullness.qual;

/** Lets javac record this name in the classes, where Kotlin looks for it on types. It does not ship. */
@java.lang.annotation.Target({java.lang.annotation.ElementType.TYPE_USE, java.lang.annotation.ElementType.TYPE_PARAMETER})
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
public @interface NonNull {}
