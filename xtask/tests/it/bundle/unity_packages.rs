//! Several Unity packages in step, their C#, and a repository in which they are updated.

use std::{collections::BTreeMap, os::unix::fs::PermissionsExt};

use camino::Utf8Path;
use serde_json::{Value, json};

use super::{Hello, aar::gpu_aar, listing, prebuilt};
use crate::{
    package::fixture::{Project, read, unpack},
    support::{Run, example, put, scratch, slipway},
};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n";
const COMPANIONS: &str = "bundles:
  unity:
    folder: Packages/core
    version: release
    replace_only: true
    companions: [{ folder: Packages/vision }, { folder: Packages/common }]";
const PLUGINS: [&str; 3] =
    ["Plugins/Linux/x86_64/libhello.so", "Plugins/Windows/hello.dll", "Plugins/iOS/hello.framework/hello"];

/// As people write one: with a byte order mark, CRLF, tabs and no final line break.
fn manifest(name: &str, version: &str, dependencies: &[&str]) -> String {
    let own: String = dependencies.iter().map(|name| format!(", \"com.example.{name}\":\"{version}\"")).collect();
    format!(
        "\u{feff}{{\r\n\t\"name\": \"com.example.{name}\",\r\n\t\"keywords\": [\"a\",\"b\"],\r\n\t\"version\": \"{version}\",\r\n\t\
         \"dependencies\": {{ \"com.unity.burst\": \"1.8.27\"{own} }}\r\n}}"
    )
}

fn lock_file(version: &str) -> String {
    let embedded = json!({ "version": "file:common", "dependencies": { "com.example.core": version } });
    format!("{:#}\n", json!({ "dependencies": { "com.example.common": embedded } }))
}

fn importing(function: &str) -> String {
    format!("class Native {{\n[DllImport(\"hello\")] static extern int {function}();\n}}")
}

/// A Unity project's `Packages` at 1.0.0-p3, in a clone that has not fetched its Git LFS files.
fn write_packages(packages: &Utf8Path) {
    for (name, dependencies) in [("core", &[][..]), ("common", &["core"]), ("vision", &["core", "common"])] {
        put(packages.join(name).join("package.json"), manifest(name, "1.0.0-p3", dependencies));
    }
    put(packages.join("unrelated/package.json"), manifest("unrelated", "0.4.0", &["core"]));
    put(packages.join("packages-lock.json"), lock_file("1.0.0-p3"));
    put(packages.join("core/Runtime/Native.cs"), importing("HelloAnswer"));
    put(packages.join("common/Runtime/Util.cs"), b"// \xe9t\xe9, in a legacy code page\nclass Util {}");
    PLUGINS.iter().for_each(|plugin| put(packages.join("core").join(plugin), POINTER));
    let assets = listing(packages).into_iter().filter(|path| path.contains('/') && !path.contains(".framework/"));
    for (index, asset) in assets.enumerate() {
        put(packages.join(format!("{asset}.meta")), format!("fileFormatVersion: 2\nguid: {index:032x}\n"));
    }
}

fn files(folder: &Utf8Path) -> BTreeMap<String, Vec<u8>> {
    listing(folder)
        .into_iter()
        .filter_map(|path| Some((path.clone(), std::fs::read(folder.join(path)).ok()?)))
        .collect()
}

#[test]
fn an_update_changes_only_binaries_and_versions() {
    // The second matrix lists no companion, so they are known by their versions and dependencies.
    for bundles in [COMPANIONS, "bundles:\n  unity: { package: com.example.core, version: release }"] {
        let hello = Hello::new(bundles);
        let packages = hello.path("Packages");
        write_packages(&packages);
        put(packages.join("core/Plugins/Linux/arm64/libold.so"), POINTER);
        let library = packages.join("core").join(PLUGINS[0]);
        fs_err::set_permissions(&library, PermissionsExt::from_mode(0o755)).unwrap();
        let update = |more: &[&str]| hello.bundle(&[&["unity", "--into", "Packages", "--replace-only"], more].concat());

        let before = files(&packages);
        update(&["--dry-run"]).ok().says("write vision/package.json\n").says("write packages-lock.json");
        assert!(files(&packages) == before);
        update(&[]).ok().says("new: `Plugins/Android/").says("not from this release: `Plugins/Linux/arm64/libold.so`");

        let mut changed = files(&packages);
        changed.retain(|path, bytes| before.get(path) != Some(bytes) && !path.contains(".framework/"));
        let (plugins, texts): (Vec<_>, _) = changed.into_keys().partition(|path| path.contains("Plugins"));
        assert_eq!(plugins, [format!("core/{}", PLUGINS[0]), format!("core/{}", PLUGINS[1])]);
        assert_eq!(texts, ["common/package.json", "core/package.json", "packages-lock.json", "vision/package.json"]);
        for path in texts {
            let expected = String::from_utf8_lossy(&before[&path]).replace("1.0.0-p3", "1.1.0");
            assert_eq!(read(packages.join(path)), expected);
        }
        assert!(before.keys().all(|path| packages.join(path).exists()));
        assert!(files(&packages)[&format!("core/{}", PLUGINS[2])].len() > POINTER.len());
        assert_eq!(library.metadata().unwrap().permissions().mode() & 0o777, 0o755);
        update(&[]).ok().says("is up to date");
    }
}

#[test]
fn each_package_gets_a_tarball_after_those_that_it_depends_on() {
    let hello = Hello::new(
        "bundles:
  unity:
    folder: Packages/core
    companions:
      - { folder: Packages/vision }
      - { package: com.example.android, depends: com.example.core }
      - { folder: Packages/common }
    plugins: [{ when: { os: android }, package: com.example.android }]",
    );
    write_packages(&hello.path("Packages"));
    let made = hello.bundle(&["unity", "--json"]).ok().json();
    let names = made["bundles"][0]["assets"].as_array().unwrap().iter().map(|asset| asset["name"].as_str().unwrap());
    let endings =
        ["", "-com.example.common", "-com.example.vision", "-com.example.android"].map(|it| format!("{it}-unity.tgz"));
    assert_eq!(Vec::from_iter(names), endings.each_ref().map(|ending| format!("hello-1.1.0{ending}")));
    slipway().arg("verify").arg(hello.path("dist/1.1.0")).run().ok();

    let contents = |ending: &str| {
        let package = hello.unpack(ending).join("package");
        let manifest: Value = serde_json::from_str(&read(package.join("package.json"))).unwrap();
        assert_eq!(manifest["version"], "1.1.100");
        (manifest["dependencies"].clone(), listing(&package).join(" "))
    };
    let (dependencies, paths) = contents(&endings[2]);
    let moved = json!({ "com.unity.burst": "1.8.27", "com.example.core": "1.1.100", "com.example.common": "1.1.100" });
    assert_eq!((dependencies, paths.as_str()), (moved, "package.json package.json.meta"));
    let (dependencies, paths) = contents(&endings[3]);
    assert_eq!(dependencies, json!({ "com.example.core": "1.1.100" }));
    assert!(paths.contains("Plugins/Android/x86_64/libhello.so") && paths.contains("LICENSE.md"), "{paths}");
    assert!(!contents(&endings[0]).1.contains("Android"));

    put(hello.path("Packages/vision/New.cs"), "");
    hello.bundle(&["unity"]).ok().says("making");
}

#[test]
fn a_companions_plugin_loads_the_main_packages_by_its_new_name() {
    let project = Project::new(
        "targets:
  linux: { os: linux, archs: [x86_64], libraries: [{ label: '//:a' }] }
bundles:
  unity:
    package: com.example.core
    companions: [{ package: com.example.gpu, depends: com.example.core }]
    plugins: [{ file: libcore.so, name: librenamed.so }, { file: libgpu.so, package: com.example.gpu }]
",
    );
    let compile = |name: &str, source: &str, more: &[&str]| {
        let flags = ["-shared", "-fPIC", &format!("-Wl,-soname,{name}")];
        project.compile(&format!("in/{name}"), "x86_64-linux-gnu", source, &[&flags, more].concat())
    };
    let core = compile("libcore.so", "int core(void) { return 42; }", &[]);
    compile("libgpu.so", "int core(void); int gpu(void) { return core(); }", &[core.as_str(), "-Wl,-rpath,$ORIGIN"]);
    let run = |args: &[&str]| slipway().args(args).current_dir(project.path("")).run().ok();
    run(&["bundle", "--from", "in"]);
    for ending in ["unity.tgz", "com.example.gpu-unity.tgz"] {
        unpack(&project.path(&format!("dist/1.2.3/demo-1.2.3-{ending}")), &project.path("player"));
    }
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    {
        let gpu = project.path("player/package/Plugins/Linux/x86_64/libgpu.so");
        let call = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).gpu())";
        assert_eq!(crate::package::fixture::python(call, &[&gpu]).stdout, "42\n");
    }

    // `verify` takes a folder for a release once it has a target's record.
    let record = "hello-1.1.0-windows-x86_64";
    for file in [format!("{record}.zip"), format!("{record}.target.json")] {
        fs_err::copy(example::built().join(&file), project.path("dist/1.2.3").join(file)).unwrap();
    }
    run(&["verify", "dist/1.2.3"]).says(": 0 errors");
}

#[test]
fn a_removed_export_stops_the_update_of_every_package() {
    let hello = Hello::new("bundles:\n  unity: { package: com.example.core }");
    let packages = hello.path("Packages");
    write_packages(&packages);
    put(packages.join("vision/Runtime/Old.cs"), importing("HelloRemoved"));
    let update = |into: &str| hello.bundle(&["unity", "--into", into]);
    let before = files(&packages);
    update("Packages").exits(1).says("does not export HelloRemoved").says("com.example.vision/Runtime/Old.cs:2");
    assert!(files(&packages) == before);

    fs_err::rename(packages.join("vision/Runtime/Old.cs"), packages.join("core/Old.cs")).unwrap();
    update("Packages/core").exits(1).says("does not export HelloRemoved").says("is unchanged");
    hello.set_bundles("bundles:\n  unity: { folder: Packages/core }");
    hello.bundle(&["unity"]).exits(1).says("does not export HelloRemoved");

    // Unity compiles a source plugin into the app, and compiles no sample.
    hello.set_bundles("bundles:\n  unity: { package: com.example.core, optional_imports: [HelloRem*] }");
    put(packages.join("core/Samples~/Demo.cs"), importing("HelloFromSample"));
    put(packages.join("core/Helper.cs"), importing("Format").replace("hello", "__Internal"));
    put(packages.join("core/Plugins/helper.cpp"), "// int Format() {}\nint Format();");
    update("Packages/core").exits(1).says("does not export Format").never_says("HelloRemoved");
    put(packages.join("core/Plugins/helper.cpp"), "extern \"C\" int Format(void (*log)(int))\n{ return 0; }");
    update("Packages/core").ok();
}

#[test]
fn a_git_lfs_pointer_takes_the_blame_for_its_own_imports() {
    let hello = Hello::new("bundles:\n  unity: { package: com.example.core, when: { os: [linux, ios, android] } }");
    hello.bundle(&["unity", "--into", "core"]).ok();
    let imports = [("UNITY_IOS", "__Internal"), ("UNITY_ANDROID", "gpu_jni"), ("UNITY_STANDALONE_LINUX", "libgpu")];
    let imports =
        imports.map(|(os, name)| format!("#if {os}\n{}\n#endif\n", importing("GpuOpen").replace("hello", name)));
    put(hello.path("core/Gpu.cs"), imports.concat());
    let verify =
        || slipway().args(["verify", "core", "--bindings", "core", "--json"]).current_dir(hello.path("")).run();
    let blamed = || {
        let findings = verify().exits(1).json()["findings"].as_array().unwrap().clone();
        let of_bindings = findings.into_iter().filter(|finding| finding["rule"] == "bindings");
        Vec::from_iter(of_bindings.map(|finding| finding["member"].as_str().unwrap().to_owned()))
    };
    assert!(blamed().iter().all(|member| member == "core" || member.contains("iOS")), "no other library is named");

    let pointers = ["Plugins/Android/gpu.aar", "Plugins/Linux/x86_64/libgpu.so", "Plugins/iOS/Gpu.framework/Gpu"];
    pointers.iter().for_each(|pointer| put(hello.path("core").join(pointer), POINTER));
    assert_eq!(blamed(), pointers);
    hello.bundle(&["unity", "--into", "core"]).ok().says("Plugins/Android/gpu.aar: a Git LFS pointer");
    hello.set_bundles("bundles:\n  unity: { folder: core, when: { os: [linux, ios, android] } }");
    hello.bundle(&["unity"]).exits(1).says("git lfs pull").never_says("does not export");
}

#[test]
fn with_no_room_for_another_aar_the_gpus_own_declares_opencl() {
    let (project, work) = (Project::new(""), scratch());
    let aar = unpack(&gpu_aar(&project), &project.path("aar"));
    put(aar.join("AndroidManifest.xml"), "<manifest package=\"org.demo.gpu\"/>");
    slipway().arg("pack").arg(aar).arg("--out").arg(work.path().join("gpu.aar")).run().ok();
    put(work.path().join("core/package.json"), manifest("core", "0.1.0", &[]));
    put(work.path().join("core/Plugins/Android/gpu.aar"), POINTER);
    let before = listing(&work.path().join("core"));
    prebuilt("unity", work.path(), "1.0.0").args(["--from", "gpu.aar", "--into", "core", "--replace-only"]).run().ok();
    assert_eq!(listing(&work.path().join("core")), before);
    let updated = unpack(&work.path().join("core/Plugins/Android/gpu.aar"), &work.path().join("updated"));
    assert!(read(updated.join("AndroidManifest.xml")).contains("libOpenCL-pixel.so"));
}

#[test]
fn mistakes_in_a_set_of_packages_are_explained() {
    let hello = Hello::new(COMPANIONS);
    write_packages(&hello.path("Packages"));
    hello.bundle(&["unity", "--into", "Packages/core"]).exits(2).says("the folder that holds them all");
    put(hello.path("Packages/core/package.json"), manifest("core", "1.0.0", &["vision"]));
    hello.bundle(&["unity"]).exits(1).says("com.example.core -> com.example.vision -> com.example.core is a circle");
    for (keys, message) in [
        ("companions: [{}]", "give its `folder` or `package`"),
        ("companions: [{ folder: Packages }]", "has no package.json with a name"),
        ("companions: [{ package: com.example.a }]", "twice"),
        ("companions: [{ package: com.example.b, depends: com.example.aa }]", "did you mean `com.example.a`"),
        ("plugins: [{ package: com.example.gpu }]", "not one of its packages"),
        ("replace_only: true", "has no package.json yet"),
    ] {
        hello.set_bundles(&format!("bundles:\n  unity: {{ package: com.example.a, {keys} }}"));
        hello.bundle(&["unity"]).exits(2).says(message);
    }
}
