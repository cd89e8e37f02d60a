//! Truncated, mutated and oversized input.

use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed, TestRunner},
};
use slipway::unstable::{self, AuditRule, Promises};

use super::{audit_file, forge::*, verify};
use crate::support::{Run, slipway};

/// One file of each format. Each ends with something that its headers describe.
fn specimens(forge: &Forge) -> Vec<Vec<u8>> {
    forge.put("versions", "GLIBC_2.17 { answer; };");
    forge.elf("libc.so.6", LINUX, ANSWER, &["--version-script=versions"]);
    forge.elf(
        "elf",
        LINUX,
        "int answer(void); int f(void) { return answer(); }",
        &["libc.so.6", "--build-id", "-rpath=$ORIGIN"],
    );
    forge.android("aar/jni/armeabi-v7a/libx.so", "armv7", 21, ANSWER, &[]);
    forge.put("aar/AndroidManifest.xml", android_manifest(21, ""));
    forge.dylib("aar/X.framework/X", IOS, ANSWER, &[]);
    forge.put("aar/X.framework/Info.plist", plist(&plist_strings(&[("MinimumOSVersion", "12.0")])));
    forge.archive("mach.a", &[IOS], ANSWER);
    forge.fat("fat", &["mach.a"]);
    forge.archive("elf.a", &[LINUX, LINUX], ANSWER);
    forge.archive("coff.a", &[WINDOWS], ANSWER);
    forge.dll("base.dll", WINDOWS, "int answer(void) {} int base(void) {}", &["-export:base"]);
    forge.dll("x.dll", WINDOWS, "int base(void); int answer(void) { return base(); }", &["base.lib", "-debug"]);
    forge.pack("outer/x.aar", "aar");
    forge.pack("x.tgz", "outer");
    let files =
        "elf aar/jni/armeabi-v7a/libx.so aar/X.framework/X fat elf.a coff.a x.dll x.lib x.pdb outer/x.aar x.tgz";
    files.split(' ').map(|file| forge.read(file)).collect()
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })
}

#[test]
fn any_truncation_is_malformed() {
    let forge = Forge::new();
    for whole in specimens(&forge) {
        let check = |length: usize| audit_file(&forge.put("libx.so", &whole[..length]), &Promises::default()).unwrap();
        let is_malformed = |length| check(length).errors().any(|finding| finding.rule == AuditRule::Malformed);
        assert!(!is_malformed(whole.len()));
        // An archive may end in padding, and its first eight bytes alone are an empty one.
        let test = |length| {
            prop_assert!(length == 8 || is_malformed(length), "{length} of {} bytes of {:?}", whole.len(), &whole[..8]);
            Ok(())
        };
        runner(150).run(&(0..whole.len() - 8), test).unwrap();
    }
}

#[test]
fn no_mutation_panics_or_hangs() {
    let forge = Forge::new();
    let promises = Promises { archs: vec!["arm64".parse().unwrap()], opencl: true, ..Promises::default() };
    let extreme = prop_oneof![any::<u32>(), Just(0), Just(u32::MAX), Just(1 << 31), 0..256u32];
    let mut specimens = specimens(&forge);
    // Without compression, a mutation reaches the members instead of failing the checksum.
    let documents = ["AndroidManifest.xml", "X.framework/Info.plist", "X.framework/X"];
    specimens.push(tar(&documents.map(|name| (name, forge.read(&format!("aar/{name}"))))));
    for whole in specimens {
        let original = forge.put("original", &whole);
        // Zeros are mostly padding.
        let places: Vec<usize> = (0..whole.len() - 4).filter(|at| whole[*at..*at + 4] != [0; 4]).collect();
        let test = |edits: Vec<(Index, u32, usize)>| {
            let mut bytes = whole.clone();
            for (place, value, width) in edits {
                bytes[*place.get(&places)..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
            }
            let path = forge.put("mutant", bytes);
            let report = audit_file(&path, &promises).unwrap();
            prop_assert!(report.binaries > 0 || !report.passed(), "an unreadable file passed");
            prop_assert!(report.to_string().contains("error"));
            if let Ok(diff) = unstable::diff(&original, &path) {
                prop_assert!(!diff.markdown().is_empty());
            }
            Ok(())
        };
        runner(300).run(&vec((any::<Index>(), extreme.clone(), 1..=4usize), 1..12), test).unwrap();
    }
}

#[test]
fn damage_is_reported_beside_the_other_findings() {
    let forge = Forge::new();
    forge.elf("lib/libstack.so", LINUX, ANSWER, &["-zexecstack"]);
    forge.put("lib/libcut.so", &forge.read("lib/libstack.so")[..900]);
    forge.put("lib/empty.dll", "");
    forge.put("lib/page.aar", "<html>Not Found</html>");
    forge.put("lib/libscript.so", "INPUT(libstack.so)");
    let archive = forge.pack("x.zip", "lib");
    let verdict = verify(&archive, &[]);
    verdict
        .fails(&["exec-stack", "malformed"])
        .has(&["libcut.so", "only 900"])
        .has(&["empty.dll"])
        .has(&["page.aar", "<html>"]);
    assert_eq!(verdict.0.len(), 4);
    slipway().args(["inspect", archive.as_str()]).run().exits(1).says("libstack.so").says("cannot read `libcut.so`");

    let mut bytes = zip(&[("notes.txt", b"stored or deflated".repeat(9)), ("libx.so", forge.read("lib/libstack.so"))]);
    bytes[45] ^= 1;
    verify(forge.put("flipped.zip", bytes), &[]).has(&["error malformed notes.txt"]).has(&["exec-stack"]);
    verify(forge.put("notes.txt", "text"), &[]).fails(&["malformed"]).has(&["no native binary"]);
}

#[test]
fn nesting_has_a_limit() {
    let forge = Forge::new();
    forge.elf("libx.so", LINUX, ANSWER, &[]);
    let nested = |depth| (0..depth).fold(forge.read("libx.so"), |inner, _| zip(&[("inner", inner)]));
    verify(forge.put("five.zip", nested(5)), &[]).is_clean();
    verify(forge.put("six.zip", nested(6)), &[]).fails(&["malformed"]).has(&["deeper than the limit of 5"]);
}

#[test]
fn unpacked_size_has_a_limit_that_is_held_before_unpacking() {
    let forge = Forge::new();
    let stating = |kind, size| {
        let mut header = tar::Header::new_gnu();
        header.set_path("huge").unwrap();
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_cksum();
        forge.put("huge.tgz", gzip(&[header.as_bytes(), &vec![b'x'; 5 << 20][..]].concat()))
    };
    verify(stating(tar::EntryType::Regular, 9_000_000_000), &[]).has(&["error malformed", "limit of 8.00 GB"]);
    verify(stating(tar::EntryType::GNULongName, 1 << 32), &[]).has(&["error malformed", "limit of 4194304 bytes"]);

    let zip_stating = |size: u32| {
        let mut bytes = zip(&["a", "b", "c"].map(|name| (name, vec![0; 100_000])));
        for entry in Vec::from_iter(memchr::memmem::find_iter(&bytes, b"PK\x01\x02")) {
            bytes[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        }
        verify(forge.put("huge.zip", bytes), &[])
    };
    zip_stating(4_000_000_000).has(&["error malformed", "limit of 8.00 GB"]);
    zip_stating(10).fails(&["malformed"]);
}

#[test]
fn metadata_that_multiplies_or_nests_is_refused() {
    let forge = Forge::new();
    forge.dylib("p/X.framework/X", IOS, ANSWER, &[]);
    // Each of 60 arrays holds the next twice.
    let mut list = b"bplist00".to_vec();
    list.extend((1..=60).flat_map(|next| [0xa2, next, next]).chain([0x09]));
    let table = list.len() as u64;
    list.extend((0..=60).map(|index| 8 + 3 * index).chain([0, 0, 0, 0, 0, 0, 1, 1]));
    list.extend([61, 0, table].map(u64::to_be_bytes).concat());
    forge.put("p/X.framework/Info.plist", list);
    forge.put("p/AndroidManifest.xml", "<a>".repeat(200_000));
    verify(forge.at("p"), &[]).fails(&["manifest", "plist"]).has(&["plist", "limit of 1 MB"]);
    let bundle = ["bundle", "xcframework", "--name", "a", "--version", "1.0.0", "--from", "p"];
    slipway().args(bundle).current_dir(forge.at("")).run().exits(1).says("Info.plist").says("limit of 1 MB");
}

#[test]
fn an_archives_metadata_has_a_limit_in_all() {
    let forge = Forge::new();
    let documents: Vec<_> = (0..101).map(|index| (format!("{index}/METADATA"), vec![b' '; 1_000_000])).collect();
    verify(forge.put("many.zip", zip(&documents)), &[]).has(&["error malformed", "together pass the limit of 100"]);
}

/// An inflater that stayed in memory for each member would come to 190 MB.
#[test]
#[cfg(target_os = "linux")]
fn many_small_compressed_members_fit_in_little_memory() {
    let forge = Forge::new();
    // Whether a freed block is used again depends on what is allocated meanwhile. With this library, it is not.
    forge.put("x.c", "#include <stdio.h>\nint f(void) { return puts(\"a\"); }");
    let mut gcc = std::process::Command::new("gcc");
    gcc.args(["-shared", "-fPIC", "-s", "-Wl,-z,noseparate-code,-z,norelro", "x.c", "-o", "libx.so"]);
    gcc.current_dir(forge.at("")).run().ok();
    let library = forge.read("libx.so");
    for (extension, member) in [("so", library.clone()), ("tgz", gzip(&tar(&[("libx.so", library)])))] {
        let members: Vec<_> = (0..4000).map(|index| (format!("{index}.{extension}"), member.clone())).collect();
        let mut limited = std::process::Command::new("prlimit");
        limited.arg("--data=100000000").arg(slipway().get_program()).env("RAYON_NUM_THREADS", "2");
        // A backtrace can hang when there is no memory left.
        limited.env("RUST_BACKTRACE", "0");
        limited.arg("verify").arg(forge.put("many.zip", zip(&members))).run().ok().says("4000 binaries");
    }
}

#[test]
fn padding_after_gzip_is_no_damage_but_a_wrong_checksum_is() {
    let forge = Forge::new();
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_path_with_name(forge.put("sound", &specimens(&forge)[0]), "libsound.so").unwrap();
    let sound = gzip(&builder.into_inner().unwrap());
    let mut altered = sound.clone();
    altered[sound.len() - 6] ^= 1;
    let mut builder = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    builder.append_data(&mut header, "n".repeat(5 << 20), &[][..]).unwrap();
    let long_name = gzip(&builder.into_inner().unwrap());

    let padded = forge.put("padded.tgz", [sound, vec![0; 9000]].concat());
    slipway().args(["inspect", padded.as_str()]).run().ok().says("libsound.so");
    for (bytes, fault) in [(altered, "checksum"), (long_name, "limit of 4194304 bytes")] {
        let file = forge.put("faulty.tgz", bytes);
        slipway().args(["inspect", file.as_str()]).run().exits(1).says(fault);
        let bundle = ["bundle", "unity", "--name", "a", "--version", "1.0.0", "--from", file.as_str()];
        slipway().args(bundle).current_dir(file.parent().unwrap()).run().exits(1).says(fault);
    }
}
