//! The recipe over the stand-in tree. These prove the pipeline and the flags, not TensorFlow's own compile.

use std::process::Command;

use camino::Utf8PathBuf;
use serde_json::Value;

use super::stand_in::StandIn;
use crate::support::{self, Run, put, scratch};

/// What a Windows host would switch on by itself.
const AS_ON_WINDOWS: &str = "--config=windows";

fn build_every_target(stand_in: &StandIn, version: &str, bazel: &str) -> Utf8PathBuf {
    let build = |targets: &str, flags: &[&str]| {
        let ran = stand_in.command(&["build"], version).args(["--target", targets, "--no-doctor"]).args(flags).run();
        ran.ok().never_says("no licence file").never_says("consumers must supply").never_says("which no library has");
    };
    build("android*,ios*,linux*,macos*", &[]);
    build("windows*", &["--", AS_ON_WINDOWS]);
    let folder = stand_in.release(version);
    let manifest: Value = serde_json::from_slice(&fs_err::read(folder.join("manifest.json")).unwrap()).unwrap();
    let targets = manifest["targets"].as_array().unwrap();
    assert_eq!(targets.len(), 11);
    for target in targets {
        assert_eq!((&target["tools"]["bazel"], &target["source"]["pinned"]), (&bazel.into(), &false.into()));
    }
    Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(&folder).run().ok();
    stand_in.on_release(&["bundle"], version).run().ok().says("unity").says(".aar").says("xcframework");
    support::slipway().args(["verify", folder.as_str()]).run().ok();
    folder
}

#[test]
fn every_target_of_2_19_builds_with_bazel_6() {
    let stand_in = StandIn::new("2.19", None);
    let folder = build_every_target(&stand_in, "2.19.0", "6.5.0");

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
    for project in ["cpuinfo", "fft2d"] {
        run("grep", &[&format!("{project}'s licence text"), "THIRD_PARTY_NOTICES.txt"]);
    }

    run("tar", &["xzf", folder.join("tflite-2.19.0-android-gpu.tgz").as_str()]);
    run("gcc", &["-fsyntax-only", "-Iinclude", "include/tensorflow/lite/delegates/gpu/gl_delegate.h"]);
    run("unzip", &["-p", "aar/tensorflow-lite-gpu-api.aar", "AndroidManifest.xml"]).says("libOpenCL-pixel.so");

    // An app gets every Java class from the one AAR. Unity's bindings need none.
    run("unzip", &["-q", folder.join("tflite-2.19.0.aar").as_str(), "-d", "joined"]);
    let classes = run("sh", &["-c", "for jar in joined/classes.jar joined/libs/*.jar; do unzip -l $jar; done"]);
    classes.says("/Interpreter.class").says("/InterpreterApi.class").says("/GpuDelegateFactory.class");
    let mut jni: Vec<_> =
        fs_err::read_dir(work.path().join("joined/jni/x86_64")).unwrap().map(|it| it.unwrap().file_name()).collect();
    jni.sort();
    assert_eq!(jni, ["libtensorflowlite_gpu_jni.so", "libtensorflowlite_jni.so"]);
    let unity = stand_in.on_release(&["bundle", "unity", "--into", work.path().join("unity").as_str()], "2.19.0").run();
    unity.ok().says("tensorflow-lite-gpu.aar").never_says("-api.aar");

    let pom = "com/example/tflite/tensorflow-lite-gpu/2.19.100/tensorflow-lite-gpu-2.19.100.pom";
    let pom = run("unzip", &["-p", folder.join("tflite-2.19.0-maven.zip").as_str(), pom]);
    pom.says(">tensorflow-lite<").says(">tensorflow-lite-api<").says(">tensorflow-lite-gpu-api<");

    let debug = ["--target", "windows-x86_64", "--profile", "debug", "--no-doctor", "--", AS_ON_WINDOWS];
    stand_in.command(&["build"], "2.19.0").args(debug).run().ok();
    run("unzip", &["-l", folder.join("tflite-2.19.0-windows-x86_64-debug.zip").as_str()]).says(".pdb");
}

#[test]
fn every_target_of_2_20_builds_with_bazel_7() {
    build_every_target(&StandIn::new("2.20", Some("2.20")), "2.20.0", "7.4.1");
}

#[test]
fn a_matrix_that_names_the_upstreams_aar_rule_builds() {
    let (stand_in, sdk) = (StandIn::new("upstream-aar", None), scratch());
    super::put_sdk(sdk.path(), "25.1.8937393");
    let target = "  old:\n    os: android\n    archs: [arm64-v8a, x86_64]\n    \
                  libraries: [{ label: '//tensorflow/lite/java:tensorflow-lite', kind: aar, exports: [TfLiteVersion] }]\n";
    let rule = "  - when: { target: old }\n    toolchain: upstream\n    why: as released\n    \
                flags: ['--linkopt=-Wl,-z,max-page-size=16384']\n    \
                needs: { ndk: { version: '25' }, android-platform: {}, android-build-tools: {} }\n";
    stand_in.edit("project/matrix.yaml", "\nrules:\n", &format!("{target}rules:\n"));
    stand_in.edit("project/matrix.yaml", "\npackage:\n", &format!("\n{rule}package:\n"));
    let mut build = stand_in.command(&["build", "--target", "old", "--no-doctor"], "2.19.0");
    build.env("ANDROID_HOME", sdk.path()).run().ok();
    let archive = stand_in.release("2.19.0").join("tflite-2.19.0-old.tgz");
    support::slipway().args(["inspect", archive.as_str()]).run().ok().says("tensorflow-lite.aar!jni/x86_64/");
}

#[test]
fn the_traps_of_2_15_are_avoided() {
    let stand_in = StandIn::new("2.15", Some("2.15"));
    stand_in.command(&["build"], "2.15.0").args(["--target", "linux-gpu,ios-metal", "--no-doctor"]).run().ok();
    stand_in.command(&["analyse"], "2.15.0").args(["--target", "android", "--no-doctor"]).run().ok();

    stand_in.edit("tree/tensorflow/lite/delegates/gpu/build_defs.bzl", "}) + native", "}) +\\\n native");
    let checked = stand_in.command(&["patches", "check"], "2.15.0").args(["--target", "linux-gpu"]).run();
    checked.exits(1).says("linux-gpu-nativewindow").never_says("already-applied");
}

#[test]
fn a_fetched_repository_is_patched_in_a_copy() {
    let stand_in = StandIn::new("repository", Some("2.15"));
    let build = |version| {
        let flags = ["--target", "macos-metal", "--no-doctor", "--", "--copt=-DNEEDS_CPUINFO_PATCH"];
        stand_in.command(&["build"], version).args(flags).run()
    };
    build("2.13.0").ok();
    let manifest = fs_err::read_to_string(stand_in.release("2.13.0").join("manifest.json")).unwrap();
    assert!(manifest.contains("macos-metal-cpuinfo"));
    build("2.16.1").exits(1).says("cpuinfo does not know this Mac");

    let checked = stand_in.command(&["patches", "check", "--json"], "2.13.0").run().ok().json();
    let states: Vec<_> = checked["patches"].as_array().unwrap().iter().map(|patch| &patch["state"]).collect();
    assert_eq!(states, ["applies"; 9], "{checked}");
}
