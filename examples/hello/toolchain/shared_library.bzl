"""A shared library that is named, and linked to libc, as each system expects."""

def shared_library(name, srcs, stem = None, linkopts = [], **kwargs):
    """Makes libSTEM.so, libSTEM.dylib or STEM.dll. `stem` defaults to `name`."""
    stem = stem or name
    libc = "@toolchain//sysroot:libc"
    install_name = ["-Wl,-install_name,@rpath/lib%s.dylib" % stem]
    native.cc_binary(
        name = name,
        srcs = srcs + select({
            "@platforms//os:android": ["@toolchain//sysroot:android_note.c"],
            "//conditions:default": [],
        }),
        additional_linker_inputs = [libc],
        linkopts = linkopts + ["$(location %s)" % libc] + select({
            "@platforms//os:ios": install_name,
            "@platforms//os:macos": install_name,
            "@platforms//os:windows": [],
            "//conditions:default": ["-Wl,-soname,lib%s.so" % stem],
        }),
        linkshared = True,
        **kwargs
    )
