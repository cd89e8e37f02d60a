//! Downloads, unpacking, work trees and patches.

mod downloads;
mod edits;
mod habits;
mod origins;
mod patches;
mod recovery;
#[cfg(target_os = "linux")]
mod repository;
mod series;
mod unpacking;

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{Sha256, files::Scratch};

use crate::support::{self, Ran, Run, put};

pub const MAIN: &str = "int one() { return 1; }\n\nint two() { return 2; }\n";
pub const FIX: &str = "\
diff --git a/src/main.cc b/src/main.cc
--- a/src/main.cc
+++ b/src/main.cc
@@ -1,3 +1,3 @@
-int one() { return 1; }
+int one() { return 11; }
 
 int two() { return 2; }
";

/// A matrix with two targets, a small upstream and a cache, in a folder with an awkward name.
pub struct Project {
    pub folder: Utf8PathBuf,
    _scratch: Scratch,
}

impl Project {
    pub fn new() -> Self {
        let scratch = support::scratch();
        let project = Self { folder: scratch.path().join("my 図書館"), _scratch: scratch };
        project.put("upstream/src/main.cc", MAIN);
        project.put("upstream/src/other.cc", "int x = 0; int y = 0;\n");
        project.put("upstream/BUILD.apple", "# for Apple\n");
        project.pin("", "path: upstream");
        project
    }

    /// Takes the source from this archive, by a `file://` URL.
    pub fn pin_archive(&self, bytes: &[u8]) {
        self.put("source.archive", bytes);
        self.pin(&format!("url: {}", self.url("source.archive")), &format!("sha256: {}", Sha256::of(bytes)));
    }

    pub fn pin(&self, upstream: &str, version: &str) {
        let target = "{ os: linux, archs: [x86_64], libraries: [{ label: //src }] }";
        let text = format!(
            "name: demo\nupstream:\n  {upstream}\n  versions:\n    1.0.0: {{ {version}, bazel: 7.4.1 }}\n\
             platforms: {{ linux: {{ x86_64: [] }} }}\ntargets:\n  first: {target}\n  second: {target}\n"
        );
        self.put("matrix.yaml", text);
    }

    pub fn url(&self, path: &str) -> String {
        reqwest::Url::from_file_path(self.folder.join(path)).unwrap().to_string()
    }

    pub fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        put(self.folder.join(path), bytes);
    }

    pub fn remove(&self, path: &str) {
        slipway::unstable::files::remove(&self.folder.join(path)).unwrap();
    }

    pub fn patch(&self, id: &str, keys: &str) {
        self.put(&format!("patches/{id}.yaml"), format!("why: a test needs it\n{keys}\n"));
    }

    pub fn diff(&self, id: &str, diff: impl AsRef<[u8]>) {
        self.patch(id, &format!("diff: {id}.diff"));
        self.put(&format!("patches/{id}.diff"), diff);
    }

    pub fn cache(&self) -> Utf8PathBuf {
        self.folder.join("cache")
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = support::slipway();
        command.current_dir(&self.folder).args(["--cache-dir", "cache"]).args(words.split_whitespace());
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        self.command(words).run()
    }

    /// The patched work tree, which must have no edits.
    #[track_caller]
    pub fn tree(&self, options: &str) -> Utf8PathBuf {
        let result = self.run(&format!("patches edit --json {options}")).ok().never_says("warning").json();
        assert_eq!(result["edits"], serde_json::json!([]));
        result["path"].as_str().unwrap().into()
    }
}

#[track_caller]
pub fn read(path: impl AsRef<Utf8Path>) -> String {
    fs_err::read_to_string(path.as_ref()).unwrap()
}

pub fn git(folder: &Utf8Path, words: &str) -> String {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.autocrlf=false"];
    let mut command = Command::new("git");
    command.current_dir(folder).args(identity).args(words.split_whitespace()).run().ok().stdout.trim().to_owned()
}

/// A tar entry, with its name unchecked. `body` is a link's target.
pub fn entry(kind: tar::EntryType, name: &str, body: &str) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    let is_link = kind.is_symlink() || kind.is_hard_link();
    if is_link {
        header.set_link_name_literal(body).unwrap();
    }
    let body = if is_link { "" } else { body };
    header.set_entry_type(kind);
    header.set_mode(if name.ends_with(".sh") { 0o755 } else { 0o444 });
    header.set_size(body.len() as u64);
    header.set_cksum();
    let mut bytes = [header.as_bytes(), body.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

pub fn file(name: &str, text: &str) -> Vec<u8> {
    entry(tar::EntryType::Regular, name, text)
}

pub fn tar_gz(entries: &[Vec<u8>]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, &[entries.concat(), vec![0; 1024]].concat()).unwrap();
    encoder.finish().unwrap()
}
