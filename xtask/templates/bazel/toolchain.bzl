"""A platform, and clang toolchains for it and for the tools that its build runs."""

load(":rules.bzl", "cc")

_CXX = ["c++-compile", "c++-header-parsing", "c++-module-compile", "c++-module-codegen", "linkstamp-compile"]
_COMPILING = _CXX + ["assemble", "preprocess-assemble", "c-compile"]
_LINKING_LIBRARY = ["c++-link-dynamic-library", "c++-link-nodeps-dynamic-library"]
_LINKING = _LINKING_LIBRARY + ["c++-link-executable"]

# Each --cpu of a target or of a host.
_CPUS = ["aarch64", "arm64-v8a", "armeabi-v7a", "darwin", "darwin_arm64", "darwin_x86_64", "ios_arm64", "ios_sim_arm64", "ios_x86_64", "k8", "x64_windows", "x86", "x86_64"]

_PROGRAMS = {
    "cpp": "clang-cpp",
    "dwp": "llvm-dwp",
    "gcc": "clang",
    "gcov": "llvm-cov",
    "ld": "ld.lld",
    "nm": "llvm-nm",
    "objcopy": "llvm-objcopy",
    "objdump": "llvm-objdump",
    "strip": "llvm-strip",
}


# No time, and no folder of this host, reaches an object file.
_REPRODUCIBLE = [
    "-ffile-compilation-dir=.",
    "-Wno-builtin-macro-redefined",
    "-D__DATE__=\"redacted\"",
    "-D__TIME__=\"redacted\"",
    "-D__TIMESTAMP__=\"redacted\"",
]

def _give(actions, flags, **condition):
    return cc.flag_set(actions = actions, flag_groups = [cc.flag_group(flags = flags, **condition)] if flags else [])

def _always(name, *flag_sets):
    return cc.feature(name = name, enabled = True, flag_sets = list(flag_sets))

def _variable(actions, name, value):
    return [cc.env_set(actions = actions, env_entries = [cc.env_entry(key = name, value = value)])] if value else []

def _apple_features():
    archiving = ["c++-link-static-library"]
    return [
        _always("archiver_flags", cc.flag_set(actions = archiving, flag_groups = [
            cc.flag_group(flags = ["-D", "-no_warning_for_no_symbols", "-static", "-o", "%{output_execpath}"]),
            cc.flag_group(flags = ["%{libraries_to_link.name}"], iterate_over = "libraries_to_link"),
        ])),
        # Packaging rewrites the install names, and dsymutil finds the objects from Bazel's execution root.
        _always("movable", _give(_LINKING, ["-Wl,-headerpad_max_install_names", "-Wl,-oso_prefix,."])),
        cc.feature(name = "no_dates", enabled = True, env_sets = _variable(_LINKING + archiving, "ZERO_AR_DATE", "1")),
        cc.feature(name = "dbg", flag_sets = [_give(_COMPILING, ["-g"])]),
    ]

def _elf_features(stack_protector):
    return [
        _always("hardening", _give(_COMPILING, [stack_protector]), _give(_LINKING, ["-Wl,-z,relro,-z,now"])),
        # From version 16, lld otherwise rejects a version script that names a symbol which is not there.
        _always("older_version_scripts", _give(_LINKING, ["-Wl,--undefined-version"])),
        _always("build_id", _give(_LINKING, ["-Wl,--build-id=sha1"])),
        cc.feature(name = "dbg", flag_sets = [_give(_COMPILING, ["-g"])]),
    ]

def _windows_features():
    return [
        _always("targets_windows"),
        _always("copy_dynamic_libraries_to_binary"),
        _always("supports_interface_shared_libraries"),
        _always("has_configured_linker_path"),
        _always("def_file", _give(_LINKING_LIBRARY, ["%{def_file_path}"], expand_if_available = "def_file_path")),
        _always("import_library", _give(
            _LINKING_LIBRARY,
            ["-Wl,--out-implib,%{interface_library_output_path}"],
            expand_if_available = "interface_library_output_path",
        )),
        cc.feature(name = "generate_pdb_file", flag_sets = [
            _give(_COMPILING, ["-gcodeview", "-gno-codeview-command-line"]),
            _give(_LINKING, ["-Wl,--pdb=", "-Wl,-Xlink=-pdbaltpath:%%_PDB%%", "-Wl,-Xlink=-pdbsourcepath:/src"]),
        ]),
        cc.feature(name = "dbg", flag_sets = [_give(_COMPILING, ["-g"])], implies = ["generate_pdb_file"]),
    ] + [
        # Empty, so that Bazel's spellings of these for ELF are not used.
        cc.feature(name = name)
        for name in ["build_interface_libraries", "dynamic_library_linker_tool", "runtime_library_search_directories"]
    ]

def _system(os):
    """The hardening is that of Bazel's own toolchain on Linux, and the NDK's on Android."""
    usual = {"libc": "glibc", "file_names": [], "drop_unused": "-Wl,--gc-sections"}
    apple = {
        "libc": "macosx",
        "features": _apple_features(),
        "file_names": [("dynamic_library", "lib", ".dylib")],
        "drop_unused": "-Wl,-dead_strip",
    }
    windows_names = [("dynamic_library", "", ".dll"), ("interface_library", "", ".if.lib"), ("executable", "", ".exe")]
    return struct(**dict(usual, **{
        "android": {"libc": "bionic", "features": _elf_features("-fstack-protector-strong")},
        "linux": {"features": _elf_features("-fstack-protector")},
        "ios": apple,
        "osx": apple,
        "windows": {"libc": "mingw", "features": _windows_features(), "file_names": windows_names},
    }[os]))

def _config_impl(ctx):
    system = _system(ctx.attr.os)
    optimised = ["-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"]
    return cc.common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = ctx.label.name,
        host_system_name = "local",
        target_system_name = ctx.attr.triple,
        target_cpu = ctx.attr.cpu,
        target_libc = system.libc,
        abi_version = "gnu",
        abi_libc_version = "gnu",
        # BUILD files that tell compilers apart take any other on Windows for Visual C++.
        compiler = "mingw-gcc" if ctx.attr.os == "windows" else "clang",
        cxx_builtin_include_directories = ctx.attr.system_headers,
        artifact_name_patterns = [cc.artifact_name_pattern(*name) for name in system.file_names],
        tool_paths = [cc.tool_path(role, ctx.attr.bin + "/" + name) for role, name in dict(_PROGRAMS, ar = ctx.attr.archiver).items()],
        features = [
            _always(
                "default_compile_flags",
                _give(_COMPILING, ctx.attr.compile_args + _REPRODUCIBLE),
                _give(_CXX, ctx.attr.cxx_args),
            ),
            cc.feature(name = "opt", flag_sets = [_give(_COMPILING, optimised), _give(_LINKING, [system.drop_unused])]),
            cc.feature(
                name = "edited_options",
                enabled = True,
                env_sets = _variable(_COMPILING, "CCC_OVERRIDE_OPTIONS", ctx.attr.compile_edits) +
                           _variable(_LINKING, "CCC_OVERRIDE_OPTIONS", ctx.attr.link_edits),
            ),
            _always("default_link_flags", _give(_LINKING, ctx.attr.link_args)),
            _always("own_cxx_runtime", _give(_LINKING, ctx.attr.own_runtime)),
            cc.feature(name = "shared_cxx_runtime", flag_sets = [_give(_LINKING, ctx.attr.shared_runtime)]),
        ] + system.features,
    )

_config = rule(
    implementation = _config_impl,
    attrs = dict(
        {name: attr.string() for name in ["os", "cpu", "triple", "bin", "archiver", "compile_edits", "link_edits"]},
        **{name: attr.string_list() for name in ["system_headers", "compile_args", "cxx_args", "link_args", "own_runtime", "shared_runtime"]}
    ),
    provides = [cc.ConfigInfo],
)

def _constraints(platforms, clang, name):
    return [platforms + "//os:" + clang["os"], platforms + "//cpu:" + clang["cpu"], ":is_" + name]

def toolchains(platforms, for_target, for_tools):
    """Declares `:platform`, `:for_target` and `:for_tools`.

    Args:
      platforms: the repository of the standard constraints.
      for_target: the attributes of the toolchain that builds what ships.
      for_tools: those of the toolchain that builds what runs on this host.
    """

    # The host may have the target's system and processor, so one more constraint tells the two apart.
    native.constraint_setting(name = "purpose", default_constraint_value = ":is_for_tools")
    native.platform(name = "platform", constraint_values = _constraints(platforms, for_target, "for_target"))
    for name, clang in [("for_target", for_target), ("for_tools", for_tools)]:
        native.constraint_value(name = "is_" + name, constraint_setting = ":purpose")
        _config(name = name + "_config", **{key: value for key, value in clang.items() if key != "inputs"})

        # No label can have a colon.
        inputs = native.glob(clang["inputs"], exclude = ["**/*:*"], allow_empty = True)
        native.filegroup(name = name + "_files", srcs = inputs)
        cc.toolchain(
            name = name + "_clang",
            toolchain_config = name + "_config",
            supports_param_files = True,
            **{role + "_files": name + "_files" for role in ["all", "ar", "as", "compiler", "dwp", "linker", "objcopy", "strip"]}
        )
        native.toolchain(
            name = name,
            toolchain = name + "_clang",
            toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
            target_compatible_with = _constraints(platforms, clang, name),
        )

    # Before version 7, Bazel also looks --cpu and --compiler up in --crosstool_top, though it compiles with one of the above.
    if cc.suite:
        keys = [cpu + compiler for cpu in _CPUS for compiler in ["", "|mingw-gcc"]]
        cc.suite(name = "by_cpu", toolchains = {key: ":for_target_clang" for key in keys}, visibility = ["//visibility:public"])
