//! Matrix × request → [`Plan`]. Pure: no disk, process or network, and the same on every host.

pub mod debugging;
mod model;

use anyhow::Result;

pub use self::model::*;
use crate::matrix::Matrix;

pub fn plan(matrix: &Matrix, _request: &Request) -> Result<Plan> {
    anyhow::bail!("cannot plan `{}` yet", matrix.file)
}
