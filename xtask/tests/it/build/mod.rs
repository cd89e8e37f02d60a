//! `build`, with real Bazel and the example.
#![cfg(target_os = "linux")]

mod diagnosis;
mod example;
mod faults;
mod freshness;
mod generated;
mod headers;
mod installed;
mod invalidation;
mod network;
mod tools;

use std::{collections::BTreeMap, process::Command};

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use slipway::unstable::{Sha256, files::Scratch};

use crate::support::{self, Run, put_script, scratch};

/// A copy of the example with a cache of its own.
struct Project {
    work: Scratch,
}

impl Project {
    fn new() -> Self {
        // It installs the tools, which would otherwise add to the first test's output.
        support::example::built();
        let work = scratch();
        support::example::copy(&work.path().join("project"));
        Self { work }
    }

    fn path(&self, file: &str) -> Utf8PathBuf {
        self.work.path().join("project").join(file)
    }

    fn cache(&self) -> Utf8PathBuf {
        self.work.path().join("cache")
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs_err::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "no `{old}` in {file}");
        fs_err::write(self.path(file), text.replacen(old, new, 1)).unwrap();
    }

    fn command(&self, verb: &str, targets: &str) -> Command {
        let mut command = support::slipway();
        command
            .args([verb, "--json", "--target", targets, "--cache-dir", self.cache().as_str()])
            .current_dir(self.path(""));
        command
    }

    /// Keeps the server, which saves most of the time of a small build. Dropping the project stops it.
    fn build(&self, targets: &str) -> Command {
        let mut command = self.command("build", targets);
        command.arg("--keep-server");
        command
    }

    /// The Bazel servers that are running over this project's cache.
    fn servers(&self) -> Vec<String> {
        let bases = self.cache().join("bazel").read_dir_utf8().into_iter().flatten().flatten();
        let pids = bases.filter_map(|base| std::fs::read_to_string(base.path().join("server/server.pid.txt")).ok());
        let is_ours = |pid: &String| {
            String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default())
                .contains(self.cache().as_str())
        };
        pids.filter(is_ours).collect()
    }

    fn stop_servers(&self) {
        for pid in self.servers() {
            Command::new("kill").args(["-KILL", &pid]).run();
        }
        wait_until("the server has ended", || self.servers().is_empty());
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.stop_servers();
    }
}

fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    for _ in 0..15_000 {
        if done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("gave up waiting until {what}");
}

/// The first target's entry in a build's JSON.
fn outcome(command: &mut Command) -> Value {
    command.run().ok().json()["targets"][0].clone()
}

fn archives(release: &Utf8Path) -> BTreeMap<String, Sha256> {
    let files = release.read_dir_utf8().into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let archives = files.filter(|file| matches!(file.extension(), Some("tgz" | "zip")));
    archives.map(|file| (file.file_name().unwrap().to_owned(), Sha256::of_file(&file).unwrap())).collect()
}

/// Unpacks a Linux archive, loads its library, and returns `HelloAnswer()`.
fn answer(archive: &Utf8Path) -> i32 {
    let folder = scratch();
    Command::new("tar").args(["xzf", archive.as_str()]).current_dir(folder.path()).run().ok();
    // SAFETY: the library is the example's, which has no initialisers and declares this function so.
    unsafe {
        let library = libloading::Library::new(folder.path().join("lib/libhello.so").as_str()).unwrap();
        library.get::<extern "C" fn() -> i32>(b"HelloAnswer").unwrap()()
    }
}

const LINUX: &str = "linux-x86_64";
const LINUX_ARCHIVE: &str = "dist/1.1.0/hello-1.1.0-linux-x86_64.tgz";
