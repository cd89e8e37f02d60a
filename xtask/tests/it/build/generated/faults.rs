//! What is said of a library that could not be used, and of a target that could not be built.

use super::Project;
use crate::support::{Run, put, put_script};

const GENERATED: &str = "  - toolchain: generated\n    repositories";

fn with_hosts_gcc() -> Project {
    let project = Project::tally_in_workspace("7.4.1");
    project.edit("matrix.yaml", GENERATED, "  - repositories");
    project.edit("matrix.yaml", "    max_glibc: 2.17\n", "");
    project
}

#[test]
fn with_the_hosts_gcc_an_unusable_library_fails_and_says_why() {
    let project = with_hosts_gcc();
    project.command("analyse", "linux-x86_64").run().ok();
    project.build("linux-x86_64").run().ok().says("stripped: lib/libtally.so");

    project.edit("matrix.yaml", r#""tally::*", "#, r#""tally::Summ", "#);
    project.build("linux-x86_64").run().exits(1).says("defines no `tally::Summ` (the nearest is `tally::Sum`)");
    project.edit("matrix.yaml", "tally::Summ", "tally::Sum");
    project.build("linux-x86_64").run().exits(1).says("does not build").says("tally::BadNumber");
    project.edit("matrix.yaml", "tally::Sum", "tally::*");

    let inline = "#include \"digits/parse.h\"\ninline bool IsEmpty() { return digits::Parse(\"\", nullptr); }\nextern";
    project.edit("upstream/include/tally/tally.h", "extern", inline);
    project.build("linux-x86_64").run().ok().says("inline code in the headers calls digits::Parse(");

    // An archive that a genrule hands over has none of its dependencies.
    project.edit(
        "upstream/BUILD",
        "cc_binary(",
        "genrule(name = 'bare', srcs = [':tally'], outs = ['libbare.a'], cmd = 'cp $$(echo $(SRCS) | cut -d\" \" -f1) $@')\ncc_binary(",
    );
    project.edit("matrix.yaml", r#""//:tally", kind: static"#, r#""//:bare", kind: static"#);
    let failed = project.build("linux-x86_64").run().exits(1);
    let failed = failed.says("passed the audit, but failed a test").says("Fix the recipe, and build again");
    failed.says("a program cannot link `bare` from the archive alone").says("undefined reference");
    project.edit("matrix.yaml", "consumer: consumer.cc", "link_test: false");
    project.build("linux-x86_64").run().ok();
}

#[test]
fn a_cross_target_needs_a_cross_compiler_or_a_platform() {
    let project = with_hosts_gcc();
    project.command("doctor", "linux-arm64").run().exits(1).says("gcc does not build for arm64");
    let cross = project.path("cross-gcc");
    put_script(&cross, "if [ \"$1\" = -dumpmachine ]; then echo aarch64-linux-gnu; else exec gcc \"$@\"; fi");
    project.command("doctor", "linux-arm64").env("SLIPWAY_GCC", &cross).run().ok();

    project.add_rule("compiler: llvm");
    project.command("doctor", "linux-arm64").run().exits(1).says("nothing tells Bazel to build for linux arm64");
    project.command("plan", "linux-arm64").run().ok().says("nothing tells Bazel to build for linux arm64");
}

#[test]
fn a_sysroot_is_checked_against_its_pin() {
    let project = Project::tally_in_workspace("7.4.1");
    let (mirror, tools) = (project.work.path().join("mirror"), project.work.path().join("tools"));
    put(mirror.join("noarch/sysroot_linux-64-2.17-h0157908_18.conda"), "something else");
    let mut setup = project.command("setup", "linux-x86_64");
    setup.env("SLIPWAY_TOOLS_DIR", &tools).env("SLIPWAY_CONDA_FORGE", format!("file://{mirror}"));
    setup.env("SLIPWAY_LLVM", crate::support::llvm());
    setup.run().exits(1).says("cannot install the sysroot linux-x86_64-glibc-2.17");
    assert!(!tools.read_dir_utf8().unwrap().flatten().any(|entry| entry.file_name().starts_with("sysroot-")));
}

#[test]
fn what_no_generated_toolchain_serves_is_refused_in_the_plan() {
    for (old, new, message) in [
        ("max_glibc: 2.17", "max_glibc: 2.12", "the oldest sysroot has glibc 2.17"),
        ("os: windows, archs: [x86_64]", "os: windows, archs: [arm64]", "but not windows arm64"),
        (
            "  - toolchain: generated\n",
            "  - toolchain: generated\n    compiler: gcc\n",
            "a generated toolchain chooses its own compiler",
        ),
    ] {
        let project = Project::tally();
        project.edit("matrix.yaml", old, new);
        project.command("plan", "*").run().exits(2).says(message);
    }
}

#[test]
fn bazel_9_is_given_none_of_the_flags_that_it_dropped() {
    let project = Project::tally();
    project.edit("matrix.yaml", "7.4.1", "9.0.0");
    project.edit("matrix.yaml", "  - toolchain:", "  - when: { os: [linux, windows] }\n    toolchain:");
    project.edit(
        "matrix.yaml",
        "rules:\n",
        "  android: { os: android, archs: [arm64, x86_64], libraries: [{ label: '//:a', kind: aar }] }\n\
         platforms: { android: { x86_64: ['--platforms=//:emulator'] } }\nrules:\n",
    );
    let planned = project.command("plan", "*").run().ok().never_says("--fat_apk_cpu").never_says("--cpu=");
    planned.says("--android_platforms=@rules_android//:arm64-v8a,//:emulator");
}
