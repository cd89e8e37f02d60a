//! A Unity package's `package.json`: the maintainer's keys, with the name and version of this release.

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde_json::{Map, Value};

use super::{MANIFEST, PackageFolder};
use crate::{
    package::bundle::Project,
    recipe::matrix::{UnityBundle, UnityName, UnityVersion},
    util::error::usage,
};

const NO_NAME: &str =
    "the Unity package has no name; give one such as com.example.hello in `bundles.unity.package` or with --package";

pub struct PackageJson {
    pub name: String,
    pub json: Value,
}

/// Keeps every key that the files in `folders` give, unless the matrix states it.
pub fn merge(project: &Project, settings: &UnityBundle, folders: &[&PackageFolder]) -> Result<PackageJson> {
    let mut keys = Map::new();
    let mut name = settings.package.clone();
    for folder in folders {
        let Some(file) = folder.files.get(MANIFEST) else { continue };
        let path = folder.path.join(MANIFEST);
        let bytes = file.read()?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let given: Map<String, Value> =
            serde_json::from_str(&text).with_context(|| format!("`{path}` is not a JSON object; correct it"))?;
        if let Some(given_name) = given.get("name").and_then(Value::as_str) {
            name = Some(agreed_name(name, given_name, &path)?);
        }
        keys.extend(given);
    }
    let name = name.ok_or_else(|| usage(NO_NAME))?.to_string();
    set_own_keys(&mut keys, &name, project, settings);
    Ok(PackageJson { name, json: keys.into() })
}

/// The package's name, where the file at `path` calls it `given`. That must be the name `known` so far, if any.
fn agreed_name(known: Option<UnityName>, given: &str, path: &Utf8Path) -> Result<UnityName> {
    match known {
        None => given.parse().map_err(|error| usage(format!("{path}: {error}"))),
        Some(known) if known.to_string() == given => Ok(known),
        Some(known) => Err(usage(format!(
            "`{path}` belongs to `{given}`, not `{known}`; name that package's folder, or correct `bundles.unity.package`"
        ))),
    }
}

/// Overwrites the keys that the matrix and the release decide, and fills in those that are missing.
fn set_own_keys(keys: &mut Map<String, Value>, name: &str, project: &Project, settings: &UnityBundle) {
    let version = match settings.version {
        UnityVersion::Ordered => project.release.ordered().to_string(),
        UnityVersion::Release => project.release.spelt_as_semver(),
    };
    let stated = [
        ("name", Some(name)),
        ("version", Some(version.as_str())),
        ("displayName", settings.display_name.as_deref()),
        ("unity", settings.unity.as_deref()),
    ];
    for (key, value) in stated {
        if let Some(value) = value {
            keys.insert(key.to_owned(), value.into());
        }
    }
    let defaults = [
        ("displayName", Some(&*project.name)),
        ("description", project.description.as_deref()),
        ("license", project.license.as_deref()),
    ];
    for (key, default) in defaults {
        if let Some(default) = default {
            keys.entry(key).or_insert(default.into());
        }
    }
    // npm's trusted publishing accepts only a package that names the repository of the workflow.
    if let Some(repo) = &project.publishing.repo {
        let url = format!("git+https://github.com/{repo}.git");
        keys.entry("repository").or_insert(serde_json::json!({ "type": "git", "url": url }));
    }
    // `version` may be a number that sorts well but does not read as the release, so the release is stated too.
    keys.insert("slipwayRelease".to_owned(), project.release.to_string().into());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_names_the_package_but_cannot_rename_it() {
        let path = Utf8Path::new("package.json");
        let name = agreed_name(None, "com.example.a", path).unwrap();
        assert_eq!(name.to_string(), "com.example.a");
        let error = agreed_name(Some(name), "com.example.b", path).unwrap_err().to_string();
        assert!(error.contains("belongs to `com.example.b`, not `com.example.a`"), "{error}");
    }

    #[test]
    fn the_release_replaces_the_version_and_leaves_the_maintainers_words() {
        let project = Project::bare("a".parse().unwrap(), "2.9.1-p1".parse().unwrap());
        let settings = UnityBundle { version: UnityVersion::Release, ..UnityBundle::default() };
        let mut keys = serde_json::from_str(r#"{ "version": "0.1.0", "displayName": "Mine" }"#).unwrap();
        set_own_keys(&mut keys, "com.example.a", &project, &settings);
        assert_eq!([&keys["version"], &keys["displayName"]], ["2.9.1-p1", "Mine"]);
    }

    #[test]
    fn a_date_becomes_semver_in_either_spelling() {
        let project = Project::bare("a".parse().unwrap(), "2025-08-12-p1".parse().unwrap());
        for (version, expected) in [(UnityVersion::Ordered, "2025.8.1301"), (UnityVersion::Release, "2025.8.12-p1")] {
            let mut keys = Map::new();
            set_own_keys(&mut keys, "com.example.a", &project, &UnityBundle { version, ..UnityBundle::default() });
            assert_eq!([&keys["version"], &keys["slipwayRelease"]], [expected, "2025-08-12-p1"]);
        }
    }
}
