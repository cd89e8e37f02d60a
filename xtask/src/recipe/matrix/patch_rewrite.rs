//! Changes a loaded patch, and writes the change to its files.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use regex::Regex;

use super::{Patch, PatchSpec, patch_folder::MAX_DIFF_BYTES, yaml};
use crate::util::{files, text};

impl Patch {
    /// Three patches that together do what this one does: its edits before the diff, the diff, and those after it.
    pub fn split_at_diff(&self) -> [Self; 3] {
        let mut nothing = Self { added: Arc::default(), diff_bytes: None, ..self.clone() };
        nothing.spec = PatchSpec { cherry_pick: None, replace: Vec::new(), rename: Vec::new(), ..nothing.spec };
        let [mut before, mut diff, mut after] = [nothing.clone(), nothing.clone(), nothing];
        before.added = self.added.clone();
        before.spec.cherry_pick = self.spec.cherry_pick.clone();
        diff.diff_bytes = self.diff_bytes.clone();
        after.spec.replace = self.spec.replace.clone();
        after.spec.rename = self.spec.rename.clone();
        [before, diff, after]
    }

    /// Replaces its diff, but for the description at the top, or gives it one.
    pub fn set_diff(&mut self, changes: &str) -> Result<()> {
        let diff = format!("{}{changes}", description(self.diff.as_deref().unwrap_or_default()));
        let limit = text::size(MAX_DIFF_BYTES);
        ensure!(diff.len() as u64 <= MAX_DIFF_BYTES, "its diff would be past the limit of {limit}; edit less");
        if self.spec.diff.is_none() {
            self.spec.diff = Some(format!("{}.diff", self.id).parse().map_err(anyhow::Error::msg)?);
        }
        self.diff_bytes = Some(diff.clone().into_bytes());
        self.diff = Some(diff);
        Ok(())
    }

    /// Writes all the files in which `amended` differs from this patch, or none. Returns their paths.
    pub fn rewrite_as(&self, amended: &Self) -> Result<Vec<Utf8PathBuf>> {
        let mut writes = Vec::new();
        for (old, new) in self.added.iter().zip(amended.added.iter()) {
            if old.bytes != new.bytes {
                writes.push((new.file.clone(), new.bytes.clone()));
            }
        }
        if let (Some(name), Some(diff)) = (&amended.spec.diff, &amended.diff_bytes)
            && amended.diff_bytes != self.diff_bytes
        {
            let diff_file = name.under(self.file.parent().unwrap_or(&self.file));
            if self.spec.diff.is_none() {
                ensure!(!diff_file.exists(), "`{diff_file}` belongs to another patch; rename it");
                writes.push((self.file.clone(), self.yaml_with_diff(name.as_str())?.into_bytes()));
            }
            writes.push((diff_file, diff.clone()));
        }
        let mut batch = files::Batch::default();
        for (path, bytes) in &writes {
            batch.write(path, bytes)?;
        }
        batch.commit()?;
        Ok(writes.into_iter().map(|(path, _)| path).collect())
    }

    /// Its YAML file with one more line, so that comments and layout stay.
    fn yaml_with_diff(&self, name: &str) -> Result<String> {
        let old = files::read_text(&self.file, yaml::MAX_BYTES)?;
        let line = format!("diff: {name}\n");
        // A last line with no end may be a `|` text, which would gain one.
        let new = if old.ends_with('\n') { old + &line } else { line + &old };
        ensure!(
            serde_yaml::from_str::<PatchSpec>(&new).is_ok(),
            "`diff: {name}` cannot be added to `{}`; give that file one key on each line, and no `---`",
            self.file
        );
        Ok(new)
    }
}

/// The text before a diff's first file, less a mail's summary of the files.
fn description(diff: &str) -> &str {
    static END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(diff -|Index: |---$|--- )").expect("the pattern is constant"));
    END.find(diff).map_or("", |end| &diff[..end.start()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_ends_where_the_files_begin() {
        assert_eq!(description("From: A\n\nWhy.\n---\n a | 1 +\n\ndiff --git a/a b/a\n"), "From: A\n\nWhy.\n");
        assert_eq!(description("# Why.\n--- a/a\n+++ b/a\n"), "# Why.\n");
        assert_eq!([description("diff -u a/a b/a\n--- a/a\n"), description("")], ["", ""]);
    }
}
