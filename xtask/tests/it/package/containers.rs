//! `pack`, and the two containers.

use camino::Utf8Path;
use slipway::unstable::{Entries, Sha256, rel, write_archive};

use super::fixture::{paths, python, unpack};
use crate::support::{Ran, Run, put, scratch, slipway};

fn pack(folder: &Utf8Path, out: &Utf8Path, threads: &str) -> Ran {
    slipway().args(["pack", folder.as_str(), "--out", out.as_str()]).env("RAYON_NUM_THREADS", threads).run()
}

/// Seeded bytes, some of which compress and some of which do not.
fn noise(length: usize) -> Vec<u8> {
    let mut state = 1_u64;
    let mut next = |index: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> if (index / 300_000).is_multiple_of(3) { 56 } else { 62 }) as u8
    };
    (0..length).map(&mut next).collect()
}

fn sample() -> Vec<(String, Vec<u8>)> {
    vec![
        ("lib/large.bin".to_owned(), noise(2_500_000)),
        ("lib/one-block.bin".to_owned(), noise(512 << 10)),
        ("empty".to_owned(), Vec::new()),
        ("run.sh".to_owned(), b"#!/bin/sh\n".to_vec()),
        (format!("with space/日本語/{}.h", "long".repeat(30)), b"int x;\n".to_vec()),
    ]
}

#[test]
fn bytes_are_the_same_on_any_host_and_at_any_thread_count() {
    let work = scratch();
    let folder = work.path().join("in");
    sample().into_iter().for_each(|(path, bytes)| put(folder.join(path), bytes));
    for (name, known) in [
        ("a.tgz", "28847c205c1652825f8d5d830dce471612af9fd699c93f160f5f417e76ed8ed6"),
        ("a.zip", "1b35f5e55ed82e4b4b7db27a860f87583a55d47e9d02f481d462651fa99d8665"),
    ] {
        let out = work.path().join(name);
        for threads in ["1", "2", "7"] {
            assert_eq!(pack(&folder, &out, threads).ok().stdout, format!("{known}  {out}\n"));
        }
        assert_eq!(Sha256::of_file(&out).unwrap().to_string(), known);
        let unpacked = unpack(&out, &work.path().join(format!("{name}.d")));
        for (path, bytes) in sample() {
            assert!(fs_err::read(unpacked.join(&path)).unwrap() == bytes, "{path} differs in {name}");
        }
    }
    let script = "import sys, tarfile, zipfile
t, z = tarfile.open(sys.argv[1]), zipfile.ZipFile(sys.argv[2])
assert z.testzip() is None and t.getnames() == z.namelist()
print([oct(m.mode) for m in t], [oct(m.external_attr >> 16 & 0o777) for m in z.infolist()])";
    let modes = "['0o644', '0o644', '0o644', '0o755', '0o644']";
    python(script, &[&work.path().join("a.tgz"), &work.path().join("a.zip")]).says(&format!("{modes} {modes}"));
}

#[test]
fn a_zip_of_more_than_65535_entries_is_zip64() {
    let (work, mut entries) = (scratch(), Entries::new());
    (0..66_000).for_each(|index| entries.add_bytes(rel(index.to_string()).unwrap(), Vec::new()).unwrap());
    let out = work.path().join("many.zip");
    write_archive(&entries, &out).unwrap();
    python("import sys, zipfile; print(len(zipfile.ZipFile(sys.argv[1]).namelist()))", &[&out]).says("66000");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_of_more_than_4_gib_is_zip64() {
    let work = scratch();
    put(work.path().join("in/z-after"), "after");
    std::fs::File::create(work.path().join("in/huge")).unwrap().set_len((1 << 32) + 5).unwrap();
    let out = work.path().join("huge.zip");
    pack(&work.path().join("in"), &out, "2").ok();
    let mut zip = zip::ZipArchive::new(std::fs::File::open(&out).unwrap()).unwrap();
    let (mut huge, mut buffer, mut size) = (zip.by_name("huge").unwrap(), vec![0; 1 << 20], 0);
    while let read @ 1.. = std::io::Read::read(&mut huge, &mut buffer).unwrap() {
        size += read;
    }
    assert_eq!(size, (1 << 32) + 5);
    let script =
        "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); print(z.getinfo('huge').file_size, z.read('z-after'))";
    python(script, &[&out]).says("4294967301 b'after'");
}

#[test]
fn an_archive_inside_its_folder_does_not_pack_itself() {
    let work = scratch();
    put(work.path().join("a"), "a");
    let out = work.path().join("self.zip");
    assert_eq!(pack(work.path(), &out, "2").ok().stdout, pack(work.path(), &out, "2").ok().stdout);
}

#[test]
fn bad_usage_writes_nothing() {
    let work = scratch();
    let out = work.path().join("a.tgz");
    pack(work.path(), &out, "2").exits(2).says("is empty");
    pack(&work.path().join("absent"), &out, "2").exits(2).says("is not a folder");
    pack(work.path(), &work.path().join("a.rar"), "2").exits(2).says(".tgz");
    assert_eq!(work.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_failed_write_keeps_the_earlier_archive() {
    let (work, mut entries) = (scratch(), Entries::new());
    let out = work.path().join("a.tgz");
    put(&out, "earlier");
    entries.add_bytes(rel("a").unwrap(), noise(1_000_000)).unwrap();
    entries.add_file(rel("b").unwrap(), &work.path().join("absent")).unwrap();
    assert!(format!("{:#}", write_archive(&entries, &out).unwrap_err()).contains("absent"));
    assert_eq!((fs_err::read(&out).unwrap(), work.path().read_dir().unwrap().count()), (b"earlier".to_vec(), 1));
}

#[cfg(unix)]
#[test]
fn links_inside_the_folder_stay_links_and_others_are_refused() {
    let work = scratch();
    let (folder, out) = (work.path().join("in"), work.path().join("a.zip"));
    put(folder.join("lib/libx.so.1"), "x");
    fs_err::create_dir(folder.join("empty")).unwrap();
    std::os::unix::fs::symlink("libx.so.1", folder.join("lib/libx.so")).unwrap();
    for name in ["a.zip", "a.tgz"] {
        pack(&folder, &work.path().join(name), "2").ok();
        let unpacked = unpack(&work.path().join(name), &work.path().join(format!("{name}.d")));
        assert_eq!(unpacked.join("lib/libx.so").read_link_utf8().unwrap(), "libx.so.1");
        assert!(unpacked.join("empty").is_dir());
    }
    std::os::unix::fs::symlink("../../outside", folder.join("lib/out")).unwrap();
    pack(&folder, &out, "2").exits(1).says("outside the folder");
}

#[test]
fn a_clash_names_both_sources() {
    let mut entries = Entries::new();
    let mut add = |path: &str, file: &str| entries.add_file(rel(path).unwrap(), file.into()).map_err(|e| e.to_string());
    add("lib/x", "first").unwrap();
    add("lib/x", "first").unwrap();
    add("lib.txt", "other").unwrap();
    for path in ["lib/x", "lib", "lib/x/y"] {
        let error = add(path, "second").unwrap_err();
        assert!(error.contains("`first`") && error.contains("`second`"), "{error}");
    }
    assert_eq!(paths(&entries), ["lib.txt", "lib/x"]);
}
