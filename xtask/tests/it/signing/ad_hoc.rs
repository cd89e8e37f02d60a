//! With no identity, an arm64 library that Slipway edits still has a valid signature.

use std::process::Command;

use super::signers::{self, Keys, assert_signed_ad_hoc, rcodesign};
use crate::{
    package::fixture::{Project, built, unpack},
    support::{Run, corpus, slipway},
};

const MATRIX: &str = "targets:
  macos: { os: macos, archs: [arm64], libraries: [{ label: '//:a', name: librenamed.dylib }] }
bundles:
  unity: { package: com.example.a, plugins: [{ name: libplugin_with_a_longer_name.dylib }] }
  xcframework: { frameworks: { Kit: '*' } }
";

/// Bundles the library, and checks each edited copy. Returns what `bundle` warned of.
fn assert_bundled_ad_hoc(project: &Project, library: &str) -> String {
    let mut bundle = slipway();
    bundle.args(["bundle", "--waive", "dependency", "--from", library]).current_dir(project.path(""));
    let warnings = bundle.run().ok().stderr;
    for ending in ["unity.tgz", "Kit.xcframework.zip"] {
        unpack(&project.path(&format!("dist/1.2.3/demo-1.2.3-{ending}")), &project.path("out"));
    }
    assert_signed_ad_hoc(&project.path("out/package/Plugins/macOS/libplugin_with_a_longer_name.dylib"));
    assert_signed_ad_hoc(&project.path("out/Kit.xcframework/macos-arm64/Kit.framework/Versions/A/Kit"));
    warnings
}

#[test]
fn an_edit_leaves_a_valid_signature_whatever_the_library_had() {
    let keys = Keys::new();
    for before in ["none", "linker's", "ad hoc", "SHA-1", "key"] {
        let project = Project::new(MATRIX);
        let signature = if before == "none" { "-Wl,-no_adhoc_codesign" } else { "-Wl,-adhoc_codesign" };
        let flags = ["-shared", "-Wl,-headerpad_max_install_names", signature];
        let library = project.compile("liba.dylib", "arm64-apple-macos11", "char data[20000] = {1};", &flags);
        let sign = |more: &[&str]| {
            Command::new(rcodesign()).args(["sign", "--timestamp-url", "none"]).args(more).arg(&library).run().ok();
        };
        match before {
            "ad hoc" => sign(&[]),
            "SHA-1" => sign(&["--digest", "sha1", "--digest", "sha256"]),
            "key" => sign(&["--p12-file", keys.apple().as_str(), "--p12-password", signers::PASSWORD]),
            _ => {}
        }
        let target = project.unpack(&[built(0, "arm64", &library)], "target");
        assert_signed_ad_hoc(&target.join("lib/librenamed.dylib"));
        let warnings = assert_bundled_ad_hoc(&project, library.as_str());
        assert_eq!(warnings.contains("replaces the one made with a key"), before == "key", "{before}: {warnings}");
    }
}

#[test]
fn a_published_library_is_valid_after_its_edit_and_one_changed_byte_is_seen() {
    let project = Project::new(MATRIX);
    let published = corpus::unpacked("pyopen_wakeword-1.1.0-py3-none-macosx").join("pyopen_wakeword/lib");
    assert_bundled_ad_hoc(&project, published.join("libtensorflowlite_c.dylib").as_str());

    let mut bytes = fs_err::read(project.path("out/package/Plugins/macOS/libplugin_with_a_longer_name.dylib")).unwrap();
    bytes[100_000] ^= 1;
    let damaged = project.put("damaged.dylib", bytes);
    assert!(signers::problems(&damaged).contains("code digest mismatch"));
    slipway().arg("verify").arg(damaged).run().exits(1).says("does not match 1 of its");
}
