//! Promises from the matrix, and release folders, on the example's real build.

use camino::Utf8PathBuf;
use slipway::unstable::{Asset, Matrix, Request, TargetRecord, check_target, plan, read_json};

use super::{forge::*, symbols, verify};
use crate::support::{Run, copy_tree, example, slipway};

const HELLO: &str = "void HelloVersion(void) {} void HelloAnswer(void) {} void HelloLength(void) {}";

/// The example's matrix with more lines at its end, as the option that names it.
fn matrix(forge: &Forge, more: &str) -> String {
    example::copy(&forge.at("project"));
    let text = fs_err::read_to_string(forge.at("project/matrix.yaml")).unwrap();
    format!("--matrix={}", forge.put("project/matrix.yaml", format!("{text}\n{more}")))
}

fn release(forge: &Forge) -> Utf8PathBuf {
    copy_tree(example::built(), &forge.at("release"));
    forge.at("release")
}

fn record_file(target: &str) -> String {
    format!("release/hello-{}-{target}.target.json", example::RELEASE)
}

#[test]
fn anyones_layout_is_held_to_a_target() {
    let forge = Forge::new();
    let option = matrix(&forge, "");
    let as_target = |target| verify(forge.pack("theirs.zip", "theirs"), &[&option, "--target", target]);
    forge.android("theirs/a64/libtheirs.so", "aarch64", 28, HELLO, &[]);
    forge.android("theirs/a32/libtheirs.so", "armv7", 26, "void HelloAnswer(void) {}", &[]);
    as_target("android")
        .fails(&["arch", "exports", "min-os"])
        .has(&["a slice for x86_64"])
        .has(&["a32/libtheirs.so", "HelloVersion, HelloLength"])
        .has(&["API level 28", "26 or lower"]);

    for (folder, cpu) in [("a64", "aarch64"), ("a32", "armv7"), ("x64", "x86_64")] {
        forge.android(&format!("theirs/{folder}/libtheirs.so"), cpu, 26, HELLO, &[]);
    }
    as_target("android").is_clean();
    as_target("linux-arm64").has(&["error platform", "a binary for linux"]);

    forge.android("aar/jni/x86_64/libtheirs.so", "x86_64", 26, "", &[]);
    forge.pack("theirs/x.aar", "aar");
    as_target("android").has(&["error exports x.aar!jni/x86_64/libtheirs.so"]);

    let run = |target| slipway().args(["verify", forge.at("theirs").as_str(), &option, "--target", target]).run();
    run("linux-*").exits(2).says("name one of linux-x86_64, linux-arm64");
    run("andriod").exits(2).says("android");
}

#[test]
fn a_waiver_accepts_its_finding_and_reaches_the_record() {
    let forge = Forge::new();
    let option = matrix(&forge, "waivers:\n  - { rule: exec-stack, member: libjit.*, why: it compiles on the stack }");
    forge.elf("lib/libjit.so", LINUX, HELLO, &["-zexecstack"]);
    let archive = forge.pack("x.tgz", "lib");
    slipway()
        .args(["verify", archive.as_str(), &option, "--target=linux-x86_64"])
        .run()
        .ok()
        .says("waived[exec-stack] libjit.so")
        .says("0 errors, 0 warnings, 1 waived");

    let matrix = Matrix::load(&forge.at("project/matrix.yaml")).unwrap();
    let plan = plan(&matrix, &Request { targets: vec!["linux-x86_64".into()], ..Request::default() }).unwrap();
    let check = |member: &str| {
        check_target(&plan, &plan.targets[0], &forge.pack("x.tgz", "lib"), &[vec![member.into()]], None).unwrap()
    };
    let record = check("libjit.so").record();
    assert!(record.passed);
    assert_eq!((record.waivers.len(), record.waivers[0].why.as_str()), (1, "it compiles on the stack"));

    // The exports are asked of the library's own file, and the waiver covers no other.
    forge.elf("lib/libother.so", LINUX, ANSWER, &["-zexecstack"]);
    let rules = Vec::from_iter(check("libother.so").errors().map(|finding| finding.rule.as_str()));
    assert_eq!(rules, ["exec-stack", "exports"]);
}

#[test]
fn the_examples_release_is_sound_with_or_without_its_records() {
    let forge = Forge::new();
    let folder = release(&forge);
    verify(&folder, &[]).is_clean();
    verify(&folder, &[&matrix(&forge, ""), "--target=*"]).is_clean();
    verify(&folder, &["--min-os=android=24"]).fails(&["min-os"]).has(&["-android.", "!lib/arm64-v8a/libhello.so"]);

    // As it is published.
    for target in example::TARGETS {
        fs_err::remove_file(forge.at(&record_file(target))).unwrap();
    }
    verify(&folder, &[]).is_clean();
    fs_err::remove_file(folder.join("manifest.json")).unwrap();
    verify(&folder, &[]).is_clean();
}

#[test]
fn an_asset_that_differs_from_its_record_is_caught() {
    let forge = Forge::new();
    let folder = release(&forge);
    let archive = |target| read_json::<TargetRecord>(&forge.at(&record_file(target))).unwrap().assets.remove(0).name;
    fs_err::copy(folder.join(archive("linux-arm64")), folder.join(archive("linux-x86_64"))).unwrap();
    fs_err::remove_file(folder.join(archive("macos"))).unwrap();
    verify(&folder, &[])
        .has(&["error malformed", &archive("linux-x86_64"), "as its record says"])
        .has(&["error arch", &format!("{}!lib/libhello.so", archive("linux-x86_64"))])
        .has(&["error malformed", &archive("macos"), "no such file"]);
}

#[test]
fn a_release_folders_symbols_must_be_its_own() {
    let forge = Forge::new();
    let folder = release(&forge);
    symbols::elf(&forge, "one", HELLO);
    symbols::elf(&forge, "two", ANSWER);
    let file = record_file("linux-x86_64");
    let mut record: TargetRecord = read_json(&forge.at(&file)).unwrap();
    record.assets.iter().for_each(|asset| fs_err::remove_file(folder.join(&asset.name)).unwrap());
    record.libraries[0].members = vec!["libx.so".into()];
    let mut with = |symbols| {
        let assets = [forge.pack("release/x.tgz", "one/lib"), forge.pack("release/x-symbols.tgz", symbols)];
        record.assets = assets.iter().map(|path| Asset::of_file(path).unwrap()).collect();
        forge.put(&file, serde_json::to_vec(&record).unwrap());
        verify(&folder, &[])
    };
    with("one/symbols").is_clean();
    with("two/symbols").fails(&["symbols"]).has(&["error symbols x-symbols.tgz!.build-id/ab/cdef.debug"]);

    for name in ["x.tgz", "x-symbols.tgz"] {
        forge.put(&format!("downloads/{name}"), forge.read(&format!("release/{name}")));
    }
    verify(forge.at("downloads"), &[]).fails(&["symbols"]);
}
