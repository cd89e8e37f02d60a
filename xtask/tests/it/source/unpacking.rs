use std::io::{Cursor, Write};

use tar::EntryType::{Char, GNULongName, Link, Regular, Symlink};

use super::{MAIN, Project, entry, file, read, tar_gz};

#[track_caller]
fn refused(archive: &[u8], reason: &str) {
    let project = Project::new();
    project.pin_archive(archive);
    project.run("patches edit").exits(1).says("cannot unpack").says(reason);
    let names = walkdir::WalkDir::new(&project.folder).into_iter().map(|entry| entry.unwrap().file_name().to_owned());
    assert_eq!(names.filter(|name| name == "stray").count(), 0);
}

fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, body) in entries {
        if let Some(target) = body.strip_prefix("-> ") {
            writer.add_symlink(*name, target, options).unwrap();
        } else {
            writer.start_file(*name, options).unwrap();
            writer.write_all(body.as_bytes()).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn unpacks_each_format_with_or_without_a_top_folder() {
    let entries = |top: &str| [file(&format!("{top}src/main.cc"), MAIN), file(&format!("{top}LICENSE"), "free")];
    let zipped = zip(&[("top/src/main.cc", MAIN), ("top/LICENSE", "free")]);
    let padded = [tar_gz(&entries("top/")), vec![0; 9000]].concat();
    for archive in [tar_gz(&entries("top/")), tar_gz(&entries("./")), entries("top/").concat(), zipped, padded] {
        let project = Project::new();
        project.pin_archive(&archive);
        let tree = project.tree("");
        assert_eq!((read(tree.join("src/main.cc")).as_str(), read(tree.join("LICENSE")).as_str()), (MAIN, "free"));
    }
}

#[test]
#[cfg(unix)]
fn keeps_links_and_the_executable_bit() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new();
    project.pin_archive(&tar_gz(&[
        entry(tar::EntryType::XGlobalHeader, "pax_global_header", "15 comment=abc\n"),
        entry(tar::EntryType::Directory, "top/", ""),
        file("top/run.sh", "old"),
        file("top/run.sh", "new"),
        entry(Link, "top/copy", "top/run.sh"),
        entry(Symlink, "top/a/link", "../run.sh"),
    ]));
    project.patch("one", "replace: [{ file: run.sh, find: new, with: newer }]");
    let tree = project.tree("");
    assert_eq!([read(tree.join("a/link")), read(tree.join("copy"))], ["newer", "new"]);
    assert_ne!(tree.join("run.sh").metadata().unwrap().permissions().mode() & 0o100, 0);
    assert_eq!(project.tree(""), tree);
}

#[test]
fn refuses_entries_and_links_that_leave_the_folder() {
    let beside = |entries: &[Vec<u8>]| tar_gz(&[&[file("top/a", "")], entries].concat());
    for name in ["top/../../stray", "top\\..\\..\\stray", "C:/stray"] {
        refused(&beside(&[file(name, "x")]), "leaves the folder");
    }
    let outside = crate::support::scratch();
    refused(&beside(&[file(outside.path().join("stray").as_str(), "x")]), "leaves the folder");
    for target in ["..", "../top/a", outside.path().as_str()] {
        refused(&beside(&[entry(Symlink, "top/link", target)]), "leaves the folder");
    }
    refused(&beside(&[entry(Symlink, "top/here", "."), entry(Symlink, "top/up", "here/..")]), "leaves the folder");
    refused(&beside(&[entry(Symlink, "top/b/up", ".."), file("top/b/up/stray", "x")]), "both a link and a folder");
    refused(&beside(&[entry(Link, "top/hard", "../../matrix.yaml")]), "no file of the archive");
    refused(&beside(&[entry(Char, "top/device", "")]), "device");
    refused(&zip(&[("../stray", "x")]), "leaves the folder");
    refused(&zip(&[("top/link", "-> ../..")]), "leaves the folder");
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
}

#[test]
fn refuses_what_is_past_a_limit_or_damaged() {
    let claiming = |kind, size| {
        let mut header = tar::Header::from_byte_slice(&entry(kind, "top/big", "")).clone();
        header.set_size(size);
        header.set_cksum();
        tar_gz(&[header.as_bytes().to_vec(), vec![b'a'; 2_000_000]])
    };
    refused(&claiming(Regular, 1_000_000_001), "more than the limit of 1.00 GB");
    refused(&claiming(GNULongName, 4_000_000_000), "a header is past the limit");
    refused(&claiming(Regular, 3_000_000), "cut short");
    refused(&tar_gz(&[entry(GNULongName, "long", &"a/".repeat(600)), file("x", "")]), "limit of 1024 bytes");
    let whole = tar_gz(&[file("top/a", MAIN)]);
    refused(&whole[..whole.len() / 2], "gzip data is damaged");
    refused(b"<html>Sign in</html>", "not a .tar.gz, .tar or .zip");
    refused(&tar_gz(&[]), "no files");
}
