//! An Apple framework, flat as on iOS or versioned as on macOS, and its `Info.plist`.

use std::{borrow::Cow, collections::BTreeSet};

use anyhow::{Context, Result, anyhow};
use plist::{Dictionary, Value};

use crate::{
    formats::{
        archive::{Content, Entries, rel},
        binary::macho::{ad_hoc, signature, universal},
        platform::Os,
        property_list,
        version::{Dotted, Release},
    },
    recipe::matrix::{Name, Packaging},
    util::files::RelPath,
};

pub const PRIVACY_MANIFEST: &str = "PrivacyInfo.xcprivacy";
/// Holds the hashes of a signed framework's files.
pub const SIGNATURE_FOLDER: &str = "_CodeSignature";

#[derive(Debug, Clone)]
pub struct Framework {
    pub name: String,
    /// With paths from the `.framework` folder.
    pub entries: Entries,
    /// `Versions/A/` or the like, or nothing in a flat framework.
    version: String,
}

/// What every framework of a release says of itself.
pub struct Identity {
    id_prefix: String,
    version: String,
}

impl Identity {
    pub fn new(name: &Name, release: &Release, packaging: &Packaging) -> Self {
        let id_prefix = packaging.bundle_id_prefix.as_ref().map_or(format!("org.{name}"), ToString::to_string);
        // The App Store takes three integers, so neither `-p1` nor `-rc1` can be spelt.
        let semver::Version { major, minor, patch, .. } = release.ordered();
        Self { id_prefix, version: format!("{major}.{minor}.{patch}") }
    }
}

impl Framework {
    /// One that has no files yet.
    pub fn new(name: &str, os: Os) -> Self {
        let version = if os == Os::Macos { "Versions/A/" } else { "" };
        Self { name: name.to_owned(), entries: Entries::new(), version: version.to_owned() }
    }

    /// The outermost frameworks among `entries`, each with the path of its folder.
    pub fn all_in(entries: &Entries) -> Vec<(String, Self)> {
        let paths = entries.iter().map(|(path, _)| path.as_str()).filter(|path| !path.starts_with("__MACOSX/"));
        let stems: BTreeSet<&str> = paths.filter_map(|path| Some(path.split_once(".framework/")?.0)).collect();
        let mut frameworks = Vec::new();
        for stem in stems {
            let folder = format!("{stem}.framework");
            let name = stem.rsplit('/').next().unwrap_or(stem).to_owned();
            let entries = entries.within(&folder);
            let version = version_folder(&entries, &name);
            frameworks.push((folder, Self { name, entries, version }));
        }
        frameworks
    }

    pub fn binary_path(&self) -> String {
        format!("{}{}", self.version, self.name)
    }

    pub fn install_name(&self) -> String {
        format!("@rpath/{}.framework/{}", self.name, self.binary_path())
    }

    pub fn binary(&self) -> Result<&Content> {
        let name = &self.name;
        self.entries
            .get(&self.binary_path())
            .with_context(|| format!("`{name}.framework` has no binary called `{name}`"))
    }

    pub fn set_binary(&mut self, binary: Vec<u8>) -> Result<()> {
        self.set(&self.name.clone(), binary.into())
    }

    pub fn set_resource(&mut self, name: &str, content: Content) -> Result<()> {
        self.set(&self.resource_path(name), content)
    }

    /// Puts a file at a path from the framework's top, with the links that a versioned framework needs.
    pub fn set(&mut self, path: &str, content: Content) -> Result<()> {
        let whole_path = rel(format!("{}{path}", self.version))?;
        // A signature covers every file, so any change voids it.
        if self.is_signed() && !is_same(self.entries.get(whole_path.as_str()), &content)? {
            self.entries.retain(|path, _| !is_in_signature(path));
        }
        self.entries.replace(whole_path, content)?;
        if let Some(version) = self.version.strip_prefix("Versions/") {
            let top = path.split('/').next().unwrap_or(path);
            self.entries.replace(rel("Versions/Current")?, Content::Link(version.trim_end_matches('/').to_owned()))?;
            self.entries.replace(rel(top)?, Content::Link(format!("Versions/Current/{top}")))?;
        }
        Ok(())
    }

    /// Writes the keys that the App Store checks, and keeps any others that the upstream gave.
    ///
    /// This is a framework's last edit, so it also leaves the binary with a signature that fits.
    pub fn write_plist(&mut self, identity: &Identity, os: Os, simulator: bool, min_os: Option<&Dotted>) -> Result<()> {
        let mut plist = self.read_plist()?;
        // One with a `$` is a template that Xcode would have filled in.
        let given_id = plist.get("CFBundleIdentifier").and_then(Value::as_string).filter(|id| !id.contains('$'));
        let id = given_id.map_or(format!("{}.{}", identity.id_prefix, self.name), str::to_owned);
        let (platform, min_os_key) = match (os, simulator) {
            (Os::Ios, false) => ("iPhoneOS", "MinimumOSVersion"),
            (Os::Ios, true) => ("iPhoneSimulator", "MinimumOSVersion"),
            (Os::Macos | Os::Linux | Os::Windows | Os::Android, _) => ("MacOSX", "LSMinimumSystemVersion"),
        };
        for (key, value) in [
            ("CFBundleExecutable", self.name.as_str()),
            ("CFBundleIdentifier", &id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-")),
            ("CFBundleInfoDictionaryVersion", "6.0"),
            ("CFBundleName", &self.name),
            ("CFBundlePackageType", "FMWK"),
            ("CFBundleShortVersionString", &identity.version),
            ("CFBundleVersion", &identity.version),
        ] {
            plist.insert(key.to_owned(), value.into());
        }
        plist.insert("CFBundleSupportedPlatforms".to_owned(), vec![Value::from(platform)].into());
        if let Some(min_os) = min_os {
            plist.insert(min_os_key.to_owned(), apple_version(min_os).into());
        }
        self.set_resource("Info.plist", to_xml(plist)?)?;
        self.mend_signature()
    }

    fn is_signed(&self) -> bool {
        self.entries.iter().any(|(path, _)| is_in_signature(path))
    }

    /// Signs ad hoc each slice whose signature was of the whole framework as it once was, or that lacks a needed one.
    fn mend_signature(&mut self) -> Result<()> {
        let Some(binary) = self.entries.get(&self.binary_path()).filter(|_| !self.is_signed()) else { return Ok(()) };
        let file = binary.read()?;
        let (mut slices, mut is_changed) = (Vec::new(), false);
        for slice in universal::split(&file)? {
            let signed = if signature::covers_resources(slice) {
                Some(ad_hoc::sign(slice, &self.name).with_context(|| format!("cannot sign `{}`", self.name))?)
            } else {
                signature::add_if_missing(slice, &self.name)
            };
            is_changed |= signed.is_some();
            slices.push(signed.map_or(Cow::Borrowed(slice), Cow::Owned));
        }
        if is_changed { self.set_binary(universal::join(&slices)?) } else { Ok(()) }
    }

    /// Empty if the framework has no `Info.plist`.
    fn read_plist(&self) -> Result<Dictionary> {
        let path = format!("{}{}", self.version, self.resource_path("Info.plist"));
        let Some(file) = self.entries.get(&path) else { return Ok(Dictionary::new()) };
        property_list::read(file.open()?.reader).map_err(|why| {
            anyhow!(
                "the Info.plist of `{}.framework` is not a property list ({why}); \
                 write it again, or delete it to get a new one",
                self.name
            )
        })
    }

    fn resource_path(&self, name: &str) -> String {
        if self.version.is_empty() { name.to_owned() } else { format!("Resources/{name}") }
    }
}

fn is_in_signature(path: &RelPath) -> bool {
    path.as_str().split('/').any(|name| name == SIGNATURE_FOLDER)
}

/// Universal files are the same if their slices are, since each slice is signed by itself.
fn is_same(present: Option<&Content>, new: &Content) -> Result<bool> {
    let Some(present) = present else { return Ok(false) };
    let (present, new) = (present.read()?, new.read()?);
    Ok(BTreeSet::from_iter(universal::split(&present)?) == BTreeSet::from_iter(universal::split(&new)?))
}

/// The first folder such as `Versions/A/` that holds the binary `name`. Empty for a flat framework.
fn version_folder(entries: &Entries, name: &str) -> String {
    let folders = entries.iter().filter_map(|(path, _)| path.as_str().strip_suffix(name));
    let is_version =
        |folder: &&str| folder.starts_with("Versions/") && folder.ends_with('/') && folder.matches('/').count() == 2;
    folders.filter(is_version).min().unwrap_or_default().to_owned()
}

/// Two numbers, and a third unless it is zero.
fn apple_version(version: &Dotted) -> String {
    match [0, 1, 2].map(|index| version.part(index)) {
        [major, minor, 0] => format!("{major}.{minor}"),
        [major, minor, patch] => format!("{major}.{minor}.{patch}"),
    }
}

pub fn to_xml(mut plist: Dictionary) -> Result<Content> {
    plist.sort_keys();
    let mut xml = Vec::new();
    Value::from(plist).to_writer_xml(&mut xml)?;
    xml.push(b'\n');
    Ok(xml.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flat_and_versioned_frameworks_are_found_with_their_binaries() {
        let mut entries = Entries::new();
        for path in ["ios/A.framework/A", "mac/B.framework/Versions/C/B", "__MACOSX/D.framework/D"] {
            entries.add_bytes(rel(path).unwrap(), Vec::new()).unwrap();
        }
        let found: Vec<_> = Framework::all_in(&entries).iter().map(|(_, found)| found.install_name()).collect();
        assert_eq!(found, ["@rpath/A.framework/A", "@rpath/B.framework/Versions/C/B"]);
    }

    #[test]
    fn only_a_real_change_voids_the_signature() {
        let mut framework = Framework::new("A", Os::Macos);
        for path in ["Headers/a.h", "_CodeSignature/CodeResources", "Headers/a.h"] {
            framework.set(path, "old".to_owned().into()).unwrap();
        }
        assert!(framework.is_signed());
        framework.set("Headers/a.h", "new".to_owned().into()).unwrap();
        assert!(!framework.is_signed());
    }

    #[test]
    fn a_minimum_version_has_two_or_three_numbers() {
        let spelt = ["12", "12.0.0", "10.15.4"].map(|version| apple_version(&version.parse().unwrap()));
        assert_eq!(spelt, ["12.0", "12.0", "10.15.4"]);
    }
}
