//! Runs the worker process, and turns its success, failure, crash or hang into a result or a message.

use std::{
    env, fmt,
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use object::Object;

use super::{
    setup::{Delegation, Setup},
    tensor::{Output, Tensor},
    worker::{EVENTS_FILE, Event, JOB_FILE, Job},
};
use crate::{
    formats::platform::Os,
    util::{
        environment,
        files::{self, Scratch},
        interrupt,
    },
};

/// One library, and how to run it.
#[derive(Debug, Clone, Copy)]
pub struct Runner<'a> {
    pub library: &'a Utf8Path,
    pub model: Option<&'a Utf8Path>,
    pub setup: &'a Setup,
    /// A folder in which the loader also seeks dependencies.
    pub search: Option<&'a Utf8Path>,
    /// How long the worker may go without finishing a step.
    pub timeout: Duration,
}

/// The bytes of all the model's inputs for one run.
pub struct Input {
    pub name: String,
    pub file: Utf8PathBuf,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// `None` if the library is not TensorFlow Lite.
    pub version: Option<String>,
    pub inputs: Vec<Tensor>,
    pub delegation: Option<Delegation>,
    /// The outputs for each [`Input`].
    pub runs: Vec<Vec<Output>>,
    pub latency: Duration,
}

/// How far the worker got, by the events that it wrote.
#[derive(Default)]
struct WorkerLog {
    outcome: Outcome,
    loaded: bool,
    finished: bool,
    failure: Option<String>,
    /// The step that it was at, for messages: `loading`.
    doing: String,
}

/// The system's loader refused the library, in these words.
#[derive(Debug)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

impl Runner<'_> {
    pub fn run(&self, inputs: &[Input]) -> Result<Outcome> {
        self.perform(&self.job(inputs)?, inputs)
    }

    /// The median time of a run, after one to warm up.
    pub fn time(&self, input: &Input) -> Result<Duration> {
        let inputs = std::slice::from_ref(input);
        Ok(self.perform(&Job { timed: true, ..self.job(inputs)? }, inputs)?.latency)
    }

    fn job(&self, inputs: &[Input]) -> Result<Job> {
        Ok(Job {
            // The loader would seek a bare name in the system's folders.
            library: files::absolute(self.library)?,
            model: self.model.map(Utf8Path::to_owned),
            setup: self.setup.clone(),
            inputs: inputs.iter().map(|input| input.file.clone()).collect(),
            timed: false,
        })
    }

    fn perform(&self, job: &Job, inputs: &[Input]) -> Result<Outcome> {
        let _deferral = interrupt::Deferral::begin();
        let scratch = Scratch::new()?;
        let (events, printed) = (scratch.path().join(EVENTS_FILE), scratch.path().join("printed"));
        fs_err::write(scratch.path().join(JOB_FILE), serde_json::to_vec(job)?)?;
        fs_err::write(&events, "")?;
        let status = self.wait(self.start(scratch.path(), &printed)?, &events)?;

        let WorkerLog { outcome, loaded, finished, failure, doing } = self.read_events(&events, inputs)?;
        let library = self.library;
        let what = match (failure, status) {
            (None, Some(status)) if finished && status.success() => return Ok(outcome),
            (Some(why), _) if !loaded => {
                return Err(Refused(explain_load_failure(library, &why)))
                    .with_context(|| format!("`{library}` does not load"));
            }
            (Some(why), _) => format!("failed while {doing}: {why}"),
            (None, Some(status)) if status.success() => format!("ended the process while {doing}"),
            (None, Some(status)) => {
                format!("crashed while {doing} ({status}); `slipway debug-config` helps find where")
            }
            (None, None) => {
                format!(
                    "did not finish {doing} in {} s; if it is only slow, try `slipway smoke --timeout`",
                    self.timeout.as_secs()
                )
            }
        };
        Err(anyhow!("`{library}` {what}{}", printed_tail(&printed)?))
    }

    fn read_events(&self, events: &Utf8Path, inputs: &[Input]) -> Result<WorkerLog> {
        let step_after = |runs: usize| match inputs.get(runs) {
            Some(input) => format!("running {}", input.name),
            None => "finishing".to_owned(),
        };
        let mut log = WorkerLog { doing: "loading".to_owned(), ..WorkerLog::default() };
        let bytes = fs_err::read(events)?;
        // A crash may cut the last line short.
        for event in serde_json::Deserializer::from_slice(&bytes).into_iter().map_while(Result::ok) {
            match event {
                Event::Loaded { version } => {
                    log.outcome.version = version;
                    log.loaded = true;
                    log.doing = self.model.map_or(step_after(0), |model| format!("preparing `{model}`"));
                }
                Event::Ready { inputs, delegation } => {
                    log.outcome.delegation = delegation;
                    log.outcome.inputs = inputs;
                    log.doing = step_after(0);
                }
                Event::Ran { outputs } => {
                    log.outcome.runs.push(outputs.into_iter().map(decode).collect::<Result<_>>()?);
                    log.doing = step_after(log.outcome.runs.len());
                }
                Event::Timed { median } => log.outcome.latency = median,
                Event::Failed { why } => log.failure = Some(why),
                Event::Finished => log.finished = true,
            }
        }
        Ok(log)
    }

    fn start(&self, folder: &Utf8Path, printed: &Utf8Path) -> Result<Child> {
        let mut command = Command::new(own_program().context("cannot find Slipway's own program")?);
        let printed = fs_err::File::create(printed)?.into_file();
        command.args(["smoke", "--worker", folder.as_str()]);
        command.stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(printed);
        if let Some(search) = self.search {
            let variable = Os::HOST.loader_variable();
            let inherited = environment::variable(variable);
            let folders = std::iter::once(search.into()).chain(inherited.iter().flat_map(env::split_paths));
            command.env(variable, env::join_paths(folders)?);
        }
        command.spawn().context("cannot start the process that loads the library")
    }

    /// `None` if the worker had to be killed for making no progress.
    fn wait(&self, mut worker: Child, events: &Utf8Path) -> Result<Option<ExitStatus>> {
        let (mut known_length, mut last_progress) = (0, Instant::now());
        while !interrupt::requested() && last_progress.elapsed() < self.timeout {
            if let Some(status) = worker.try_wait()? {
                return interrupt::check().map(|()| Some(status));
            }
            let length = events.metadata().map_or(known_length, |file| file.len());
            if length > known_length {
                (known_length, last_progress) = (length, Instant::now());
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        worker.kill()?;
        worker.wait()?;
        interrupt::check().map(|()| None)
    }
}

fn decode((tensor, bytes): (Tensor, String)) -> Result<Output> {
    Ok(Output { values: tensor.element.numbers(&hex::decode(bytes)?), tensor })
}

/// The end of what the library printed, which is where TensorFlow Lite gives its reasons.
fn printed_tail(printed: &Utf8Path) -> Result<String> {
    let bytes = fs_err::read(printed)?;
    let end = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(1000)..]);
    Ok(end.lines().map(|line| format!("\n  {line}")).collect())
}

/// The loader's message with advice. For another processor's library it is replaced, as glibc says "no such file".
fn explain_load_failure(library: &Utf8Path, why: &str) -> String {
    let why = why.strip_prefix("dlopen failed: ").unwrap_or(why);
    let kind = |path: &std::path::Path| {
        let file = object::ReadCache::new(std::fs::File::open(path).ok()?);
        let binary = object::File::parse(&file).ok()?;
        Some(format!("{:?} for {:?}", binary.format(), binary.architecture()).to_lowercase())
    };
    match (kind(library.as_std_path()), own_program().ok().and_then(|own| kind(&own))) {
        (Some(theirs), Some(ours)) if theirs != ours => {
            format!("it is {theirs}, and this host loads {ours}; `slipway verify` audits it on any host")
        }
        (None, _) => {
            format!("{why}; name one shared library for this host, unpacked (`slipway inspect` says what a file is)")
        }
        _ if why.to_lowercase().contains("symbol") => format!("{why}; link the library that defines that symbol"),
        _ => format!("{why}; `slipway inspect --tree` shows what it needs"),
    }
}

/// Cargo may replace Slipway's file during a long build. On Linux `current_exe` then names a deleted file, but
/// `/proc/self/exe` still runs.
fn own_program() -> std::io::Result<std::path::PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}
