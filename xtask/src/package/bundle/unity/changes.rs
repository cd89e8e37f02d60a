//! What must change in one package's folder.

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::Serialize;

use super::{
    Definition, MANIFEST, Package, PackageFolder,
    folder::{Hashes, hash},
    is_within, json_text, package_json,
};
use crate::{
    formats::archive::{Content, Entries, rel},
    package::bundle::Project,
    util::{
        files::{Batch, RelPath},
        progress::Progress,
        text,
    },
};

/// What an update changed, or would change. Its paths are from the folder that `--into` names.
#[derive(Debug, Default, Serialize)]
pub struct Update {
    pub written: Vec<RelPath>,
    pub removed: Vec<RelPath>,
    /// The maintainer's files that differ from what Slipway would write.
    pub kept: Vec<RelPath>,
}

pub struct Changes<'a> {
    package: &'a Package<'a>,
    folder: &'a PackageFolder,
    written: Entries,
    removed: Vec<RelPath>,
    kept: Vec<RelPath>,
    /// The files that count as generated afterwards.
    generated: Hashes,
}

impl<'a> Changes<'a> {
    /// Writes the plugins, `package.json`, and whatever is missing or generated.
    pub fn plan(project: &Project, package: &'a Package<'a>) -> Result<Self> {
        let folder = package.definition.into.as_ref().context("the package has no folder to update")?;
        let (written, removed) = (Entries::new(), obsolete_files(folder, package));
        let mut changes = Self { package, folder, written, removed, kept: Vec::new(), generated: Hashes::new() };
        for (path, content) in package.entries.iter() {
            match &folder.manifest {
                Some(present) if path.as_str() == MANIFEST => {
                    let wanted = package_json::for_update(project, package.definition, present, &package.manifest);
                    if let Some(text) = json_text::edited(&path.under(&folder.path), &wanted)? {
                        changes.written.add(path.clone(), text.into())?;
                    }
                }
                // It will hold the maintainer's keys too, so it never counts as generated.
                None if path.as_str() == MANIFEST => changes.written.add(path.clone(), content.clone())?,
                _ => changes.plan_file(path, content)?,
            }
        }
        Ok(changes)
    }

    fn plan_file(&mut self, path: &RelPath, content: &Content) -> Result<()> {
        let (wanted, present) = (hash(content)?, self.folder.files.get(path.as_str()).map(hash).transpose()?);
        let is_plugins = self.package.is_in_plugin(path.as_str());
        let is_slipways =
            self.folder.is_generated(path.as_str()) || self.package.rewritten_metas.contains(path.as_str());
        let may_write = is_plugins || is_slipways || (present.is_none() && !self.definition().replace_only);
        if may_write {
            self.generated.insert(path.clone(), wanted);
        }
        if may_write && present != Some(wanted) {
            self.written.add(path.clone(), content.clone())?;
        } else if present.is_some_and(|present| present != wanted) {
            self.kept.push(path.clone());
        }
        Ok(())
    }

    pub fn definition(&self) -> &'a Definition {
        self.package.definition
    }

    /// Whether the file is in a plugin of this release, or the folder holds one.
    pub fn concerns_plugin(&self, path: &str) -> bool {
        let path = path.trim_end_matches('/');
        self.package.plugins.iter().any(|plugin| is_within(path, plugin) || is_within(plugin, path))
    }

    pub fn files_afterwards(&self) -> Result<Entries> {
        let mut files = self.folder.files.clone();
        // A file may take the place of a folder, or the reverse. Writing it then says what is in the way.
        let clashes = |path: &RelPath| {
            let mut written = self.written.iter().map(|(new, _)| new.as_str());
            written.any(|new| is_within(path.as_str(), new) || is_within(new, path.as_str()))
        };
        files.retain(|path, _| !self.removed.contains(path) && !clashes(path));
        for (path, content) in self.written.iter() {
            files.add(path.clone(), content.clone())?;
        }
        Ok(files)
    }

    pub fn warn(&self, progress: &dyn Progress) -> Result<()> {
        for path in &self.kept {
            let file = path.under(&self.folder.path);
            progress.warn(&format!("`{file}` is yours, so it stays; delete it to get Slipway's"));
        }
        let mut older = Vec::new();
        for (path, content) in self.folder.files.iter().filter(|(path, _)| !self.removed.contains(path)) {
            let is_library = matches!(path.file_name().rsplit_once('.'), Some((_, "so" | "dylib" | "aar" | "a")))
                || content.binary().ok().flatten().is_some_and(|binary| binary.slices.iter().any(|it| !it.managed));
            if is_library && !self.package.is_in_plugin(path.as_str()) {
                older.push(format!("`{path}`"));
            }
        }
        if !older.is_empty() {
            let (name, older) = (&self.definition().name, text::some_of(older, 8));
            progress.warn(&format!("{name} keeps native libraries that are not from this release: {older}"));
        }
        Ok(())
    }

    /// Adds the changes to `update`, by their paths from `into`.
    pub fn list_in(&self, update: &mut Update, into: &Utf8Path) -> Result<()> {
        let inside = self.folder.path.strip_prefix(into)?;
        let whole = |path: &RelPath| rel(path.under(inside));
        for (path, _) in self.written.iter() {
            update.written.push(whole(path)?);
        }
        for (listed, paths) in [(&mut update.removed, &self.removed), (&mut update.kept, &self.kept)] {
            listed.extend(paths.iter().map(whole).collect::<Result<Vec<_>>>()?);
        }
        Ok(())
    }

    pub fn stage(&self, batch: &mut Batch) -> Result<()> {
        for path in &self.removed {
            batch.remove(&path.under(&self.folder.path))?;
        }
        for (path, content) in self.written.iter() {
            batch.rewrite(&path.under(&self.folder.path), content.read()?)?;
        }
        if self.folder.has_generated_list() || !self.definition().replace_only {
            self.folder.stage_generated_list(&self.generated, batch)?;
        }
        Ok(())
    }

    pub fn remove_empty_folders(&self) {
        for file in self.removed.iter().map(|path| path.under(&self.folder.path)) {
            for folder in file.ancestors().skip(1) {
                // `remove_dir` fails at the first folder that still has something in it.
                if folder == self.folder.path || std::fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
    }
}

/// Generated files that the package no longer has, and what is left of a framework's earlier build.
///
/// A `.meta` stays for as long as what it describes does.
fn obsolete_files(folder: &PackageFolder, package: &Package<'_>) -> Vec<RelPath> {
    let is_replaced = |path: &str| folder.is_generated(path) || package.is_in_plugin(path);
    let stays = |asset: &str| {
        let mut maintainers = folder.files.iter().filter(|(path, _)| !is_replaced(path.as_str()));
        package.entries.iter().chain(&mut maintainers).any(|(path, _)| is_within(path.as_str(), asset))
    };
    let paths = folder.files.iter().map(|(path, _)| path);
    let unwanted = paths.filter(|path| is_replaced(path.as_str()) && package.entries.get(path.as_str()).is_none());
    unwanted.filter(|path| !path.as_str().strip_suffix(".meta").is_some_and(stays)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::bundle::unity::folder::tests::{entries, folder};

    /// The paths that are written, removed, kept and listed as generated.
    fn plan(into: PackageFolder, wanted: &[(&str, &str)], plugin: &str) -> [String; 4] {
        let project = Project::bare("a".parse().unwrap(), "1.0.0".parse().unwrap());
        let definition = &Definition {
            name: "a".parse().unwrap(),
            is_main: true,
            settings: Default::default(),
            own: PackageFolder::default(),
            into: Some(into),
            replace_only: false,
        };
        let (manifest, rewritten_metas) = Default::default();
        let plugins = [plugin.to_owned()].into();
        let package = Package { definition, entries: entries(wanted), manifest, plugins, rewritten_metas };
        let Changes { written, removed, kept, generated, .. } = Changes::plan(&project, &package).unwrap();
        let written = text::list(written.iter().map(|(path, _)| path));
        [written, text::list(removed), text::list(kept), text::list(generated.keys())]
    }

    #[test]
    fn only_plugins_replace_the_maintainers_files() {
        let into = folder(&[("a.so", "old"), ("mine.cs", "old"), ("same.cs", "x\r\n")], &[]);
        let wanted = [("a.so", "new"), ("mine.cs", "new"), ("new.cs", ""), ("package.json", "{}"), ("same.cs", "x\n")];
        assert_eq!(plan(into, &wanted, "a.so"), ["a.so, new.cs, package.json", "", "mine.cs", "a.so, new.cs"]);
    }

    #[test]
    fn a_meta_goes_only_with_what_it_describes() {
        let into = folder(&[("Runtime/A.cs", "")], &[("Run.meta", ""), ("Run/a.so", ""), ("Runtime.meta", "")]);
        assert_eq!(plan(into, &[], "none")[1], "Run.meta, Run/a.so");
    }

    #[test]
    fn a_framework_is_replaced_whole() {
        let old = ["A.framework/A", "A.framework/A.meta", "A.framework/gone.h", "A.framework/gone.h.meta"];
        let [written, removed, ..] = plan(folder(&old.map(|path| (path, "")), &[]), &[(old[0], "new")], "A.framework");
        assert_eq!([written, removed], ["A.framework/A", "A.framework/gone.h, A.framework/gone.h.meta"]);
    }
}
