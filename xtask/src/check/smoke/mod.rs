//! Loads a library in a child process and, if it is TensorFlow Lite, runs a model on it.

mod compare;
mod delegate;
mod jpeg;
mod labels;
mod list;
mod picture;
mod planned;
mod report;
mod runner;
mod session;
mod setup;
mod tensor;
mod tflite;
mod worker;

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};

pub use self::{
    picture::Normalisation,
    planned::{LastRelease, files_of, is_supplied_by_app, run_planned},
    report::Report,
    session::{Feed, Images, Test, run},
    setup::{Delegate, Setup},
    worker::serve,
};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// The file that a path relative to `folder` names. The path may have been written on Windows, with `\`.
pub fn resolve(folder: &Utf8Path, written: &str) -> Utf8PathBuf {
    folder.join(written.replace('\\', "/"))
}
