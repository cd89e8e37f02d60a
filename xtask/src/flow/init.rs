//! `init`: writes a new project's files, all of them or none.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::starter::{self, Starter};
use crate::{
    formats::version::Upstream,
    recipe::matrix::Name,
    util::{error::usage, files::Batch, progress::Progress},
};

/// What the user said about the project. Each `None` is filled in from what is in its folder.
pub struct NewProject {
    pub name: Option<Name>,
    pub version: Upstream,
    pub source: Option<Utf8PathBuf>,
    pub label: Option<String>,
}

#[derive(Serialize)]
pub struct Files {
    pub written: Vec<Utf8PathBuf>,
    /// Those that existed, and were left as they are.
    pub kept: Vec<Utf8PathBuf>,
}

/// Replaces no file.
pub fn start_project(folder: &Utf8Path, project: NewProject, progress: &dyn Progress) -> Result<Files> {
    let matrix = folder.join(starter::MATRIX);
    if matrix.exists() {
        return Err(usage(format!("`{matrix}` exists; name another folder, or renew the schemas with --schemas")));
    }
    let NewProject { name, version, source, label } = project;
    let starter = Starter::new(folder, name, version, source.as_deref(), label, progress)?;

    let (mut new, mut kept) = (Vec::new(), Vec::new());
    for (name, text) in starter::schemas()?.into_iter().chain(starter.files()?) {
        let path = folder.join(name);
        if path.exists() {
            progress.warn(&format!("`{path}` exists, and is left as it is"));
            kept.push(path);
        } else {
            new.push((name, text));
        }
    }
    Ok(Files { written: write_all(folder, new)?, kept })
}

pub fn renew_schemas(folder: &Utf8Path) -> Result<Files> {
    Ok(Files { written: write_all(folder, starter::schemas()?)?, kept: Vec::new() })
}

fn write_all(folder: &Utf8Path, files: Vec<(&str, String)>) -> Result<Vec<Utf8PathBuf>> {
    let mut batch = Batch::default();
    let mut written = Vec::new();
    for (name, text) in files {
        let path = folder.join(name);
        batch.write(&path, text)?;
        written.push(path);
    }
    batch.commit()?;
    Ok(written)
}
