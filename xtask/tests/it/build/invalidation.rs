//! A wrong cache hit ships the wrong binary. Each input must reach the result, and no further than it should.

use std::process::Command;

use super::{LINUX, LINUX_ARCHIVE, Project, answer, archives, put_script};
use crate::support::{self, Run, put};

#[derive(Debug, PartialEq)]
enum Redone {
    Nothing,
    Packaging,
    Bazel,
}

#[track_caller]
fn redone(build: &mut Command) -> Redone {
    let ran = build.run().ok();
    match (ran.stderr.contains(": building"), ran.json()["targets"][0]["state"] == "built") {
        (true, _) => Redone::Bazel,
        (false, true) => Redone::Packaging,
        (false, false) => Redone::Nothing,
    }
}

#[test]
fn each_input_of_the_compile_changes_the_library() {
    let project = Project::new();
    let rebuilt = |build: &mut Command| {
        assert_eq!(redone(build), Redone::Bazel);
        answer(&project.path(LINUX_ARCHIVE))
    };
    let source = "upstream/1.1.0/hello/answer.cc";
    assert_eq!(rebuilt(&mut project.build(LINUX)), 42);
    assert_eq!(redone(project.build(LINUX).env("UNRELATED", "1")), Redone::Nothing);

    // The same size and the same date, as a tool that restores dates would leave it.
    let dated = project.path(source).metadata().unwrap().modified().unwrap();
    project.edit(source, ".base = 6", ".base = 1");
    std::fs::File::open(project.path(source)).unwrap().set_modified(dated).unwrap();
    assert_eq!(rebuilt(&mut project.build(LINUX)), 7);

    project.edit("patches/answer-factor.patch", "question.factor;", "question.factor + FLAG + HEADER;");
    project.edit("matrix.yaml", "    flags:\n", "    flags:\n      - --copt=-DFLAG=10\n      - --action_env=EXTRA\n");
    project.edit("upstream/1.1.0/hello/export.h", "#pragma once", "#pragma once\n#define HEADER 100");
    assert_eq!(rebuilt(&mut project.build(LINUX)), 117);
    project.edit("patches/answer-factor.patch", "+ FLAG", "- FLAG");
    assert_eq!(rebuilt(&mut project.build(LINUX)), 97);
    project.edit("matrix.yaml", "FLAG=10", "FLAG=20");
    assert_eq!(rebuilt(&mut project.build(LINUX)), 87);
    project.edit("upstream/1.1.0/hello/export.h", "HEADER 100", "HEADER 200");
    assert_eq!(rebuilt(&mut project.build(LINUX)), 187);

    project.edit("toolchain/clang.sh", "\"$@\"", "\"$@\" -UFLAG -DFLAG=\"${EXTRA:-30}\"");
    assert_eq!(rebuilt(&mut project.build(LINUX)), 177);
    assert_eq!(rebuilt(project.build(LINUX).env("EXTRA", "40")), 167);
    project.edit("matrix.yaml", "      - --action_env=EXTRA\n", "");
    assert_eq!(rebuilt(project.build(LINUX).env("EXTRA", "41").args(["--", "--action_env", "EXTRA"])), 166);
    project.edit("matrix.yaml", "    flags:\n", "    flags:\n      - --action_env=EXTRA\n");
    project.edit("matrix.yaml", "    flags:\n", "    env: { EXTRA: 50 }\n    flags:\n");
    assert_eq!(rebuilt(project.build(LINUX).env("EXTRA", "40")), 157);
}

#[test]
fn files_that_only_a_flag_names_and_the_kinds_of_files_are_inputs_too() {
    let project = Project::new();
    let (toolchain, rc) = (project.work.path().join("toolchain"), project.work.path().join("extra.bazelrc"));
    fs_err::rename(project.path("toolchain"), &toolchain).unwrap();
    support::copy_tree(&toolchain.join("stubs"), &project.path("toolchain/stubs"));
    project.edit("matrix.yaml", "      toolchain: toolchain\n", "");
    project.edit(
        "matrix.yaml",
        "    flags:\n",
        "    startup_flags: [--bazelrc=../../../../extra.bazelrc]\n    flags:\n",
    );
    project.edit("upstream/1.1.0/hello/answer.cc", ".base = 6", ".base = BASE");
    let build = || {
        let redone =
            redone(project.build(LINUX).args(["--", "--override_repository", &format!("toolchain={toolchain}")]));
        (redone, answer(&project.path(LINUX_ARCHIVE)))
    };
    put(&rc, "build --copt=-DBASE=1");
    assert_eq!([build(), build()], [(Redone::Bazel, 7), (Redone::Nothing, 7)]);
    put(&rc, "build --copt=-DBASE=2");
    assert_eq!(build(), (Redone::Bazel, 14));
    project.edit("../toolchain/clang.sh", "\"$@\"", "\"$@\" -UBASE -DBASE=3");
    assert_eq!(build(), (Redone::Bazel, 21));

    // A checkout without links has each as a file that holds its target's name.
    let link = project.path("upstream/1.1.0/COPYING");
    put(&link, "LICENSE");
    build();
    fs_err::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("LICENSE", &link).unwrap();
    assert_eq!(build().0, Redone::Bazel);
}

#[test]
fn a_new_tool_is_noticed_though_its_path_is_the_same() {
    let project = Project::new();
    let (bin, ndk) = (project.work.path().join("llvm"), project.work.path().join("ndk"));
    let install_clang = |version: &str, base: u32| {
        for name in ["ld.lld", "llvm-ar", "llvm-objcopy"] {
            put_script(&bin.join(name), "");
        }
        let real = support::llvm().join("clang");
        put_script(
            &bin.join("clang"),
            &format!("[ \"$1\" = --version ] && exec echo clang version {version}\nexec {real} -DBASE={base} \"$@\""),
        );
    };
    let build = || redone(project.build(LINUX).env("SLIPWAY_LLVM", &bin).env("SLIPWAY_NDK", &ndk));
    project.edit("upstream/1.1.0/hello/answer.cc", ".base = 6", ".base = BASE");
    project.edit("matrix.yaml", "    needs:\n", "    needs:\n      ndk: {}\n");
    put(ndk.join("source.properties"), "Pkg.Revision = 25.1.0");
    install_clang("19.1.0", 1);
    build();
    install_clang("19.1.1", 2);
    assert_eq!((build(), answer(&project.path(LINUX_ARCHIVE))), (Redone::Bazel, 14));
    put(ndk.join("source.properties"), "Pkg.Revision = 25.2.0");
    assert_eq!(build(), Redone::Bazel);
    project.edit("matrix.yaml", "bazel: 7.4.1", "bazel: 6.5.0");
    assert_eq!(build(), Redone::Bazel);
    assert_eq!(build(), Redone::Nothing);
}

#[test]
fn packaging_and_damaged_outputs_are_redone_without_more_than_they_need() {
    let project = Project::new();
    let build = || redone(&mut project.build(LINUX));
    let shipped = || archives(&project.path("dist/1.1.0"));
    build();
    let sound = shipped();

    put(project.path(LINUX_ARCHIVE), "edited");
    assert_eq!((build(), shipped()), (Redone::Packaging, sound.clone()));
    fs_err::remove_file(project.path(LINUX_ARCHIVE)).unwrap();
    assert_eq!((build(), shipped()), (Redone::Packaging, sound.clone()));
    project.edit("dist/1.1.0/hello-1.1.0-linux-x86_64.target.json", "\"pinned\": true", "\"pinned\": false");
    assert_eq!(build(), Redone::Packaging);

    let stored = walkdir::WalkDir::new(project.cache().join("outputs")).into_iter().map(Result::unwrap);
    stored
        .filter(|entry| entry.file_name() == "libhello.so")
        .for_each(|entry| fs_err::write(entry.path(), "edited").unwrap());
    fs_err::remove_file(project.path(LINUX_ARCHIVE)).unwrap();
    assert_eq!((build(), shipped()), (Redone::Bazel, sound.clone()));

    // Another build of Slipway may package differently, whatever its version number.
    let other = project.work.path().join("slipway");
    Command::new("cp").args([env!("CARGO_BIN_EXE_slipway"), other.as_str()]).run().ok();
    assert_eq!(
        redone(Command::new(other).args(project.build(LINUX).get_args()).current_dir(project.path(""))),
        Redone::Packaging
    );

    project.edit("matrix.yaml", "headers: [hello/hello.h]", "headers: [hello/export.h]");
    assert_eq!(build(), Redone::Packaging);
    assert_ne!(shipped(), sound);
}
