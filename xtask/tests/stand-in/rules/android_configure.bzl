"""Takes the Android settings from the environment, as TensorFlow does."""

_NEEDED = ["ANDROID_NDK_API_LEVEL", "ANDROID_NDK_HOME", "ANDROID_NDK_VERSION", "ANDROID_SDK_HOME", "ANDROID_SDK_API_LEVEL", "ANDROID_BUILD_TOOLS_VERSION"]

def _impl(ctx):
    complete = all([ctx.os.environ.get(name) for name in _NEEDED])
    ctx.file("BUILD", "")
    ctx.file("android.bzl", "API_LEVEL = %r\n" % (ctx.os.environ["ANDROID_NDK_API_LEVEL"] if complete else None))

android_configure = repository_rule(implementation = _impl, environ = _NEEDED)
