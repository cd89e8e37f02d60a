//! Where each tool may be on this host, and how to learn its version.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::{
    android, jdk, llvm, ndk,
    probe::{first_version, output, program, variable},
    setting, windows, xcode,
};
use crate::{
    formats::version::Dotted,
    recipe::{matrix::Tool, plan::Installed},
};

type Copies = Box<dyn Iterator<Item = Installed>>;

/// The copies of a tool, with the one that the host's own settings name first. Each is asked for its version only when
/// it is reached. `chosen` has the tools that were settled before this one.
pub fn of(tool: Tool, chosen: &BTreeMap<Tool, Installed>) -> Copies {
    match tool {
        Tool::Gcc => located(tool, compilers("gcc"), gcc_version),
        Tool::Clang => located(tool, compilers("clang"), clang_version),
        Tool::Llvm => located(tool, llvm::folders(), llvm::version),
        Tool::Xcode => located(tool, xcode::developer_folders(), xcode::version),
        Tool::Msvc => located(tool, windows::vc_folders(), windows::visual_studio_version),
        Tool::Bash => located(tool, windows::bashes(), windows::bash_version),
        Tool::Ndk => located(tool, ndk::folders(), ndk::version),
        Tool::Jdk => located(tool, jdk::homes(), jdk::version),
        Tool::AndroidPlatform | Tool::AndroidBuildTools => Box::new(android::sdk_parts(tool).into_iter()),
        Tool::Python => Box::new(places(tool, pythons()).into_iter().filter_map(|launcher| python(&launcher))),
        Tool::Numpy => unlocated(numpy_version(chosen.get(&Tool::Python))),
        Tool::Egl => unlocated(egl_version()),
        Tool::Macos => unlocated(macos_version()),
    }
}

/// The one place that the user insists on, or else the usual ones.
fn places(tool: Tool, usual: Vec<Utf8PathBuf>) -> Vec<Utf8PathBuf> {
    match variable(&setting(tool)) {
        Some(insisted) => vec![insisted],
        None => usual,
    }
}

fn located(tool: Tool, usual: Vec<Utf8PathBuf>, version_at: fn(&Utf8Path) -> Option<Dotted>) -> Copies {
    let copy_at = move |path: Utf8PathBuf| Some(Installed { version: version_at(&path)?, path: Some(path) });
    Box::new(places(tool, usual).into_iter().filter_map(copy_at))
}

/// For a tool whose path Bazel is not told.
fn unlocated(version: Option<Dotted>) -> Copies {
    Box::new(version.map(|version| Installed { version, path: None }).into_iter())
}

/// The programs that `variable` and `names` stand for, where they exist.
fn programs(variable: &str, names: impl Iterator<Item = String>) -> Vec<Utf8PathBuf> {
    std::env::var(variable).into_iter().chain(names).filter_map(program).collect()
}

fn compilers(name: &str) -> Vec<Utf8PathBuf> {
    let numbered = (9..=22).rev().map(|major| format!("{name}-{major}"));
    programs("CC", std::iter::once(name.to_owned()).chain(numbered))
}

fn gcc_version(gcc: &Utf8Path) -> Option<Dotted> {
    // On macOS, and often in CC, this is really clang.
    if output(gcc, &["--version"])?.contains("clang") {
        return None;
    }
    // Distributions install gcc-N for other languages too, and then it cannot compile C++.
    if output(gcc, &["-print-prog-name=cc1plus"]).as_deref() == Some("cc1plus") {
        return None;
    }
    first_version(&output(gcc, &["-dumpfullversion"])?)
}

pub fn clang_version(clang: &Utf8Path) -> Option<Dotted> {
    first_version(output(clang, &["--version"])?.split_once("clang version")?.1)
}

fn pythons() -> Vec<Utf8PathBuf> {
    let numbered = (7..=14).rev().map(|minor| format!("python3.{minor}"));
    programs("PYTHON_BIN_PATH", ["python3", "python"].map(str::to_owned).into_iter().chain(numbered))
}

/// The interpreter itself, because a version manager's shim may pick another one in Bazel's folder.
fn python(launcher: &Utf8Path) -> Option<Installed> {
    let said = output(launcher, &["-c", "import sys; print(sys.version.split()[0], sys.executable)"])?;
    let (version, path) = said.split_once(' ')?;
    Some(Installed { version: first_version(version)?, path: Some(path.trim().into()) })
}

fn numpy_version(python: Option<&Installed>) -> Option<Dotted> {
    let python = python.and_then(|python| python.path.clone()).or_else(|| program("python3"))?;
    first_version(&output(&python, &["-c", "import numpy; print(numpy.__version__)"])?)
}

fn egl_version() -> Option<Dotted> {
    let folders = places(Tool::Egl, vec!["/usr/include".into(), "/usr/local/include".into()]);
    let folder = folders.iter().find(|folder| folder.join("GLES3").join("gl31.h").is_file())?;
    let header = std::fs::read_to_string(folder.join("EGL").join("egl.h")).ok()?;
    let minor = (0..=9).rev().find(|minor| header.contains(&format!("EGL_VERSION_1_{minor}")));
    Some(Dotted::new([1, minor.unwrap_or(0)]))
}

fn macos_version() -> Option<Dotted> {
    first_version(&output("sw_vers".into(), &["-productVersion"])?)
}
