//! `slipway ci`.

use anyhow::Result;
use serde_json::json;

use super::{
    Context, Status,
    console::table,
    publish::{
        Built,
        destination::{Destination, RepoChoice},
    },
    selection::Selection,
};
use crate::{
    flow::ci::{actions, jobs, merge, watch},
    formats::version::Release,
    publish::History,
    recipe::matrix::Publishing,
    util::{
        error::{describe, usage},
        text,
    },
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Print the job matrix as JSON: each target's runner and tools
    Matrix(MatrixArgs),
    /// Print the job matrix that checks every version as JSON: one job for each version and runner
    Checks,
    /// Check a release folder that was copied together from several hosts, and add its bundles and index
    Merge {
        #[command(flatten)]
        built: Built,
        #[command(flatten)]
        repo: RepoChoice,
    },
    /// Find upstream releases that the matrix lacks, try the patches on them, and analyse them
    Watch {
        /// How many of the newest to try
        #[arg(long, value_name = "N", default_value_t = 5)]
        limit: usize,
        /// Only try the patches
        #[arg(long)]
        no_analysis: bool,
    },
}

#[derive(clap::Args)]
struct MatrixArgs {
    /// Only these targets. Repeatable; commas and `*` work [default: all that the version has]
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    targets: Vec<String>,
    /// The release: 2.19.0, v2.19.0 or 2.19.0-p1 [default: the matrix's]
    #[arg(long, value_name = "V")]
    version: Option<Release>,
    /// The pushed tag that names the release
    #[arg(long, conflicts_with_all = ["version", "next"])]
    tag: Option<String>,
    /// Take the next free revision of the version
    #[arg(long)]
    next: bool,
    #[command(flatten)]
    destination: Destination,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let result = match args.step {
        Step::Matrix(args) => matrix(args, cx),
        Step::Merge { built, repo } => merge(&built.into(), &repo, cx),
        Step::Checks => checks(cx),
        Step::Watch { limit, no_analysis } => watch(limit, no_analysis, cx),
    };
    annotate_failure(result, cx).map(|()| Status::Done)
}

/// In a workflow, shows an error on the run's page too.
pub fn annotate_failure<T>(result: Result<T>, cx: &Context) -> Result<T> {
    result.inspect_err(|error| {
        if actions::is_running() {
            cx.console.line(&actions::annotation("error", &describe(error)));
        }
    })
}

fn matrix(args: MatrixArgs, cx: &Context) -> Result<()> {
    let matrix = cx.matrix()?;
    let settings = &matrix.spec.publish;
    let version = args.tag.map(|tag| tagged(&tag, settings)).transpose()?.or(args.version);
    let mut plan = Selection { targets: args.targets, version, ..Selection::default() }.plan(&matrix)?;
    jobs::ensure_runners(&plan)?;
    let jobs = serde_json::to_string(&jobs::matrix(&plan))?;
    if args.next {
        plan.release =
            History::read(&args.destination.reader(settings, cx)?, settings)?.next(&plan.release.upstream)?;
    }
    actions::set_output("matrix", &jobs)?;
    actions::set_output("release", &plan.release.to_string())?;
    actions::set_output("runners", &serde_json::to_string(&jobs::runners(&plan))?)?;
    actions::set_output("publish-runner", jobs::publish_runner(&plan))?;
    actions::set_output(
        "npm-registry",
        &settings.npm.as_ref().map(|npm| npm.registry.to_string()).unwrap_or_default(),
    )?;
    cx.progress().step(&format!("{}: {}", plan.release, text::count(plan.targets.len(), "job")));
    cx.emit(&jobs::matrix(&plan), || jobs)
}

fn checks(cx: &Context) -> Result<()> {
    let jobs = json!({ "include": jobs::checks(&cx.matrix()?)? });
    actions::set_output("matrix", &jobs.to_string())?;
    cx.emit(&jobs, || jobs.to_string())
}

/// The release must land on the tag that was pushed, not on a second spelling of it.
fn tagged(tag: &str, settings: &Publishing) -> Result<Release> {
    let release = settings.release_of(tag).ok_or_else(|| {
        usage(format!("the tag `{tag}` names no release; push one like {}2.19.0-p1", settings.tag_prefix))
    })?;
    match settings.tag(&release) {
        expected if expected == tag => Ok(release),
        expected => Err(usage(format!(
            "the tag is `{tag}`, but {release} is published as `{expected}`; push that tag, or set `publish.tag_prefix`"
        ))),
    }
}

fn merge(selection: &Selection, repo: &RepoChoice, cx: &Context) -> Result<()> {
    let (matrix, cache) = (cx.matrix()?, cx.cache()?);
    let plan = selection.plan(&matrix)?;
    let folder = selection.release_folder(&plan);
    let assets = merge::merge(&matrix, &plan, &folder, repo.repo.as_ref(), &cx.downloads(&cache))?;
    cx.emit(&json!({ "release": plan.release, "folder": folder.path(), "assets": assets }), || {
        table(["ASSET", "SIZE"], assets.iter().map(|asset| [asset.name.clone(), text::size(asset.size)]))
    })
}

fn watch(limit: usize, no_analysis: bool, cx: &Context) -> Result<()> {
    let (matrix, cache) = (cx.matrix()?, cx.cache()?);
    let depth = if no_analysis { watch::Depth::Patches } else { watch::Depth::PatchesAndAnalysis };
    let report = watch::try_new_releases(&matrix, limit, depth, &cx.downloads(&cache))?;
    let versions = text::list(report.releases.iter().map(|new| &new.version).chain(&report.not_tried));
    if actions::is_running() && !versions.is_empty() {
        cx.console.line(&actions::annotation("notice", &format!("upstream has released {versions}")));
    }
    actions::set_output("versions", &versions)?;
    actions::add_summary(&report.markdown())?;
    cx.emit(&report, || report.markdown())
}
