//! Bundles as part of a release folder.

use super::{Hello, prebuilt};
use crate::{
    package::fixture::read,
    support::{Run, put, scratch, slipway},
};

const ALL: &str = "bundles:\n  unity: { package: com.example.hello, folder: own }\n  aar:\n  xcframework: {}";

#[test]
fn bundles_are_reproducible_verified_and_always_made_again() {
    let (first, second) = (Hello::new(ALL), Hello::new(ALL));
    for hello in [&first, &second] {
        put(hello.path("own/Runtime/Hello.cs"), "class Hello {}\n");
        assert_eq!(hello.bundle(&["--json"]).ok().json()["bundles"].as_array().unwrap().len(), 3);
    }
    let sums = read(first.path("dist/1.1.0/SHA256SUMS"));
    assert_eq!(sums, read(second.path("dist/1.1.0/SHA256SUMS")));
    for ending in ["-unity.tgz", ".aar", "-hello.xcframework.zip"] {
        assert!(sums.contains(&format!("hello-1.1.0{ending}\n")), "{sums}");
        slipway()
            .arg("verify")
            .arg(first.asset(ending))
            .current_dir(first.path("own"))
            .run()
            .ok()
            .says("0 errors, 0 warnings");
    }

    first.bundle(&["all"]).ok();
    assert_eq!(sums, read(first.path("dist/1.1.0/SHA256SUMS")));
    put(first.path("own/Runtime/Hello.cs"), "class Changed {}\n");
    put(first.asset(".aar"), "damaged");
    first.bundle(&[]).ok().says("making the unity").says("making the aar").says("making the xcframework");

    put(first.asset("-android.tgz"), "edited");
    first.bundle(&["aar", "--no-opencl"]).exits(1).says("slipway build --target android");
    fs_err::remove_file(first.asset("-android.target.json")).unwrap();
    first.bundle(&["unity"]).ok().says("lacks what is not built yet: android");
    first.bundle(&["aar"]).exits(1).says("run `slipway build` first");
}

#[test]
fn mistakes_are_explained() {
    let hello = Hello::new("");
    hello.bundle(&[]).exits(2).says("no bundle is switched on");
    hello.bundle(&["untiy"]).exits(2).says("did you mean `unity`");
    hello.bundle(&["unity"]).exits(2).says("--package");
    hello.bundle(&["aar", "--into", "x"]).exits(2).says("slipway bundle unity --into");
    hello.bundle(&["aar", "--dry-run"]).ok().says("lib/arm64-v8a/libhello.so");
    hello.set_bundles("bundles:\n  unity: { package: Com.Example }");
    hello.bundle(&[]).exits(2).says("in lower case");

    let work = scratch();
    put(work.path().join("lfs/libx.so"), "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n");
    put(work.path().join("cut.tgz"), &fs_err::read(hello.asset("-android.tgz")).unwrap()[..600]);
    put(work.path().join("text/notes.txt"), "no library");
    for (from, status, message) in [
        ("lfs", 1, "git lfs pull"),
        ("cut.tgz", 1, "cannot read `cut.tgz`"),
        ("text", 1, "no library"),
        ("absent", 2, "does not exist"),
    ] {
        prebuilt("aar", work.path(), "1.0.0").args(["--from", from]).run().exits(status).says(message);
    }
    assert!(!work.path().join("dist").exists());
}
