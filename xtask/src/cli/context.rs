//! What every verb is given: the global options, the matrix, and the two output streams.

use std::{
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context as _, Result};
use camino::Utf8PathBuf;
use serde::Serialize;

use super::console::{Console, Verbosity};
use crate::{
    recipe::matrix::Matrix,
    store::{cache::Cache, downloads::Downloads},
    util::{environment, error::usage, files, progress::Progress},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The recipe [default: the nearest matrix.yaml upwards]
    #[arg(long, global = true, value_name = "FILE")]
    pub matrix: Option<Utf8PathBuf>,
    /// Where sources and builds are cached [default: SLIPWAY_CACHE_DIR, or the user's cache folder]
    #[arg(long, global = true, value_name = "DIR", value_parser = cache_folder)]
    pub cache_dir: Option<Utf8PathBuf>,
    /// Use only what is cached; never touch the network
    #[arg(long, global = true)]
    pub offline: bool,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Say more, Bazel's own output included
    #[arg(short, long, global = true, conflicts_with = "quiet")]
    pub verbose: bool,
    /// Print only results, warnings and errors
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

/// `--cache-dir "$UNSET"` is a mistake, and must not send `clean` to the user's own cache.
fn cache_folder(text: &str) -> Result<Utf8PathBuf, String> {
    if text.is_empty() { Err("it is empty; name a folder".to_owned()) } else { super::selection::folder(text) }
}

pub struct Context {
    pub global: Global,
    pub console: Console,
    emitted: AtomicBool,
}

impl Context {
    pub fn new(global: Global) -> Self {
        let verbosity = match (global.quiet, global.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        Self { global, console: Console::new(verbosity), emitted: AtomicBool::new(false) }
    }

    pub fn progress(&self) -> &dyn Progress {
        &self.console
    }

    pub fn cache(&self) -> Result<Cache> {
        const VARIABLE: &str = "SLIPWAY_CACHE_DIR";
        if let Some(given) = &self.global.cache_dir {
            return Cache::locate(Some(given));
        }
        let folder = environment::text(VARIABLE)?.map(|text| cache_folder(&text)).transpose();
        Cache::locate(folder.map_err(|why| usage(format!("{VARIABLE}: {why}")))?.as_deref())
    }

    pub fn downloads<'a>(&'a self, cache: &'a Cache) -> Downloads<'a> {
        Downloads { cache, offline: self.global.offline, progress: self.progress() }
    }

    /// `--matrix`, or else the nearest `matrix.yaml` upwards.
    pub fn matrix_file(&self) -> Result<Option<Utf8PathBuf>> {
        if let Some(given) = &self.global.matrix {
            return Ok(Some(if given.is_dir() { given.join("matrix.yaml") } else { given.clone() }));
        }
        let here = files::absolute(".".into())?;
        Ok(here.ancestors().map(|folder| folder.join("matrix.yaml")).find(|file| file.is_file()))
    }

    pub fn matrix(&self) -> Result<Matrix> {
        let missing = "there is no matrix.yaml here or in a folder above; name one with --matrix, or start one with `slipway init`";
        Matrix::load(&self.matrix_file()?.ok_or_else(|| usage(missing))?)
    }

    /// For a verb that also works outside a project.
    pub fn matrix_if_any(&self) -> Result<Option<Matrix>> {
        self.matrix_file()?.map(|file| Matrix::load(&file)).transpose()
    }

    /// Prints the verb's result: `json` with `--json`, or else `text`.
    pub fn emit(&self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.emitted.store(true, Ordering::Relaxed);
        let mut output = if self.global.json { serde_json::to_string_pretty(json)? } else { text() };
        if !output.is_empty() && !output.ends_with('\n') {
            output.push('\n');
        }
        match io::stdout().write_all(output.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write the result to stdout"),
        }
    }

    pub(super) fn has_emitted(&self) -> bool {
        self.emitted.load(Ordering::Relaxed)
    }
}
