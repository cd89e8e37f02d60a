//! Renaming DLLs: published ones read back by LLVM, and small ones run under wine.

mod published;
#[cfg(target_os = "linux")]
mod wine;

use std::process::Command;

use camino::Utf8Path;

use crate::support::{self, Ran, Run};

fn rename(folder: &Utf8Path, maps: &[String], out: &Utf8Path) -> Ran {
    support::slipway().args(["rename", folder.as_str(), "--json", "--out", out.as_str(), "--map"]).args(maps).run()
}

fn llvm(program: &str) -> Command {
    Command::new(support::llvm().join(program))
}
