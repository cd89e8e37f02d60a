use std::os::unix::fs::PermissionsExt;

use camino::Utf8Path;

use super::{put_sdk, put_sdk_matrix, tflite};
use crate::support::{Ran, Run, ndk, put, scratch, slipway};

fn with_sdk(verb: &str, sdk: &Utf8Path, args: &[&str]) -> Ran {
    put_sdk_matrix(sdk);
    slipway().arg(verb).args(args).args(["--cache-dir", "cache"]).current_dir(sdk).env("ANDROID_HOME", sdk).run()
}

#[test]
fn build_reports_every_problem_before_any_download() {
    let sdk = scratch();
    let ran = with_sdk("build", sdk.path(), &["--offline"]).exits(1);
    ran.says("ndk;21.4.7075529").says("build-tools;31.0.0").says("platforms;android-31");
    let mut build = tflite("build");
    build.args(["--target", "android-gpu,ios", "--offline", "--cache-dir", sdk.path().join("cache").as_str()]);
    build
        .env("SLIPWAY_TOOLS_DIR", sdk.path())
        .run()
        .exits(1)
        .says("the build needs >=26")
        .says("the build needs macos");
    assert!(!sdk.path().join("cache").exists());
}

#[test]
fn one_ndk_serves_every_version_with_no_sdk() {
    for version in ["2.9.1", "2.13.0", "2.16.1", "2.19.0", "2.21.0"] {
        let mut doctor = tflite("doctor");
        doctor.args(["--target", "android", "--version", version, "--json"]).env("ANDROID_NDK_HOME", ndk::tiny());
        let report = doctor.run().never_says("android-platform").never_says("build-tools").json();
        let of_ndk = report["checks"].as_array().unwrap().iter().filter(|it| it["subject"].to_string().contains("ndk"));
        assert_eq!(Vec::from_iter(of_ndk.map(|check| &check["state"])), ["ok"]);
    }
}

#[test]
fn an_empty_folder_is_no_part_of_an_sdk() {
    let sdk = scratch();
    put_sdk(sdk.path(), "21.4.7075529");
    with_sdk("doctor", sdk.path(), &[]).ok();
    fs_err::remove_file(sdk.path().join("platforms/android-31/android.jar")).unwrap();
    fs_err::remove_file(sdk.path().join("build-tools/31.0.0/source.properties")).unwrap();
    with_sdk("doctor", sdk.path(), &[]).exits(1).says("2 problems");
}

#[test]
fn a_known_ndk_wins_unless_the_user_insists() {
    let sdk = scratch();
    put_sdk_matrix(sdk.path());
    put_sdk(sdk.path(), "25.1.8937393");
    put_sdk(sdk.path(), "27.3.13750724");
    let doctor = |variable| {
        let newer = sdk.path().join("ndk/27.3.13750724");
        slipway().arg("doctor").current_dir(sdk.path()).env("ANDROID_HOME", sdk.path()).env(variable, newer).run()
    };
    doctor("ANDROID_NDK_HOME").says("using 25.1.8937393").says("SLIPWAY_NDK");
    doctor("SLIPWAY_NDK").says("is untried");
}

#[test]
fn the_upstreams_rules_are_told_where_the_ndk_and_the_sdk_are() {
    let sdk = scratch();
    put_sdk(sdk.path(), "21.4.7075529");
    let plan = with_sdk("plan", sdk.path(), &["--json"]).ok().json();
    let env = &plan["targets"][0]["invocations"][0]["env"];
    assert_eq!([&env["ANDROID_NDK_VERSION"], &env["ANDROID_NDK_API_LEVEL"]], ["21", "26"]);
    assert_eq!(env["ANDROID_SDK_HOME"], sdk.path().as_str());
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
  touch "$folder/android.jar"
  echo "Pkg.Revision = ${package#*;}" > "$folder/source.properties"
done
"#;

#[test]
fn setup_accepts_licences_only_when_told_to() {
    let sdk = scratch();
    let sdkmanager = sdk.path().join("cmdline-tools/latest/bin/sdkmanager");
    put(&sdkmanager, SDKMANAGER);
    fs_err::set_permissions(&sdkmanager, std::fs::Permissions::from_mode(0o755)).unwrap();
    with_sdk("setup", sdk.path(), &["--target", "android", "--dry-run"]).ok().says("ndk;21.4.7075529");
    with_sdk("setup", sdk.path(), &["--target", "android"]).exits(1).says("--accept-licenses");
    assert!(!sdk.path().join("ndk").exists());
    with_sdk("setup", sdk.path(), &["--target", "android", "--accept-licenses"])
        .says("ndk/21.4.7075529")
        .never_says("not found");
}
