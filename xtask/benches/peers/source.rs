//! Unpacking and patching a tree of TensorFlow's size, beside `tar xzf` and `git apply`; and renaming a DLL.

use std::{cell::Cell, fmt::Write as _, io::Write as _, process::Command};

use camino::Utf8Path;
use slipway::unstable::{Sha256, files};

use crate::{
    measure::{ROUNDS, Row, median, race, seconds},
    support::{self, Run, put},
};

const FILES: usize = 30_000;
const MEAN_FILE_BYTES: usize = 13_400;
const PATCHES: usize = 5;

pub fn rows() -> Vec<Row> {
    unpack_and_patch().into_iter().chain([rename()]).collect()
}

/// A published DLL, padded to a gigabyte, all of which is copied and summed.
fn rename() -> Row {
    let scratch = support::scratch();
    let [input, out] = ["in", "out"].map(|name| scratch.path().join(name));
    let dll = fs_err::read(support::corpus::unpacked("pyarrow").join("pyarrow/arrow.dll")).unwrap();
    let copies = 1_000_000_000_usize.div_ceil(dll.len());
    files::write_with(&input.join("arrow.dll"), |file| Ok((0..copies).try_for_each(|_| file.write_all(&dll))?))
        .unwrap();
    let time = |command: &mut Command| {
        files::remove(&out).unwrap();
        flush();
        seconds(|| drop(command.run().ok()))
    };
    let (ours, theirs) = race(
        || {
            time(support::slipway().args([
                "rename",
                input.as_str(),
                "--map=arrow.dll=arrow_debug.dll",
                "--out",
                out.as_str(),
            ]))
        },
        || time(Command::new("cp").args(["-R", input.as_str(), out.as_str()])),
    );
    Row::speed("`rename` of a 1 GB DLL", ours, "`cp`", theirs, 0.2)
}

fn unpack_and_patch() -> Vec<Row> {
    let scratch = support::scratch();
    let folder = scratch.path();
    write_project(folder);
    let run = Cell::new(0);
    let cache = || folder.join(format!("cache-{}", run.get()));
    let ours = || {
        let mut command = support::slipway();
        command.args(["patches", "edit", "--matrix", folder.as_str(), "--cache-dir", cache().as_str()]);
        flush();
        seconds(|| drop(command.run().ok()))
    };
    // Each run has a new folder: ext4 is slow to create files just after it has deleted many.
    let theirs = || {
        let tree = folder.join(format!("peer-{}", run.get()));
        fs_err::create_dir(&tree).unwrap();
        flush();
        seconds(|| {
            Command::new("tar").current_dir(&tree).args(["xzf", "../source.tar.gz"]).run().ok();
            let diffs = (0..PATCHES).map(|n| folder.join(format!("patches/{n}.diff")));
            Command::new("git").current_dir(tree.join("top")).arg("apply").args(diffs).run().ok();
        })
    };
    let cold = || {
        run.set(run.get() + 1);
        // The baseline starts with the archive at hand, and so does Slipway.
        let archive = folder.join("source.tar.gz");
        let cached = cache().join("downloads").join(Sha256::of_file(&archive).unwrap().to_string());
        fs_err::create_dir_all(cached.parent().unwrap()).unwrap();
        fs_err::hard_link(archive, cached).unwrap();
        ours()
    };
    // Each time, the first patch gives up its file for one that no patch has touched.
    let repatch = |round: usize| {
        write_patch(folder, 0, PATCHES + round);
        ours()
    };
    let rounds: Vec<[f64; 3]> =
        (0..ROUNDS).map(|_| [cold(), theirs(), median((0..3).map(repatch).collect())]).collect();
    let [cold, baseline, warm] = [0, 1, 2].map(|column| median(rounds.iter().map(|round| round[column]).collect()));
    let peer = "`tar xzf`, `git apply`";
    vec![
        Row::speed("Unpack and patch 30,000 files, 400 MB", cold, peer, baseline, 1.0),
        Row::comparison("The same after a patch changes", warm, peer, baseline),
    ]
}

/// Keeps one run's unwritten pages from slowing the next.
fn flush() {
    Command::new("sync").run().ok();
}

fn path(file: usize) -> String {
    format!("tensorflow/part_{}/module_{}/source_file_{file}.cc", file / 1000, file / 15)
}

pub fn write_project(folder: &Utf8Path) {
    let archive = folder.join("source.tar.gz");
    files::write_with(&archive, |file| {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(file, flate2::Compression::default()));
        for index in 0..FILES {
            let text = source_text(index);
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o644);
            tar.append_data(&mut header, format!("top/{}", path(index)), text.as_bytes())?;
        }
        Ok(tar.into_inner()?.try_finish()?)
    })
    .unwrap();
    let (url, sha256) = (reqwest::Url::from_file_path(&archive).unwrap(), Sha256::of_file(&archive).unwrap());
    let matrix = format!(
        "name: big\nupstream:\n  url: {url}\n  versions: {{ 1.0.0: {{ sha256: {sha256}, bazel: 7.4.1 }} }}\n\
         platforms: {{ linux: {{ x86_64: [] }} }}\n\
         targets: {{ linux: {{ os: linux, archs: [x86_64], libraries: [{{ label: //big }}] }} }}\n"
    );
    put(folder.join("matrix.yaml"), matrix);
    (0..PATCHES).for_each(|number| write_patch(folder, number, number));
}

/// Seeded text that deflates to about a fifth, as source code does.
fn source_text(file: usize) -> String {
    const WORDS: [&str; 8] = ["tensor", "context", "input", "output", "shape", "status", "kernel", "params"];
    let mut state = file as u64;
    let mut next = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    let size = next(2 * MEAN_FILE_BYTES);
    let mut text = format!("// File {file}\n// Generated\n");
    while text.len() < size {
        let [a, b, c, d] = [(); 4].map(|()| WORDS[next(WORDS.len())]);
        writeln!(text, "  const auto {a}_{b} = Get_{c}({d}, {});", next(1000)).unwrap();
    }
    text
}

fn write_patch(folder: &Utf8Path, number: usize, victim: usize) {
    let file = victim * 2000;
    let path = path(file);
    let diff = format!("--- a/{path}\n+++ b/{path}\n@@ -1,2 +1,2 @@\n-// File {file}\n+// Patched\n // Generated\n");
    put(folder.join(format!("patches/{number}.diff")), diff);
    put(folder.join(format!("patches/{number}.yaml")), format!("why: it is measured\ndiff: {number}.diff\n"));
}
