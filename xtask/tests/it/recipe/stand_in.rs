//! A copy of the root recipe, and a stand-in for TensorFlow's tree to run it on.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::files::{self, Lock, Scratch};

use crate::support::{self, copy_tree, example, ndk, put, root, scratch};

/// Gives clang MSVC's spelling of the standard.
const CLANG: &str = r#"#!/bin/sh
for word; do
  shift
  case $word in
    /std:*) set -- "$@" "-std=${word#/std:}" ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec "$LLVM_BIN/clang" "$@"
"#;

pub struct StandIn {
    /// It keeps its path, so that later test runs find what this one built.
    home: Utf8PathBuf,
    out: Scratch,
    _turn: Lock,
}

impl StandIn {
    /// The tree of every version, with the files of the folder `overlay` laid over it.
    pub fn new(name: &str, overlay: Option<&str>) -> Self {
        let home = support::test_cache().join("stand-in").join(name);
        let turn = Lock::acquire(&home.join("lock"), &slipway::unstable::Silent).unwrap();
        // Bazel must run in every test run, though its disk cache may answer.
        for stale in ["tree", "project", "cache/outputs"] {
            files::remove(&home.join(stale)).unwrap();
        }
        lay_out_tree(&home.join("tree"), overlay);

        // The example's toolchain needs Bazel 6.5 or later.
        let matrix = fs_err::read_to_string(root().join("matrix.yaml")).unwrap();
        put(
            home.join("project/matrix.yaml"),
            matrix.replace("bazel: 5.3.0", "bazel: 6.5.0").replace("bazel: 6.1.0", "bazel: 6.5.0"),
        );
        copy_tree(&root().join("patches"), &home.join("project/patches"));
        Self { home, out: scratch(), _turn: turn }
    }

    /// `slipway VERB...` on the copy of the recipe.
    pub fn on_release(&self, verb: &[&str], version: &str) -> Command {
        let mut command = support::slipway();
        command.args(verb).current_dir(self.project()).env("ANDROID_NDK_HOME", ndk::tiny());
        command.args(["--version", version, "--out", self.out.path().as_str()]);
        command.args(["--cache-dir", self.home.join("cache").as_str()]);
        command
    }

    /// The same, with the stand-in as the source.
    pub fn command(&self, verb: &[&str], version: &str) -> Command {
        let mut command = self.on_release(verb, version);
        command.args(["--source", self.home.join("tree").as_str()]);
        command
    }

    pub fn project(&self) -> Utf8PathBuf {
        self.home.join("project")
    }

    pub fn release(&self, version: &str) -> Utf8PathBuf {
        self.out.path().join(version)
    }

    /// `file` is under `project` or `tree`.
    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs_err::read_to_string(self.home.join(file)).unwrap();
        assert!(text.contains(old), "no `{old}` in {file}");
        fs_err::write(self.home.join(file), text.replacen(old, new, 1)).unwrap();
    }
}

fn lay_out_tree(tree: &Utf8Path, overlay: Option<&str>) {
    let stand_in = root().join("xtask/tests/stand-in");
    for folder in ["every-version"].into_iter().chain(overlay) {
        copy_tree(&stand_in.join(folder), tree);
    }
    copy_tree(&example::folder().join("toolchain"), &tree.join("toolchain"));
    fs_err::write(tree.join("toolchain/clang.sh"), CLANG).unwrap();
    let read = |name: &str| fs_err::read_to_string(tree.join(name)).unwrap_or_default();
    let append = |name: &str, text: String| put(tree.join(name), read(name) + &text);
    append("toolchain/BUILD", read("toolchain/more.BUILD"));
    append(".bazelrc", read("more.bazelrc"));
    append(".bazelrc", format!("build --action_env=LLVM_BIN={}\n", support::llvm()));
}
