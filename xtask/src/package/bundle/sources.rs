//! Which archives or folders a bundle is made from.

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use wildmatch::WildMatch;

use super::{Bundle, Project, inputs::BundleInputs, library::OpenclUse};
use crate::{
    formats::platform::{Arch, Os, Profile},
    recipe::matrix::{BundleKind, Subject},
    store::dist::{ReleaseFolder, Role, TargetRecord},
    util::{files::Scratch, progress::Progress, text},
};

pub enum Sources {
    Targets {
        folder: ReleaseFolder,
        records: Vec<TargetRecord>,
    },
    /// With `include`, only the libraries whose names or paths match one of its patterns.
    Prebuilt {
        paths: Vec<Utf8PathBuf>,
        include: Vec<String>,
    },
}

impl Sources {
    /// The release builds in the folder that belong in this kind of bundle.
    pub fn in_folder(
        project: &Project,
        kind: BundleKind,
        folder: &ReleaseFolder,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut records = Vec::new();
        for record in folder.manifest()?.targets {
            if record.profile != Profile::Release || !belongs(project, kind, &record.target, record.os, &record.archs) {
                continue;
            }
            // A project with no matrix has no targets, and takes all that is there.
            if project.targets.is_empty() || project.targets.iter().any(|target| target.name == record.target) {
                records.push(record);
            } else {
                progress.warn(&format!("the {kind} bundle leaves out {}, which is not in the matrix", record.target));
            }
        }
        records.sort_by(|a, b| a.target.cmp(&b.target));

        let mut missing = Vec::new();
        for target in &project.targets {
            let is_built = records.iter().any(|record| record.target == target.name);
            if !is_built && belongs(project, kind, &target.name, target.os, &target.archs) {
                missing.push(&target.name);
            }
        }
        if !records.is_empty() && !missing.is_empty() {
            progress.warn(&format!("the {kind} bundle lacks what is not built yet: {}", text::list(missing)));
        }
        Ok(Self::Targets { folder: folder.clone(), records })
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Targets { records, .. } if records.is_empty())
    }

    pub fn targets(&self) -> &[TargetRecord] {
        match self {
            Self::Targets { records, .. } => records,
            Self::Prebuilt { .. } => &[],
        }
    }

    /// A bundle of prebuilt libraries is never made again to be published, so it keeps no signed files.
    pub(super) fn signed_files(&self) -> Option<Utf8PathBuf> {
        match self {
            Self::Targets { folder, .. } => Some(folder.signed_files().to_owned()),
            Self::Prebuilt { .. } => None,
        }
    }

    /// The libraries that this kind of bundle would be made of, each with its system.
    pub fn list(&self, project: &Project, kind: BundleKind) -> Result<Vec<(Os, String)>> {
        let scratch = Scratch::new()?;
        let inputs = self.read(project, kind, scratch.path())?;
        Ok(inputs.libraries.into_iter().map(|library| (library.os, library.path)).collect())
    }

    /// Unpacks into `scratch` all that this kind of bundle can use. Fails if that is nothing.
    pub(super) fn read(&self, project: &Project, kind: BundleKind, scratch: &Utf8Path) -> Result<BundleInputs> {
        let mut inputs = BundleInputs::default();
        match self {
            Self::Targets { folder, records } => {
                for record in records {
                    add_target(&mut inputs, project, folder, record, scratch)?;
                }
            }
            Self::Prebuilt { paths, include } => {
                let globs: Vec<WildMatch> = include.iter().map(|pattern| WildMatch::new(pattern)).collect();
                for path in paths {
                    inputs.add_prebuilt(path, &globs, scratch)?;
                }
            }
        }
        inputs.libraries.retain(|library| (Bundle::of(kind).takes)(library.os));
        ensure!(
            !inputs.libraries.is_empty(),
            "there is no library for the {kind} bundle in {}",
            self.place_and_advice()
        );
        Ok(inputs)
    }

    /// Ends the message that says that no library was found.
    fn place_and_advice(&self) -> String {
        match self {
            Self::Targets { folder, .. } => {
                format!("`{}`; run `slipway build` first, or name prebuilt libraries with --from", folder.path())
            }
            Self::Prebuilt { paths, include } => {
                let paths = text::list(paths.iter().map(|path| format!("`{path}`")));
                let filter = if include.is_empty() { "" } else { " that matches --include" };
                format!("{paths}{filter}; `slipway inspect` shows what is there")
            }
        }
    }
}

fn add_target(
    inputs: &mut BundleInputs,
    project: &Project,
    folder: &ReleaseFolder,
    record: &TargetRecord,
    scratch: &Utf8Path,
) -> Result<()> {
    let name = &record.target;
    let file = folder.file_of(record);
    let archive = file.asset(Role::Archive).filter(|archive| folder.holds(archive)).with_context(|| {
        format!("the archive of {name} is missing or has changed; run `slipway build --target {name}`")
    })?;
    // Not every record says whether its target uses OpenCL, and not every project has a matrix.
    let matrix_says_opencl = project.targets.iter().any(|target| target.name == *name && target.opencl);
    let opencl = if file.opencl == Some(true) || matrix_says_opencl { OpenclUse::Known } else { OpenclUse::None };
    inputs.add_target(&folder.path().join(&archive.name), record, opencl, scratch)
}

/// Whether the bundle is for this target's system, and its `when` selects the target.
fn belongs(project: &Project, kind: BundleKind, target: &str, os: Os, archs: &[Arch]) -> bool {
    let version = &project.release.upstream;
    let subject = Subject { version, target, os, archs, profile: Profile::Release, tools: &Default::default() };
    (Bundle::of(kind).takes)(os) && project.bundles.selector(kind).is_none_or(|when| when.matches(&subject))
}
