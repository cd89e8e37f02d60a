//! The example project, and one real build of it that tests share.

use std::{process::Command, sync::OnceLock};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Run, copy_tree, root, slipway};

pub const RELEASE: &str = "1.1.0";
pub const TARGETS: [&str; 6] = ["linux-x86_64", "linux-arm64", "windows-x86_64", "macos", "ios", "android"];

pub fn folder() -> Utf8PathBuf {
    root().join("examples").join("hello")
}

/// A cache that outlives the test run. Any copy of the example reuses the libraries in it without starting Bazel.
pub fn cache() -> Utf8PathBuf {
    super::test_cache().join("example")
}

/// `slipway VERB` on the project in `project`, with the shared cache.
pub fn command(verb: &str, project: &Utf8Path) -> Command {
    let mut command = slipway();
    command.args([verb, "--matrix", project.join("matrix.yaml").as_str(), "--cache-dir", cache().as_str()]);
    command
}

/// Copies the example into `to`, to be edited.
pub fn copy(to: &Utf8Path) {
    copy_tree(&folder(), to);
}

/// The release folder of the example, with every target built. Do not change it.
pub fn built() -> &'static Utf8Path {
    static BUILT: OnceLock<Utf8PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let out = Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join("example-dist");
        command("build", &folder()).args(["--out", out.as_str()]).run().ok();
        out.join(RELEASE)
    })
}
