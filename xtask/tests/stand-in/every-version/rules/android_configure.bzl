"""Takes the Android settings, and the choice of compiler, from the environment, as TensorFlow does."""

_NEEDED = ["ANDROID_NDK_API_LEVEL", "ANDROID_NDK_HOME", "ANDROID_NDK_VERSION", "ANDROID_SDK_HOME", "ANDROID_SDK_API_LEVEL", "ANDROID_BUILD_TOOLS_VERSION"]

def _impl(ctx):
    complete = all([ctx.os.environ.get(name) for name in _NEEDED])
    if ctx.os.environ.get("ANDROID_NDK_VERSION") == "26":
        fail("this NDK has another clang than the rule names")
    ctx.file("BUILD", "")
    ctx.file("android.bzl", "API_LEVEL = %r\nDOWNLOADS_CLANG = %r\n" % (
        ctx.os.environ["ANDROID_NDK_API_LEVEL"] if complete else None,
        ctx.os.environ.get("USE_HERMETIC_CC_TOOLCHAIN") == "1",
    ))

android_configure = repository_rule(implementation = _impl, environ = _NEEDED + ["USE_HERMETIC_CC_TOOLCHAIN"])
