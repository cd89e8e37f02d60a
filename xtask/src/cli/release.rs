//! `slipway release`.

use anyhow::Result;

use super::{Context, Status, build, ci::annotate_failure, publish};
use crate::{
    flow::{
        publish::Publisher,
        release::{self, DryRun, Released},
    },
    util::{error::usage, text},
};

#[derive(clap::Args)]
#[command(
    after_help = "The token comes from GITHUB_TOKEN or GH_TOKEN. After any interruption, run the same command again.",
    mut_arg("no_sign", |flag| flag.hide(true))
)]
pub struct Args {
    /// Take the next free revision of the version, unless nothing has changed since the last
    #[arg(long)]
    next: bool,
    /// With --next: make a new revision even if nothing has changed
    #[arg(long, requires = "next")]
    force: bool,
    #[command(flatten)]
    build: build::Args,
    #[command(flatten)]
    options: publish::Options,
}

pub fn run(Args { next, force, mut build, options }: Args, cx: &Context) -> Result<Status> {
    if build.no_sign {
        return Err(usage("a release is signed as the matrix says; for files to try, run `slipway build --no-sign`"));
    }
    let (matrix, cache) = (cx.matrix()?, cx.cache()?);
    let options = options.resolve(cx);
    let downloads = &cx.downloads(&cache);
    if next {
        let request = build.selection.request()?;
        let is_asked_for = force || request.source.is_some() || !request.bazel_args.is_empty();
        let last = if is_asked_for { None } else { release::last(&matrix, &request, &options.remote)? };
        let mut is_unchanged = false;
        if let Some(last) = last {
            build.selection.version = Some(last);
            let plan = &build.selection.plan(&matrix)?;
            let folder = &build.selection.release_folder(plan);
            is_unchanged =
                release::is_unchanged(&Publisher { matrix: &matrix, plan, folder, options: &options, downloads })?;
        }
        match &build.selection.version {
            Some(last) if is_unchanged => {
                cx.progress().step(&format!("nothing has changed since {last}; --force makes a new revision anyway"));
            }
            _ => build.selection.version = Some(release::next(&matrix, &request, &options.remote)?),
        }
    }
    let plan = build.selection.plan(&matrix)?;
    let publisher = Publisher {
        matrix: &matrix,
        plan: &plan,
        folder: &build.selection.release_folder(&plan),
        options: &options,
        downloads,
    };
    if build.dry_run {
        return show_dry_run(&release::dry_run(&publisher)?, cx);
    }
    let build_and_show = || {
        let summary = build::execute(&build, &options.remote, cx)?;
        if !summary.failed() {
            cx.progress().step(build::render(&summary).trim_end());
        }
        Ok(summary)
    };
    let released = annotate_failure(release::release(&publisher, build_and_show), cx)?;
    show(&released, cx)
}

fn show(released: &Released, cx: &Context) -> Result<Status> {
    released.publish.iter().try_for_each(publish::add_to_job_summary)?;
    cx.emit(released, || match &released.publish {
        Some(outcome) => publish::render(outcome),
        None => build::render(&released.build) + "\nNothing was published.",
    })?;
    Ok(Status::failed_if(released.publish.is_none()))
}

fn show_dry_run(dry_run: &DryRun, cx: &Context) -> Result<Status> {
    dry_run.publish.iter().try_for_each(publish::add_to_job_summary)?;
    cx.emit(dry_run, || match &dry_run.publish {
        Some(outcome) => publish::render(outcome),
        None => format!(
            "Dry run: would build {}, and publish {} with\n  {}\nand its bundles, manifest, SBOM and checksums. \
             `slipway plan` shows the build.",
            text::list(&dry_run.to_build),
            dry_run.tag,
            dry_run.assets.join("\n  "),
        ),
    })?;
    Ok(Status::Done)
}
