//! Has git write a diff of some changed files.

use anyhow::{Result, ensure};
use camino::Utf8Path;
use xshell::cmd;

use super::{content::Content, git};
use crate::{recipe::matrix::line_ends, util::files::Scratch};

/// One file, before and after. `None` is no file.
#[derive(Clone)]
pub struct Change {
    pub path: String,
    pub before: Option<Content>,
    pub after: Option<Content>,
}

impl Change {
    /// Gives both sides LF, if each has one kind of line end throughout. A diff of that leaves the file's line ends as
    /// they were, whichever kind the editor saved.
    pub fn ignoring_line_ends(self) -> Self {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return self };
        let converted = Self {
            path: self.path.clone(),
            before: Some(before.clone().with_lf()),
            after: Some(after.clone().with_lf()),
        };
        if converted.is_plain_text() { converted } else { self }
    }

    /// Gives the file the kind of line end that it had before, whichever kind the editor saved.
    pub fn keeping_line_ends(self) -> Self {
        let had_crlf = self.before.as_ref().and_then(Content::bytes).map(line_ends::has_crlf);
        match had_crlf {
            Some(false) => Self { after: self.after.map(Content::with_lf), ..self },
            Some(true) if self.before.as_ref().is_some_and(Content::is_crlf) => {
                Self { after: self.after.map(Content::with_crlf), ..self }
            }
            _ => self,
        }
    }

    /// Whether only one side has CRLF throughout.
    pub fn converts_line_ends(&self) -> bool {
        self.before.as_ref().is_some_and(Content::is_crlf) != self.after.as_ref().is_some_and(Content::is_crlf)
    }

    /// Whether both sides are the same.
    pub fn is_empty(&self) -> bool {
        self.before.as_ref().map(Content::fingerprint) == self.after.as_ref().map(Content::fingerprint)
    }

    /// Whether each side is absent, a link, or UTF-8 with `\n` line ends.
    fn is_plain_text(&self) -> bool {
        let is_plain = |bytes| str::from_utf8(bytes).is_ok_and(|text| !text.contains(['\0', '\r']));
        self.before.iter().chain(&self.after).filter_map(Content::bytes).all(is_plain)
    }
}

/// A diff of the changes. It is UTF-8 with `\n` line ends, so that no editor or checkout harms it: a file
/// that is anything else gets a binary diff.
pub fn make(changes: &[Change], temporary: &Utf8Path) -> Result<String> {
    let (plain, other): (Vec<&Change>, Vec<&Change>) = changes.iter().partition(|change| change.is_plain_text());
    Ok(git_diff(&plain, "", temporary)? + &git_diff(&other, "* binary\n", temporary)?)
}

/// Compares the two sides as folders `a` and `b`. `attributes` is in the form of a `.gitattributes` file.
fn git_diff(changes: &[&Change], attributes: &str, temporary: &Utf8Path) -> Result<String> {
    if changes.is_empty() {
        return Ok(String::new());
    }
    let scratch = Scratch::within(temporary)?;
    let [a, b, attributes_file] = ["a", "b", "attributes"].map(|name| scratch.path().join(name));
    fs_err::write(&attributes_file, attributes)?;
    fs_err::create_dir(&a)?;
    fs_err::create_dir(&b)?;
    for Change { path, before, after } in changes {
        if let Some(content) = before {
            content.write(&a.join(path))?;
        }
        if let Some(content) = after {
            content.write(&b.join(path))?;
        }
    }
    let sh = git::isolated_shell(scratch.path())?;
    let options = ["--no-index", "--no-prefix", "--no-renames", "--no-ext-diff", "--no-color", "--binary"];
    let output = git::output(cmd!(sh, "git -c core.attributesFile={attributes_file} diff {options...} a b"))?;
    // Git also exits with 1 when it has found differences.
    ensure!(output.status.success() || !output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
