//! A file or folder of an archive that a command can sign.

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::Rules;
use crate::{
    formats::{
        archive::{Content, Entries, rel},
        binary::{
            Format, Kind, Seal,
            macho::{
                signature::{self, SignedBy},
                universal,
            },
        },
    },
    package::framework::{Framework, SIGNATURE_FOLDER},
    recipe::matrix::SignedKind,
    util::files::{self, RelPath},
};

#[derive(Clone)]
pub struct Signable {
    pub kind: SignedKind,
    /// In the archive.
    pub path: RelPath,
    /// The path of its machine code in the archive. An xcframework has none of its own.
    pub binary: Option<RelPath>,
}

impl Signable {
    /// Every DLL, dylib, program and dynamic framework. Static code is signed with the program that links it.
    pub fn libraries_in(entries: &Entries) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for (folder, framework) in Framework::all_in(entries) {
            // A folder of debug information is named after its framework, but has no binary of that name.
            if let Ok(binary) = framework.binary()
                && kind_of(binary).is_some()
            {
                let binary = rel(format!("{folder}/{}", framework.binary_path()))?;
                found.push(Self { kind: SignedKind::Framework, path: rel(folder)?, binary: Some(binary) });
            }
        }
        for (path, content) in entries.iter().filter(|(path, _)| !path.as_str().contains(".framework/")) {
            found.extend(kind_of(content).map(|kind| Self::file(kind, path)));
        }
        Ok(found)
    }

    pub fn file(kind: SignedKind, path: &RelPath) -> Self {
        Self { kind, path: path.clone(), binary: Some(path.clone()) }
    }

    pub fn xcframework(path: RelPath) -> Self {
        Self { kind: SignedKind::Xcframework, path, binary: None }
    }

    /// Itself or, for a framework that no rule signs whole, its binary.
    pub fn as_signed_by(&self, rules: &Rules<'_>) -> Self {
        match &self.binary {
            Some(binary) if self.kind == SignedKind::Framework && !rules.sign(self.kind) => {
                Self::file(SignedKind::Dylib, binary)
            }
            _ => self.clone(),
        }
    }

    /// Whether it is a folder that lacks the list of hashes which signing a folder adds.
    pub fn lacks_list_of_files(&self, entries: &Entries) -> Result<bool> {
        Ok(self.is_folder() && !has_list_of_files(&self.files(entries)?))
    }

    /// Its entries, with paths that begin with its own name.
    pub(super) fn files(&self, entries: &Entries) -> Result<Entries> {
        let (mut files, name) = (Entries::new(), rel(self.path.file_name())?);
        match entries.get(self.path.as_str()) {
            Some(file) => files.add(name, file.clone())?,
            None => files.add_all(&name, entries.within(self.path.as_str()))?,
        }
        Ok(files)
    }

    /// Puts `files`, which are named as by [`Self::files`], in its place.
    pub(super) fn replace(&self, entries: &mut Entries, files: Entries) -> Result<()> {
        let inside = format!("{}/", self.path);
        entries.retain(|path, _| *path != self.path && !path.as_str().starts_with(&inside));
        for (path, content) in files.iter() {
            entries.add(rel(format!("{}{path}", self.parent()))?, content.clone())?;
        }
        Ok(())
    }

    /// Writes its `files` in `folder`, and returns its path there.
    pub(super) fn write(&self, files: &Entries, folder: &Utf8Path) -> Result<Utf8PathBuf> {
        for (path, content) in files.iter() {
            let file = path.under(folder);
            match content {
                Content::Link(target) => link(target, &file)?,
                Content::EmptyFolder => fs_err::create_dir_all(file)?,
                _ => files::write(&file, content.read()?)?,
            }
        }
        Ok(folder.join(self.path.file_name()))
    }

    /// Fails unless the commands have left its `files` with a signature that fits them.
    pub(super) fn check_signed(&self, files: &Entries) -> Result<()> {
        const ADVICE: &str = "check that a command in `signing` changes {file} or writes {out}";
        ensure!(!self.is_folder() || has_list_of_files(files), "it has no `{SIGNATURE_FOLDER}` folder; {ADVICE}");
        let Some(path) = &self.binary else { return Ok(()) };
        let content = files.get(&path.as_str()[self.parent().len()..]);
        let content = content.with_context(|| format!("its binary is gone; {ADVICE}"))?;
        let binary = content.binary().context("the commands have damaged it")?;
        let binary = binary.with_context(|| format!("it is no longer a library; {ADVICE}"))?;
        for slice in &binary.slices {
            ensure!(slice.signed, "its {} code is still unsigned; {ADVICE}", slice.machine);
            if let Seal::Broken(why) = &slice.seal {
                bail!("{why}; no command in `signing` may change it after it is signed");
            }
        }
        let has_linkers_signature = |slice: &&[u8]| signature::signed_by(slice) == Some(SignedBy::Linker);
        let is_untouched = universal::split(&content.read()?)?.iter().any(has_linkers_signature);
        ensure!(!is_untouched, "it still has only the linker's signature; {ADVICE}");
        Ok(())
    }

    fn is_folder(&self) -> bool {
        matches!(self.kind, SignedKind::Framework | SignedKind::Xcframework)
    }

    /// The start of its path, up to and with the last `/`.
    fn parent(&self) -> &str {
        self.path.as_str().strip_suffix(self.path.file_name()).unwrap_or_default()
    }
}

/// The file or folder at `path`, as entries whose paths begin with its name.
pub(super) fn read(path: &Utf8Path) -> Result<Entries> {
    let (mut files, name) = (Entries::new(), rel(path.file_name().unwrap_or_default())?);
    if path.is_dir() {
        files.add_folder(name, path)?;
    } else if path.is_file() {
        files.add_file(name, path)?;
    }
    Ok(files)
}

/// What cannot be read is left for the audit, which says what is wrong with it.
fn kind_of(content: &Content) -> Option<SignedKind> {
    let binary = content.binary().ok()??;
    let is_loaded = binary.slices.iter().all(|slice| matches!(slice.kind, Kind::Shared | Kind::Executable));
    match binary.format {
        Format::Pe if is_loaded => Some(SignedKind::Dll),
        Format::Macho | Format::MachoFat if is_loaded => Some(SignedKind::Dylib),
        _ => None,
    }
}

/// The list of a framework inside an xcframework is not the xcframework's.
fn has_list_of_files(files: &Entries) -> bool {
    files.iter().any(|(path, _)| {
        let folders: Vec<&str> = path.as_str().split('/').skip(1).collect();
        matches!(folders[..], [SIGNATURE_FOLDER, _, ..] | ["Versions", _, SIGNATURE_FOLDER, _, ..])
    })
}

#[cfg(unix)]
fn link(target: &str, path: &Utf8Path) -> Result<()> {
    fs_err::create_dir_all(path.with_file_name(""))?;
    Ok(fs_err::os::unix::fs::symlink(target, path)?)
}

#[cfg(not(unix))]
fn link(_: &str, path: &Utf8Path) -> Result<()> {
    bail!("`{}` is a symbolic link; sign this folder on macOS or Linux", path.file_name().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(paths: &[&str]) -> Entries {
        let mut entries = Entries::new();
        paths.iter().for_each(|path| entries.add_bytes(rel(path).unwrap(), Vec::new()).unwrap());
        entries
    }

    #[test]
    fn a_signed_folder_replaces_just_that_folder() {
        let mut all = entries(&["a/X.xcframework/old", "a/X.xcframework.txt"]);
        let signable = Signable::xcframework(rel("a/X.xcframework").unwrap());
        assert!(signable.lacks_list_of_files(&all).unwrap());
        signable.replace(&mut all, entries(&["X.xcframework/_CodeSignature/CodeResources"])).unwrap();
        let paths: Vec<&str> = all.iter().map(|(path, _)| path.as_str()).collect();
        assert_eq!(paths, ["a/X.xcframework.txt", "a/X.xcframework/_CodeSignature/CodeResources"]);
        assert!(!signable.lacks_list_of_files(&all).unwrap());
    }

    #[test]
    fn an_inner_frameworks_signature_is_not_the_folders() {
        assert!(has_list_of_files(&entries(&["X.framework/Versions/A/_CodeSignature/CodeResources"])));
        assert!(!has_list_of_files(&entries(&["X.xcframework/ios/X.framework/_CodeSignature/CodeResources"])));
    }
}
