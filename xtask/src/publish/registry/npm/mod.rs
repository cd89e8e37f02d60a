//! Pushes the Unity packages to an npm registry, through the npm client and with its credentials.

mod client;
mod trusted;

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde_json::{Value, json};

use self::client::Npm;
use super::{Kind, Registry, Report, Shipment};
use crate::{
    formats::{archive::Entries, version::Release},
    recipe::matrix::{BundleKind, NpmAccess, ServerUrl},
    util::{
        files::{self, Scratch},
        progress::Progress,
    },
};

pub const KIND: Kind = Kind {
    title: "npm",
    address_option: "npm-registry",
    skip_option: "no-npm",
    bundle: BundleKind::Unity,
    address: |settings| Some(&settings.npm.as_ref()?.registry),
    has_secret: || Ok(false),
    open,
    unused: || json!({ "npm": null, "npm_packages": [] }),
};

/// One package that is, or is to be, in the registry.
#[derive(Serialize)]
struct Outcome<'a> {
    registry: &'a ServerUrl,
    name: String,
    version: String,
    /// `None` if the registry has this very tarball already.
    dist_tag: Option<String>,
}

/// A release's Unity packages, and the registry that they are bound for.
struct Packages<'a> {
    registry: &'a ServerUrl,
    access: Option<NpmAccess>,
    npm: Npm<'a>,
    /// Each after those that it depends on, as the bundle's record lists them.
    tarballs: Vec<Utf8PathBuf>,
    /// The main package's place among them.
    main: usize,
    progress: &'a dyn Progress,
}

fn open<'a>(shipment: &Shipment<'a>) -> Result<Option<Box<dyn Registry + 'a>>> {
    let Shipment { address, plan, candidate, progress, .. } = *shipment;
    let packages = candidate.bundle(KIND.bundle);
    let main_name = format!("{}-{}-unity.tgz", plan.name, plan.release);
    Ok(Some(Box::new(Packages {
        registry: address,
        access: plan.publishing.npm.as_ref().and_then(|npm| npm.access),
        main: packages.iter().position(|file| file.asset.name == main_name).context(
            "there is no Unity package to push to npm; switch on `bundles.unity` in the matrix, or pass --no-npm",
        )?,
        tarballs: packages.iter().map(|file| files::absolute(&file.path)).collect::<Result<_>>()?,
        npm: Npm::find(address, &plan.folder)?,
        progress,
    })))
}

impl Registry for Packages<'_> {
    fn rehearse(&self) -> Result<Report> {
        self.for_each(|tarball| {
            let outcome = self.look_for(tarball)?;
            if outcome.dist_tag.is_some() {
                self.check_may_push(&outcome.name, tarball)?;
            }
            Ok(outcome)
        })
    }

    fn check(&self) -> Result<()> {
        self.rehearse().map(drop)
    }

    /// Stops at the first failure, so that the registry never has a package without its dependencies.
    fn push(&self, _published: &dyn Fn() -> Result<Vec<Release>>) -> Result<Report> {
        self.for_each(|tarball| {
            let outcome = self.look_for(tarball)?;
            if let Outcome { registry, name, version, dist_tag: Some(tag) } = &outcome {
                self.progress.step(&format!("pushing {name}@{version} to {registry} as `{tag}`"));
                if let Err(refusal) = self.npm.publish(tarball, name, tag, self.access) {
                    // Another run of the same build may have pushed it first.
                    return self.look_for(tarball).ok().filter(|now| now.dist_tag.is_none()).ok_or(refusal);
                }
            }
            Ok(outcome)
        })
    }
}

impl<'a> Packages<'a> {
    fn check_may_push(&self, name: &str, tarball: &Utf8Path) -> Result<()> {
        let (registry, manifest) = (self.registry, &package_json(tarball)?);
        ensure!(
            matches!(manifest["private"], Value::Null | Value::Bool(false)),
            "npm refuses {name}, whose package.json has \"private\"; remove that key, or pass --no-npm"
        );
        ensure!(
            self.access != Some(NpmAccess::Restricted) || name.starts_with('@'),
            "npm cannot restrict {name}, which has no scope; remove `publish.npm.access` from the matrix"
        );
        if trusted::is_possible() {
            if let Some(problem) = trusted::problem_with(manifest)
                && self.npm.is_logged_out()?
            {
                bail!("npm is not logged in to {registry}, and trusted publishing would refuse {name}: {problem}");
            }
        } else if self.npm.cannot_push(tarball)? {
            let log_in = || format!("run `npm login --registry {registry}/`, or pass --no-npm");
            bail!("npm is not logged in to {registry}; {}", trusted::advice(name).unwrap_or_else(log_in));
        }
        Ok(())
    }

    fn for_each(&self, step: impl Fn(&Utf8Path) -> Result<Outcome<'a>>) -> Result<Report> {
        let all: Vec<Outcome<'_>> = self.tarballs.iter().map(|tarball| step(tarball)).collect::<Result<_>>()?;
        let line = |Outcome { registry, name, version, dist_tag }: &Outcome<'_>| match dist_tag {
            None => format!("npm: {registry} has {name}@{version} already"),
            Some(tag) => format!("npm: {name}@{version} to {registry}, with the dist-tag `{tag}`"),
        };
        let json = json!({ "npm": all[self.main], "npm_packages": all });
        Ok(Report { json, lines: all.iter().map(line).collect() })
    }

    fn look_for(&self, tarball: &Utf8Path) -> Result<Outcome<'a>> {
        let package = self.npm.describe(tarball)?;
        let (name, version) = (package.name, package.version);
        let registry = self.registry;
        let versions = self.npm.versions(&name)?;
        if !versions.contains(&version) {
            let dist_tag = dist_tag(&version.parse().map_err(anyhow::Error::msg)?, &versions);
            return Ok(Outcome { registry, name, version, dist_tag: Some(dist_tag) });
        }
        ensure!(
            self.npm.shasum(&name, &version)? == Some(package.shasum),
            "{registry} has {name}@{version} with other content, and npm never replaces a version; release the next -pN"
        );
        Ok(Outcome { registry, name, version, dist_tag: None })
    }
}

fn package_json(tarball: &Utf8Path) -> Result<Value> {
    let scratch = Scratch::new()?;
    let entries = Entries::read(tarball, scratch.path())?;
    let missing = || format!("`{tarball}` has no package.json; run `slipway bundle unity` again");
    Ok(serde_json::from_slice(&entries.get("package/package.json").with_context(missing)?.read()?)?)
}

/// npm moves a tag to whatever was pushed last, so only the highest version may be pushed as `latest`.
///
/// An `ordered` number reads as a release too, so both spellings of a version are compared in Slipway's order.
fn dist_tag(version: &Release, existing: &[String]) -> String {
    let line = |release: &Release| (release.upstream.semver().major, release.upstream.semver().minor);
    let is_above = |other: &Release| other > version && !other.upstream.is_prerelease();
    let higher: Vec<Release> = existing.iter().filter_map(|text| text.parse().ok()).filter(is_above).collect();
    let (major, minor) = line(version);
    if version.upstream.is_prerelease() {
        "next".to_owned()
    } else if higher.is_empty() {
        "latest".to_owned()
    } else if higher.iter().all(|other| line(other) != (major, minor)) {
        format!("line-{major}.{minor}")
    } else {
        "superseded".to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_highest_version_is_latest() {
        let existing = ["2.18.101", "2.19.102", "2.20.100-rc.100", "nightly"].map(str::to_owned);
        let tag_of = |version: &str| dist_tag(&version.parse().unwrap(), &existing);
        assert_eq!([tag_of("2.19.110"), tag_of("2.18.102"), tag_of("2.19.101")], ["latest", "line-2.18", "superseded"]);
        assert_eq!(tag_of("2.20.100-rc.200"), "next");
    }
}
