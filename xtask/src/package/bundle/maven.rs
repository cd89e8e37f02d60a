//! A zipped Maven repository: an AAR and a POM for each artifact, with their checksums.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use wildmatch::WildMatch;

use super::{Bundle, Bundling, Written, aar, library::Library, project::identifier};
use crate::{
    formats::{
        archive::{Content, Entries, rel},
        maven::{self, About, Coordinates, Pom},
        platform::Os,
    },
    package,
    recipe::matrix::{BundleKind, MavenArtifact, MavenBundle, Name},
    util::{error::usage, text},
};

const NO_GROUP: &str =
    "the Maven bundle has no group; give one such as com.example in `bundles.maven.group` or with --group";

/// An artifact that has libraries in this release.
struct Artifact<'a> {
    settings: &'a MavenArtifact,
    libraries: Vec<&'a Library>,
}

type Artifacts<'a> = IndexMap<&'a Name, Artifact<'a>>;

pub const BUNDLE: Bundle =
    Bundle { takes: |os| os == Os::Android, opencl: |settings| settings.maven.as_ref()?.opencl, make };

fn make(bundling: &Bundling<'_>) -> Result<Written> {
    let project = bundling.project;
    let mut settings = project.bundles.maven.clone().unwrap_or_default();
    let group = settings.group.as_ref().ok_or_else(|| usage(NO_GROUP))?.to_string();
    if settings.artifacts.is_empty() {
        settings.artifacts.insert(project.name.clone(), MavenArtifact::default());
    }
    let version = settings.version.of(&project.release);
    let coordinates =
        |id: &Name| Coordinates { group: group.clone(), artifact: id.to_string(), version: version.clone() };
    let about = About {
        description: project.description.as_deref(),
        license: project.license.as_deref(),
        url: project.publishing.repo_url(),
    };

    let artifacts = share_out(bundling, &settings)?;
    let (mut repository, mut taken) = (Entries::new(), Taken::default());
    for (id, artifact) in &artifacts {
        let dependencies = dependencies(bundling, id, &settings, &artifacts)?;
        let pom =
            Pom { coordinates: coordinates(id), dependencies: dependencies.into_iter().map(coordinates).collect() };
        let own = &pom.coordinates;
        let aar = make_aar(bundling, own, artifact, &mut taken).with_context(|| format!("cannot make {own}"))?;
        add_with_checksums(&mut repository, &own.file("aar"), aar)?;
        add_with_checksums(&mut repository, &own.file("pom"), pom.to_xml(&about).into())?;
        add_with_checksums(&mut repository, &own.metadata_file(), maven::metadata(own, &[]).into())?;
    }
    Ok(Written::package(package::write(&repository, &bundling.staged.join(project.asset("-maven.zip")))?))
}

/// Gives each library to the first artifact that names it.
fn share_out<'a>(bundling: &'a Bundling<'_>, settings: &'a MavenBundle) -> Result<Artifacts<'a>> {
    let mut artifacts = Artifacts::new();
    for library in &bundling.inputs.libraries {
        let takes_it = |artifact: &MavenArtifact| {
            let names_it = artifact.files.iter().any(|pattern| WildMatch::new(pattern).matches(&library.name));
            (names_it || artifact.files.is_empty()) && library.matches(&artifact.when, &bundling.project.release)
        };
        match settings.artifacts.iter().find(|(_, artifact)| takes_it(artifact)) {
            Some((id, settings)) => {
                artifacts.entry(id).or_insert(Artifact { settings, libraries: Vec::new() }).libraries.push(library);
            }
            None => bundling.progress.detail(&format!("no Maven artifact takes `{}`", library.path)),
        }
    }
    ensure!(!artifacts.is_empty(), "`bundles.maven.artifacts` takes none of the libraries; {}", advice(bundling));
    for id in
        settings.artifacts.keys().filter(|id| !artifacts.contains_key(id) && is_in_release(bundling, settings, id))
    {
        bundling.progress.warn(&format!("the Maven artifact {id} has no library, so it is left out"));
    }
    Ok(artifacts)
}

/// Those that this upstream version does not have are left out. Any other must be there, or no app could resolve it.
fn dependencies<'a>(
    bundling: &Bundling<'_>,
    id: &Name,
    settings: &'a MavenBundle,
    artifacts: &Artifacts<'_>,
) -> Result<Vec<&'a Name>> {
    let stated = settings.artifacts[id].depends.iter();
    let needed: Vec<&Name> = stated.filter(|other| is_in_release(bundling, settings, other)).collect();
    if let Some(missing) = needed.iter().find(|other| !artifacts.contains_key(**other)) {
        bail!(
            "the Maven artifact {id} depends on {missing}, which has no library; build its target, or {}",
            advice(bundling)
        );
    }
    Ok(needed)
}

fn is_in_release(bundling: &Bundling<'_>, settings: &MavenBundle, id: &Name) -> bool {
    let range = settings.artifacts.get(id).and_then(|artifact| artifact.when.version.as_ref());
    range.is_none_or(|range| range.matches(bundling.project.release.upstream.semver()))
}

fn advice(bundling: &Bundling<'_>) -> String {
    let names: BTreeSet<&String> = bundling.inputs.libraries.iter().map(|library| &library.name).collect();
    format!("name in `files` some of {}", text::list(names))
}

/// What the earlier artifacts have, and Gradle lets only one AAR of an app have.
#[derive(Default)]
struct Taken {
    java_packages: BTreeSet<String>,
    /// The artifact that has each native library.
    libraries: BTreeMap<String, String>,
}

fn make_aar(bundling: &Bundling<'_>, own: &Coordinates, artifact: &Artifact<'_>, taken: &mut Taken) -> Result<Content> {
    let mut manifest = aar::manifest(bundling, BundleKind::Maven, &artifact.libraries)?;
    let upstreams = manifest.package.take().filter(|package| !taken.java_packages.contains(package));
    let stated = artifact.settings.package.as_ref().map(ToString::to_string);
    let package = stated.or(upstreams).unwrap_or_else(|| java_package(own));
    ensure!(
        taken.java_packages.insert(package.clone()),
        "another artifact has the package {package}; set its `package`"
    );
    manifest.package = Some(package);

    let is_projects = own.artifact == *bundling.project.name;
    let prefab_name: &str = if is_projects { bundling.project.cmake_name() } else { &own.artifact };
    let files = aar::join(bundling, &artifact.libraries, &manifest, prefab_name)?;
    for (path, _) in files.within("jni").iter() {
        if let Some(other) = taken.libraries.insert(path.to_string(), own.artifact.clone()) {
            bail!("{other} has `jni/{path}` too, and Gradle refuses an app with both; take it out of one's `files`");
        }
    }
    bundling.zipped(&files)
}

/// The group and the artifact ID, as Java can spell them.
fn java_package(own: &Coordinates) -> String {
    let names = own.group.split('.').chain([own.artifact.as_str()]);
    Vec::from_iter(names.map(|name| identifier(&name.to_lowercase()))).join(".")
}

fn add_with_checksums(repository: &mut Entries, path: &str, content: Content) -> Result<()> {
    for (path, sum) in maven::checksums(path, &content.read()?) {
        repository.add(rel(path)?, sum.into())?;
    }
    repository.add(rel(path)?, content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_coordinates_give_a_java_package() {
        let own = Coordinates { group: "io.github.my-org".into(), artifact: "7z.Core".into(), version: "1".into() };
        assert_eq!(java_package(&own), "io.github.my_org.lib7z_core");
    }
}
