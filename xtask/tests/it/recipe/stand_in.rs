//! These prove the pipeline and the syntax of the flags. They say nothing of TensorFlow's own compile.

use std::process::Command;

use camino::Utf8PathBuf;
use serde_json::Value;
use slipway::files::{self, Lock, Scratch};

use super::{put_sdk, tflite};
use crate::support::{self, Run, copy_tree, example, put, root, scratch};

/// Gives clang the two things that it lacks: MSVC's spelling of the standard, and GL libraries.
const CLANG: &str = r#"#!/bin/sh
for word; do
  shift
  case $word in
    /std:*) set -- "$@" "-std=${word#/std:}" ;;
    -lEGL | -lGLESv2) ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec "$LLVM_BIN/clang" "$@"
"#;

struct StandIn {
    home: Utf8PathBuf,
    work: Scratch,
    _turn: Lock,
}

impl StandIn {
    /// The tree keeps its path, so that later test runs find what this one built.
    fn new(name: &str) -> Self {
        let home = support::test_cache().join("stand-in").join(name);
        let turn = Lock::acquire(&home.join("lock"), &slipway::progress::Silent).unwrap();
        let tree = home.join("tree");
        files::remove(&tree).unwrap();
        copy_tree(&root().join("xtask/tests/stand-in"), &tree);
        copy_tree(&example::folder().join("toolchain"), &tree.join("toolchain"));
        fs_err::write(tree.join("toolchain/clang.sh"), CLANG).unwrap();
        let rc = fs_err::read_to_string(tree.join(".bazelrc")).unwrap();
        put(tree.join(".bazelrc"), format!("{rc}build --action_env=LLVM_BIN={}\n", support::llvm()));
        put_sdk(&home.join("sdk"), "25.2.9519653");
        // Bazel must run in every test run, though its disk cache may answer.
        files::remove(&home.join("cache/outputs")).unwrap();
        Self { home, work: scratch(), _turn: turn }
    }

    fn command(&self, verb: &str, version: &str) -> Command {
        let mut command = tflite(verb);
        command.args(["--version", version, "--source", self.home.join("tree").as_str()]);
        command.args(["--cache-dir", self.home.join("cache").as_str(), "--out", self.work.path().as_str()]);
        command.env("ANDROID_HOME", self.home.join("sdk"));
        command
    }

    fn build_every_target(&self, version: &str, bazel: &str) -> Utf8PathBuf {
        self.command("build", version).args(["--target", "android-gpu", "--no-doctor"]).run().ok();
        self.command("build", version).args(["--target", "*", "--no-doctor"]).run().ok();
        let folder = self.work.path().join(version);
        let manifest: Value = serde_json::from_slice(&fs_err::read(folder.join("manifest.json")).unwrap()).unwrap();
        let targets = manifest["targets"].as_array().unwrap();
        assert_eq!(targets.len(), 11);
        for target in targets {
            assert_eq!((&target["tools"]["bazel"], &target["source"]["pinned"]), (&bazel.into(), &false.into()));
        }
        Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(&folder).run().ok();
        let bundled = tflite("bundle").args(["--version", version, "--out", self.work.path().as_str()]).run().ok();
        bundled.says("unity").says(".aar").says("xcframework");
        support::slipway().args(["verify", folder.as_str()]).run().ok();
        folder
    }
}

#[test]
fn every_target_of_2_19_builds_with_bazel_6() {
    let stand_in = StandIn::new("2.19");
    let folder = stand_in.build_every_target("2.19.0", "6.5.0");

    let gpu = support::slipway()
        .args(["inspect", "--json", folder.join("tflite-2.19.0-android-gpu.tgz").as_str()])
        .run()
        .ok();
    let binaries = gpu.json()["binaries"].as_array().unwrap().clone();
    assert_eq!(binaries.len(), 9, "two delegates and the AAR's library, for three ABIs");
    for slice in binaries.iter().map(|binary| &binary["slices"][0]) {
        assert_eq!((&slice["min_os"], &slice["load_align"]), (&"26".into(), &16384.into()));
    }

    // The archive alone is enough for C, which needs the header closure and the patched common.h.
    let work = scratch();
    let run = |program: &str, args: &[&str]| Command::new(program).args(args).current_dir(work.path()).run().ok();
    run("tar", &["xzf", folder.join("tflite-2.19.0-linux-x86_64.tgz").as_str()]);
    let includes =
        ["c/c_api.h", "c/common.h"].map(|header| format!("#include \"tensorflow/lite/{header}\"\n")).concat();
    put(work.path().join("main.c"), includes + "#include <stdio.h>\nint main(void) { puts(TfLiteVersion()); }\n");
    run(
        "gcc",
        &["-std=c11", "-pedantic-errors", "main.c", "-Iinclude", "-Llib", "-ltensorflowlite_c", "-Wl,-rpath,lib"],
    );
    run(work.path().join("a.out").as_str(), &[]).says("stand-in");
    run("grep", &["-r", "cpuinfo's licence text", "."]);
}

#[test]
fn every_target_of_2_20_builds_with_bazel_7() {
    StandIn::new("2.20").build_every_target("2.20.0", "7.4.1");
}

#[test]
fn a_fetched_repository_is_patched_in_a_copy() {
    let stand_in = StandIn::new("repository");
    // 2.13's own Bazel is 5.3, which the example's toolchain does not support.
    let project = scratch();
    let matrix = fs_err::read_to_string(root().join("matrix.yaml")).unwrap().replace("bazel: 5.3.0", "bazel: 6.5.0");
    put(project.path().join("matrix.yaml"), matrix);
    copy_tree(&root().join("patches"), &project.path().join("patches"));
    let command = |verb: &[&str], version: &str| {
        let mut command = support::slipway();
        command.args(verb).args(stand_in.command("", version).get_args().skip(3)).current_dir(project.path());
        command
    };
    let build = |version| {
        let flags = ["--target", "macos-metal", "--no-doctor", "--", "--copt=-DNEEDS_CPUINFO_PATCH"];
        command(&["build"], version).args(flags).run()
    };
    build("2.13.0").ok();
    let manifest = fs_err::read_to_string(stand_in.work.path().join("2.13.0/manifest.json")).unwrap();
    assert!(manifest.contains("macos-metal-cpuinfo"));
    build("2.16.1").exits(1).says("cpuinfo does not know this Mac");

    let checked = command(&["patches", "check", "--json"], "2.13.0").run().ok().json();
    let states: Vec<_> = checked["patches"].as_array().unwrap().iter().map(|patch| &patch["state"]).collect();
    assert_eq!(states, ["applies"; 5], "{checked}");
}
