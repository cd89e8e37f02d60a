//! The TensorFlow Lite recipe: its plans, its check-up, and real Bazel over a stand-in tree.

#[cfg(target_os = "linux")]
mod analyse;
#[cfg(target_os = "linux")]
mod builds;
#[cfg(target_os = "linux")]
mod doctor;
#[cfg(target_os = "linux")]
mod operators;
mod plans;
#[cfg(target_os = "linux")]
mod prebuilt;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod runners;
#[cfg(target_os = "linux")]
mod stand_in;

use std::process::Command;

use camino::Utf8Path;

use crate::support::{put, root, slipway};

/// `slipway VERB` on the root matrix.
fn tflite(verb: &str) -> Command {
    let mut command = slipway();
    command.args([verb, "--matrix", root().join("matrix.yaml").as_str()]);
    command
}

/// The files by which an Android SDK and its NDK are recognised.
fn put_sdk(sdk: &Utf8Path, ndk: &str) {
    put(sdk.join("platforms/android-31/android.jar"), "");
    put(sdk.join("build-tools/31.0.0/source.properties"), "");
    put(
        sdk.join("ndk").join(ndk).join("source.properties"),
        format!("Pkg.Desc = Android NDK\r\nPkg.Revision = {ndk}\r\n"),
    );
}
