//! Each defect that reached iOS and macOS users, beside its sound twin.

use super::{forge::*, verify};

#[test]
fn a_git_lfs_pointer_stands_for_the_library() {
    let forge = Forge::new();
    forge.put("X.framework/Info.plist", framework_plist("X", &[]));
    forge.put("X.framework/X", LFS_POINTER);
    verify(forge.pack("x.tgz", ""), &[]).fails(&["lfs-pointer"]).has(&["X.framework/X", "git lfs pull"]);
    forge.dylib("X.framework/X", IOS, ANSWER, &[]);
    verify(forge.at("X.framework"), &[]).is_clean();
}

#[test]
fn an_intel_build_is_shipped_for_devices() {
    let forge = Forge::new();
    let promise = ["--os=ios", "--arch=arm64"];
    forge.archive("intel.a", &[INTEL_SIMULATOR], ANSWER);
    verify(forge.fat("fat.a", &["intel.a"]), &promise).fails(&["arch", "platform"]).has(&["x86_64", "--cpu=ios_arm64"]);
    verify(forge.archive("mac.a", &[MAC], ANSWER), &promise).fails(&["platform"]);
    verify(forge.archive("both.a", &[IOS, INTEL_SIMULATOR], ANSWER), &[]).fails(&["arch"]);
    forge.archive("device.a", &[IOS], ANSWER);
    verify(forge.fat("fat.a", &["device.a"]), &promise).is_clean();
}

#[test]
fn the_only_arm64_slice_is_for_devices() {
    let forge = Forge::new();
    let promise = ["--arch=arm64,sim-arm64,sim-x86_64", "--min-os=12.0"];
    forge.dylib("lib/ios/libx.dylib", IOS, ANSWER, &[]);
    forge.dylib("intel", INTEL_SIMULATOR, ANSWER, &[]);
    verify(forge.fat("old.dylib", &["lib/ios/libx.dylib", "intel"]), &promise).fails(&["platform"]).has(&[
        "error",
        "building for iOS Simulator",
        "--cpu=ios_sim_arm64",
    ]);

    forge.fat("lib/ios-simulator/libx.dylib", &["lib/ios/libx.dylib", "intel"]);
    verify(forge.at("lib"), &[]).fails(&["platform"]).has(&["only simulator slices"]);
    verify(forge.archive("both.a", &[IOS, SIMULATOR], ANSWER), &[]).fails(&["platform"]);

    // The arm64 simulator began at iOS 14.
    forge.dylib("silicon", SIMULATOR, ANSWER, &[]);
    forge.fat("lib/ios-simulator/libx.dylib", &["silicon", "intel"]);
    verify(forge.at("lib"), &promise).is_clean();
}

#[test]
fn a_frameworks_plist_is_rejected() {
    let forge = Forge::new();
    forge.dylib("X.framework/X", IOS, ANSWER, &[]);
    verify(forge.at("X.framework"), &[]).fails(&["plist"]).has(&["without Info.plist"]);

    let with = |keys: &[(&str, &str)]| {
        forge.put("X.framework/Info.plist", framework_plist("X", keys));
        verify(forge.at("X.framework"), &["--min-os=12.0"])
    };
    forge.put("X.framework/Info.plist", plist(""));
    verify(forge.at("X.framework"), &[]).fails(&["plist"]).has(&["no MinimumOSVersion", "ITMS-90530"]);
    with(&[("MinimumOSVersion", "11.0")]).fails(&["plist"]).has(&["11.0", "12.0", "ITMS-90208"]);
    with(&[("MinimumOSVersion", "15.0")]).fails(&["plist"]).has(&["as promised"]);
    with(&[("CFBundleShortVersionString", "2.9.1-p1")]).fails(&["plist"]).has(&["ITMS-90060"]);
    with(&[("CFBundleShortVersionString", "2.9.1.1")]).fails(&["plist"]);
    with(&[("CFBundleIdentifier", "org.example.tflite_c")]).fails(&["plist"]);
    with(&[("CFBundleExecutable", "Y")]).fails(&["plist"]);
    with(&[("CFBundleShortVersionString", "2.9.101"), ("CFBundleExecutable", "X")]).is_clean();

    let path = forge.at("X.framework/Info.plist");
    plist::Value::from_file(&path).unwrap().to_file_binary(&path).unwrap();
    verify(forge.at("X.framework"), &[]).is_clean();
}

#[test]
fn an_xcframework_is_held_to_its_index() {
    let forge = Forge::new();
    let entry = |folder: &str, platform: &str, variant: &str| {
        forge.put(&format!("X.xcframework/{folder}/X.framework/Info.plist"), framework_plist("X", &[]));
        let keys = [
            ("LibraryIdentifier", folder),
            ("LibraryPath", "X.framework"),
            ("SupportedPlatform", platform),
            ("SupportedPlatformVariant", variant),
        ];
        format!(
            "<dict>{}<key>SupportedArchitectures</key><array><string>arm64</string></array></dict>",
            plist_strings(&keys)
        )
    };
    let entries =
        [entry("device", "ios", ""), entry("simulator", "ios", "simulator"), entry("tv", "tvos", "")].concat();
    forge.put("X.xcframework/Info.plist", plist(&format!("<key>AvailableLibraries</key><array>{entries}</array>")));
    forge.dylib("X.xcframework/device/X.framework/X", IOS, ANSWER, &[]);
    forge.dylib("X.xcframework/tv/X.framework/X", "arm64-apple-tvos12.0", ANSWER, &[]);
    let with_simulator = |triple, options: &[&str]| {
        forge.dylib("X.xcframework/simulator/X.framework/X", triple, ANSWER, &[]);
        verify(forge.at("X.xcframework"), options)
    };
    with_simulator(IOS, &[]).fails(&["platform"]).has(&["simulator/X.framework/X", "as Info.plist says"]);
    with_simulator(INTEL_SIMULATOR, &[]).fails(&["arch"]);
    with_simulator(SIMULATOR, &["--os=ios", "--arch=arm64,sim-arm64", "--min-os=12.0"]).is_clean();

    slipway::unstable::files::remove(&forge.at("X.xcframework/tv")).unwrap();
    verify(forge.at("X.xcframework"), &[]).fails(&["plist"]).has(&["tv/X.framework, which is absent"]);
}

#[test]
fn the_deployment_target_was_not_honoured() {
    let forge = Forge::new();
    let universal = |arm| {
        forge.dylib("intel", "x86_64-apple-macos10.15", ANSWER, &[]);
        forge.dylib("arm", arm, ANSWER, &[]);
        verify(forge.fat("universal/libx.dylib", &["intel", "arm"]), &["--min-os=10.15"])
    };
    universal("arm64-apple-macos15.2")
        .fails(&["min-os"])
        .has(&["arm64 needs version 15.2", "--macos_minimum_os=10.15"]);
    // Apple silicon began at macOS 11.
    universal("arm64-apple-macos11.0").is_clean();

    verify(forge.at("universal"), &[]).is_clean();
    forge.put("universal/libx.dylib", forge.read("arm"));
    verify(forge.at("universal"), &[]).fails(&["arch"]).has(&["x86_64, since it is called universal"]);
}

#[test]
fn paths_lead_to_the_build_folder() {
    let forge = Forge::new();
    let package = |name: &str, run_path: &str| {
        forge.dylib("lib/libx.dylib", MAC, ANSWER, &["-install_name", name]);
        forge.dylib("lib/liby.dylib", MAC, "", &["lib/libx.dylib", "-rpath", run_path]);
        verify(forge.at("lib"), &[])
    };
    package("bazel-out/bin/libx.dylib", "@loader_path")
        .fails(&["dependency"])
        .has(&["libx.dylib the install name bazel-out/bin/libx.dylib", "-install_name,@rpath/libx.dylib"])
        .has(&["liby.dylib needs bazel-out/bin/libx.dylib by that path"]);
    package("@rpath/libx.dylib", "/Users/ci/work/out").passes().has(&["warning", "run path /Users/ci/work/out"]);
    package("@rpath/libx.dylib", "@loader_path").is_clean();
    verify(forge.at("lib/liby.dylib"), &[]).fails(&["dependency"]).has(&["Library not loaded: @rpath/libx.dylib"]);
    verify(forge.dylib("libweak.dylib", MAC, "", &["-weak_library", "lib/libx.dylib"]), &[]).is_clean();
}

#[test]
fn a_hidden_symbol_links_from_an_archive_but_not_from_a_dylib() {
    let forge = Forge::new();
    let hidden = format!(r#"__attribute__((visibility("hidden"))) {ANSWER}"#);
    verify(forge.archive("libx.a", &[IOS], &hidden), &["--require-export=answer,_answer"]).is_clean();
    verify(forge.dylib("libx.dylib", IOS, &hidden, &[]), &["--require-export=answer"]).fails(&["exports"]);
}

#[test]
fn an_object_that_names_no_platform_is_still_held_to_its_processor() {
    let forge = Forge::new();
    let archive = forge.archive("libx.a", &["x86_64-none-macho"], ANSWER);
    assert!(super::inspect(&archive, &[])[0]["slices"][0]["os"].is_null());
    verify(&archive, &["--arch=arm64"]).fails(&["arch"]);
    verify(&archive, &["--os=ios", "--arch=sim-x86_64"]).is_clean();
}
