//! The matrix's `signing`, on the example.

use std::process::Command;

use camino::Utf8PathBuf;
use slipway::unstable::files::{self, Scratch};

use super::signers::{self, Keys, PASSWORD, assert_signed_ad_hoc, assert_signed_with_key};
use crate::{
    package::fixture::{read, unpack},
    publish::fake::{Fake, Fault},
    support::{Run, example, put, put_script, scratch, slipway},
};

const TARGETS: [&str; 2] = ["--target", "macos,ios,windows-x86_64"];

/// A copy of the example. Its Unity package renames the DLL, so that a bundle has to sign that again.
struct Hello(Scratch);

impl Hello {
    fn new(signing: &str) -> Self {
        example::built();
        let hello = Self(scratch());
        example::copy(hello.0.path());
        hello.set_signing(signing);
        hello
    }

    fn set_signing(&self, signing: &str) {
        let renaming = "unity: { plugins: [{ file: hello.dll, name: libhello.dll }], ";
        put(
            self.path("matrix.yaml"),
            read(example::folder().join("matrix.yaml")).replace("unity: { ", renaming) + signing,
        );
    }

    fn path(&self, inside: &str) -> Utf8PathBuf {
        self.0.path().join(inside)
    }

    fn command(&self, verb: &str) -> Command {
        example::command(verb, self.0.path())
    }

    fn unpack(&self, ending: &str) -> Utf8PathBuf {
        let into = self.path("unpacked").join(ending);
        files::remove(&into).unwrap();
        unpack(&self.path(&format!("dist/1.1.0/hello-1.1.0-{ending}")), &into)
    }
}

#[test]
fn every_library_of_every_archive_and_bundle_is_signed_before_its_checksum() {
    let (hello, keys) = (Hello::new(&signers::commands()), Keys::new());
    keys.give(hello.command("build").args(TARGETS).arg("-v")).run().ok().never_says(PASSWORD);
    keys.give(hello.command("bundle").arg("-v")).run().ok().never_says(PASSWORD).never_says("ad hoc");

    let (unity, xcframework) =
        (hello.unpack("unity.tgz").join("package/Plugins"), hello.unpack("hello.xcframework.zip"));
    let frameworks = [
        unity.join("iOS/hello.framework"),
        xcframework.join("hello.xcframework/ios-arm64/hello.framework"),
        xcframework.join("hello.xcframework/ios-arm64_x86_64-simulator/hello.framework"),
        xcframework.join("hello.xcframework/macos-arm64_x86_64/hello.framework/Versions/A"),
    ];
    for framework in frameworks {
        assert_signed_with_key(&framework.join("hello"));
        assert!(read(framework.join("_CodeSignature/CodeResources")).contains("Headers/hello/hello.h"));
    }
    assert_signed_with_key(&hello.unpack("macos.tgz").join("lib/libhello.dylib"));
    assert_signed_with_key(&unity.join("macOS/libhello.dylib"));
    keys.verify_dll(&hello.unpack("windows-x86_64.zip").join("bin/hello.dll")).ok();
    keys.verify_dll(&unity.join("Windows/libhello.dll")).ok();

    Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(hello.path("dist/1.1.0")).run().ok();
    slipway().arg("verify").arg(hello.path("dist")).run().ok().says("0 errors, 0 warnings");
    assert!(!read(hello.path("dist/1.1.0/manifest.json")).contains(PASSWORD));
}

#[test]
fn an_interrupted_release_is_finished_with_the_signatures_that_it_began_with() {
    let (hello, keys, fake) = (Hello::new(&signers::commands()), Keys::new(), Fake::start());
    let release = || keys.give(fake.aim(hello.command("release").args(TARGETS))).run();
    fake.state().faults = vec![(14, Fault::Forbidden)];
    release().exits(1).says("signing");
    let (sums, uploaded) =
        (read(hello.path("dist/1.1.0/SHA256SUMS")), fake.state().repository.releases[0].assets.len());
    assert!(uploaded > 0 && fake.state().repository.releases[0].draft);

    // Even archives that must be made again get the same bytes.
    files::remove(&hello.path("dist/1.1.0")).unwrap();
    release().ok().says("Published").never_says("signing ");
    assert_eq!(read(hello.path("dist/1.1.0/SHA256SUMS")), sums);
    fake.aim(hello.command("publish").args(TARGETS)).run().ok().says("already published");

    files::remove(&hello.path("dist")).unwrap();
    release().exits(1).says("signing").says("published already with other content");
}

#[test]
fn another_key_signs_again_and_no_sign_cannot_be_published() {
    let (hello, first, second) = (Hello::new(&signers::commands()), Keys::new(), Keys::new());
    let windows = ["--target", "windows-x86_64"];
    let dll = || hello.unpack("windows-x86_64.zip").join("bin/hello.dll");
    first.give(hello.command("build").args(windows)).run().ok();
    second.verify_dll(&dll()).exits(1);
    second.give(hello.command("build").args(windows)).run().ok();
    second.verify_dll(&dll()).ok();

    hello.command("build").args(TARGETS).arg("--no-sign").run().ok();
    hello.command("bundle").arg("--no-sign").run().ok();
    assert_signed_ad_hoc(
        &hello.unpack("hello.xcframework.zip").join("hello.xcframework/ios-arm64/hello.framework/hello"),
    );
    hello.command("publish").args(TARGETS).arg("--dry-run").run().exits(1).says("`signing` changed");
}

#[test]
fn a_command_that_cannot_run_or_does_not_sign_stops_the_target() {
    let (hello, keys) = (Hello::new(&signers::commands()), Keys::new());
    let missing = hello.command("build").args(TARGETS).env("APPLE_SIGNING_KEY", "not base64!").run().exits(1);
    missing
        .says("nothing was started")
        .says("WINDOWS_SIGNING_PASSWORD is not set")
        .says("is not base64")
        .never_says("base64!");
    let mut wrong = hello.command("build");
    keys.give(wrong.args(["--target", "windows-x86_64"])).env("WINDOWS_SIGNING_PASSWORD", "a wrong one");
    wrong.run().exits(1).says("-pass {env:WINDOWS_SIGNING_PASSWORD}").never_says("a wrong one");

    put_script(&hello.path("leak"), "echo \"refused $TOKEN\"; exit 3");
    put_script(&hello.path("edit"), "printf x | dd of=\"$1\" bs=1 seek=1100 conv=notrunc");
    for (signing, target, message) in [
        (
            "signing:\n  - { kind: dll, command: [./leak], secrets: [TOKEN] }".to_owned(),
            "windows-x86_64",
            "refused ***",
        ),
        ("signing:\n  - { kind: dll, command: ['true', '{file}'] }".to_owned(), "windows-x86_64", "still unsigned"),
        (
            "signing:\n  - { kind: dll, command: ['true', '{out}'] }".to_owned(),
            "windows-x86_64",
            "wrote nothing at {out}",
        ),
        ("signing:\n  - { kind: dylib, command: ['true'] }".to_owned(), "macos", "changes {file} or writes {out}"),
        (signers::commands() + "  - { kind: dylib, command: [echo, '  status: Invalid'] }", "macos", "notary rejected"),
        ("signing:\n  - { kind: dylib, hosts: macos, command: [codesign] }".to_owned(), "macos", "only on macos"),
        (
            signers::commands() + "  - { kind: dll, command: [./edit, '{file}'] }",
            "windows-x86_64",
            "after it is signed",
        ),
    ] {
        hello.set_signing(&signing);
        keys.give(hello.command("build").args(["--target", target]))
            .env("TOKEN", "hunter2")
            .run()
            .exits(1)
            .says(message);
        assert!(!hello.path("dist/1.1.0").read_dir().is_ok_and(|files| files.count() > 2));
    }
    hello.set_signing("signing:\n  - { kind: dll, command: [signtool, sign, /p, $PASSWORD] }");
    hello.command("plan").run().exits(2).says("matrix.yaml:").says("{env:PASSWORD}");
}

#[test]
fn a_notary_gets_a_zip_of_the_signed_library() {
    let notary = "  - { kind: [dylib, framework], when: { os: macos }, command: [cp, '{zip}', submitted] }";
    let (hello, keys) = (Hello::new(&(signers::commands() + notary)), Keys::new());
    fs_err::create_dir(hello.path("submitted")).unwrap();
    keys.give(hello.command("build").args(TARGETS)).run().ok();
    keys.give(hello.command("bundle").arg("xcframework")).run().ok();
    assert_eq!(hello.path("submitted").read_dir().unwrap().count(), 2);
    let submitted = unpack(&hello.path("submitted/libhello.dylib.zip"), &hello.path("notary")).join("libhello.dylib");
    assert!(
        fs_err::read(submitted).unwrap() == fs_err::read(hello.unpack("macos.tgz").join("lib/libhello.dylib")).unwrap()
    );
    let framework = unpack(&hello.path("submitted/hello.framework.zip"), &hello.path("notary")).join("hello.framework");
    assert_signed_with_key(&framework.join("Versions/A/hello"));
}

#[test]
fn an_xcframework_is_signed_after_its_frameworks() {
    // rcodesign signs no xcframework, so a script stands in for `codesign`, and lists the files that it would seal.
    let hello = Hello::new(&(signers::commands() + "  - { kind: xcframework, command: [./seal, '{file}'] }"));
    put_script(&hello.path("seal"), "cd \"$1\" && mkdir _CodeSignature && find . > _CodeSignature/CodeResources");
    let keys = Keys::new();
    keys.give(hello.command("build").args(["--target", "ios"])).run().ok();
    keys.give(hello.command("bundle").arg("xcframework")).run().ok();
    let sealed = read(hello.unpack("hello.xcframework.zip").join("hello.xcframework/_CodeSignature/CodeResources"));
    assert!(sealed.contains("./ios-arm64/hello.framework/_CodeSignature") && sealed.contains("./LICENSE"), "{sealed}");
    let checksum = slipway::unstable::Sha256::of_file(&hello.path("dist/1.1.0/hello-1.1.0-hello.xcframework.zip"));
    assert!(read(hello.path("dist/1.1.0/Package.swift")).contains(&checksum.unwrap().to_string()));
}

#[test]
fn rename_signs_what_it_changes() {
    let (hello, keys) = (Hello::new(&signers::commands()), Keys::new());
    keys.give(hello.command("build").args(["--target", "windows-x86_64"])).run().ok();
    let signed = hello.unpack("windows-x86_64.zip");
    let rename = |out: &str, more: &[&str]| {
        let mut rename = hello.command("rename");
        rename.arg(&signed).args(["--map", "hello.dll=hello_debug.dll", "--out", hello.path(out).as_str()]).args(more);
        keys.give(&mut rename).run().ok()
    };
    rename("dropped", &[]).says("signature dropped");
    keys.verify_dll(&hello.path("dropped/bin/hello_debug.dll")).exits(1);
    rename("replaced", &["--sign"]).says("signature replaced");
    keys.verify_dll(&hello.path("replaced/bin/hello_debug.dll")).ok();
}

#[test]
fn a_signature_is_reused_only_for_the_same_signer_wherever_its_key_is() {
    let (hello, first, second) = (Hello::new(""), Keys::new(), Keys::new());
    let elsewhere = scratch();
    let key = elsewhere.path().join("key.p12");
    put_script(&hello.path("sign"), &format!("osslsigncode sign -pkcs12 {key} -pass \"$1\" -in \"$2\" -out \"$3\""));
    let named =
        format!("osslsigncode, sign, -pkcs12, {key}, -pass, '{{env:PASSWORD}}', -in, '{{file}}', -out, '{{out}}'");
    for command in [named.as_str(), "./sign, '{env:PASSWORD}', '{file}', '{out}'"] {
        hello.set_signing(&format!("signing:\n  - {{ kind: dll, command: [{command}] }}"));
        let build = || {
            hello.command("build").args(["--target", "windows-x86_64"]).env("PASSWORD", PASSWORD).run().ok();
            hello.unpack("windows-x86_64.zip").join("bin/hello.dll")
        };
        for keys in [&first, &second] {
            fs_err::copy(keys.windows(), &key).unwrap();
            keys.verify_dll(&build()).ok();
            let signed = fs_err::read(build()).unwrap();
            files::remove(&hello.path("dist/1.1.0")).unwrap();
            assert!(fs_err::read(build()).unwrap() == signed);
        }
    }
}

#[test]
fn a_signer_that_hangs_is_stopped() {
    let hello = Hello::new("signing:\n  - { kind: dll, command: [./hang], timeout: 1 }");
    put_script(&hello.path("hang"), "echo 'PIN:'; sleep 1000; true");
    hello.command("build").args(["--target", "windows-x86_64"]).run().exits(1).says("stopped after 1 s").says("PIN:");
}
