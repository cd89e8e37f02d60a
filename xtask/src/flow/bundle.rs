//! `bundle`: finds the libraries for each bundle, and then makes it, lists them, or updates a Unity folder.

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::pipeline::Freshness;
use crate::{
    formats::{platform::Os, version::Release},
    package::bundle::{self, Project, Sources, Update},
    recipe::{
        matrix::{AuditRule, BundleKind, Matrix, MavenGroup, Name, UnityName, Waiver, When},
        plan::{self, Request},
    },
    store::{
        dist::{BundleRecord, ReleaseFolder},
        downloads::Downloads,
    },
    util::error::usage,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kinds {
    /// Each that the matrix switches on.
    All,
    One(BundleKind),
}

/// Where the libraries come from.
pub enum Libraries {
    /// The targets in the release folder, which must be current.
    Built(Matrix),
    /// Anyone's files, which may be of any version and need no matrix.
    Prebuilt { paths: Vec<Utf8PathBuf>, include: Vec<String>, matrix: Option<Matrix> },
}

/// What the user sets in place of the matrix's values.
pub struct Overrides {
    pub name: Option<Name>,
    pub release: Option<Release>,
    /// The folder of releases.
    pub out: Option<Utf8PathBuf>,
    pub waive: Vec<AuditRule>,
    pub unity_package: Option<UnityName>,
    pub maven_group: Option<MavenGroup>,
    pub no_opencl: bool,
    pub replace_only: bool,
}

/// A library that would go into a bundle.
#[derive(Serialize)]
pub struct Listed {
    pub bundle: BundleKind,
    pub os: Os,
    pub member: String,
}

pub struct Bundler<'a> {
    project: Project,
    asked: Kinds,
    kinds: Vec<BundleKind>,
    libraries: Libraries,
    pub folder: ReleaseFolder,
    downloads: &'a Downloads<'a>,
}

impl<'a> Bundler<'a> {
    pub fn new(
        asked: Kinds,
        libraries: Libraries,
        overrides: &Overrides,
        downloads: &'a Downloads<'a>,
    ) -> Result<Self> {
        let mut project = project(&libraries, overrides)?;
        // Before the overrides, since one that sets a bundle's key would also switch that bundle on.
        let kinds = match asked {
            Kinds::One(kind) => vec![kind],
            Kinds::All => project.bundles.kinds(),
        };
        if kinds.is_empty() {
            let advice =
                "no bundle is switched on; name one, as in `slipway bundle aar`, or add `bundles` to the matrix";
            return Err(usage(advice));
        }
        overrides.apply(&mut project);
        let out = overrides.out.clone().unwrap_or_else(|| project.folder.join("dist"));
        let folder = ReleaseFolder::new(&out, &project.name, &project.release);
        Ok(Self { project, asked, kinds, libraries, folder, downloads })
    }

    pub fn build(&self) -> Result<Vec<BundleRecord>> {
        let mut records = Vec::new();
        for (kind, sources) in self.sources_of_each()? {
            records.push(bundle::build(&self.project, kind, &sources, &self.folder, self.downloads.progress)?);
        }
        Ok(records)
    }

    pub fn list(&self) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for (bundle, sources) in self.sources_of_each()? {
            let libraries = sources.list(&self.project, bundle)?;
            listed.extend(libraries.into_iter().map(|(os, member)| Listed { bundle, os, member }));
        }
        Ok(listed)
    }

    pub fn update_unity(&self, into: &Utf8Path, dry_run: bool) -> Result<Update> {
        let sources = self.sources(BundleKind::Unity)?;
        bundle::update_unity(&self.project, &sources, into, dry_run, self.downloads.progress)
    }

    /// A bundle that has no library is left out, unless it was asked for by name.
    fn sources_of_each(&self) -> Result<Vec<(BundleKind, Sources)>> {
        let mut all = Vec::new();
        for &kind in &self.kinds {
            let sources = self.sources(kind)?;
            if self.asked != Kinds::All || !sources.is_empty() {
                all.push((kind, sources));
            }
        }
        ensure!(
            !all.is_empty(),
            "`{}` has no target to bundle; run `slipway build` first, or name prebuilt libraries with --from",
            self.folder.path()
        );
        Ok(all)
    }

    fn sources(&self, kind: BundleKind) -> Result<Sources> {
        match &self.libraries {
            Libraries::Built(matrix) => {
                let sources = Sources::in_folder(&self.project, kind, &self.folder, self.downloads.progress)?;
                Freshness::new(&self.folder, self.downloads).ensure(matrix, sources.targets())?;
                Ok(sources)
            }
            Libraries::Prebuilt { paths, include, .. } => {
                Ok(Sources::Prebuilt { paths: paths.clone(), include: include.clone() })
            }
        }
    }
}

fn project(libraries: &Libraries, overrides: &Overrides) -> Result<Project> {
    let (name, release) = (overrides.name.clone(), overrides.release.clone());
    match libraries {
        Libraries::Built(matrix) => Ok(Project::of(&plan::plan(matrix, &Request { release, ..Request::default() })?)),
        Libraries::Prebuilt { matrix: Some(matrix), .. } => {
            let planned = Project::of(&plan::plan(matrix, &Request::default())?);
            Ok(Project {
                name: name.unwrap_or(planned.name),
                release: release.unwrap_or(planned.release),
                targets: Vec::new(),
                waivers: matrix.spec.waivers.clone(),
                ..planned
            })
        }
        Libraries::Prebuilt { matrix: None, .. } => match (name, release) {
            (Some(name), Some(release)) => Ok(Project::bare(name, release)),
            _ => Err(usage("with no matrix, the bundle needs a name and a release; give --name and --version")),
        },
    }
}

impl Overrides {
    fn apply(&self, project: &mut Project) {
        for &rule in &self.waive {
            project.waivers.push(Waiver { when: When::default(), rule, member: None, why: "--waive".to_owned() });
        }
        if let Some(package) = &self.unity_package {
            project.bundles.unity.get_or_insert_default().package = Some(package.clone());
        }
        if self.replace_only {
            project.bundles.unity.get_or_insert_default().replace_only = true;
        }
        if let Some(group) = &self.maven_group {
            project.bundles.maven.get_or_insert_default().group = Some(group.clone());
        }
        project.no_opencl = self.no_opencl;
    }
}
