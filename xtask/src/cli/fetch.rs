//! `slipway fetch`.

use anyhow::Result;
use serde_json::json;

use super::{
    Context, Status,
    host::{Checks, Host},
    selection::Selection,
};
use crate::{flow::build, recipe::plan::Request, util::text::list};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    checks: Checks,
    /// More flags for Bazel
    #[arg(last = true, value_name = "BAZEL_ARGS")]
    bazel_args: Vec<String>,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let mut host = Host::plan(Request { bazel_args: args.bazel_args, ..args.selection.request()? }, cx)?;
    build::fetch(&mut host, &args.checks)?;
    let release = &host.plan.release;
    let targets: Vec<_> = host.plan.targets.iter().map(|target| &target.name).collect();
    cx.emit(&json!({ "release": release, "targets": targets, "skipped": host.skipped }), || {
        format!("`build --offline` can now build {release} for {}", list(&targets))
    })?;
    Ok(Status::Done)
}
