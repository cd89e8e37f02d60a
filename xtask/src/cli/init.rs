//! `slipway init`.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Context, Status};
use crate::{
    flow::init::{self, NewProject},
    formats::version::Upstream,
    recipe::matrix::Name,
    store::downloads::Downloads,
    util::error::usage,
};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: Utf8PathBuf,
    /// Begins every asset's name [default: the name of the --git repository, or of the folder]
    #[arg(long)]
    name: Option<Name>,
    /// The upstream's version [default: its newest tag, or the one that its files state]
    #[arg(long, value_name = "V")]
    version: Option<Upstream>,
    /// The upstream's git repository
    #[arg(long, value_name = "URL", conflicts_with = "source")]
    git: Option<String>,
    /// The upstream's tree [default: the folder itself if it is a Bazel workspace, or else `upstream` in it]
    #[arg(long, value_name = "DIR")]
    source: Option<Utf8PathBuf>,
    /// The Bazel label of the library [default: the likeliest cc_library]
    #[arg(long)]
    label: Option<String>,
    /// Only write the JSON schemas, as after an update of Slipway
    #[arg(long, conflicts_with_all = ["name", "version", "source", "git", "label"])]
    schemas: bool,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    super::selection::folder(args.dir.as_str()).map_err(usage)?;
    let files = if args.schemas {
        init::renew_schemas(&args.dir)?
    } else {
        let Args { name, version, source, git, label, .. } = args;
        let downloads = Downloads { cache: &cx.cache()?, offline: cx.global.offline, progress: cx.progress() };
        init::start_project(&args.dir, NewProject { name, version, source, git, label }, &downloads)?
    };
    cx.emit(&files, || files.written.iter().map(|path| format!("wrote {path}\n")).collect())?;
    if !args.schemas {
        cx.progress()
            .step("next: check the version and the label in matrix.yaml, then run `slipway plan` and `slipway build`");
        cx.progress().step(
            "for the workflow, set the repository variable SLIPWAY_GIT to the git URL that you install Slipway from",
        );
    }
    Ok(Status::Done)
}
