//! Loads `patches/`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    AddedFile, Patch, PatchSpec, Spec, added_files,
    diff_file::{self, Diff},
    line_ends, validate,
    yaml::Document,
};
use crate::util::{digest::Sha256, error::usage, files::RelPath, text::suggest};

pub(super) const MAX_DIFF_BYTES: u64 = 16_000_000;

pub fn load(folder: &Utf8Path, matrix: &Spec) -> Result<Vec<Patch>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut documents = Vec::new();
    for file in files_ending_in(folder, ["yaml", "yml"])? {
        documents.push((parse(&file), file));
    }
    let added = added_paths(&documents);
    let is_in_added_folder = |file: &Utf8Path| file.ancestors().skip(1).any(|folder| added.contains(folder));
    let mut diffs = files_ending_in(folder, ["patch", "diff"])?;
    diffs.retain(|diff| !added.contains(diff) && !is_in_added_folder(diff));

    // A patch's own mistake comes before those of the YAML files that it was meant to add.
    documents.sort_by_key(|(_, file)| file.components().count());
    let mut patches = Vec::new();
    for (parsed, file) in documents {
        let is_added = is_in_added_folder(&file) || (added.contains(&file) && parsed.is_err());
        if !is_added {
            patches.push(load_patch(&file, parsed, matrix, &diffs)?);
        }
    }
    patches.sort_by(|a, b| a.id.cmp(&b.id));
    if let Some([a, b]) = patches.array_windows().find(|[a, b]| a.id == b.id) {
        return Err(usage(format!("`{}` and `{}` have the same name; rename one", a.file, b.file)));
    }
    ensure_all_used(&diffs, &patches)?;
    Ok(patches)
}

/// A YAML file, which may prove to be no patch.
type Parsed = Result<(Document, PatchSpec)>;

fn parse(file: &Utf8Path) -> Parsed {
    let document = Document::read(file)?;
    let spec = document.parse()?;
    Ok((document, spec))
}

/// The files and folders that patches add to the source. Their YAML files and diffs are not Slipway's to read.
fn added_paths(documents: &[(Parsed, Utf8PathBuf)]) -> BTreeSet<Utf8PathBuf> {
    let mut paths = BTreeSet::new();
    for (parsed, file) in documents {
        if let (Ok((_, spec)), Some(folder)) = (parsed, file.parent()) {
            paths.extend(spec.add.iter().map(|add| add.from.under(folder)));
        }
    }
    paths
}

/// In any letter case and at any depth, less hidden files.
fn files_ending_in(folder: &Utf8Path, extensions: [&str; 2]) -> Result<Vec<Utf8PathBuf>> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let file = Utf8PathBuf::try_from(entry?.into_path())?;
        let is_hidden = file.file_name().is_some_and(|name| name.starts_with('.'));
        let extension = file.extension().unwrap_or_default().to_lowercase();
        if !is_hidden && extensions.contains(&extension.as_str()) {
            found.push(file);
        }
    }
    Ok(found)
}

fn ensure_all_used(diffs: &[Utf8PathBuf], patches: &[Patch]) -> Result<()> {
    let diff_of = |patch: &Patch| Some(patch.spec.diff.as_ref()?.under(patch.file.parent()?));
    let used: Vec<Utf8PathBuf> = patches.iter().filter_map(diff_of).collect();
    let Some(unused) = diffs.iter().find(|diff| !used.contains(diff)) else { return Ok(()) };
    let (name, yaml) = (unused.file_name().unwrap_or_default(), unused.with_extension("yaml"));
    Err(usage(format!(
        "`{unused}` would never be applied; write `{yaml}` with `diff: {name}` and a `why`, or remove it"
    )))
}

fn load_patch(file: &Utf8Path, parsed: Parsed, matrix: &Spec, diffs: &[Utf8PathBuf]) -> Result<Patch> {
    let id = file.file_stem().unwrap_or_default().parse().map_err(|why| usage(format!("{file}: {why}")))?;
    let (document, spec) = parsed?;
    validate::when(matrix, &spec.when).map_err(|(key, message)| document.mistake(&[&"when", &key], message))?;
    validate::reason(&spec.why).map_err(|(key, message)| document.mistake(&[&key], message))?;
    let has_diff = spec.diff.is_some() || spec.cherry_pick.is_some();
    if !has_diff && spec.add.is_empty() && spec.replace.is_empty() && spec.rename.is_empty() {
        let message = "this patch does nothing; give it `add`, `diff`, `replace`, `rename` or `cherry_pick`";
        return Err(document.mistake(&[], message));
    }
    if let Some(index) = spec.replace.iter().position(|edit| edit.find.is_empty() || edit.find == edit.with) {
        return Err(document.mistake(&[&"replace", &index], "`find` must be some text, and differ from `with`"));
    }
    let diff_bytes = match &spec.diff {
        Some(name) => Some(read_diff(name, file, diffs).map_err(|error| document.mistake(&[&"diff"], error))?),
        None => None,
    };
    let mut added = added_files::Reader::default();
    for (index, add) in spec.add.iter().enumerate() {
        added.read(add, file.parent().unwrap_or(file)).map_err(|error| document.mistake(&[&"add", &index], error))?;
    }
    let sha256 = hash_with_added(hash(&spec, diff_bytes.as_deref())?, &added.files)?;
    let diff = diff_bytes.as_deref().map(as_text);
    Ok(Patch { id, file: file.to_owned(), spec, diff, diff_bytes, added: added.files.into(), sha256 })
}

/// Reads the diff that the patch in `file` names. `diffs` are all that the folder has.
fn read_diff(name: &RelPath, file: &Utf8Path, diffs: &[Utf8PathBuf]) -> Result<Vec<u8>> {
    let path = name.under(file.parent().unwrap_or(file));
    if !path.is_file() {
        let advice = suggest(name.as_str(), diffs.iter().filter_map(|diff| diff.file_name()));
        bail!("the patch file `{name}` is missing; {advice}");
    }
    diff_file::read(&path, MAX_DIFF_BYTES)
}

fn as_text(diff: &[u8]) -> String {
    String::from_utf8_lossy(&line_ends::to_lf(diff)).into_owned()
}

/// Records hold this hash, so its form is fixed. A diff counts by its text, however an editor saved that, unless the
/// text does not say all that the diff does.
fn hash(spec: &PatchSpec, diff: Option<&[u8]>) -> Result<Sha256> {
    let diff = diff.map(|bytes| {
        let depends_on_line_ends = Diff::parse(bytes).is_ok_and(|diff| diff.depends_on_line_ends());
        let needs_bytes = depends_on_line_ends || str::from_utf8(bytes).is_err();
        if needs_bytes { Sha256::of(bytes).to_string() } else { as_text(bytes) }
    });
    let cherry_pick = spec.cherry_pick.as_ref().map(|pick| pick.sha256);
    Sha256::of_value(&(&spec.repository, spec.maybe_fixed, cherry_pick, diff, &spec.replace, &spec.rename))
}

/// Added files count by where they go and what they hold, not by where they are kept.
fn hash_with_added(other_edits: Sha256, added: &[AddedFile]) -> Result<Sha256> {
    if added.is_empty() {
        return Ok(other_edits);
    }
    let files: Vec<_> = added.iter().map(|file| (&file.to, Sha256::of(&file.bytes), file.overwrite)).collect();
    Sha256::of_value(&(other_edits, files))
}
