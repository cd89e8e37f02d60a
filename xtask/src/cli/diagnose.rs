//! `slipway diagnose`.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Context, Status};
use crate::{bazel::diagnose, util::error::usage};

#[derive(clap::Args)]
pub struct Args {
    /// The output of Bazel, of `slipway build` or of a CI job. `-` reads stdin
    log: Utf8PathBuf,
}

pub fn run(Args { log }: Args, cx: &Context) -> Result<Status> {
    let report = if log == "-" {
        diagnose::of_reader(std::io::stdin())?
    } else if log.exists() && !log.is_dir() {
        diagnose::of_file(&log)?
    } else {
        return Err(usage(format!("`{log}` is not a file; name a build's log, or `-` for stdin")));
    };
    cx.emit(&report, || report.to_string())?;
    Ok(Status::Done)
}
