//! Patches against git itself: what a history's patches give must be its last commit's tree.

use std::{collections::BTreeMap, process::Command};

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{Matrix, Sha256};

use super::{FIX, Project, git};
use crate::support::{copy_tree, put};

/// A project whose upstream is the first commit of a repository.
struct History {
    project: Project,
    repository: Utf8PathBuf,
}

impl History {
    fn new(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Self {
        let project = Project::new();
        project.remove("upstream");
        for (path, bytes) in files {
            project.put(&format!("upstream/{}", path.as_ref()), bytes);
        }
        let repository = project.folder.join("repository");
        copy_tree(&project.folder.join("upstream"), &repository);
        git(&repository, "init -q");
        let history = Self { project, repository };
        history.commit();
        git(&history.repository, "tag base");
        history
    }

    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        put(self.repository.join(path), bytes);
    }

    fn commit(&self) {
        git(&self.repository, "add -A");
        git(&self.repository, "commit -q --allow-empty -m change");
    }

    /// What a git command prints, untouched.
    fn output(&self, words: &str) -> Vec<u8> {
        let output = Command::new("git").current_dir(&self.repository).args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    }

    fn series(&self) -> Vec<u8> {
        self.output("format-patch --stdout base")
    }

    #[track_caller]
    fn assert_gives_last_commit(&self, diff: &[u8], case: &str) {
        self.project.diff("series", diff);
        let tree = self.project.tree("");
        assert_eq!(snapshot(&tree), snapshot(&self.repository), "{case}\n{}", String::from_utf8_lossy(diff));
    }
}

/// Each file's bytes and whether it may be run, or each link's target.
fn snapshot(root: &Utf8Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry.unwrap();
        let description = match entry.file_type() {
            kind if kind.is_dir() => continue,
            kind if kind.is_symlink() => format!("link to {:?}", entry.path().read_link().unwrap()),
            _ => fs_err::read(entry.path()).unwrap().escape_ascii().to_string(),
        };
        #[cfg(unix)]
        let description =
            (description, std::os::unix::fs::MetadataExt::mode(&entry.path().symlink_metadata().unwrap()) & 0o100);
        files.insert(entry.path().strip_prefix(root).unwrap().display().to_string(), format!("{description:?}"));
    }
    files
}

/// Gives every line CRLF, as an editor does: one that has it already does not get it twice.
fn saved_with_crlf(diff: &[u8]) -> Vec<u8> {
    let lines = diff.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    lines.collect::<Vec<_>>().join(&b"\r\n"[..])
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Lf,
    Crlf,
    Mixed,
    Latin1,
    Binary,
}

/// Makes up files and changes to them, from a seed.
struct Author {
    state: u64,
    files: Vec<(String, Kind)>,
    names_used: usize,
}

impl Author {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    /// Lines repeat often, and some look like parts of a diff.
    fn lines(&mut self, kind: Kind, count: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..count {
            let text = ["", "}", "-- ", "-- a/x", "++ b/x", "\ttab ", "one", "two", "three"][self.below(9)];
            let extra: &[u8] = match kind {
                Kind::Latin1 => b"caf\xe9",
                Kind::Binary => b"\0",
                Kind::Crlf => b"\r",
                Kind::Mixed if self.below(2) == 0 => b"\r",
                Kind::Lf | Kind::Mixed => b"",
            };
            bytes.extend([text.as_bytes(), extra, b"\n"].concat());
        }
        bytes
    }

    fn name(&mut self) -> String {
        self.names_used += 1;
        format!("{}{}", ["", "sub/", "a b/é"][self.below(3)], self.names_used)
    }

    fn new_file(&mut self) -> (String, Vec<u8>) {
        let kind = [Kind::Lf, Kind::Crlf, Kind::Mixed, Kind::Latin1, Kind::Binary][self.below(5)];
        let (name, count) = (self.name(), self.below(20));
        let mut bytes = self.lines(kind, count);
        if self.below(4) == 0 {
            bytes.pop();
        }
        self.files.push((name.clone(), kind));
        (name, bytes)
    }

    fn change_something(&mut self, history: &History) {
        if self.files.is_empty() || self.below(8) == 0 {
            let (name, bytes) = self.new_file();
            return history.put(&name, bytes);
        }
        let index = self.below(self.files.len());
        let (name, kind) = self.files[index].clone();
        let path = history.repository.join(&name);
        let bytes = fs_err::read(&path).unwrap();
        match self.below(9) {
            0 => {
                self.files.remove(index);
                fs_err::remove_file(path).unwrap();
            }
            1 | 2 => {
                self.files[index].0 = self.name();
                history.put(&self.files[index].0, bytes);
                fs_err::remove_file(path).unwrap();
            }
            3 => {
                let copy = self.name();
                history.put(&copy, bytes);
                self.files.push((copy, kind));
            }
            #[cfg(unix)]
            4 => fs_err::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap(),
            _ => {
                let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
                let start = self.below(lines.len() + 1);
                let end = lines.len().min(start + self.below(3));
                let count = self.below(3);
                let edited = [lines[..start].concat(), self.lines(kind, count), lines[end..].concat()].concat();
                fs_err::write(path, edited).unwrap();
            }
        }
    }
}

#[test]
fn a_random_series_gives_its_last_commit() {
    let commands = [
        "format-patch --stdout base",
        "format-patch --stdout -U0 base",
        "format-patch --stdout -U1 --find-copies-harder base",
        "log --patch --binary --reverse base..",
    ];
    for seed in 0..24 {
        let mut author = Author { state: seed, files: Vec::new(), names_used: 0 };
        let history = History::new(&[(); 4].map(|()| author.new_file()));
        for _ in 0..3 {
            for _ in 0..3 {
                author.change_something(&history);
            }
            history.commit();
        }
        let command = commands[seed as usize % commands.len()];
        history.assert_gives_last_commit(&history.output(command), &format!("seed {seed}: git {command}"));
    }
}

#[test]
fn a_series_that_an_editor_saved_gives_the_same_files() {
    let history =
        History::new(&[("unix", &b"a\nb\n"[..]), ("dos", b"caf\xe9\r\nb\r\nc\r\nd\r\n"), ("blob", b"\0\r\n")]);
    history.put("unix", "a\nB\n");
    history.put("dos", b"caf\xe9\r\nb\r\nnew\r\nc\r\nd\r\n");
    history.put("blob", "\0\n\r\n");
    history.commit();
    git(&history.repository, "mv dos moved");
    history.commit();
    for context in ["-U3", "-U0"] {
        let series = history.output(&format!("format-patch --stdout {context} base"));
        history.assert_gives_last_commit(&saved_with_crlf(&series), "CRLF");
        history.assert_gives_last_commit(&["\u{feff}".as_bytes(), &series].concat(), "a byte order mark");
    }
}

#[test]
fn a_diff_that_lost_a_files_mixed_line_ends_is_told_so() {
    let history = History::new(&[("mixed", "a\r\nb\n")]);
    history.put("mixed", "a\r\nc\n");
    history.commit();
    history.project.diff("series", saved_with_crlf(&history.series()));
    history.project.run("patches check").exits(1).says("`mixed` has both LF and CRLF");
}

#[test]
fn without_context_a_last_line_is_not_mistaken_for_the_one_before() {
    let history = History::new(&[("file", "x\nsame\nsame")]);
    history.put("file", "x\nsame\n");
    history.commit();
    history.assert_gives_last_commit(&history.output("diff -U0 base"), "");
}

#[test]
fn a_patched_gitattributes_converts_nothing() {
    let history = History::new(&[(".gitattributes", "*.txt text eol=crlf\n"), ("a.txt", "one\n")]);
    history.put(".gitattributes", "*.txt text eol=crlf\n*.png binary\n");
    history.put("a.txt", "two\n");
    history.commit();
    history.assert_gives_last_commit(&history.series(), "");
}

#[test]
#[cfg(unix)]
fn files_folders_and_links_take_each_others_names() {
    let history = History::new(&[("file", "1\n"), ("folder/x", "2\n"), ("other/x", "3\n"), ("plain", "4\n")]);
    history.put("other/x", "three\n");
    history.commit();
    git(&history.repository, "rm -qr file folder plain");
    history.put("file/inside", "5\n");
    std::os::unix::fs::symlink("other", history.repository.join("folder")).unwrap();
    std::os::unix::fs::symlink("other/x", history.repository.join("plain")).unwrap();
    history.commit();
    history.assert_gives_last_commit(&history.series(), "");
}

#[test]
fn a_cherry_picked_series_applies_and_is_recognised_upstream() {
    let history = History::new(&[("old", b"caf\xe9\r\nb\n")]);
    history.put("old", b"caf\xe9\r\nc\n");
    history.commit();
    git(&history.repository, "mv old new");
    history.commit();
    let (project, series) = (&history.project, history.series());
    project.put("pick.patch", &series);
    let pick = format!("cherry_pick: {{ url: '{}', sha256: {} }}", project.url("pick.patch"), Sha256::of(&series));
    project.patch("pick", &format!("maybe_fixed: true\n{pick}"));
    assert_eq!(snapshot(&project.tree("")), snapshot(&history.repository));

    project.run("patches check --source repository").ok().says("already-applied");
    history.put("new", "reworded\n");
    project.run("patches check --source repository").exits(1).says("step 1 of 2");
}

#[test]
fn a_removal_without_context_is_never_taken_as_applied() {
    let project = Project::new();
    project.put("patches/a.diff", "--- a/src/main.cc\n+++ b/src/main.cc\n@@ -2 +1,0 @@\n-int reworded();\n");
    project.patch("a", "maybe_fixed: true\ndiff: a.diff");
    project.run("patches check").exits(1).says("does not apply");
}

#[test]
fn a_patchs_hash_changes_only_with_its_meaning() {
    let project = Project::new();
    let hash = |diff: &[u8]| {
        project.diff("a", diff);
        Matrix::load(&project.folder.join("matrix.yaml")).unwrap().patches[0].sha256.to_string()
    };
    let recorded = "6fe66a741969577c1006f53bc92f0f6cc6c94f74172d5911a1a698400789e369";
    let for_crlf_file = FIX.replace("}\n", "}\r\n").replace("\n \n", "\n \r\n");
    for same in [FIX.as_bytes(), &saved_with_crlf(FIX.as_bytes()), for_crlf_file.as_bytes()] {
        assert_eq!(hash(same), recorded);
    }
    assert_ne!(hash(FIX.replace("11; }\n", "11; }\r\n").as_bytes()), recorded);
    let creating = |line: &[u8]| hash(&[b"--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+", line].concat());
    assert_ne!(creating(b"\xe9\n"), creating(b"\xe8\n"));
    assert_ne!(creating(b"a\n"), creating(b"a\r\n"));
}
