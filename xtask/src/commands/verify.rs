//! `slipway verify`.

use anyhow::{Result, bail};

use super::{Context, Status};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _cx: &Context) -> Result<Status> {
    bail!("this verb is not built yet")
}
