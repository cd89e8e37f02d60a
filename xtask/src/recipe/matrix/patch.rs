//! The `patches/` folder: one YAML file for each fix, and the diffs and files that they name.

use std::sync::Arc;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AddedFile, Name, When};
use crate::util::{digest::Sha256, files::RelPath};

/// One fix. Its edits apply in the order of these keys.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PatchSpec {
    #[serde(default)]
    pub when: When,
    /// What breaks without it. Release notes show this.
    pub why: String,
    /// Upstream may have this fix already: finding the fixed text is then no error.
    #[serde(default)]
    pub maybe_fixed: bool,
    /// Patch this repository that Bazel fetches, instead of the upstream's own files.
    pub repository: Option<Name>,
    /// Files and folders beside this file, to put into the source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub add: Vec<Add>,
    pub cherry_pick: Option<CherryPick>,
    /// A unified diff in this folder.
    pub diff: Option<RelPath>,
    #[serde(default)]
    pub replace: Vec<Replace>,
    #[serde(default)]
    pub rename: Vec<Rename>,
}

/// A file, or a folder's files, to put into the source.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// Relative to the patch.
    pub from: RelPath,
    /// Its path in the source. Default: a file keeps its name, and it or a folder's files go to the top.
    pub to: Option<RelPath>,
    /// Replace files that the source has.
    #[serde(default)]
    pub overwrite: bool,
    /// Keep the CRLF line ends and byte order mark of text.
    #[serde(default)]
    pub verbatim: bool,
}

/// An upstream commit or pull request.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CherryPick {
    /// Its diff. A GitHub commit or pull request page gets `.diff` added.
    pub url: String,
    pub sha256: Sha256,
}

/// An exact replacement.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replace {
    pub file: RelPath,
    pub find: String,
    pub with: String,
    /// How often `find` must occur. Default: 1.
    pub count: Option<std::num::NonZeroUsize>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rename {
    pub from: RelPath,
    pub to: RelPath,
}

/// A patch as loaded. Patches apply in the order of their ids.
#[derive(Debug, Clone)]
pub struct Patch {
    /// The YAML file's name without its extension.
    pub id: Name,
    pub file: Utf8PathBuf,
    pub spec: PatchSpec,
    /// The text of `spec.diff`, with `\n` line ends, for reading.
    pub diff: Option<String>,
    /// What is applied: the bytes of `spec.diff`, which may have any line ends and encoding.
    pub diff_bytes: Option<Vec<u8>>,
    /// The files that `spec.add` names.
    pub added: Arc<Vec<AddedFile>>,
    /// Of all that decides what the patch does; not of `when` or `why`.
    pub sha256: Sha256,
}

impl Patch {
    /// One that Slipway works out, and that has no file.
    pub fn generated(id: &str, why: String, replace: Replace) -> anyhow::Result<Self> {
        let sha256 = Sha256::of_value(&replace)?;
        let spec = PatchSpec {
            when: When::default(),
            why,
            maybe_fixed: false,
            repository: None,
            add: Vec::new(),
            cherry_pick: None,
            diff: None,
            replace: vec![replace],
            rename: Vec::new(),
        };
        let name = id.parse().map_err(anyhow::Error::msg)?;
        Ok(Self { id: name, file: id.into(), spec, diff: None, diff_bytes: None, added: Arc::default(), sha256 })
    }
}
