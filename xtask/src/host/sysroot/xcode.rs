//! Xcode's clang and macOS SDK.

use anyhow::{Context, Result};
use camino::Utf8PathBuf;

use super::clang::{CrossClang, words};
use crate::{formats::platform::Cpu, host::probe, recipe::plan::Sysroot};

pub fn clang(cpu: Cpu) -> Result<CrossClang> {
    let root = ask_xcrun(&["--show-sdk-path"])?;
    let program = ask_xcrun(&["--find", "clang"])?;
    let bin = program.parent().unwrap_or(&program);
    let mut clang = CrossClang::bare(Sysroot::MacosSdk { cpu }, bin, root, &format!("{cpu}-apple-macos11"));
    clang.runtime_libraries = words(&["-lc++"]);
    Ok(clang)
}

fn ask_xcrun(question: &[&str]) -> Result<Utf8PathBuf> {
    let answer = probe::output("xcrun".into(), &[&["--sdk", "macosx"], question].concat());
    let lacking = "the build's own tools need Apple's compiler, which xcrun cannot find; run `xcode-select --install`";
    Ok(answer.context(lacking)?.trim().into())
}
