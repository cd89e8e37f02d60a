//! `slipway release`.

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Context, Status, build,
    ci::annotate_failure,
    publish::{self, Publisher},
};
use crate::{dist::ReleaseFolder, matrix::Name, plan::Plan, platform::Os, publish::History, text};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "The token comes from GITHUB_TOKEN or GH_TOKEN. After any interruption, run the same command again."
)]
pub struct Args {
    /// Take the next free revision of the version, from the repository's releases
    #[arg(long)]
    next: bool,
    #[command(flatten)]
    build: build::Args,
    #[command(flatten)]
    options: publish::Options,
}

pub fn run(Args { next, mut build, options }: Args, cx: &Context) -> Result<Status> {
    let matrix = cx.matrix()?;
    let settings = &matrix.spec.publish;
    if next {
        let upstream = build.selection.plan(&matrix)?.release.upstream;
        let release = History::read(&options.destination.reader(settings, cx)?, settings)?.next(&upstream)?;
        cx.progress().step(&format!("the next release is {release}"));
        build.selection.version = Some(release);
    }
    let plan = build.selection.plan(&matrix)?;
    let folder = build.selection.release_folder(&plan);
    let publisher = Publisher { plan: &plan, folder: &folder, options: &options, cx };
    if build.dry_run {
        return rehearse(&publisher, cx);
    }

    // A build can take hours: first find what would stop the publish anyway.
    let github = publisher.connect()?;
    require_foreign_targets(&plan, &folder)?;
    History::read(&github, settings)?;
    drop(github);

    let summary = build::execute(&build, cx)?;
    if summary.failed() {
        cx.emit(&json!({ "build": summary, "publish": null }), || {
            build::render(&summary) + "\nNothing was published."
        })?;
        return Ok(Status::Failed);
    }
    cx.progress().step(build::render(&summary).trim_end());
    let outcome = annotate_failure(publisher.publish(), cx)?;
    cx.emit(&json!({ "build": summary, "publish": outcome }), || publish::render(&outcome))?;
    Ok(Status::Done)
}

/// Builds nothing, so there are notes to show only if an earlier build has left the whole release.
fn rehearse(publisher: &Publisher, cx: &Context) -> Result<Status> {
    let Publisher { plan, folder, .. } = publisher;
    let built = folder.manifest()?.targets;
    let is_built = |name: &Name| {
        built
            .iter()
            .any(|record| record.target == *name && record.profile == plan.profile && record.recipe == plan.recipe)
    };
    let to_build: Vec<_> = plan.targets.iter().map(|target| &target.name).filter(|name| !is_built(name)).collect();
    let outcome = to_build.is_empty().then(|| publisher.rehearse()).transpose()?;
    let (tag, assets) = (
        plan.publishing.tag(&plan.release),
        plan.targets.iter().flat_map(|target| target.assets()).collect::<Vec<_>>(),
    );
    if let Err(error) = require_foreign_targets(plan, folder) {
        cx.progress().warn(&error.to_string());
    }
    cx.emit(
        &json!({ "release": plan.release, "tag": tag, "to_build": to_build, "assets": assets, "publish": outcome }),
        || {
            outcome.as_ref().map(publish::render).unwrap_or_else(|| {
            format!(
                "Dry run: would build {}, and publish {tag} with\n  {}\nand its bundles, manifest, SBOM and checksums. \
                 `slipway plan` shows the build.",
                text::list(&to_build),
                assets.join("\n  "),
            )
        })
        },
    )?;
    Ok(Status::Done)
}

/// Targets that another host must build have to be in the folder already.
fn require_foreign_targets(plan: &Plan, folder: &ReleaseFolder) -> Result<()> {
    let built = folder.manifest()?.targets;
    let foreign = plan.targets.iter().filter(|target| !target.hosts.contains(&Os::HOST)).map(|target| &target.name);
    let absent: Vec<_> = foreign.filter(|name| built.iter().all(|record| record.target != **name)).collect();
    ensure!(
        absent.is_empty(),
        "this host cannot build {}; copy those builds into `{}`, choose with --target, or use the release workflow",
        text::list(absent),
        folder.path(),
    );
    Ok(())
}
