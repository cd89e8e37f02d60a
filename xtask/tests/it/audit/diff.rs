//! `diff`.

use camino::Utf8Path;
use serde_json::{Value, json};

use super::forge::*;
use crate::support::{Ran, Run, corpus, slipway};

fn diff(old: &Utf8Path, new: &Utf8Path, option: &str) -> Ran {
    slipway().args(["diff", old.as_str(), new.as_str(), option]).run()
}

fn counts(library: &Value) -> [usize; 2] {
    ["removed", "added"].map(|key| library[key].as_array().unwrap().len())
}

#[test]
fn two_releases_of_litert() {
    let library = |version| corpus::unpacked(version).join("ai_edge_litert/libLiteRt.so");
    let (old, new) = ("ai_edge_litert-2.1", "ai_edge_litert-2.3");
    assert_eq!(counts(&diff(&library(old), &library(new), "--json").ok().json()["libraries"][0]), [177, 97]);

    let wheels = diff(&corpus::file(old), &corpus::file(new), "--json").ok().json();
    let inside =
        wheels["libraries"].as_array().unwrap().iter().find(|it| it["member"] == "ai_edge_litert/libLiteRt.so");
    assert_eq!(counts(inside.unwrap()), [177, 97]);
    assert_eq!(wheels["added_libraries"].as_array().unwrap().len(), 7);

    diff(&library(old), &library(new), "--markdown").ok().says("Exports removed (177)").says("and 137 more");
    diff(&library(old), &library(new), "--deny-removed").exits(1).says("177 exports removed, 97 added");
    diff(&library(new), &library(new), "--deny-removed").ok();
}

#[test]
fn builds_for_two_systems_compare_by_their_c_names() {
    let wheel = |tag: &str| corpus::file(&format!("pyopen_wakeword-1.1.0-py3-none-{tag}"));
    let against_linux =
        |tag| counts(&diff(&wheel("manylinux_2_35_x86_64"), &wheel(tag), "--json").ok().json()["libraries"][0]);
    assert_eq!(against_linux("macosx"), [0, 0]);
    let [removed, added] = against_linux("win");
    assert_eq!(removed - added, 216 - 149);
}

#[test]
fn release_folders_pair_up_across_release_numbers() {
    let forge = Forge::new();
    let defining = |names: &[&str]| names.iter().map(|name| format!("void {name}(void) {{}}")).collect::<String>();
    let (old, new) = (
        defining(&["TfLiteInterpreterGetSignatureName", "TfLiteModelDelete", "TfLiteVersion"]),
        defining(&["TfLiteInterpreterGetSignatureKey", "TfLiteInterpreterGetTensorName", "TfLiteVersion"]),
    );
    forge.android("libvulkan.so", "aarch64", 24, "", &[]);
    for (release, source, level, flags) in [("2.9.1", &old, 21, &[][..]), ("2.10.0-p1", &new, 24, &["libvulkan.so"])] {
        for target in ["android", "android-gpu"] {
            forge.android(&format!("{target}/lib/arm64-v8a/libx.so"), "aarch64", level, source, flags);
            forge.pack(&format!("{release}/x-{release}-{target}.tgz"), target);
        }
    }
    forge.elf("2.9.1/libold`.so", LINUX, ANSWER, &[]);
    let (old, new) = (forge.at("2.9.1"), forge.at("2.10.0-p1"));

    let found = diff(&old, &new, "--json").ok().json();
    let library = &found["libraries"][0];
    assert_eq!(library["member"], "x-2.10.0-p1-android-gpu.tgz!lib/arm64-v8a/libx.so");
    assert_eq!(library["old_member"], "x-2.9.1-android-gpu.tgz!lib/arm64-v8a/libx.so");
    assert_eq!(library["removed"], json!(["TfLiteInterpreterGetSignatureName", "TfLiteModelDelete"]));
    assert_eq!(
        library["renamed"],
        json!([{"old": "TfLiteInterpreterGetSignatureName", "new": "TfLiteInterpreterGetSignatureKey"}])
    );
    assert_eq!(found["removed_libraries"], json!(["libold`.so"]));

    let notes = diff(&old, &new, "--markdown")
        .ok()
        .says("Libraries removed: `libold'.so`")
        .says("minimum OS of android aarch64 from `21` to `24`")
        .says("- New dependencies (1): `libvulkan.so`")
        .says("| Library | Size |");
    assert_eq!(notes.stdout.matches("Likely renames").count(), 1, "like changes share one list");
}

#[test]
fn a_lost_slice_is_reported_and_a_damaged_file_is_not_taken_for_a_removal() {
    let forge = Forge::new();
    let thin = forge.dylib("arm", "arm64-apple-macos11.0", ANSWER, &[]);
    forge.dylib("intel", "x86_64-apple-macos11.0", ANSWER, &[]);
    let fat = forge.fat("fat", &["arm", "intel"]);
    diff(&fat, &thin, "--deny-removed").exits(1).says("Slices removed (1)").says("macos x86_64");
    diff(&fat, &forge.put("cut", &forge.read("fat")[..5000]), "-q").exits(1).says("cannot read `cut`");
}
