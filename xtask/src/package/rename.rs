//! Renames the DLLs of a whole folder into another, which may hold files already.

use anyhow::{Result, anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use super::sign::{Rules, Signable, Signer};
use crate::{
    formats::{
        archive::Entries,
        binary::pe::rename::{Renamed, Renames, rename_files},
    },
    recipe::matrix::{Matrix, SignedKind},
    util::{
        digest::Sha256,
        error::usage,
        files::{self, Batch, RelPath, Scratch},
        progress::{Progress, Silent},
        text,
    },
};

/// What to do about a different file that has a name which is needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Refuse,
    Replace,
}

/// Writes every file of `input` into `out`, or none.
///
/// With `signing`, that matrix's commands for `dll` sign each DLL or program that was changed.
pub fn rename_folder(
    input: &Utf8Path,
    renames: &Renames,
    out: &Utf8Path,
    existing: Existing,
    signing: Option<&Matrix>,
    progress: &dyn Progress,
) -> Result<Vec<Renamed>> {
    if !input.is_dir() {
        return Err(usage(format!("`{input}` is not a folder; name the one that holds the DLLs and their importers")));
    }
    let input = input.canonicalize_utf8()?;
    let real_out = files::real(out)?;
    if real_out.iter().any(|part| part == "..") {
        return Err(usage(format!("`{out}` climbs out of a folder that does not exist; write it without `..`")));
    }
    if real_out.starts_with(&input) {
        return Err(overlap(out, &input));
    }
    // Staging near `out` keeps the files on its disk, so that they can be moved in.
    let nearest_existing = real_out.ancestors().find(|folder| folder.exists()).unwrap_or(&real_out);
    let staged = Scratch::within(nearest_existing)?;
    // Its only warnings are of dropped signatures.
    let warnings = if signing.is_some() { &Silent } else { progress };
    let results = rename_files(&list(&input)?, renames, staged.path(), warnings)?;
    ensure_all_used(renames, &results)?;
    if let Some(matrix) = signing {
        sign_changed(&results, staged.path(), matrix, progress)?;
    }
    for Renamed { to, .. } in &results {
        let destination = to.under(&real_out);
        // A link inside `out` may lead back into the input.
        if files::real(&destination)?.starts_with(&input) {
            return Err(overlap(out, &input));
        }
        if existing == Existing::Refuse && exists_and_differs(&destination, &to.under(staged.path()))? {
            bail!("`{}` exists and differs; rename that file too, or replace it with --force", to.under(out));
        }
    }
    let mut batch = Batch::default();
    for Renamed { to, .. } in &results {
        batch.move_in(&to.under(staged.path()), &to.under(&real_out))?;
    }
    batch.commit()?;
    Ok(results)
}

/// These files belong to no target, so a rule counts unless it is for particular ones.
fn sign_changed(results: &[Renamed], staged: &Utf8Path, matrix: &Matrix, progress: &dyn Progress) -> Result<()> {
    let rules = Rules::matching(&matrix.spec.signing, |when| when.target.is_empty());
    if !rules.sign(SignedKind::Dll) {
        let file = &matrix.file;
        return Err(usage(format!("`{file}` has no command for `dll` that is for every target; add one to `signing`")));
    }
    let scratch = Scratch::new()?;
    let signer = Signer { folder: &matrix.folder, kept: None, scratch: scratch.path(), progress };
    let is_changed_code = |result: &&Renamed| !result.changes.is_empty() && result.changes.import_library.is_empty();
    for Renamed { to, .. } in results.iter().filter(is_changed_code) {
        let (mut entries, file) = (Entries::new(), to.under(staged));
        entries.add_file(to.clone(), &file)?;
        signer.sign(&mut entries, &Signable::file(SignedKind::Dll, to), &rules)?;
        for (_, signed) in entries.iter() {
            fs_err::write(&file, signed.read()?)?;
        }
    }
    Ok(())
}

fn exists_and_differs(file: &Utf8Path, wanted: &Utf8Path) -> Result<bool> {
    Ok(file.exists() && Sha256::of_file(file)? != Sha256::of_file(wanted)?)
}

fn overlap(out: &Utf8Path, input: &Utf8Path) -> anyhow::Error {
    usage(format!("`{out}` would put files in `{input}`, which is never changed; choose another --out"))
}

/// Every file below `folder`: its path from there, and its whole path.
fn list(folder: &Utf8Path) -> Result<Vec<(RelPath, Utf8PathBuf)>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let path = Utf8PathBuf::try_from(entry.into_path())?;
            let inside: RelPath =
                path.strip_prefix(folder)?.as_str().parse().map_err(|error: String| anyhow!(error))?;
            files.push((inside, path));
        }
    }
    Ok(files)
}

/// A name that matches nothing is most likely mistyped.
fn ensure_all_used(renames: &Renames, results: &[Renamed]) -> Result<()> {
    let file_names: Vec<&str> = results.iter().map(|result| result.from.file_name()).collect();
    let references = results.iter().flat_map(|result| result.changes.references()).map(String::as_str);
    let mentioned: Vec<&str> = file_names.iter().copied().chain(references).collect();
    let is_used = |old: &str| mentioned.iter().any(|name| renames.of_reference(name) == renames.get(old));
    let Some(unused) = renames.old_names().find(|old| !is_used(old)) else { return Ok(()) };
    let dlls = file_names.into_iter().filter(|name| name.to_lowercase().ends_with(".dll"));
    Err(usage(format!("no file in the folder is, or imports, `{unused}`; {}", text::suggest(unused, dlls))))
}
