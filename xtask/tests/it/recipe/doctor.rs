use std::os::unix::fs::PermissionsExt;

use camino::Utf8Path;

use super::{put_sdk, tflite};
use crate::support::{Ran, Run, put, scratch};

fn with_sdk(verb: &str, sdk: &Utf8Path, args: &[&str]) -> Ran {
    tflite(verb).args(args).args(["--cache-dir", sdk.join("cache").as_str()]).env("ANDROID_HOME", sdk).run()
}

#[test]
fn build_reports_every_problem_before_any_download() {
    let sdk = scratch();
    let ran = with_sdk("build", sdk.path(), &["--target", "android-gpu,ios", "--offline"]).exits(1);
    ran.says("ndk;25.1.8937393").says("build-tools;31.0.0").says("platforms;android-31").says("the build needs macos");
    assert!(!sdk.path().join("cache").exists());
}

#[test]
fn the_ndk_is_judged_by_the_upstream_version() {
    let state = |ndk: &str, version: &str| {
        let sdk = scratch();
        put_sdk(sdk.path(), ndk);
        let report = with_sdk("doctor", sdk.path(), &["--target", "android", "--version", version, "--json"]).json();
        report["checks"].as_array().unwrap().iter().find(|check| check["subject"] == "ndk").unwrap()["state"].clone()
    };
    assert_eq!(state("25.1.8937393", "2.19.0"), "ok");
    assert_eq!(state("25.1.8937393", "2.14.0"), "problem");
    assert_eq!(state("23.1.7779620", "2.19.0"), "problem");
    assert_eq!(state("27.3.13750724", "2.19.0"), "warning");
    for version in ["2.15.0", "2.16.1", "2.17.0"] {
        assert_eq!(state("25.1.8937393", version), "ok");
        assert_eq!(state("25.2.9519653", version), "problem", "r25c has clang 14.0.7");
        assert_eq!(state("26.1.10909125", version), "problem");
    }
}

#[test]
fn a_known_ndk_wins_unless_the_user_insists() {
    let sdk = scratch();
    put_sdk(sdk.path(), "25.1.8937393");
    put_sdk(sdk.path(), "27.3.13750724");
    let doctor = |variable| {
        let newer = sdk.path().join("ndk/27.3.13750724");
        tflite("doctor").args(["--target", "android"]).env("ANDROID_HOME", sdk.path()).env(variable, newer).run()
    };
    doctor("ANDROID_NDK_HOME").says("using 25.1.8937393").says("SLIPWAY_NDK");
    doctor("SLIPWAY_NDK").says("is untried");
}

/// Answers as sdkmanager does: it asks about the licence, and exits 0 either way.
const SDKMANAGER: &str = r#"#!/bin/sh
read -r answer
[ "$answer" = y ] || { echo "Skipping following packages as the license is not accepted:"; exit 0; }
root=${1#--sdk_root=}
shift 2
for package; do
  folder=$root/$(echo "$package" | tr ';' /)
  mkdir -p "$folder"
  echo "Pkg.Revision = ${package#*;}" > "$folder/source.properties"
done
"#;

#[test]
fn setup_accepts_licences_only_when_told_to() {
    let sdk = scratch();
    let sdkmanager = sdk.path().join("cmdline-tools/latest/bin/sdkmanager");
    put(&sdkmanager, SDKMANAGER);
    fs_err::set_permissions(&sdkmanager, std::fs::Permissions::from_mode(0o755)).unwrap();
    with_sdk("setup", sdk.path(), &["--target", "android", "--dry-run"]).ok().says("ndk;25.1.8937393");
    with_sdk("setup", sdk.path(), &["--target", "android"]).exits(1).says("--accept-licenses");
    assert!(!sdk.path().join("ndk").exists());
    with_sdk("setup", sdk.path(), &["--target", "android", "--accept-licenses"])
        .says("ndk/25.1.8937393")
        .never_says("not found");
}
