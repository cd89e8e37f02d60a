//! Unified diffs. Git reads and writes them, in a scratch folder that holds only the files concerned.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use xshell::{Shell, cmd};

use super::{content::Content, git};
use crate::files::{RelPath, Scratch};

pub struct Change {
    pub path: String,
    pub before: Option<Content>,
    pub after: Option<Content>,
}

/// A diff, and a folder to try it in.
pub struct Trial {
    scratch: Scratch,
    sh: Shell,
    may_move_files: bool,
}

impl Trial {
    pub fn new(diff: &str, temporary: &Utf8Path) -> Result<Self> {
        let scratch = Scratch::within(temporary)?;
        let ending = if diff.ends_with('\n') { "" } else { "\n" };
        fs_err::write(scratch.path().join("diff"), [diff, ending].concat())?;
        let trial = Self { sh: lone_shell(scratch.path())?, scratch, may_move_files: may_move_files(diff) };
        fs_err::create_dir(trial.folder())?;
        trial.sh.change_dir(trial.folder());
        Ok(trial)
    }

    /// Where the caller puts the files, and finds them afterwards.
    pub fn folder(&self) -> Utf8PathBuf {
        self.scratch.path().join("files")
    }

    /// The files that it reads or writes.
    pub fn paths(&self) -> Result<BTreeSet<String>> {
        let mut listed = self.git_apply(&["--numstat", "-z"])?;
        // A renamed or copied file is listed under its new name only, so the reverse is listed too.
        if self.may_move_files {
            listed += &self.git_apply(&["--numstat", "-z", "--reverse"])?;
        }
        let names = listed.split('\0').filter_map(|line| line.splitn(3, '\t').nth(2));
        names.map(|name| Ok(name.parse::<RelPath>().map_err(|error| anyhow!(error))?.to_string())).collect()
    }

    pub fn apply(&self) -> Result<()> {
        self.git_apply(&["--verbose"]).map(drop)
    }

    /// Whether the files are as the diff would leave them.
    pub fn is_applied(&self) -> bool {
        self.git_apply(&["--check", "--reverse"]).is_ok()
    }

    fn git_apply(&self, options: &[&str]) -> Result<String> {
        let output = git::output(cmd!(self.sh, "git apply --whitespace=nowarn {options...} ../diff"))?;
        if output.status.success() {
            return Ok(String::from_utf8(output.stdout)?);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        if said.contains("No valid patches") {
            bail!("it is not a unified diff; make one with `git diff` or `slipway patches new`");
        }
        let lines = said.lines().filter(|line| !line.starts_with("Checking patch") && !line.is_empty()).take(30);
        let lines: String = lines.map(|line| format!("\n    {}", line.trim_start_matches("error: "))).collect();
        let hint = if said.contains("No such file") {
            "\n  (check that the source is the top of the tree, and that the diff's paths begin with a/ and b/)"
        } else {
            ""
        };
        bail!("the diff does not apply:{lines}{hint}")
    }
}

/// Only a header of git's own can give a file two names.
fn may_move_files(diff: &str) -> bool {
    let names_one_file =
        |names: &str| names.strip_prefix("a/").and_then(|rest| rest.split_once(" b/")).is_some_and(|(a, b)| a == b);
    diff.lines().filter_map(|line| line.strip_prefix("diff --git ")).any(|names| !names_one_file(names))
}

/// A diff of the changes. It is UTF-8 with `\n` line ends, so that no editor or checkout harms it: a file
/// that is anything else gets a binary diff.
pub fn make(changes: &[Change], temporary: &Utf8Path) -> Result<String> {
    let sides = |change: &Change| [&change.before, &change.after].map(|side| side.clone().map(Content::with_lf));
    let is_plain = |side: &Content| matches!(side, Content::Link(_)) || side.text().is_some_and(|t| !t.contains('\r'));
    let (plain, other): (Vec<&Change>, Vec<&Change>) =
        changes.iter().partition(|change| sides(change).iter().flatten().all(is_plain));
    let mut diff = String::new();
    for (group, attributes) in [(plain, ""), (other, "* binary\n")].into_iter().filter(|(group, _)| !group.is_empty()) {
        let scratch = Scratch::within(temporary)?;
        let [a, b, attributes_file] = ["a", "b", "attributes"].map(|name| scratch.path().join(name));
        fs_err::write(&attributes_file, attributes)?;
        fs_err::create_dir(&a)?;
        fs_err::create_dir(&b)?;
        for change in group {
            for (folder, side) in [&a, &b].into_iter().zip(sides(change)) {
                side.iter().try_for_each(|content| content.write(&folder.join(&change.path)))?;
            }
        }
        let sh = lone_shell(scratch.path())?;
        let options = ["--no-index", "--no-prefix", "--no-renames", "--no-ext-diff", "--no-color", "--binary"];
        let output = git::output(cmd!(sh, "git -c core.attributesFile={attributes_file} diff {options...} a b"))?;
        ensure!(!output.stdout.is_empty() || output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        diff += &String::from_utf8(output.stdout)?;
    }
    Ok(diff)
}

/// A shell in which git sees no repository and no settings. Inside another repository, `git apply` would
/// skip every file and report success.
fn lone_shell(folder: &Utf8Path) -> Result<Shell> {
    let sh = Shell::new()?;
    sh.change_dir(folder);
    for name in ["GIT_DIR", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "XDG_CONFIG_HOME"] {
        sh.set_var(name, folder.join("none"));
    }
    Ok(sh)
}
