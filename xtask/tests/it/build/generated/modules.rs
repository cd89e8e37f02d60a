//! The same example under bzlmod, for arm64 and Windows.

use camino::Utf8Path;

use super::{Project, assert_exports_only_the_api, assert_has_no_debug_information, slice_of};
use crate::support::{self, Run, copy_tree, put};

/// What Bazel 7.4.1's own module depends on.
const BUILT_IN: [(&str, &str); 11] = [
    ("apple_support", "1.5.0"),
    ("buildozer", "7.1.2"),
    ("platforms", "0.0.7"),
    ("platforms", "0.0.9"),
    ("protobuf", "3.19.6"),
    ("rules_cc", "0.0.9"),
    ("rules_java", "7.6.5"),
    ("rules_license", "0.0.3"),
    ("rules_proto", "4.0.0"),
    ("rules_python", "0.22.1"),
    ("zlib", "1.3.1.bcr.3"),
];

/// Adds a module to a registry, with its files in `sources/NAME` there.
fn register(registry: &Utf8Path, name: &str, version: &str) {
    let level = if ["platforms", "digits"].contains(&name) { 0 } else { 1 };
    let module = format!("module(name = '{name}', version = '{version}', compatibility_level = {level})\n");
    let entry = registry.join("modules").join(name).join(version);
    put(entry.join("MODULE.bazel"), &module);
    put(entry.join("source.json"), format!(r#"{{"type": "local_path", "path": "{registry}/sources/{name}"}}"#));
    put(registry.join("sources").join(name).join("MODULE.bazel"), module);
}

fn write_platforms(folder: &Utf8Path) {
    let systems = "android freebsd ios linux macos openbsd osx tvos watchos windows";
    let processors = "aarch64 arm arm64_32 arm64e armv7 armv7k mips64 ppc riscv64 s390x x86_32 x86_64";
    for (setting, values) in [("os", systems), ("cpu", processors)] {
        let alias = if setting == "cpu" { "alias(name = 'arm64', actual = 'aarch64')\n" } else { "" };
        put(
            folder.join(setting).join("BUILD"),
            format!(
                "package(default_visibility = ['//visibility:public'])\nconstraint_setting(name = '{setting}')\n{alias}\
                 [constraint_value(name = it, constraint_setting = '{setting}') for it in '{values}'.split(' ')]\n"
            ),
        );
    }
    let host = format!("['@platforms//os:linux', '@platforms//cpu:{}']", std::env::consts::ARCH);
    put(folder.join("host/constraints.bzl"), format!("HOST_CONSTRAINTS = {host}\n"));
    put(
        folder.join("host/BUILD"),
        format!("platform(name = 'host', constraint_values = {host}, visibility = ['//visibility:public'])\n"),
    );
}

/// The example, with a registry of its own on disk. It takes `digits` from there, under another name.
pub fn with_registry() -> Project {
    let project = Project::tally();
    let registry = project.work.path().join("registry");
    put(registry.join("bazel_registry.json"), "{}");
    copy_tree(&support::example::folder().join("toolchain/stubs"), &registry.join("sources"));
    copy_tree(&project.path("digits"), &registry.join("sources/digits"));
    write_platforms(&registry.join("sources/platforms"));
    for (name, version) in BUILT_IN.into_iter().chain([("digits", "1.0")]) {
        register(&registry, name, version);
    }
    put(project.path("upstream/.bazelrc"), format!("common --registry=file://{registry} --noenable_workspace\n"));
    project.edit("upstream/MODULE.bazel", r#""1.0""#, r#""1.0", repo_name = "com_example_digits""#);
    project.edit("upstream/BUILD", "@digits", "@com_example_digits//:digits");
    project
}

#[test]
fn arm64_and_windows_libraries_are_built_from_modules_and_run() {
    let project = with_registry();
    // Only the folder that `repositories` names may be used.
    put(project.work.path().join("registry/sources/digits/parse.cc"), "#error the registry's copy\n");
    // A consumer that could not be run would be a warning.
    project.build("linux-arm64,windows-x86_64").run().ok().never_says("warning");

    let (linux, windows) = (project.unpacked("linux-arm64"), project.unpacked("windows-x86_64"));
    assert_exports_only_the_api(&linux.join("lib/libtally.so"));
    assert_exports_only_the_api(&windows.join("bin/tally.dll"));
    assert!(windows.join("bin/tally-cli.exe").is_file() && windows.join("lib/tally.lib").is_file());
    assert_has_no_debug_information(&windows.join("bin/tally.dll"));
    assert_has_no_debug_information(&linux.join("bin/tally-cli"));
    let pc = fs_err::read_to_string(windows.join("lib/pkgconfig/tally.pc")).unwrap();
    assert!(pc.contains("-l:tally.lib"), "`-ltally` would link the static library: {pc}");
    let needed = slice_of(&windows.join("bin/tally.dll")).needed;
    assert!(needed.iter().any(|name| name == "libstdc++-6.dll"), "{needed:?}");
    assert!(!slice_of(&windows.join("bin/tally-cli.exe")).needed.iter().any(|name| name.starts_with("lib")));
    let notices = fs_err::read_to_string(windows.join("THIRD_PARTY_NOTICES.txt")).unwrap();
    for title in ["digits", "mingw-w64", "winpthreads"] {
        assert!(notices.contains(&format!("=\n{title}\n=")), "{title}");
    }

    project.configure(&linux).run().exits(1).says("(for linux arm64)");
    project.configure(&windows).run().exits(1).says("(for windows x86_64)");
}

#[test]
fn a_module_is_patched_by_either_of_its_names() {
    let project = with_registry();
    project.edit("matrix.yaml", "    repositories: { digits: digits }\n", "");
    for name in ["com_example_digits", "digits"] {
        put(
            project.path("patches/base.yaml"),
            format!(
                "why: a test\nrepository: {name}\nreplace: [{{ file: parse.cc, find: 'Number::kBase', with: '16' }}]"
            ),
        );
        // The consumer's sum is then wrong.
        project.build("linux-x86_64").run().exits(1).says("consumer.cc`, with the shared libraries, fails when run");
    }
    assert!(
        !fs_err::read_to_string(project.work.path().join("registry/sources/digits/parse.cc")).unwrap().contains("16")
    );
}
