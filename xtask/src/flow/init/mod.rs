//! `init`: reads the upstream, and writes a new project's files, all of them or none.

mod library;
mod starter;
mod upstream;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use self::{starter::Starter, upstream::Opened};
use crate::{
    formats::version::Upstream,
    recipe::matrix::{Name, label_problem},
    store::downloads::Downloads,
    util::{
        error::usage,
        files::{self, Batch},
    },
};

const IGNORED: &str = ".gitignore";

/// What the user said about the project. Each `None` is filled in from its folder and its source.
pub struct NewProject {
    pub name: Option<Name>,
    pub version: Option<Upstream>,
    pub source: Option<Utf8PathBuf>,
    pub git: Option<String>,
    pub label: Option<String>,
}

#[derive(Serialize)]
pub struct Files {
    pub written: Vec<Utf8PathBuf>,
    /// Those that existed, and were left as they are.
    pub kept: Vec<Utf8PathBuf>,
}

/// Replaces no file, but adds a line to a `.gitignore`.
pub fn start_project(folder: &Utf8Path, project: NewProject, downloads: &Downloads<'_>) -> Result<Files> {
    let matrix = folder.join(starter::MATRIX);
    if matrix.exists() {
        return Err(usage(format!("`{matrix}` exists; name another folder, or renew the schemas with --schemas")));
    }
    if let Some(problem) = project.label.as_deref().and_then(label_problem) {
        return Err(usage(problem));
    }
    let starter = read_upstream(&files::real(folder)?, project, downloads)?;

    let mut new = Vec::from_iter(ignoring_releases(&folder.join(IGNORED))?.map(|bytes| (IGNORED, bytes)));
    let mut kept = Vec::from_iter(new.is_empty().then(|| folder.join(IGNORED)));
    for (name, text) in starter::schemas()?.into_iter().chain(starter.files()?) {
        let path = folder.join(name);
        if path.exists() {
            downloads.progress.warn(&format!("`{path}` exists, and is left as it is"));
            kept.push(path);
        } else {
            new.push((name, text.into_bytes()));
        }
    }
    Ok(Files { written: write_all(folder, new)?, kept })
}

pub fn renew_schemas(folder: &Utf8Path) -> Result<Files> {
    Ok(Files { written: write_all(folder, starter::schemas()?)?, kept: Vec::new() })
}

fn read_upstream(folder: &Utf8Path, project: NewProject, downloads: &Downloads<'_>) -> Result<Starter> {
    let NewProject { name, version, source, git, label } = project;
    let name = name.map_or_else(|| name_of(git.as_deref().unwrap_or(folder.as_str())), Ok)?;
    let opened = match git {
        Some(url) => Opened::git(&url, version, folder, downloads)?,
        None => Opened::folder(source.as_deref(), version, folder, downloads.progress)?,
    };
    let mut labels = library::likeliest_first(&opened.tree, &[name.to_string(), opened.own_name()]);
    let label = label.unwrap_or_else(|| labels.first().cloned().unwrap_or_else(|| format!("//:{name}")));
    labels.retain(|other| *other != label);
    downloads.progress.step(&format!("the matrix ships {label} of version {}", opened.version));
    Ok(Starter {
        name,
        label,
        other_labels: labels,
        license_file: opened.license_file(),
        bazel: opened.bazel(downloads.progress),
        version: opened.version,
        pin: opened.pin,
    })
}

/// The last part of a path or a URL.
fn name_of(place: &str) -> Result<Name> {
    let last = place.rsplit(['/', '\\', ':']).find(|part| !part.is_empty() && *part != ".git").unwrap_or_default();
    let words: Vec<&str> = last.trim_end_matches(".git").split_whitespace().collect();
    words.join("-").parse().map_err(|why| usage(format!("{why}, and give it with --name")))
}

/// The `.gitignore` with a line for `dist/`, unless it has one.
fn ignoring_releases(file: &Utf8Path) -> Result<Option<Vec<u8>>> {
    let mut bytes = if file.exists() { fs_err::read(file)? } else { Vec::new() };
    let text = String::from_utf8_lossy(&bytes).into_owned();
    if text.lines().any(|line| line.trim_start_matches('\u{feff}').trim_end().trim_matches('/') == "dist") {
        return Ok(None);
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let before = if text.is_empty() || text.ends_with('\n') { "" } else { line_end };
    bytes.extend(format!("{before}/dist/{line_end}").bytes());
    Ok(Some(bytes))
}

fn write_all(folder: &Utf8Path, files: Vec<(&str, impl AsRef<[u8]>)>) -> Result<Vec<Utf8PathBuf>> {
    let mut batch = Batch::default();
    let mut written = Vec::new();
    for (name, content) in files {
        let path = folder.join(name);
        batch.write(&path, content)?;
        written.push(path);
    }
    batch.commit()?;
    Ok(written)
}
