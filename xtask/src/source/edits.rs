//! A person's edits in a tree. They never ship and are never lost: they are set aside as a diff.

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::{
    content::Content,
    layout::{EDITS_FOLDER, REPOSITORIES},
    make_diff::{self, Change},
    scan::scan,
    state::{Snapshot, State},
    store::Store,
};
use crate::{
    store::downloads::Downloads,
    util::{digest::Sha256, files, text},
};

/// The edited files of a slot's work tree and repositories, relative to the slot's folder `home`.
pub fn unsaved_edits(home: &Utf8Path) -> Result<Vec<String>> {
    let mut homes = Vec::new();
    if let Ok(repositories) = home.join(REPOSITORIES).read_dir_utf8() {
        homes.extend(repositories.flatten().map(camino::Utf8DirEntry::into_path));
    }
    homes.push(home.to_owned());

    let mut paths = Vec::new();
    for mut state in homes.iter().map(|home| State::load(home)) {
        let root = state.root();
        if root.is_dir() {
            let on_disk = scan(&mut state)?;
            let prefix = root.strip_prefix(home)?;
            paths.extend(state.edits(&on_disk).keys().map(|path| format!("{prefix}/{path}")));
        }
    }
    Ok(paths)
}

/// Saves edits that are about to be overwritten, and says where.
pub fn set_aside(edits: &Snapshot, state: &State, store: &Store, downloads: &Downloads) -> Result<()> {
    let root = state.root();
    let failed = || format!("cannot set aside the edits in `{root}`");
    let changes = changes(edits, state, store, downloads)?;
    let diff = make_diff::make(&changes, &state.temporary()).with_context(failed)?;
    if diff.is_empty() {
        return Ok(());
    }
    let name = format!("{}-{}.diff", state.home.file_name().unwrap_or_default(), Sha256::of(&diff).short());
    let saved = downloads.cache.root().join(EDITS_FOLDER).join(name);
    files::write(&saved, diff).with_context(failed)?;
    downloads.progress.warn(&format!(
        "{} in `{root}` had edits that no patch holds ({}). They are undone, and saved in `{saved}`. \
         To ship them, put them back with `git apply` and run `slipway patches new` or `amend`",
        text::count(edits.len(), "file"),
        text::some_of(edits.keys(), 5),
    ));
    Ok(())
}

/// Each edited file, before and after.
pub fn changes(edits: &Snapshot, state: &State, store: &Store, downloads: &Downloads) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (path, edited) in edits {
        let before = before_edit(path, state, store, downloads)?;
        let after = if edited.is_some() { Content::read(&state.root().join(path))? } else { None };
        changes.push(Change { path: path.clone(), before, after });
    }
    Ok(changes)
}

fn before_edit(path: &str, state: &State, store: &Store, downloads: &Downloads) -> Result<Option<Content>> {
    let Some(intended) = state.intended(path) else { return Ok(None) };
    match store.find(path, &intended, downloads)? {
        Some(content) => Ok(Some(content)),
        // The source has changed, and no longer has the version that was edited. Its new one is the nearest.
        None => Content::read(&store.source(downloads)?.root.join(path)),
    }
}
