//! `slipway init`.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Context, Status};
use crate::{
    flow::init::{self, NewProject},
    formats::version::Upstream,
    recipe::matrix::Name,
    util::error::usage,
};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: Utf8PathBuf,
    /// Begins every asset's name [default: the folder's name]
    #[arg(long)]
    name: Option<Name>,
    /// The upstream's first version
    #[arg(long, value_name = "V", default_value = "0.1.0")]
    version: Upstream,
    /// The upstream's tree [default: the folder itself if it is a Bazel workspace, or else `upstream` in it]
    #[arg(long, value_name = "DIR")]
    source: Option<Utf8PathBuf>,
    /// The Bazel label of the shared library [default: //:NAME]
    #[arg(long)]
    label: Option<String>,
    /// Only write the JSON schemas, as after an update of Slipway
    #[arg(long, conflicts_with_all = ["name", "version", "source", "label"])]
    schemas: bool,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    super::selection::folder(args.dir.as_str()).map_err(usage)?;
    let files = if args.schemas {
        init::renew_schemas(&args.dir)?
    } else {
        let project = NewProject { name: args.name, version: args.version, source: args.source, label: args.label };
        init::start_project(&args.dir, project, cx.progress())?
    };
    cx.emit(&files, || files.written.iter().map(|path| format!("wrote {path}\n")).collect())?;
    if !args.schemas {
        cx.progress()
            .step("next: check the source and the label in matrix.yaml, then run `slipway plan` and `slipway build`");
        cx.progress().step(
            "for the workflow, set the repository variable SLIPWAY_GIT to the git URL that you install Slipway from",
        );
    }
    Ok(Status::Done)
}
