//! Reads and checks `matrix.yaml` and `patches/`.

mod bundles;
mod debugging;
mod needs;
mod packaging;
mod patch;
mod publishing;
mod smoke;
mod spec;
mod values;
mod when;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

pub use self::{
    bundles::*, debugging::*, needs::*, packaging::*, patch::*, publishing::*, smoke::*, spec::*, values::*, when::*,
};
use crate::digest::Sha256;

/// A checked recipe.
#[derive(Debug, Clone)]
pub struct Matrix {
    pub file: Utf8PathBuf,
    /// The absolute folder that paths in the matrix are relative to.
    pub folder: Utf8PathBuf,
    pub spec: Spec,
    pub patches: Vec<Patch>,
    /// Of the matrix and its patches, whatever their comments, layout and line ends.
    pub recipe: Sha256,
}

impl Matrix {
    pub fn load(file: &Utf8Path) -> Result<Self> {
        anyhow::bail!("cannot load `{file}` yet")
    }
}
