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

/// Writes a matrix whose target needs the SDK, as one does that names the upstream's own AAR rule.
#[cfg(target_os = "linux")]
fn put_sdk_matrix(folder: &Utf8Path) {
    let text = "name: old\nupstream: { versions: { 1.0.0: { path: ., bazel: 6.5.0 } } }\n\
        targets: { android: { os: android, archs: [arm64], min_os: 26, libraries: [{ label: '//:a', kind: aar }] } }\n\
        rules:\n  - why: the upstream's rules\n    needs:\n      \
        ndk: { version: '>=19, <22 || 25', untried: '>=26', prefer: 21.4.7075529 }\n      \
        android-platform: { version: '>=31, <35', untried: '>=35', prefer: 31 }\n      \
        android-build-tools: { version: '31', untried: '>=32', prefer: 31.0.0 }\n";
    put(folder.join("matrix.yaml"), text);
    put(folder.join("WORKSPACE"), "");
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
