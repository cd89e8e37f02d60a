//! One smoke test, from loading the library to its report.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::{
    compare::{self, Comparison},
    labels::Labels,
    list::{self, Row},
    picture::{Encoder, Normalisation},
    report::{Classified, Report, Run},
    runner::{Input, Runner},
    setup::Setup,
    tensor::{Output, Tensor},
};
use crate::{
    formats::tflite,
    util::{
        files::Scratch,
        progress::{Progress, Unit},
        text,
    },
};

/// How many images wait on disk, as tensors, for one worker process.
const BATCH: usize = 256;

/// What to run a model on.
pub enum Feed {
    /// Files that each hold the bytes of all its inputs. With none, a fixed pattern.
    Raw(Vec<Utf8PathBuf>),
    Images(Images),
}

pub struct Images {
    pub list: Utf8PathBuf,
    pub labels: Option<Utf8PathBuf>,
    pub normalisation: Option<Normalisation>,
}

pub struct Test<'a> {
    pub library: &'a Utf8Path,
    pub model: Option<(&'a Utf8Path, &'a Feed)>,
    /// An older library to run the model with too.
    pub against: Option<&'a Utf8Path>,
    /// A folder in which the loader also seeks dependencies.
    pub search: Option<&'a Utf8Path>,
    /// How long loading, or one run, may take.
    pub timeout: Duration,
}

pub fn run(test: &Test<'_>, setup: &Setup, progress: &dyn Progress) -> Result<Report> {
    let &Test { library, search, timeout, .. } = test;
    let new = Runner { library, model: test.model.map(|(model, _)| model), setup, search, timeout };
    if let Some(model) = new.model {
        tflite::ensure_model(model)?;
    }
    let loaded = new.run(&[])?;
    let report =
        Report { version: loaded.version, inputs: loaded.inputs, delegate: loaded.delegation, ..Report::default() };
    let Some((_, feed)) = test.model else { return Ok(report) };

    let old = test.against.map(|library| Runner { library, search: search.and(library.parent()), ..new });
    let mut session = Session { new, old, scratch: Scratch::new()?, report, old_version: None, max_difference: 0.0 };
    let pattern = session.write_input("pattern", "a fixed pattern".into(), &session.pattern())?;
    match feed {
        Feed::Raw(files) if files.is_empty() => session.run_raw(std::slice::from_ref(&pattern))?,
        Feed::Raw(files) => {
            let inputs: Result<Vec<Input>> = files.iter().map(|file| raw_input(file, &session.report.inputs)).collect();
            session.run_raw(&inputs?)?;
        }
        Feed::Images(images) => session.classify(images, &pattern, progress)?,
    }
    let Session { mut report, old_version: version, max_difference, .. } = session;
    if let Some(old) = old {
        progress.step("timing the two libraries in turn");
        let input = match feed {
            Feed::Raw(files) if !files.is_empty() => raw_input(&files[0], &report.inputs)?,
            _ => pattern,
        };
        report.against = Some(Comparison { version, max_difference, latency: compare::latency(&new, &old, &input)? });
    }
    Ok(report)
}

struct Session<'a> {
    new: Runner<'a>,
    old: Option<Runner<'a>>,
    scratch: Scratch,
    report: Report,
    old_version: Option<String>,
    max_difference: f64,
}

impl Session<'_> {
    fn run_raw(&mut self, inputs: &[Input]) -> Result<()> {
        let runs = self.run_both(inputs)?.into_iter().zip(inputs);
        self.report.runs = runs.map(|(outputs, input)| Run { input: input.name.clone(), outputs }).collect();
        Ok(())
    }

    fn classify(&mut self, images: &Images, pattern: &Input, progress: &dyn Progress) -> Result<()> {
        let encoder = Encoder::new(&self.report.inputs, images.normalisation)?;
        // An output's size may be known only after a run.
        let trial = self.new.run(std::slice::from_ref(pattern))?.runs.concat();
        let classes = trial.first().map_or(0, |scores| scores.values.len());
        ensure!(classes > 1, "the model's first output is not a score for each class; run it without --images");
        let labels = Labels::read(images.labels.as_deref(), classes)?;
        let rows = list::read(&images.list, &labels)?;

        let meter = progress.meter("classifying", Unit::Items);
        for batch in rows.chunks(BATCH) {
            let write_input = |(index, row): (usize, &Row)| {
                let bytes = encoder.encode(&row.file).with_context(|| row.place.clone())?;
                self.write_input(&index.to_string(), format!("`{}`", row.image), &bytes)
            };
            // Collected twice, so that the error is the first row's and not the first thread's.
            let written: Vec<Result<Input>> = batch.par_iter().enumerate().map(write_input).collect();
            let inputs = written.into_iter().collect::<Result<Vec<_>>>()?;
            for (row, outputs) in batch.iter().zip(self.run_both(&inputs)?) {
                let (class, score) =
                    top_class(&outputs).with_context(|| format!("{}: every score is NaN", row.place))?;
                let (expected, predicted) = (labels.name(row.class), labels.name(class));
                self.report.results.push(Classified { image: row.image.clone(), expected, predicted, score });
            }
            meter.set(self.report.results.len() as u64, Some(rows.len() as u64));
        }
        self.report.accuracy = Some((rows.len() - self.report.misses().count()) as f64 / rows.len() as f64);
        Ok(())
    }

    /// Returns the new library's outputs, and notes how far the old one's are from them.
    fn run_both(&mut self, inputs: &[Input]) -> Result<Vec<Vec<Output>>> {
        let runs = self.new.run(inputs)?.runs;
        if let Some(old) = self.old {
            let old = old.run(inputs)?;
            self.max_difference = self.max_difference.max(compare::largest_difference(&runs, &old.runs)?);
            self.old_version = old.version;
        }
        Ok(runs)
    }

    fn pattern(&self) -> Vec<u8> {
        self.report.inputs.iter().flat_map(Tensor::pattern).collect()
    }

    fn write_input(&self, file_name: &str, name: String, bytes: &[u8]) -> Result<Input> {
        let file = self.scratch.path().join(file_name);
        fs_err::write(&file, bytes)?;
        Ok(Input { name, file })
    }
}

/// The class with the highest score, the first of equals, and that score.
fn top_class(outputs: &[Output]) -> Option<(usize, f64)> {
    let scores = outputs.first()?.real_values().enumerate().filter(|(_, score)| !score.is_nan());
    scores.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

fn raw_input(file: &Utf8Path, inputs: &[Tensor]) -> Result<Input> {
    let (found, wanted) = (fs_err::metadata(file)?.len(), inputs.iter().map(|input| input.bytes as u64).sum::<u64>());
    ensure!(found == wanted, "`{file}` has {found} bytes, but the model takes {wanted}: {}", text::list(inputs));
    Ok(Input { name: file.to_string(), file: file.to_owned() })
}
