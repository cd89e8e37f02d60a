//! `bundle aar`.

use serde_json::{Value, json};
use slipway::unstable::{Entries, rel, write_archive};

use super::{Hello, listing, prebuilt};
use crate::{
    package::fixture::{Project, read, unpack},
    support::{Run, corpus},
};

#[test]
fn the_aar_has_every_abi_and_a_prefab_module() {
    let hello = Hello::new("bundles:\n  aar: { package: com.example.hello }");
    hello.bundle(&["aar"]).ok();
    let aar = hello.unpack(".aar");
    let json = |path: &str| serde_json::from_str::<Value>(&read(aar.join("prefab").join(path))).unwrap();
    assert_eq!(
        json("prefab.json"),
        json!({ "schema_version": 2, "name": "hello", "version": "1.1.0", "dependencies": [] })
    );
    assert_eq!(json("modules/hello/module.json")["library_name"], "libhello");
    let files = listing(&aar);
    for abi in ["arm64-v8a", "armeabi-v7a", "x86_64"] {
        let about = json(&format!("modules/hello/libs/android.{abi}/abi.json"));
        assert_eq!(about, json!({ "abi": abi, "api": 26, "ndk": 21, "stl": "none", "static": false }));
        assert!(files.contains(&format!("jni/{abi}/libhello.so")));
        assert!(files.contains(&format!("prefab/modules/hello/libs/android.{abi}/libhello.so")));
    }
    assert!(files.contains(&"prefab/modules/hello/include/hello/export.h".to_owned()));
    assert_eq!(zip::ZipArchive::new(std::fs::File::open(aar.join("classes.jar")).unwrap()).unwrap().len(), 0);
    let manifest = read(aar.join("AndroidManifest.xml"));
    assert!(manifest.contains("package=\"com.example.hello\"") && !manifest.contains("OpenCL"), "{manifest}");
}

/// An upstream's AAR for a GPU library, with classes, rules and manifest entries of its own.
pub fn gpu_aar(project: &Project) -> camino::Utf8PathBuf {
    let manifest = r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.demo.gpu">
        <uses-sdk android:minSdkVersion="28"/><uses-permission android:name="android.permission.CAMERA"/>
        <application><uses-native-library android:name="libOpenCL.so" android:required="false"/></application></manifest>"#;
    let flags = ["-shared", "-fPIC", "-Wl,-z,max-page-size=16384"];
    let library = project.compile("gpu.so", "aarch64-linux-android28", "const char name[] = \"libOpenCL.so\";", &flags);
    let (mut aar, mut jar) = (Entries::new(), Entries::new());
    jar.add_bytes(rel("org/demo/Gpu.class").unwrap(), b"gpu".to_vec()).unwrap();
    write_archive(&jar, &project.path("gpu-classes.zip")).unwrap();
    aar.add_file(rel("classes.jar").unwrap(), &project.path("gpu-classes.zip")).unwrap();
    aar.add_file(rel("jni/arm64-v8a/libdemo_gpu.so").unwrap(), &library).unwrap();
    aar.add_bytes(rel("AndroidManifest.xml").unwrap(), manifest.into()).unwrap();
    aar.add_bytes(rel("proguard.txt").unwrap(), b"-keep class org.demo.Gpu".to_vec()).unwrap();
    write_archive(&aar, &project.path("gpu.aar")).unwrap();
    project.path("gpu.aar")
}

#[test]
fn upstream_aars_are_merged_with_their_classes_and_manifests() {
    let (project, work) = (Project::new(""), crate::support::scratch());
    let hermes = corpus::unpacked("hermes").join("package/android/hermes-release.aar");
    let from = [hermes.clone(), gpu_aar(&project)];
    let bundle = || {
        let mut command = prebuilt("aar", work.path(), "2.9.1-p1");
        command.arg("--from").args(&from);
        command
    };
    bundle().run().exits(1).says("page-size").says("libc++_shared.so");
    assert!(work.path().join("dist/2.9.1-p1.rejected/tflite-2.9.1-p1.aar").exists());
    bundle().args(["--waive", "page-size,dependency,arch"]).run().ok();

    let aar = unpack(&work.path().join("dist/2.9.1-p1/tflite-2.9.1-p1.aar"), &work.path().join("aar"));
    let bytes = |file: camino::Utf8PathBuf| fs_err::read(file).unwrap();
    assert!(bytes(aar.join("classes.jar")) == bytes(unpack(&hermes, &work.path().join("hermes")).join("classes.jar")));
    assert_eq!(bytes(aar.join("libs/gpu.jar")), bytes(project.path("gpu-classes.zip")));
    assert_eq!(read(aar.join("proguard.txt")), "-keep class org.demo.Gpu");
    assert!(read(aar.join("prefab/prefab.json")).contains("\"2.9.1.1\""));
    assert!(read(aar.join("prefab/modules/hermes/libs/android.x86/abi.json")).contains("c++_shared"));

    #[cfg(target_os = "linux")]
    {
        let aapt = |args: &[&str]| std::process::Command::new("aapt").args(args).current_dir(&aar).run().ok();
        let android = "/usr/share/android-framework-res/framework-res.apk";
        aapt(&["package", "-M", "AndroidManifest.xml", "-I", android, "-F", "app.apk"]);
        aapt(&["dump", "badging", "app.apk"])
            .says("name='com.facebook.hermes'")
            .says("sdkVersion:'28'")
            .says("permission.CAMERA");
        let tree = aapt(&["dump", "xmltree", "app.apk", "AndroidManifest.xml"])
            .says("libOpenCL-car.so")
            .says("libOpenCL-pixel.so");
        assert_eq!(tree.stdout.matches("E: uses-native-library").count(), 3);
    }
}
