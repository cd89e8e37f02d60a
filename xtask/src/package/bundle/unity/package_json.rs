//! A Unity package's `package.json`: the maintainer's keys, with the name and versions of this release.

use anyhow::Result;
use camino::Utf8Path;
use serde_json::{Map, Value, json};

use super::{Definition, MANIFEST, PackageFolder, json_text};
use crate::{package::bundle::Project, recipe::matrix::UnityName, util::error::usage};

/// `version` may be a number that sorts well but does not read as the release, so this key states the release.
const RELEASE_KEY: &str = "slipwayRelease";

pub type Keys = Map<String, Value>;

/// `None` if the folder has no `package.json`.
pub fn read(folder: &Utf8Path) -> Result<Option<Keys>> {
    let file = folder.join(MANIFEST);
    file.is_file().then(|| json_text::read(&file)).transpose()
}

pub fn dependencies(keys: &Keys) -> impl Iterator<Item = &String> {
    keys.get("dependencies").and_then(Value::as_object).into_iter().flat_map(Map::keys)
}

/// The package's name, where the folder's `package.json` may give one. That must be the name `known` so far, if any.
pub fn agreed_name(known: Option<UnityName>, folder: &PackageFolder) -> Result<Option<UnityName>> {
    let Some(given) = folder.manifest.as_ref().and_then(|keys| keys.get("name")?.as_str()) else { return Ok(known) };
    let path = folder.path.join(MANIFEST);
    match known {
        None => given.parse().map(Some).map_err(|error| usage(format!("{path}: {error}"))),
        Some(known) if known.to_string() == given => Ok(Some(known)),
        Some(known) => Err(usage(format!(
            "`{path}` belongs to `{given}`, not `{known}`; name that package's folder, or correct `bundles.unity.package`"
        ))),
    }
}

/// Keeps every key that the package's folders give, unless the matrix or the release decides it.
pub fn merge(project: &Project, definition: &Definition, all: &[Definition]) -> Keys {
    let mut keys: Keys = definition.folders().filter_map(|folder| folder.manifest.clone()).flatten().collect();
    keys.insert("name".to_owned(), definition.name.to_string().into());
    keys.insert("version".to_owned(), version(project).into());
    describe(&mut keys, project, definition);
    for name in definition.settings.depends.iter() {
        let dependencies = keys.entry("dependencies").or_insert(json!({}));
        if let Some(dependencies) = dependencies.as_object_mut() {
            dependencies.insert(name.to_string(), Value::Null);
        }
    }
    move_dependencies(&mut keys, project, all);
    keys.insert(RELEASE_KEY.to_owned(), project.release.to_string().into());
    keys
}

/// What a folder's `package.json` is to have, where it has `present` and the tarball's has `merged`.
pub fn for_update(project: &Project, definition: &Definition, present: &Keys, merged: &Keys) -> Keys {
    let is_version = |key: &str| matches!(key, "version" | "dependencies" | RELEASE_KEY);
    let says_nothing_new = |key: &str| key == RELEASE_KEY && version(project) == project.release.to_string();
    let mut keys = present.clone();
    for (key, value) in merged {
        if (is_version(key) || !definition.replace_only) && (present.contains_key(key) || !says_nothing_new(key)) {
            keys.insert(key.clone(), value.clone());
        }
    }
    keys
}

/// Makes each dependency on one of the `moving` packages ask for this release.
pub fn move_dependencies(keys: &mut Keys, project: &Project, moving: &[Definition]) {
    let dependencies = keys.get_mut("dependencies").and_then(Value::as_object_mut);
    for (name, wanted) in dependencies.into_iter().flatten() {
        if moving.iter().any(|definition| definition.name.to_string() == *name) {
            *wanted = version(project).into();
        }
    }
}

fn version(project: &Project) -> String {
    project.bundles.unity.as_ref().map(|unity| unity.version).unwrap_or_default().of(&project.release)
}

/// Overwrites the keys that the matrix states, and fills in those that are missing.
fn describe(keys: &mut Keys, project: &Project, definition: &Definition) {
    let oldest_unity = project.bundles.unity.as_ref().and_then(|unity| unity.unity.as_ref());
    for (key, stated) in [("displayName", definition.settings.display_name.as_ref()), ("unity", oldest_unity)] {
        if let Some(stated) = stated {
            keys.insert(key.to_owned(), stated.as_str().into());
        }
    }
    let display_name = if definition.is_main { project.name.to_string() } else { definition.name.to_string() };
    let defaults = [
        ("displayName", Some(&display_name)),
        ("description", project.description.as_ref()),
        ("license", project.license.as_ref()),
    ];
    for (key, default) in defaults {
        if let Some(default) = default {
            keys.entry(key).or_insert(default.as_str().into());
        }
    }
    // npm's trusted publishing accepts only a package that names the repository of the workflow.
    if let Some(repo) = &project.publishing.repo {
        let url = format!("git+https://github.com/{repo}.git");
        keys.entry("repository").or_insert(json!({ "type": "git", "url": url }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::matrix::{UnityBundle, VersionSpelling};

    fn project(release: &str, version: VersionSpelling) -> Project {
        let mut project = Project::bare("a".parse().unwrap(), release.parse().unwrap());
        project.bundles.unity = Some(UnityBundle { version, ..UnityBundle::default() });
        project
    }

    fn package(name: &str, manifest: Value) -> Definition {
        let mut own = PackageFolder::default();
        own.manifest = manifest.as_object().cloned();
        let (name, settings) = (name.parse().unwrap(), Default::default());
        Definition { name, is_main: true, settings, own, into: None, replace_only: false }
    }

    #[test]
    fn a_folder_names_the_package_but_cannot_rename_it() {
        let folder = |name: &str| package(name, json!({ "name": name })).own;
        let name = agreed_name(None, &folder("com.example.a")).unwrap();
        assert_eq!(name.as_ref().unwrap().to_string(), "com.example.a");
        let error = agreed_name(name, &folder("com.example.b")).unwrap_err().to_string();
        assert!(error.contains("belongs to `com.example.b`, not `com.example.a`"), "{error}");
    }

    #[test]
    fn the_release_replaces_its_own_versions_and_leaves_the_maintainers_words() {
        let own = json!({ "version": "0.1.0", "displayName": "Mine", "dependencies": { "b": "0.1.0", "c": "0.1.0" } });
        let all = [package("a", own), package("b", Value::Null)];
        let keys = merge(&project("2.9.1-p1", VersionSpelling::Release), &all[0], &all);
        assert_eq!([&keys["version"], &keys["displayName"]], ["2.9.1-p1", "Mine"]);
        assert_eq!(keys["dependencies"], json!({ "b": "2.9.1-p1", "c": "0.1.0" }));
    }

    #[test]
    fn a_date_becomes_semver_in_either_spelling() {
        let spellings = [(VersionSpelling::Ordered, "2025.8.1301"), (VersionSpelling::Release, "2025.8.12-p1")];
        for (spelling, expected) in spellings {
            let keys = merge(&project("2025-08-12-p1", spelling), &package("a", Value::Null), &[]);
            assert_eq!([&keys["version"], &keys[RELEASE_KEY]], [expected, "2025-08-12-p1"]);
        }
    }
}
