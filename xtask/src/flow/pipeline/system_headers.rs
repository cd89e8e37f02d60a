//! The headers of the host's own compiler. Bazel does not watch them, and a package update changes them.

use std::process::{Command, Stdio};

use anyhow::Result;
use camino::Utf8Path;

use crate::{
    bazel,
    recipe::{
        matrix::Compiler,
        plan::{Invocation, TargetPlan},
    },
    util::digest::Sha256,
};

/// A hash of their names, sizes and times. `None` for other compilers, whose version or sysroot names their headers.
pub fn stamp(target: &TargetPlan, invocation: &Invocation) -> Result<Option<Sha256>> {
    let variables = bazel::variables_given(invocation);
    let compiler = variables.iter().rfind(|(name, _)| name == "CC");
    match (target.compiler, compiler) {
        (Compiler::Gcc | Compiler::Clang, Some((_, compiler))) => {
            stamp_of(Command::new(compiler).envs(variables.clone()))
        }
        _ => Ok(None),
    }
}

fn stamp_of(compiler: &mut Command) -> Result<Option<Sha256>> {
    // Bazel reports a compiler that does not run.
    let Ok(output) = compiler.args(["-E", "-v", "-xc++", "-"]).stdin(Stdio::null()).output() else { return Ok(None) };
    let said = String::from_utf8_lossy(&output.stderr);
    let searched = said.lines().filter_map(|line| line.strip_prefix(' ')).filter(|line| Utf8Path::new(line).is_dir());
    let mut stamps = Vec::new();
    for folder in searched {
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
            if let Some(file) = entry.path().metadata().ok().filter(|found| found.is_file()) {
                stamps.push((entry.path().to_string_lossy().into_owned(), file.len(), file.modified()?));
            }
        }
    }
    Sha256::of_value(&stamps).map(Some)
}
