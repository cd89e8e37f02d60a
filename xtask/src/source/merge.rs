//! Has git make to one version of a file the edit that was made to another.

use anyhow::Result;
use camino::Utf8Path;
use xshell::cmd;

use super::{content::Content, git};
use crate::util::files::Scratch;

/// `other`, with what changed from `base` to `edited`. `None` if the two changes meet, or one is not to text.
pub fn merge(
    base: Option<Content>,
    edited: Option<Content>,
    other: Option<Content>,
    temporary: &Utf8Path,
) -> Result<Option<Content>> {
    let (Some(Content::File(base, _)), Some(Content::File(edited, mode)), Some(Content::File(other, _))) =
        (base, edited, other)
    else {
        return Ok(None);
    };
    let scratch = Scratch::within(temporary)?;
    for (name, bytes) in [("base", base), ("edited", edited), ("other", other)] {
        fs_err::write(scratch.path().join(name), bytes)?;
    }
    let sh = git::isolated_shell(scratch.path())?;
    let output = git::output(cmd!(sh, "git merge-file --stdout other base edited"))?;
    Ok(output.status.success().then_some(Content::File(output.stdout, mode)))
}
