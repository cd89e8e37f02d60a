"""Declares a platform and its C++ toolchain."""

load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "artifact_name_pattern", "feature", "flag_group", "flag_set", "tool_path")

_COMPILING = ["c-compile", "c++-compile"]
_LINKING = ["c++-link-dynamic-library", "c++-link-nodeps-dynamic-library", "c++-link-executable"]

# -ffile-compilation-dir, /Brepro, -oso_prefix and the PDB paths keep the build folder out of the outputs.
_COMPILE = ["-nostdinc", "-fvisibility=hidden", "-fno-exceptions", "-fno-rtti", "-fno-stack-protector", "-ffile-compilation-dir=."]
_ELF_LINK = ["-Wl,--build-id=sha1", "-Wl,--no-undefined"]
_MACHO_LINK = ["-Wl,-oso_prefix,.", "-Wl,-headerpad_max_install_names"]
_LINK = {
    "android": _ELF_LINK,
    "ios": _MACHO_LINK,
    "linux": _ELF_LINK,
    "macos": _MACHO_LINK,
    "windows": ["-Wl,/noentry", "-Wl,/Brepro"],
}

def _when(actions, flags, **condition):
    return flag_set(actions = actions, flag_groups = [flag_group(flags = flags, **condition)])

def _always(name, *flag_sets):
    return feature(name = name, enabled = True, flag_sets = list(flag_sets))

def _windows_features():
    return [
        _always("targets_windows"),
        _always("copy_dynamic_libraries_to_binary"),
        _always("supports_interface_shared_libraries"),
        _always("has_configured_linker_path"),
        _always("timeless_objects", _when(_COMPILING, ["-mno-incremental-linker-compatible"])),
        _always("import_library", _when(
            _LINKING,
            ["-Wl,/implib:%{interface_library_output_path}"],
            expand_if_available = "interface_library_output_path",
        )),
        feature(name = "generate_pdb_file", flag_sets = [
            _when(_COMPILING, ["-g", "-gcodeview", "-gno-codeview-command-line"]),
            _when(_LINKING, ["-Wl,/debug", "-Wl,/pdbaltpath:%%_PDB%%", "-Wl,/pdbsourcepath:/src"]),
        ]),
    ] + [
        # Empty, so that Bazel's GNU spellings of these are not used.
        feature(name = name)
        for name in ["build_interface_libraries", "dynamic_library_linker_tool", "random_seed", "strip_debug_symbols"]
    ]

def _strip():
    """Bazel's own keeps the symbol table."""
    return _always("strip_debug_symbols", _when(_LINKING, ["-Wl,-s"], expand_if_available = "strip_debug_symbols"))

def _link_inputs():
    """Bazel's own list spells `alwayslink` for GNU ld alone, so every object is named instead."""
    objects = "libraries_to_link.object_files"
    return _always("libraries_to_link", flag_set(actions = _LINKING, flag_groups = [flag_group(
        expand_if_available = "libraries_to_link",
        iterate_over = "libraries_to_link",
        flag_groups = [
            flag_group(expand_if_available = objects, iterate_over = objects, flags = ["%{" + objects + "}"]),
            flag_group(expand_if_not_available = objects, flags = ["%{libraries_to_link.name}"]),
        ],
    )]))

def _config_impl(ctx):
    os, triple = ctx.attr.os, ctx.attr.triple
    windows = os == "windows"
    names = {
        "ios": [("dynamic_library", "lib", ".dylib")],
        "macos": [("dynamic_library", "lib", ".dylib")],
        "windows": [("dynamic_library", "", ".dll"), ("interface_library", "", ".if.lib")],
    }.get(os, [])
    programs = {"ar": "ar.sh", "gcc": "clang.sh"}
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = triple,
        target_system_name = triple,
        target_cpu = triple,
        target_libc = "none",
        compiler = "clang",
        artifact_name_patterns = [artifact_name_pattern(*name) for name in names],
        tool_paths = [
            tool_path(tool, programs.get(tool, "/usr/bin/false"))
            for tool in ["ar", "cpp", "gcc", "gcov", "ld", "nm", "objdump", "strip"]
        ],
        features = [
            _always("default_compile_flags", _when(_COMPILING, ["--target=" + triple] + _COMPILE)),
            _always("link_defaults", _when(_LINKING, ["--target=" + triple, "-nostdlib", "-fuse-ld=lld"] + _LINK[os])),
            # Declared here so that it comes after the defaults, and a --target in --linkopt wins.
            _always("user_link_flags", _when(
                _LINKING,
                ["%{user_link_flags}"],
                expand_if_available = "user_link_flags",
                iterate_over = "user_link_flags",
            )),
            feature(name = "opt", flag_sets = [_when(_COMPILING, ["-O2", "-DNDEBUG"])]),
            feature(name = "dbg", flag_sets = [_when(_COMPILING, ["-g"])], implies = ["generate_pdb_file"] if windows else []),
            _always("supports_start_end_lib"),
            _link_inputs(),
        ] + (_windows_features() if windows else [_always("supports_pic")]) + ([_strip()] if _LINK[os] == _ELF_LINK else []),
    )

_config = rule(
    implementation = _config_impl,
    attrs = {"os": attr.string(), "triple": attr.string()},
    provides = [CcToolchainConfigInfo],
)

def slice(name, triple):
    """`name` is the system, `sim` for a simulator, and the processor, joined by underscores."""
    os, _, cpu = name.replace("_sim_", "_").partition("_")
    constraints = [
        "@platforms//os:" + os,
        "@platforms//cpu:" + {"arm": "armv7"}.get(cpu, cpu),
        ":simulator" if "_sim_" in name else ":device",
    ]
    native.platform(name = name, constraint_values = constraints)
    _config(name = name + "_config", os = os, triple = triple)
    native.cc_toolchain(
        name = name + "_clang",
        toolchain_config = name + "_config",
        supports_param_files = False,
        **{role + "_files": ":wrappers" for role in ["all", "ar", "compiler", "dwp", "linker", "objcopy", "strip"]}
    )
    native.toolchain(
        name = name + "_toolchain",
        toolchain = name + "_clang",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
        target_compatible_with = constraints,
    )
