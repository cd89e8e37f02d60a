//! `slipway analyse`.

use anyhow::Result;

use super::{
    Context, Status,
    console::table,
    host::{Checks, Host},
    selection::Selection,
    workflow,
};
use crate::{
    bazel::Options,
    flow::{
        build::{self, WithoutTools},
        pipeline::Analysis,
    },
    recipe::plan::Request,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    checks: Checks,
    /// Leave Bazel's server running, so that the next run starts sooner
    #[arg(long)]
    keep_server: bool,
    /// More flags for Bazel
    #[arg(last = true, value_name = "BAZEL_ARGS")]
    bazel_args: Vec<String>,
}

const HEADING: [&str; 4] = ["TARGET", "STATE", "TIME", "NOTE"];

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let host = Host::plan(Request { bazel_args: args.bazel_args, ..args.selection.request()? }, cx)?;
    let without_tools = if args.selection.targets.is_empty() { WithoutTools::Skip } else { WithoutTools::Fail };
    let options = Options { keep_server: args.keep_server, offline: cx.global.offline, ..Options::default() };
    let analysis = build::analyse(host, without_tools, &args.checks, &options)?;

    let errors = analysis.targets.iter().filter_map(|target| Some((&target.name, target.error.as_deref()?)));
    workflow::report(&analysis.release, HEADING, rows(&analysis), &errors.collect::<Vec<_>>(), cx)?;
    cx.emit(&analysis, || table(HEADING, rows(&analysis)))?;
    Ok(Status::failed_if(analysis.failed()))
}

fn rows(analysis: &Analysis) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for target in &analysis.targets {
        let causes = crate::util::text::list(target.diagnoses.iter().map(|diagnosis| &diagnosis.id));
        rows.push([target.name.to_string(), target.state.to_string(), format!("{:.1} s", target.seconds), causes]);
    }
    for skipped in &analysis.skipped {
        rows.push([skipped.name.to_string(), "skipped".to_owned(), String::new(), skipped.why.clone()]);
    }
    rows
}
