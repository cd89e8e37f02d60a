# Just enough of each system's libc to link against, so that the outputs have real imports to audit.
package(default_visibility = ["//visibility:public"])

exports_files(["android_note.c"])

# A symbol's version must be the one that the real libc gives it on that processor, or loading fails.
[cc_binary(
    name = name,
    srcs = ["libc.c"],
    additional_linker_inputs = [name + ".map"],
    copts = ["-fno-builtin", "-fvisibility=default", "-w"],
    linkopts = ["-Wl,-soname," + soname, "-Wl,--version-script=$(location %s.map)" % name],
    linkshared = True,
) for name, soname in {"bionic": "libc.so", "glibc_arm64": "libc.so.6", "glibc_x86_64": "libc.so.6"}.items()]

genrule(
    name = "msvcrt",
    srcs = ["msvcrt.def"],
    outs = ["msvcrt.lib"],
    cmd = '"$$LLVM_BIN/llvm-dlltool" -m i386:x86-64 -d $< -l $@',
)

alias(
    name = "glibc",
    actual = select({"@platforms//cpu:arm64": ":glibc_arm64", "@platforms//cpu:x86_64": ":glibc_x86_64"}),
)

alias(
    name = "libc",
    actual = select({
        "@platforms//os:android": ":bionic",
        "@platforms//os:ios": ":libSystem.tbd",
        "@platforms//os:linux": ":glibc",
        "@platforms//os:macos": ":libSystem.tbd",
        "@platforms//os:windows": ":msvcrt",
    }),
)
