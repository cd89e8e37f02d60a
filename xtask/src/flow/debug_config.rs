//! `debug-config`: unpacks built targets for a debugger, and adds configurations for them to a `launch.json`.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde_json::Value;

use super::pipeline::{self, Freshness};
use crate::{
    formats::platform::{Os, Profile},
    package::debug::{Adapter, CommandLines, Debuggee, Setup, launch_json},
    recipe::{
        matrix::Matrix,
        plan::{Plan, TargetPlan},
    },
    store::{cache::Area, dist::ReleaseFolder, downloads::Downloads},
    util::{digest::Sha256, error::usage, files, text},
};

pub struct Options {
    /// Its program may be a name on `PATH`.
    pub debuggee: Debuggee,
    /// Empty for all.
    pub adapters: Vec<Adapter>,
    pub launch_json: Option<Utf8PathBuf>,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Configured {
    pub file: Utf8PathBuf,
    /// Those that were added or replaced.
    pub configurations: Vec<Value>,
    pub targets: Vec<ConfiguredTarget>,
    /// All of the file.
    #[serde(skip)]
    pub text: String,
}

#[derive(Serialize)]
pub struct ConfiguredTarget {
    pub name: String,
    /// The unpacked archive.
    pub folder: Utf8PathBuf,
    /// The patched source.
    pub source: Utf8PathBuf,
    pub commands: CommandLines,
}

pub fn configure(
    matrix: &Matrix,
    plan: &Plan,
    release: &ReleaseFolder,
    options: Options,
    downloads: &Downloads<'_>,
) -> Result<Configured> {
    let places = pipeline::locate(plan, downloads.cache)?;
    let debuggee = with_full_path(options.debuggee, downloads)?;
    let adapters = if options.adapters.is_empty() { Adapter::ALL } else { &options.adapters };

    let (mut setups, mut targets, mut configurations) = (Vec::new(), Vec::new(), Vec::new());
    for target in choose_targets(plan, release)? {
        warn_of_problems(matrix, plan, target, release, downloads);
        let archive_key = Sha256::of(release.path().join(&target.archive).as_str()).short();
        let unpacked = downloads.cache.path(Area::Outputs).join(format!("unpacked-{}-{archive_key}", target.name));
        let setup = Setup::new(target, unpacked, &places.tree, &places.output_base);

        let profile = if plan.profile == Profile::Release { " release" } else { "" };
        let label = format!("{} {}{profile}", plan.name, target.name);
        for &adapter in adapters {
            configurations.extend(debuggee.configurations(&label, &setup, adapter));
        }
        targets.push(ConfiguredTarget {
            name: target.name.to_string(),
            folder: setup.folder.clone(),
            source: setup.tree.clone(),
            commands: debuggee.command_lines(&setup),
        });
        setups.push((target, setup));
    }

    let file = launch_json_path(options.launch_json, plan)?;
    let text = launch_json::merged(&file, &configurations, &debuggee.inputs(), debuggee.keys_left_to_the_user())?;
    if !options.dry_run {
        downloads.cache.open(Area::Outputs)?;
        for (target, setup) in setups {
            let symbols = target.symbols_archive.as_ref().and_then(|name| built_file(release, name));
            setup.unpack(built_file(release, &target.archive).as_deref(), symbols.as_deref())?;
        }
        // A link to a shared file stays a link.
        files::write(&file.canonicalize_utf8().unwrap_or(file.clone()), &text)?;
    }
    Ok(Configured { file, configurations, targets, text })
}

/// The selected targets that this host can run and that are built; if none is built, the first that it can run.
fn choose_targets<'a>(plan: &'a Plan, release: &ReleaseFolder) -> Result<Vec<&'a TargetPlan>> {
    let mut runnable: Vec<_> = plan.targets.iter().filter(|target| target.os.runs_here(&target.archs)).collect();
    let Some(&first) = runnable.first() else {
        let selected = text::list(plan.targets.iter().map(|target| &target.name));
        return Err(usage(format!(
            "this host runs none of the selected targets ({selected}); name one for {} with --target",
            Os::HOST
        )));
    };
    runnable.retain(|target| built_file(release, &target.archive).is_some());
    Ok(if runnable.is_empty() { vec![first] } else { runnable })
}

fn warn_of_problems(
    matrix: &Matrix,
    plan: &Plan,
    target: &TargetPlan,
    folder: &ReleaseFolder,
    downloads: &Downloads<'_>,
) {
    let (name, progress) = (&target.name, downloads.progress);
    if built_file(folder, &target.archive).is_none() {
        let build = format!("slipway build --profile {} --version {} --target {name}", plan.profile, plan.release);
        progress.warn(&format!("{name} is not built; run `{build}`, and then this again"));
    }
    if plan.profile == Profile::Release && target.symbols_archive.is_none() {
        progress.warn(&format!("the release of {name} has no symbols; list it under `debug.symbols`"));
    }
    // For a target that is out of date, the debugger would show lines that the library was not built from.
    if let Some(record) = folder.record(name, plan.profile)
        && let Ok(Some(stale)) = Freshness::new(folder, downloads).check(matrix, &record)
    {
        progress.warn(&stale.to_string());
    }
}

fn built_file(release: &ReleaseFolder, asset: &str) -> Option<Utf8PathBuf> {
    Some(release.path().join(asset)).filter(|file| file.is_file())
}

fn launch_json_path(given: Option<Utf8PathBuf>, plan: &Plan) -> Result<Utf8PathBuf> {
    let file = given.unwrap_or_else(|| plan.folder.join(".vscode").join("launch.json"));
    if file.is_dir() {
        let example = file.join("launch.json");
        return Err(usage(format!("`{file}` is a folder; give --launch-json the file, such as `{example}`")));
    }
    Ok(file)
}

/// Debuggers want the program's full path.
fn with_full_path(debuggee: Debuggee, downloads: &Downloads<'_>) -> Result<Debuggee> {
    let Some(given) = &debuggee.program else { return Ok(debuggee) };
    let program = find_program(given)?;
    // The `python3` of a version manager is such a script.
    if pipeline::has_shebang(&program) {
        let warning = format!("`{program}` is a script, which no debugger launches; name the program that it runs");
        downloads.progress.warn(&warning);
    }
    Ok(Debuggee { program: Some(program), ..debuggee })
}

/// Links are kept, since Python finds its virtual environment by them.
fn find_program(program: &Utf8Path) -> Result<Utf8PathBuf> {
    let is_path = program.exists() || program.components().count() > 1;
    if is_path {
        return files::absolute(program);
    }
    match which::which(program) {
        Ok(found) => Ok(found.try_into()?),
        Err(_) => Err(usage(format!("there is no program `{program}` here or on PATH; give --program its path"))),
    }
}
