//! The child process that loads a library, so that a crash or a hang there is only a result.
//!
//! It talks through files in a folder, since a library may print anything on any stream.

use std::{
    io::Write,
    mem::ManuallyDrop,
    time::{Duration, Instant},
};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{
    setup::{Delegation, Setup},
    tensor::Tensor,
    tflite::{Interpreter, Library},
};

pub const JOB_FILE: &str = "job.json";
pub const EVENTS_FILE: &str = "events.jsonl";

/// A measurement is at least this many runs, and lasts at least this long.
const TIMED_RUNS: usize = 3;
const TIMED_FOR: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub library: Utf8PathBuf,
    pub model: Option<Utf8PathBuf>,
    pub setup: Setup,
    /// Each holds the bytes of all the model's inputs for one run.
    pub inputs: Vec<Utf8PathBuf>,
    /// Also measure the latency of the last input.
    pub timed: bool,
}

/// Written as soon as it happens: the last one tells where a crash was.
#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    Loaded {
        version: Option<String>,
    },
    Ready {
        inputs: Vec<Tensor>,
        delegation: Option<Delegation>,
    },
    /// Each output with its bytes in hexadecimal, since JSON has no NaN.
    Ran {
        outputs: Vec<(Tensor, String)>,
    },
    Timed {
        median: Duration,
    },
    Failed {
        why: String,
    },
    Finished,
}

/// Does the job in `folder`.
pub fn serve(folder: &Utf8Path) -> Result<()> {
    let job: Job = serde_json::from_slice(&fs_err::read(folder.join(JOB_FILE))?)?;
    let mut events = fs_err::File::create(folder.join(EVENTS_FILE))?;
    let mut emit = |event: Event| Ok(events.write_all((serde_json::to_string(&event)? + "\n").as_bytes())?);
    match work(&job, &mut emit) {
        Ok(()) => emit(Event::Finished),
        Err(error) => emit(Event::Failed { why: format!("{error:#}") }),
    }
}

fn work(job: &Job, emit: &mut dyn FnMut(Event) -> Result<()>) -> Result<()> {
    // Hosts such as Unity never unload a plugin, so unloading is not put to the test.
    let library = ManuallyDrop::new(Library::load(&job.library)?);
    emit(Event::Loaded { version: library.version() })?;
    let Some(model) = &job.model else { return Ok(()) };
    let model = fs_err::read(model)?;
    let interpreter = Interpreter::new(&library, &model, &job.setup)?;
    emit(Event::Ready { inputs: interpreter.inputs(), delegation: interpreter.delegation.clone() })?;
    let mut input = Vec::new();
    for file in &job.inputs {
        input = fs_err::read(file)?;
        interpreter.fill(&input)?;
        interpreter.invoke()?;
        let outputs = interpreter.outputs()?.into_iter().map(|(tensor, bytes)| (tensor, hex::encode(bytes)));
        emit(Event::Ran { outputs: outputs.collect() })?;
    }
    if job.timed {
        emit(Event::Timed { median: latency(&interpreter, &input)? })?;
    }
    Ok(())
}

fn latency(interpreter: &Interpreter<'_>, input: &[u8]) -> Result<Duration> {
    let (began, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < TIMED_RUNS || began.elapsed() < TIMED_FOR {
        // A run may overwrite its input.
        interpreter.fill(input)?;
        let run = Instant::now();
        interpreter.invoke()?;
        runs.push(run.elapsed());
    }
    runs.sort();
    Ok(runs[runs.len() / 2])
}
