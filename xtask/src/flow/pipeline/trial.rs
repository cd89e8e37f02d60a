//! Tries an audited archive: loads its libraries, runs its models, links against it, and compares it with the last one.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::{baseline::Baseline, build_tree::BuildTree};
use crate::{
    check::{
        declarations, link_test,
        smoke::{self, LastRelease},
    },
    flow::remote::Remote,
    formats::{archive::Entries, platform::Profile},
    host::sysroot::CrossClang,
    package::Assembled,
    recipe::{matrix::LibraryKind, plan::TargetPlan},
    store::{built::Interface, dist::ReleaseFolder},
    util::files::{self},
};

pub struct Trial<'a, 'w> {
    pub build_tree: &'a BuildTree<'w>,
    pub target: &'a TargetPlan,
    pub assembled: &'a Assembled,
    pub interfaces: &'a [Interface],
    pub archive: &'a Utf8Path,
}

impl Trial<'_, '_> {
    /// The reasons for which the archive must not ship.
    pub fn run(&self, folder: &ReleaseFolder, remote: &Remote<'_>) -> Result<Vec<String>> {
        let scratch = self.build_tree.scratch()?;
        let baseline = self.baseline(folder, remote, scratch.path())?;
        let mut reasons = Vec::new();
        let bound = self.target.smoke.iter().find_map(|test| test.max_growth);
        if let Some((baseline, bound)) = baseline.as_ref().zip(bound) {
            reasons.extend(baseline.overgrown(self.archive, bound)?);
        }
        if let Err(error) = self.smoke_test(baseline.as_ref(), scratch.path()).and_then(|()| self.link_test()) {
            reasons.push(format!("{error:#}"));
        }
        self.build_tree.warn(self.target, &self.undefined_functions()?);
        Ok(reasons)
    }

    fn undefined_functions(&self) -> Result<Vec<String>> {
        let Some(clang) = CrossClang::of(self.target)? else { return Ok(Vec::new()) };
        let plan = self.build_tree.plan;
        let rules = plan.packaging.rules_for(&self.target.subject(plan));
        let of_rules = rules.iter().flat_map(|rule| &rule.defines).map(ToString::to_string);
        let defines = Vec::from_iter(of_rules.chain(self.interfaces.iter().flat_map(|it| it.defines.clone())));
        let reader = declarations::Reader { clang: &clang, defines: &defines };
        reader.check_archive(&self.assembled.entries, &self.assembled.entry_headers, self.build_tree.scratch()?.path())
    }

    /// `None` unless a bound asks for it, and there is one.
    fn baseline(&self, folder: &ReleaseFolder, remote: &Remote<'_>, scratch: &Utf8Path) -> Result<Option<Baseline>> {
        let plan = self.build_tree.plan;
        let mut tests = self.target.smoke.iter();
        if plan.profile == Profile::Debug || !tests.any(|test| test.max_growth.or(test.max_slowdown).is_some()) {
            return Ok(None);
        }
        let found = Baseline::find(plan, self.target, folder, scratch, remote)?;
        if found.is_none() {
            let warning = "no earlier release has this target, so `max_growth` and `max_slowdown` check nothing";
            self.build_tree.warn(self.target, &[warning.to_owned()]);
        }
        Ok(found)
    }

    /// Runs only where this host can load the libraries.
    fn smoke_test(&self, baseline: Option<&Baseline>, scratch: &Utf8Path) -> Result<()> {
        if !self.target.os.runs_here(&self.target.archs) {
            return Ok(());
        }
        let libraries = self.unpack_shared(&self.assembled.entries, &scratch.join("new"))?;
        let (old_folder, mut last) = (scratch.join("old"), None);
        if let Some(Baseline { release, archive }) = baseline {
            self.unpack_shared(&Entries::read(archive, scratch)?, &old_folder)?;
            last = Some(LastRelease { release, folder: &old_folder });
        }
        let BuildTree { plan, downloads, .. } = *self.build_tree;
        smoke::run_planned(plan, self.target, &libraries, last.as_ref(), downloads.progress)
    }

    /// Writes the target's shared libraries into one folder.
    fn unpack_shared(&self, entries: &Entries, folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
        let mut shared: Vec<&str> = Vec::new();
        for (library, members) in self.target.libraries.iter().zip(&self.assembled.members) {
            if library.kind == LibraryKind::Shared {
                // A DLL's import library is among its members, but cannot be loaded.
                shared.extend(members.iter().map(String::as_str).filter(|member| !member.ends_with(".lib")));
            }
        }
        let mut libraries = Vec::new();
        for (path, content) in entries.iter().filter(|(path, _)| shared.contains(&path.as_str())) {
            let file = folder.join(path.file_name());
            files::write(&file, content.read()?)?;
            libraries.push(file);
        }
        Ok(libraries)
    }

    fn link_test(&self) -> Result<()> {
        let BuildTree { plan, downloads, .. } = *self.build_tree;
        let archive =
            link_test::Archive { entries: &self.assembled.entries, entry_headers: &self.assembled.entry_headers };
        let warnings =
            link_test::run(plan, self.target, &archive, self.build_tree.scratch()?.path(), downloads.progress)?;
        self.build_tree.warn(self.target, &warnings);
        Ok(())
    }
}
