use std::process::Command;

use slipway::unstable::Sha256;

use crate::support::{Run, example, put, scratch, slipway};

#[test]
fn an_unpinned_library_plans_but_does_not_build() {
    let work = scratch();
    put(
        work.path().join("matrix.yaml"),
        "name: a\nupstream: { versions: { 1.0.0: { path: ., bazel: 6.5.0 } } }\ntargets:\n  android:\n    os: android\n    \
         archs: [arm64]\n    libraries: [{ kind: aar, prebuilt: { maven: 'a.b:gpu:1.4.0', why: it is closed } }]\n",
    );
    let run =
        |args: &[&str]| slipway().args(args).args(["--offline", "--cache-dir", "c"]).current_dir(work.path()).run();
    run(&["plan"]).ok().says("gpu-1.4.0.aar").says("pin its sha256");
    run(&["build"]).exits(2).says("add its `sha256`");
    run(&["ci", "matrix"]).exits(2).says("add its `sha256`");
}

#[test]
fn a_maven_library_is_packaged_like_any_other() {
    let work = scratch();
    let work = work.path();
    let run = |program: &str, args: &[&str]| Command::new(program).args(args).current_dir(work).run().ok();
    run("tar", &["xzf", example::built().join("hello-1.1.0-android.tgz").as_str()]);
    let aar = work.join("maven/com/example/hello/2.0/hello-2.0.aar");
    fs_err::create_dir_all(aar.parent().unwrap()).unwrap();
    run("zip", &["-r", aar.as_str(), "lib"]);
    let matrix = |member: &str| {
        let (source, sha256) = (example::folder().join("upstream/1.1.0"), Sha256::of_file(&aar).unwrap());
        let prebuilt = format!(
            "{{ maven: 'com.example:hello:2.0', repository: 'file://{work}/maven', sha256: {sha256}, member: '{member}', why: broken }}"
        );
        let text = format!(
            "name: hi\nupstream: {{ versions: {{ 1.1.0: {{ path: {source}, bazel: 0.0.1 }} }} }}\ntargets:\n  android:\n    os: android\n    \
             archs: [arm64-v8a, x86_64]\n    min_os: 26\n    libraries: [{{ exports: [HelloAnswer], prebuilt: {prebuilt} }}]\n"
        );
        put(work.join("matrix.yaml"), text);
        slipway().args(["build", "--cache-dir", "cache"]).current_dir(work).run()
    };
    matrix("lib/{arch}/libhelo.so").exits(1).says("did you mean `lib/arm64-v8a/libhello.so`?");
    matrix("lib/{arch}/libhello.so").ok();
    run("tar", &["tzf", "dist/1.1.0/hi-1.1.0-android.tgz"]).says("lib/x86_64/libhello.so").never_says("armeabi");
    run("cat", &["dist/1.1.0/manifest.json"]).says("com.example:hello:2.0").says("broken");
}
