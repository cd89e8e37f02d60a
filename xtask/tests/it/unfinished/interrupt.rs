//! Ctrl-C while temporary files are being written.

use std::{
    net::TcpListener,
    process::{Command, Stdio},
    time::Duration,
};

use camino::Utf8Path;
use rustix::process::{Pid, Signal, kill_process};
use slipway::unstable::{Area, Cache, Sha256, files::UNFINISHED};

use super::command;
use crate::{
    audit::forge::zip,
    source::Project,
    support::{put, scratch},
};

/// The temporary files and folders below `folder`, and all that is in them.
fn temporary(folder: &Utf8Path) -> impl Iterator<Item = String> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let paths = entries.map(move |entry| entry.path().strip_prefix(folder).unwrap().display().to_string());
    paths.filter(|path| path.contains(UNFINISHED) || path.ends_with(".part"))
}

/// Sends the signal once `folder` has `count` temporary paths, and asserts that none outlasts the process.
fn assert_tidy(mut slipway: Command, signal: Signal, folder: &Utf8Path, count: usize) {
    let mut child = slipway.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while temporary(folder).take(count).count() < count {
        assert_eq!(child.try_wait().unwrap(), None, "{slipway:?} ended too soon");
        std::thread::sleep(Duration::from_millis(1));
    }
    kill_process(Pid::from_child(&child), signal).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(temporary(folder).next(), None);
}

#[test]
fn pack_leaves_the_earlier_archive_alone() {
    let work = scratch();
    put(work.path().join("out/a.tgz"), "earlier");
    fs_err::create_dir(work.path().join("in")).unwrap();
    fs_err::File::create(work.path().join("in/sparse")).unwrap().set_len(4_000_000_000).unwrap();
    for signal in [Signal::INT, Signal::TERM] {
        assert_tidy(command(work.path(), "pack in --out out/a.tgz"), signal, &work.path().join("out"), 1);
        assert_eq!(fs_err::read(work.path().join("out/a.tgz")).unwrap(), b"earlier");
    }
}

#[test]
fn rename_leaves_its_folder_empty() {
    let (work, out) = (scratch(), scratch());
    for index in 0..5000 {
        fs_err::write(work.path().join(format!("{index}.dll")), "x").unwrap();
    }
    let mut rename = command(work.path(), "rename . --map 0.dll=z.dll --out");
    rename.arg(out.path());
    assert_tidy(rename, Signal::INT, out.path(), 20);
    assert_eq!(out.path().read_dir().unwrap().count(), 0);
}

#[test]
fn bundle_leaves_nothing_in_the_temporary_folder() {
    let (work, folder) = (scratch(), scratch());
    let members: Vec<_> = (0..5000).map(|index| (index.to_string(), Vec::new())).collect();
    put(work.path().join("in.zip"), zip(&members));
    let mut bundle = command(work.path(), "bundle aar --name a --version 1.0.0 --from in.zip");
    bundle.env("TMPDIR", folder.path());
    assert_tidy(bundle, Signal::INT, folder.path(), 20);
}

#[test]
fn a_download_leaves_no_part() {
    let (project, silent) = (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    project.pin(&format!("url: http://{}/a", silent.local_addr().unwrap()), &format!("sha256: {}", Sha256::of("")));
    let downloads = Cache::locate(Some(&project.cache())).unwrap().open(Area::Downloads).unwrap();
    assert_tidy(project.command("patches edit"), Signal::INT, &downloads, 1);
}
