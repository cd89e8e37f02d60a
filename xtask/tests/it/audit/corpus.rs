//! Published packages: their facts, their real defects, and no alarm on the sound ones.

use serde_json::Value;

use super::{inspect, verify};
use crate::support::corpus::{file, unpacked};

fn lines(binary: &Value) -> Vec<String> {
    fn cell(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.replace("api-ms-win-crt-", "crt:").replace("-l1-1-0.dll", ""),
            Value::Array(items) => Vec::from_iter(items.iter().map(cell)).join(" "),
            other => other.to_string(),
        }
    }
    let keys = "arch os min_os soname load_align glibc glibcxx exports kind needed delay_needed";
    let line = |slice: &Value| {
        let cells = [&binary["member"], &binary["format"]].into_iter().chain(keys.split(' ').map(|key| &slice[key]));
        Vec::from_iter(cells.map(cell)).join(",")
    };
    binary["slices"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn inspect_agrees_with_llvm_on_every_binary() {
    let mut binaries = 0;
    for section in include_str!("corpus-facts.txt").split("\n[").skip(1) {
        let (package, facts) = section.split_once(']').unwrap();
        let mut expected: Vec<&str> = facts.trim().lines().collect();
        let read = inspect(file(package), &[]);
        let mut found: Vec<String> = read.iter().flat_map(lines).collect();
        expected.sort_unstable();
        found.sort();
        assert_eq!(found, expected, "{package}");
        binaries += read.len();
    }
    assert_eq!(binaries, 137);
}

#[test]
fn a_folder_reads_as_its_archive_does() {
    let facts = |path| Vec::from_iter(inspect(path, &[]).iter().flat_map(lines));
    assert_eq!(facts(unpacked("hermes")), facts(file("hermes")));
}

#[test]
fn tflite_for_android_has_4_kb_pages_on_its_two_64_bit_abis() {
    let verdict = verify(file("react-native"), &[]);
    verdict
        .fails(&["page-size"])
        .has(&["arm64-v8a/", "4096", "max-page-size=16384"])
        .has(&["page-size", "jni/x86_64/"]);
    assert_eq!(verdict.count(&["page-size"]), 2);
    verdict.has(&["warning platform", "TensorFlowLiteC", "ios-simulator x86_64"]);
}

#[test]
fn hermes_lacks_the_cpp_runtime_in_its_own_aar() {
    verify(file("hermes"), &[]).fails(&["dependency", "page-size"]).has(&[
        "error dependency",
        "hermes-release.aar!jni/arm64-v8a/libhermes.so",
        "needs libc++_shared.so",
    ]);

    let aar = |name: &str| unpacked("hermes").join(format!("package/android/hermes-{name}.aar"));
    verify(aar("release"), &[aar("cppruntime-release").as_str(), "--system-library=libjsi.so,libfb*"])
        .fails(&["page-size"]);
}

#[test]
fn the_universal_wheel_has_one_slice_and_needs_a_newer_macos_than_it_says() {
    verify(file("pyopen_wakeword-1.1.0-py3-none-macosx"), &[])
        .fails(&["arch", "min-os"])
        .has(&["x86_64", "universal2"])
        .has(&["15.2", "15.0 or lower"]);
}

#[test]
fn the_windows_dll_needs_the_visual_cpp_runtime_and_lacks_exports() {
    let required = ["--require-export=TfLiteVersion,TfLiteOpaqueDelegateCreate"];
    verify(file("pyopen_wakeword-1.1.0-py3-none-win"), &required)
        .fails(&["dependency", "exports"])
        .has(&["error", "MSVCP140.dll", "static_link_msvcrt"])
        .has(&["error", "VCRUNTIME140.dll"])
        .has(&["does not export TfLiteOpaqueDelegateCreate;"]);
}

#[test]
fn a_real_library_is_held_to_glibc_and_libstdcxx_ceilings() {
    let wheel = file("pyopen_wakeword-1.1.0-py3-none-manylinux_2_35_x86_64");
    verify(&wheel, &["--max-glibc=2.35", "--arch=x86_64", "--require-export=TfLiteVersion"]).is_clean();
    verify(&wheel, &["--max-glibc=2.31"]).fails(&["glibc"]).has(&["GLIBC_2.34", "GLIBC_2.31"]).has(&["GLIBCXX_3.4.30"]);
    verify(&wheel, &["--max-glibc=2.34", "--max-glibcxx=3.4.30"]).is_clean();
}

#[test]
fn sound_packages_give_no_errors() {
    for package in ["pyarrow", "scikit_image", "scikit_learn", "pyopen_wakeword-1.1.0-py3-none-manylinux_2_35_aarch64"]
    {
        let verdict = verify(file(package), &[]);
        assert_eq!(verdict.passes().count(&["warning stripped"]), verdict.0.len(), "{:#?}", verdict.0);
    }
    for package in ["ai_edge_litert-2.1", "ai_edge_litert-2.3", "litert_lm"] {
        verify(file(package), &[]).passes();
    }
    for programs in ["linux64-bin", "osx-bin", "win64-bin"] {
        verify(unpacked("hermes").join("package").join(programs), &[]).is_clean();
    }
    verify(unpacked("hermes").join("package/osx-bin"), &["--min-os=10.13", "--arch=x86_64,arm64"]).is_clean();
}

#[test]
fn microsofts_pdbs_are_matched_to_their_dlls() {
    let bin = |package: &str, file: &str| unpacked(package).join(format!("{package}.2.0.data/data/Library/bin/{file}"));
    let with = |pdb| {
        verify(
            bin("tbb-2023", "tbb12.dll"),
            &["--system-library=*140.dll", "--symbols", bin("tbb_devel-2023", pdb).as_str()],
        )
    };
    with("tbb12.pdb").is_clean();
    with("tbb12_debug.pdb").fails(&["symbols"]);
}
