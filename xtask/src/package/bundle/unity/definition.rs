//! Which Unity packages there are: the name of each, the maintainer's folder for it, and the folder to update.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::{MANIFEST, PackageFolder, is_within, package_json};
use crate::{
    package::bundle::Project,
    recipe::matrix::{Companion, UnityName},
    util::{error::usage, text},
};

const NO_NAME: &str =
    "the Unity package has no name; give one such as com.example.hello in `bundles.unity.package` or with --package";

pub struct Definition {
    pub name: UnityName,
    /// The package that `bundles.unity` itself describes. It gets each plugin that no rule sends elsewhere.
    pub is_main: bool,
    pub settings: Companion,
    /// The matrix's `folder`, or an empty one.
    pub own: PackageFolder,
    /// The folder that will be updated, whose `package.json` and `.meta` files then count too.
    pub into: Option<PackageFolder>,
    /// Only its versions and the plugins that it has already may change.
    pub replace_only: bool,
}

impl Definition {
    /// Where two folders have a key of `package.json`, the later one's counts.
    pub fn folders(&self) -> impl Iterator<Item = &PackageFolder> {
        self.into.iter().chain([&self.own])
    }

    /// Whether Slipway may put a file or a framework at this path.
    pub fn has_room_for(&self, asset: &str) -> bool {
        let meta = format!("{asset}.meta");
        let mut paths = self.folders().flat_map(|folder| folder.files.iter()).map(|(path, _)| path.as_str());
        !self.replace_only || paths.any(|path| is_within(path, asset) || path == meta)
    }

    pub fn tarball(&self, project: &Project) -> String {
        if self.is_main { project.asset("-unity.tgz") } else { project.asset(&format!("-{}-unity.tgz", self.name)) }
    }
}

/// The maintainer's folder of the main package, and then of each companion.
fn own_folders(project: &Project) -> Result<Vec<PackageFolder>> {
    let read = |settings: &Companion| {
        let Some(folder) = &settings.folder else { return Ok(PackageFolder::default()) };
        let path = project.folder.join(folder.replace('\\', "/"));
        if !path.is_dir() {
            return Err(usage(format!(
                "a `folder` in `bundles.unity` names `{path}`, which is not a folder; correct it"
            )));
        }
        PackageFolder::read(&path)
    };
    project.bundles.unity.clone().unwrap_or_default().packages().iter().map(read).collect()
}

/// The main package comes first. `into` is one package's folder, or a folder of packages such as Unity's `Packages`.
pub fn all(project: &Project, into: Option<&Utf8Path>) -> Result<Vec<Definition>> {
    let unity = project.bundles.unity.clone().unwrap_or_default();
    let embedded = into.map(Embedded::all_in).transpose()?.unwrap_or_default();
    if let Some(into) = into.filter(|into| !unity.companions.is_empty() && into.join(MANIFEST).exists()) {
        return Err(usage(format!(
            "`{into}` is one package, but `bundles.unity.companions` move with it; give --into the folder that holds \
             them all"
        )));
    }

    let mut definitions: Vec<Definition> = Vec::new();
    for (settings, own) in unity.packages().into_iter().zip(own_folders(project)?) {
        let known_name = package_json::agreed_name(settings.package.clone(), &own)?;
        let present = embedded.iter().find(|package| Some(&package.name) == known_name.as_ref());
        let path = into.map(|into| match (present, &known_name) {
            (Some(present), _) => present.path.clone(),
            (None, Some(name)) if !unity.companions.is_empty() || !embedded.is_empty() => into.join(name.to_string()),
            _ => into.to_owned(),
        });
        let into = path.as_deref().map(PackageFolder::read).transpose()?;
        let name = into.iter().try_fold(known_name, package_json::agreed_name)?;
        let name = name.ok_or_else(|| unnamed(&settings, definitions.is_empty()))?;
        if definitions.iter().any(|earlier| earlier.name == name) {
            return Err(usage(format!("`bundles.unity` has the package `{name}` twice; remove one")));
        }
        let (is_main, replace_only) = (definitions.is_empty(), unity.replace_only);
        let definition = Definition { name, is_main, settings, own, into, replace_only };
        if replace_only && definition.folders().all(|folder| folder.manifest.is_none()) {
            return Err(usage(format!(
                "`replace_only` adds nothing, but {} has no {MANIFEST} yet; name its folder in `folder` or with --into",
                definition.name
            )));
        }
        definitions.push(definition);
    }
    add_followers(&mut definitions, &embedded)?;
    ensure_known(&definitions, unity.plugins.iter().filter_map(|rule| rule.package.as_ref()))?;
    ensure_known(&definitions, unity.companions.iter().flat_map(|companion| companion.depends.iter()))?;
    Ok(definitions)
}

fn unnamed(settings: &Companion, is_main: bool) -> anyhow::Error {
    match &settings.folder {
        Some(folder) if !is_main => usage(format!("`{folder}` has no {MANIFEST} with a name; give its `package`")),
        _ => usage(NO_NAME),
    }
}

fn ensure_known<'a>(definitions: &[Definition], mut names: impl Iterator<Item = &'a UnityName>) -> Result<()> {
    let known = || definitions.iter().map(|definition| &definition.name);
    let Some(unknown) = names.find(|name| known().all(|known| known != *name)) else { return Ok(()) };
    let advice = text::suggest(&unknown.to_string(), known());
    Err(usage(format!("`bundles.unity` names `{unknown}`, which is not one of its packages; {advice}")))
}

/// A package in the folder that `--into` names.
struct Embedded {
    path: Utf8PathBuf,
    name: UnityName,
    version: Option<String>,
    dependencies: BTreeSet<String>,
}

impl Embedded {
    /// None if the folder is a package itself.
    fn all_in(folder: &Utf8Path) -> Result<Vec<Self>> {
        if !folder.is_dir() || folder.join(MANIFEST).exists() {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for entry in fs_err::read_dir(folder)? {
            let Ok(path) = Utf8PathBuf::try_from(entry?.path()) else { continue };
            let Some(keys) = package_json::read(&path)? else { continue };
            let text = |key: &str| keys.get(key)?.as_str();
            let Some(name) = text("name").and_then(|name| name.parse().ok()) else { continue };
            let dependencies = package_json::dependencies(&keys).cloned().collect();
            found.push(Self { path, name, version: text("version").map(str::to_owned), dependencies });
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }
}

/// Adds the packages that are in step with the main one though the matrix does not list them: each has the version
/// that the main one has, and depends on a package that moves.
fn add_followers(definitions: &mut Vec<Definition>, embedded: &[Embedded]) -> Result<()> {
    let main = embedded.iter().find(|package| package.name == definitions[0].name);
    let Some(version) = main.and_then(|main| main.version.as_ref()) else { return Ok(()) };
    let follows = |package: &Embedded, moving: &[Definition]| {
        package.version.as_ref() == Some(version)
            && moving.iter().all(|other| other.name != package.name)
            && moving.iter().any(|other| package.dependencies.contains(&other.name.to_string()))
    };
    while let Some(follower) = embedded.iter().find(|package| follows(package, definitions)) {
        definitions.push(Definition {
            name: follower.name.clone(),
            is_main: false,
            settings: Companion::default(),
            own: PackageFolder::default(),
            into: Some(PackageFolder::read(&follower.path)?),
            replace_only: true,
        });
    }
    Ok(())
}
