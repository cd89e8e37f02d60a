//! How the interpreter is set up: its delegate and its threads.

use std::{fmt, num::NonZeroU16};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Setup {
    pub delegate: Option<Delegate>,
    pub threads: Option<NonZeroU16>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Delegate {
    /// The one inside the library.
    Xnnpack,
    /// One in a library of its own.
    Library(Utf8PathBuf),
}

impl Delegate {
    /// `xnnpack`, or else a path from `folder`.
    pub fn named(text: &str, folder: &Utf8Path) -> Self {
        if text.trim().eq_ignore_ascii_case("xnnpack") {
            Self::Xnnpack
        } else {
            Self::Library(super::resolve(folder, text))
        }
    }
}

impl fmt::Display for Delegate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Xnnpack => "xnnpack",
            Self::Library(path) => path.file_name().unwrap_or_default(),
        })
    }
}

/// How much of a model a delegate took.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Delegation {
    pub name: String,
    /// The model's nodes, in all its subgraphs.
    pub nodes: usize,
    pub delegated: usize,
}

impl fmt::Display for Delegation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} takes {} of {} nodes", self.name, self.delegated, self.nodes)
    }
}
