//! The smoke test of a build: loads each library, and runs the target's `smoke` key and its `models`.

use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use wildmatch::WildMatch;

use super::{
    DEFAULT_TIMEOUT, Delegate, Feed, Images, Normalisation, Report, Setup, Test, list, resolve, run, runner::Refused,
};
use crate::{
    formats::{
        tflite::{self, Operator, OperatorKind},
        version::Release,
    },
    recipe::{
        matrix::{Share, SmokeTest},
        plan::{Plan, TargetPlan},
    },
    util::{error::usage, progress::Progress},
};

/// The release that `max_slowdown` compares with.
pub struct LastRelease<'a> {
    pub release: &'a Release,
    /// Holds its shared libraries.
    pub folder: &'a Utf8Path,
}

/// Loads each of a target's finished libraries, and runs its models on those that are TensorFlow Lite.
pub fn run_planned(
    plan: &Plan,
    target: &TargetPlan,
    libraries: &[Utf8PathBuf],
    last: Option<&LastRelease<'_>>,
    progress: &dyn Progress,
) -> Result<()> {
    let name = &target.name;
    let planned = Planned::all(plan, target, libraries, progress)?;
    let mut model_must_still_run = !target.smoke.is_empty() && !libraries.is_empty();
    for library in libraries {
        let file_name = library.file_name().unwrap_or_default();
        let loading = Test { library, model: None, against: None, search: library.parent(), timeout: DEFAULT_TIMEOUT };
        let loaded = match run(&loading, &Setup::default(), progress) {
            Err(error) if lacks_system_library(&error, target) => {
                progress
                    .warn(&format!("{name}: {file_name} is untested, as this host lacks a system library: {error:#}"));
                model_must_still_run = false;
                continue;
            }
            other => other?,
        };
        progress.step(&format!("{name}: {file_name} loads"));
        let Some(version) = loaded.version else { continue };
        for each in &planned {
            let result = each.run_on(&loading, last, progress)?;
            progress.step(&format!("{name}: TensorFlow Lite {version} runs {}{result}", each.written));
        }
        model_must_still_run = false;
    }
    ensure!(
        !model_must_still_run,
        "no library of `{name}` exports `TfLiteVersion`, so none can run a model; remove its `smoke` key"
    );
    Ok(())
}

/// The files that a test names, and the images in its list. A faulty list is left for the test to report.
pub fn files_of(test: &SmokeTest, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut files = Vec::from_iter(test.files().into_iter().map(|written| resolve(folder, written)));
    files.extend(test.images.iter().flat_map(|list| list::images(&resolve(folder, list))));
    files.extend(test.delegate.iter().map(|written| resolve(folder, written)).filter(|file| file.is_file()));
    files
}

pub fn is_supplied_by_app(operator: &Operator, target: &TargetPlan) -> bool {
    let is_listed = |pattern: &String| WildMatch::new(pattern).matches(&operator.name);
    operator.kind != OperatorKind::Builtin && target.operators.of_app.iter().any(is_listed)
}

/// One model to run.
struct Planned<'a> {
    /// As the matrix names it.
    written: &'a str,
    model: Utf8PathBuf,
    feed: Feed,
    setup: Setup,
    min_accuracy: Option<Share>,
    max_slowdown: Option<Share>,
}

impl<'a> Planned<'a> {
    /// The tests of `smoke`, and then a plain run of each other model in `models`.
    fn all(
        plan: &Plan,
        target: &'a TargetPlan,
        libraries: &[Utf8PathBuf],
        progress: &dyn Progress,
    ) -> Result<Vec<Self>> {
        let tests = target.smoke.iter();
        let mut all = tests.map(|test| Self::of_key(test, &plan.folder, libraries)).collect::<Result<Vec<_>>>()?;
        for written in &target.operators.models {
            let plain = Self::plain(written, &plan.folder);
            if tflite::operators_of(&plain.model)?.iter().any(|operator| is_supplied_by_app(operator, target)) {
                progress.warn(&format!("{}: {written} is not run, as it needs `app_operators`", target.name));
            } else if !all.iter().any(|other| other.model == plain.model) {
                all.push(plain);
            }
        }
        Ok(all)
    }

    fn plain(written: &'a str, folder: &Utf8Path) -> Self {
        let (model, feed) = (resolve(folder, written), Feed::Raw(Vec::new()));
        Self { written, model, feed, setup: Setup::default(), min_accuracy: None, max_slowdown: None }
    }

    fn of_key(key: &'a SmokeTest, folder: &Utf8Path, libraries: &[Utf8PathBuf]) -> Result<Self> {
        let path = |written: &String| resolve(folder, written);
        let normalisation = Normalisation::new(key.mean, key.std).map_err(|why| usage(format!("smoke: {why}")))?;
        let feed = match &key.images {
            Some(list) => {
                Feed::Images(Images { list: path(list), labels: key.labels.as_ref().map(path), normalisation })
            }
            None if key.min_accuracy.is_some() => {
                return Err(usage("smoke: `min_accuracy` needs `images`; add that key"));
            }
            None => Feed::Raw(Vec::new()),
        };
        let delegate = key.delegate.as_deref().map(|written| {
            let own = libraries.iter().find(|library| library.file_name() == Some(written));
            own.map_or_else(|| Delegate::named(written, folder), |library| Delegate::Library(library.clone()))
        });
        let SmokeTest { min_accuracy, max_slowdown, threads, .. } = *key;
        Ok(Self {
            feed,
            setup: Setup { delegate, threads },
            min_accuracy,
            max_slowdown,
            ..Self::plain(&key.model, folder)
        })
    }

    /// Returns what is worth saying of a run that passed, to end a sentence.
    fn run_on(&self, loading: &Test<'_>, last: Option<&LastRelease<'_>>, progress: &dyn Progress) -> Result<String> {
        let file_name = loading.library.file_name().unwrap_or_default();
        let test = Test { model: Some((&self.model, &self.feed)), ..*loading };
        let report = run(&test, &self.setup, progress)?;
        if let Some(shortfall) = report.shortfall(self.min_accuracy) {
            bail!("{file_name} fails its smoke test: {shortfall}\n{}", report.to_string().trim_end());
        }
        let mut result = report.accuracy.map(|share| format!(", {:.1}% right", share * 100.0)).unwrap_or_default();
        result.extend(report.delegate.map(|delegation| format!("; {delegation}")));
        if let Some((last, bound)) = last.zip(self.max_slowdown) {
            result += &self.compare_speed(&test, last, bound, progress)?;
        }
        Ok(result)
    }

    fn compare_speed(
        &self,
        test: &Test<'_>,
        last: &LastRelease<'_>,
        bound: Share,
        progress: &dyn Progress,
    ) -> Result<String> {
        let (file_name, release) = (test.library.file_name().unwrap_or_default(), last.release);
        let (old, pattern) = (last.folder.join(file_name), Feed::Raw(Vec::new()));
        let timed = Test { model: Some((&self.model, &pattern)), against: Some(&old), ..*test };
        // The new library has just run this model, so a failure here is the old one's.
        let latency = match run(&timed, &self.setup, progress) {
            Ok(Report { against: Some(comparison), .. }) => comparison.latency,
            Ok(_) => return Ok(String::new()),
            Err(error) => {
                progress.warn(&format!("{} was not timed against {release}: {error:#}", self.written));
                return Ok(String::new());
            }
        };
        // One round in which it was no slower shows that the machine is too noisy to tell.
        let is_too_slow = bound.is_exceeded_by_ratio(latency.ratio) && latency.min_ratio > 1.0;
        let comparison = format!("{:.2} times as long as in {release}", latency.ratio);
        ensure!(!is_too_slow, "{file_name} runs {} in {comparison}, and `max_slowdown` is {bound}", self.written);
        Ok(format!("; {comparison}"))
    }
}

/// Whether the loader missed a library that the matrix expects on the end user's system, not on the builder's.
fn lacks_system_library(error: &anyhow::Error, target: &TargetPlan) -> bool {
    let missing = error.downcast_ref::<Refused>().and_then(|why| why.0.split_once(": cannot open shared object file"));
    missing.is_some_and(|(name, _)| target.system_libraries.iter().any(|allowed| WildMatch::new(allowed).matches(name)))
}
