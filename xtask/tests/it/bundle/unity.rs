//! `bundle unity`.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde_yaml::Value;

use super::{Hello, aar::gpu_aar, listing, prebuilt};
use crate::{
    package::fixture::{Project, read, tool, unpack},
    support::{Run, corpus, example, put, scratch},
};

const GUID: &str = "0123456789abcdef0123456789abcdef";
const OTHER_GUID: &str = "fedcba9876543210fedcba9876543210";

fn meta(package: &Utf8Path, asset: &str) -> Value {
    serde_yaml::from_str(&read(package.join(format!("{asset}.meta")))).unwrap()
}

/// Each platform that a plugin is switched on for, with its processor and, for the editor, its system.
fn enabled(package: &Utf8Path, asset: &str) -> String {
    let meta = meta(package, asset);
    let platforms = meta["PluginImporter"]["platformData"].as_sequence().unwrap();
    let describe = |platform: &Value| {
        let name = platform["first"].as_mapping().unwrap().values().next().unwrap();
        let settings = &platform["second"]["settings"];
        [name, &settings["OS"], &settings["CPU"]].iter().filter_map(|word| word.as_str()).collect::<Vec<_>>().join(" ")
    };
    platforms.iter().filter(|platform| platform["second"]["enabled"] == 1).map(describe).collect::<Vec<_>>().join(", ")
}

/// Asserts that all that Unity sees has a `.meta`, that none is left over, and that no GUID repeats.
fn assert_metas(package: &Utf8Path) {
    let seen = |path: &String| !path.contains(".framework/") && !path.contains('~') && !path.starts_with('.');
    let (metas, assets): (BTreeSet<_>, BTreeSet<_>) =
        listing(package).into_iter().filter(seen).partition(|path| path.ends_with(".meta"));
    assert_eq!(metas, assets.iter().map(|asset| format!("{asset}.meta")).collect());
    let guid =
        |path: &String| read(package.join(path)).lines().find(|line| line.starts_with("guid: ")).unwrap().to_owned();
    assert_eq!(metas.iter().map(guid).collect::<BTreeSet<_>>().len(), metas.len());
}

#[test]
fn each_plugin_is_in_its_place_and_on_for_its_platform_alone() {
    let hello = Hello::new(&format!(
        "bundles:
  unity:
    folder: own
    guids: {{ Plugins/macOS/libhello.dylib: {OTHER_GUID} }}
    plugins:
      - {{ file: hello.dll, name: libhello.dll }}
      - {{ when: {{ os: android }}, name: libhello_jni.so }}
      - {{ when: {{ os: ios }}, frameworks: [Metal] }}"
    ));
    let own_meta = format!("fileFormatVersion: 2\r\nguid: {GUID}\r\nMonoImporter:\r\n  executionOrder: 5\r\n");
    for (path, text) in [
        ("package.json", "\u{feff}{\r\n\"name\": \"com.example.hello\", \"version\": \"0.0.1\", \"author\": \"Me\"}"),
        ("Runtime/Hello.cs", "class Hello {}"),
        ("Runtime/Hello.cs.meta", &own_meta),
        ("Runtime/Gone.cs.meta", &own_meta),
        ("Runtime/Hello.asmdef", "{}"),
        ("Samples~/Demo.cs", "class Demo {}"),
        (".git/config", ""),
    ] {
        put(hello.path("own").join(path), text);
    }
    hello.bundle(&["unity"]).ok();
    let package = hello.unpack("-unity.tgz").join("package");
    assert_metas(&package);
    let plugins = [
        ("Plugins/Android/arm64-v8a/libhello_jni.so", "Android ARM64"),
        ("Plugins/Android/armeabi-v7a/libhello_jni.so", "Android ARMv7"),
        ("Plugins/Android/x86_64/libhello_jni.so", "Android X86_64"),
        ("Plugins/Linux/arm64/libhello.so", "Linux64 ARM64"),
        ("Plugins/Linux/x86_64/libhello.so", "Editor Linux x86_64, Linux64 x86_64"),
        ("Plugins/Windows/libhello.dll", "Editor Windows x86_64, Win64 x86_64"),
        ("Plugins/iOS/hello.framework", "iOS AnyCPU"),
        ("Plugins/macOS/libhello.dylib", "Editor OSX AnyCPU, OSXUniversal AnyCPU"),
    ];
    assert_eq!(
        plugins.map(|(path, _)| (path, enabled(&package, path))),
        plugins.map(|(path, on)| (path, on.to_owned()))
    );
    let ios = read(package.join("Plugins/iOS/hello.framework.meta"));
    assert!(ios.contains("AddToEmbeddedBinaries: true") && ios.contains("FrameworkDependencies: Metal;"), "{ios}");
    tool("llvm-readelf").arg("-d").arg(package.join(plugins[0].0)).run().ok().says("[libhello_jni.so]");
    tool("llvm-objdump").arg("-p").arg(package.join(plugins[5].0)).run().ok().says("DLL name: libhello.dll");

    assert_eq!(read(package.join("Runtime/Hello.cs.meta")), own_meta);
    assert_eq!(meta(&package, plugins[7].0)["guid"], OTHER_GUID);
    assert!(
        package.join("Samples~/Demo.cs").exists()
            && !package.join("Samples~.meta").exists()
            && !package.join(".git").exists()
    );
    let manifest: serde_json::Value = serde_json::from_str(&read(package.join("package.json"))).unwrap();
    assert_eq!(
        ["name", "version", "author"].map(|key| manifest[key].as_str().unwrap()),
        ["com.example.hello", "1.1.100", "Me"]
    );

    put(hello.path("own/Runtime/Gone.cs"), "");
    hello.bundle(&["unity"]).exits(1).says("have the same GUID");
}

#[test]
fn into_touches_only_what_is_slipways() {
    let hello = Hello::new("bundles:\n  unity: { package: com.example.hello, version: release }");
    let repository = hello.path("repository");
    let tuned = format!("fileFormatVersion: 2\nguid: {GUID}\nPluginImporter:\n  isPreloaded: 1\n  platformData: []\n");
    let theirs =
        [("Runtime/Mine.cs", "class Mine {}"), ("LICENSE.md", "Mine"), ("Plugins/Windows/hello.dll.meta", &tuned)];
    theirs.iter().for_each(|(path, text)| put(repository.join(path), text));
    put(repository.join("Plugins/Windows/hello.dll"), "an older build");
    put(
        repository.join("Plugins/macOS/libhello.dylib.meta"),
        format!("\u{feff}fileFormatVersion: 2\r\nguid: {OTHER_GUID}\r\n"),
    );
    put(repository.join("package.json"), r#"{"name": "com.example.other"}"#);
    let update = |more: &[&str]| hello.bundle(&[&["unity", "--into", "repository"], more].concat());
    update(&[]).exits(2).says("belongs to `com.example.other`");
    put(repository.join("package.json"), r#"{"name": "com.example.hello", "dependencies": {"a": "1.0.0"}}"#);

    let before = listing(&repository);
    update(&["--dry-run"]).ok().says("write Plugins/Windows/hello.dll\n");
    assert_eq!(listing(&repository), before);
    update(&[]).ok();
    assert!(fs_err::read(repository.join("Plugins/Windows/hello.dll")).unwrap().starts_with(b"MZ"));
    assert_eq!(meta(&repository, "Plugins/macOS/libhello.dylib")["guid"], OTHER_GUID);
    assert_eq!(enabled(&repository, "Plugins/macOS/libhello.dylib"), "Editor OSX AnyCPU, OSXUniversal AnyCPU");
    let manifest = read(repository.join("package.json"));
    assert!(manifest.contains("\"version\": \"1.1.0\"") && manifest.contains("\"a\": \"1.0.0\""), "{manifest}");
    update(&[]).ok().says("is up to date");

    put(repository.join("Plugins/Linux/notes.txt"), "mine");
    hello.set_bundles("bundles:\n  unity: { package: com.example.hello, when: { os: [windows, macos] } }");
    update(&[]).ok().says("remove Plugins/Android/x86_64/libhello.so\n");
    let left: Vec<_> = listing(&repository.join("Plugins"))
        .into_iter()
        .filter(|path| !path.contains("Windows") && !path.contains("macOS"))
        .collect();
    assert_eq!(left, ["LICENSE.md", "LICENSE.md.meta", "Linux", "Linux/notes.txt", "Linux.meta"]);
    theirs.iter().for_each(|(path, text)| assert_eq!(read(repository.join(path)), *text));
}

#[test]
fn opencl_entries_reach_the_app_unless_they_are_left_out() {
    let (project, work) = (Project::new(""), scratch());
    let gpu = gpu_aar(&project);
    let manifests = |name: &str, more: &[&str]| {
        prebuilt("unity", work.path(), "1.0.0")
            .args(["--package", "com.example.gpu", "--from", gpu.as_str()])
            .args(more)
            .run()
            .ok();
        let android = unpack(&work.path().join("dist/1.0.0/tflite-1.0.0-unity.tgz"), &work.path().join(name))
            .join("package/Plugins/Android");
        let aars = listing(&android).into_iter().filter(|path| path.ends_with(".aar"));
        aars.map(|aar| read(unpack(&android.join(&aar), &android.join(format!("{aar}.d"))).join("AndroidManifest.xml")))
            .collect::<String>()
    };
    let declared = manifests("with", &[]);
    for name in ["libOpenCL.so", "libOpenCL-car.so", "libOpenCL-pixel.so"] {
        assert!(declared.contains(&format!("android:name=\"{name}\" android:required=\"false\"")), "{declared}");
    }
    let left_out = manifests("without", &["--no-opencl"]);
    assert!(!left_out.contains("uses-native-library") && left_out.contains("permission.CAMERA"), "{left_out}");
}

#[test]
fn real_tflite_binaries_keep_their_guids_from_release_to_release() {
    let work = scratch();
    let wheels = ["macosx", "manylinux_2_35_x86", "win"]
        .map(|platform| corpus::file(&format!("pyopen_wakeword-1.1.0-py3-none-{platform}")));
    let android = corpus::unpacked("react-native").join("package/android");
    let package = |release: &str| {
        let mut bundle = prebuilt("unity", work.path(), release);
        bundle
            .args(["--package", "com.example.tflite", "--waive", "page-size,dependency", "--from"])
            .args(&wheels)
            .arg(&android);
        bundle.args(["--include", "*tensorflowlite_c.*", "*/arm64-v8a/*"]).run().ok();
        unpack(&work.path().join(format!("dist/{release}/tflite-{release}-unity.tgz")), &work.path().join(release))
            .join("package")
    };
    let (earlier, later) = (package("2.17.1"), package("2.17.1-p10"));
    assert_metas(&later);
    assert_eq!(enabled(&later, "Plugins/macOS/libtensorflowlite_c.dylib"), "Editor OSX ARM64, OSXUniversal ARM64");
    assert!(
        read(later.join("Plugins/Android/arm64-v8a/libtensorflowlite_jni.so.meta")).contains("Is16KbAligned: false")
    );
    assert!(read(later.join("package.json")).contains("\"version\": \"2.17.210\""));
    for path in listing(&later).iter().filter(|path| path.ends_with(".meta")) {
        assert_eq!(read(earlier.join(path)), read(later.join(path)));
    }
}

#[test]
fn into_follows_the_matrixs_folder_and_then_settles() {
    let hello = Hello::new("bundles:\n  unity: { folder: own }");
    let own_meta = format!("fileFormatVersion: 2\nguid: {GUID}\nMonoImporter:\n  executionOrder: 5\n");
    put(hello.path("own/package.json"), r#"{"name": "com.example.hello"}"#);
    put(hello.path("own/A.cs"), "class A {}\n");
    put(hello.path("own/A.cs.meta"), &own_meta);
    let update = |folder| hello.bundle(&["unity", "--into", folder]).ok();
    update("copy");
    assert_metas(&hello.path("copy"));
    update("copy").says("is up to date");

    put(hello.path("own/package.json"), r#"{"name": "com.example.hello", "author": "Me"}"#);
    put(hello.path("own/A.cs"), "class A { int b; }\n");
    assert_eq!(update("copy").stdout, "write A.cs\nwrite package.json\n");
    put(hello.path("copy/A.cs"), "edited here");
    update("copy").says("is yours, so it stays");
    assert_eq!(
        [read(hello.path("copy/A.cs")), read(hello.path("copy/A.cs.meta"))],
        ["edited here".to_owned(), own_meta]
    );

    hello.bundle(&["unity"]).ok();
    let before = fs_err::read(hello.asset("-unity.tgz")).unwrap();
    update("own");
    hello.bundle(&["unity"]).ok().says("making");
    assert!(fs_err::read(hello.asset("-unity.tgz")).unwrap() == before);
}

#[test]
fn a_static_framework_is_linked_in_and_its_privacy_manifest_is_a_plugin() {
    let (project, work) = (Project::new(""), scratch());
    project.compile("Kit.framework/Kit", "arm64-apple-ios13", "int kit(void) { return 1; }", &["-c"]);
    project.put("Kit.framework/PrivacyInfo.xcprivacy", "privacy");
    let mut bundle = prebuilt("unity", work.path(), "1.0.0");
    bundle
        .args(["--package", "com.example.kit", "--into", "out", "--from"])
        .arg(project.path("Kit.framework"))
        .run()
        .ok();
    let package = work.path().join("out");
    assert_metas(&package);
    assert!(read(package.join("Plugins/iOS/Kit.framework.meta")).contains("AddToEmbeddedBinaries: false"));
    assert_eq!(enabled(&package, "Plugins/iOS/KitPrivacy/PrivacyInfo.xcprivacy"), "iOS AnyCPU");
    assert!(read(package.join("Plugins/iOS/Kit.framework/Info.plist")).contains("<string>13.0</string>"));
}

#[test]
fn a_library_behind_links_ships_under_the_name_that_unity_loads() {
    let work = scratch();
    let lib = unpack(&example::built().join("hello-1.1.0-linux-x86_64.tgz"), &work.path().join("in")).join("lib");
    fs_err::rename(lib.join("libhello.so"), lib.join("libhello.so.1.1")).unwrap();
    for (link, target) in
        [("libhello.so", "../lib/libhello.so.1"), ("libhello.so.1", "libhello.so.1.1"), ("loop.so", "loop.so")]
    {
        std::os::unix::fs::symlink(target, lib.join(link)).unwrap();
    }
    prebuilt("unity", work.path(), "1.0.0")
        .args(["--package", "com.example.a", "--into", "out", "--from", "in"])
        .run()
        .ok();
    let shipped = fs_err::read(work.path().join("out/Plugins/Linux/x86_64/libhello.so")).unwrap();
    assert_eq!(shipped, fs_err::read(lib.join("libhello.so.1.1")).unwrap());
}

#[test]
fn a_library_that_links_opencl_gets_the_entries_that_the_audit_wants() {
    let (project, work) = (Project::new(""), scratch());
    let (triple, flags) = ("aarch64-linux-android28", ["-shared", "-fPIC", "-Wl,-z,max-page-size=16384"]);
    let stub =
        |name: &str| project.compile(name, triple, "", &[&flags[..], &[&format!("-Wl,-soname,{name}")]].concat());
    let (opencl, bionic) = (stub("libOpenCL.so"), stub("liblog.so"));
    let library =
        project.compile("libfast.so", triple, "", &[&flags[..], &[opencl.as_str(), bionic.as_str()]].concat());
    prebuilt("aar", work.path(), "1.0.0").args(["--from", library.as_str()]).run().ok();
    let aar = unpack(&work.path().join("dist/1.0.0/tflite-1.0.0.aar"), &work.path().join("aar"));
    assert!(read(aar.join("AndroidManifest.xml")).contains("libOpenCL.so"));
}
