//! Uploads the Maven bundle to a repository, file by file.
//!
//! No tool sees a version before its POM is there. So each AAR goes before its POM, and each artifact after those that
//! it depends on: wherever a run stops, all that can be resolved is whole.

mod client;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use self::client::Client;
pub(crate) use self::client::MavenCredentials;
use super::{Candidate, Pace};
use crate::{
    formats::{
        archive::Entries,
        maven::{self, Coordinates, Pom},
        version::Release,
    },
    recipe::matrix::{BundleKind, ServerUrl, VersionSpelling},
    util::{files::Scratch, order, progress::Progress},
};

/// What is, or is to be, in the repository.
#[derive(Debug, Serialize)]
pub(crate) struct MavenOutcome {
    pub repository: ServerUrl,
    /// In the order of their uploads.
    pub artifacts: Vec<ArtifactOutcome>,
}

#[derive(Debug, Serialize)]
pub(crate) struct ArtifactOutcome {
    pub coordinates: String,
    /// The files that this run sent, or would send. None if the repository has them all.
    pub files: Vec<String>,
}

/// A release's Maven bundle, and the repository that it is bound for.
pub(crate) struct Maven<'a> {
    client: Client<'a>,
    files: Entries,
    /// Each after those that it depends on.
    artifacts: Vec<Coordinates>,
    spelling: VersionSpelling,
    progress: &'a dyn Progress,
    /// Holds `files`.
    _unpacked: Scratch,
}

/// What to do about a file that the repository lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Missing {
    List,
    Upload,
}

impl<'a> Maven<'a> {
    /// `None` if the release has no Maven bundle. Makes no request.
    pub fn new(
        repository: ServerUrl,
        credentials: Option<MavenCredentials>,
        candidate: &Candidate,
        spelling: VersionSpelling,
        pace: Pace,
        progress: &'a dyn Progress,
    ) -> Result<Option<Self>> {
        let Some(zip) = candidate.bundle(BundleKind::Maven).pop() else { return Ok(None) };
        let unpacked = Scratch::new()?;
        let files = Entries::read(&zip.path, unpacked.path())?;
        let artifacts = artifacts_in(&files).with_context(|| format!("cannot read `{}`", zip.asset.name))?;
        let client = Client::new(repository, credentials, pace, progress)?;
        Ok(Some(Self { client, files, artifacts, spelling, progress, _unpacked: unpacked }))
    }

    /// Reads what the repository holds. Fails if it has any artifact's version with other content.
    pub fn look(&self) -> Result<MavenOutcome> {
        self.visit(Missing::List)
    }

    /// As [`Self::look`], but also fails if the repository would take no upload from this user.
    ///
    /// Only an upload can tell. It sends a checksum of a list of versions, which any server lets a later run replace.
    pub fn check(&self) -> Result<()> {
        let has_all = self.look()?.artifacts.iter().all(|artifact| artifact.files.is_empty());
        let Some(own) = self.artifacts.first().filter(|_| !has_all) else { return Ok(()) };
        let list = self.held_metadata(own)?.0.unwrap_or_default();
        let checksum = maven::checksums(&own.metadata_file(), &list).into_iter().next();
        checksum.map_or(Ok(()), |(path, sum)| self.client.offer(&path, sum.as_bytes()))
    }

    /// `published` asks which releases there are, any of which another run may be uploading now.
    pub fn push(&self, published: &dyn Fn() -> Result<Vec<Release>>) -> Result<MavenOutcome> {
        let outcome = self.visit(Missing::Upload)?;
        for (own, sent) in self.artifacts.iter().zip(&outcome.artifacts) {
            if !sent.files.is_empty() {
                self.restore_lost_versions(own, published)?;
            }
        }
        Ok(outcome)
    }

    /// No server lets a write depend on what was read, so this run's list may have replaced another run's.
    ///
    /// That run had uploaded its POM by then. So each run, after its last write, lists every version that has a POM.
    fn restore_lost_versions(&self, own: &Coordinates, published: &dyn Fn() -> Result<Vec<Release>>) -> Result<()> {
        const MAX_ROUNDS: usize = 20;
        for _ in 0..MAX_ROUNDS {
            let versions: Vec<String> = published()?.iter().map(|release| self.spelling.of(release)).collect();
            let listed = self.held_metadata(own)?.1;
            let mut has_written = false;
            for version in versions.into_iter().filter(|version| !listed.contains(version)) {
                let other = Coordinates { version, ..own.clone() };
                if self.client.get(&other.file("pom"), 0)?.is_some() {
                    has_written |= !self.visit_metadata(&other, Missing::Upload)?.is_empty();
                }
            }
            // The checksums too may be the other run's.
            if !has_written && self.visit_metadata(own, Missing::Upload)?.is_empty() {
                return Ok(());
            }
        }
        bail!("`{}` keeps changing in {}; run this again", own.metadata_file(), self.client.repository)
    }

    /// The artifact's list of versions, if it has one, and the versions in it.
    fn held_metadata(&self, own: &Coordinates) -> Result<(Option<Vec<u8>>, Vec<String>)> {
        const MAX_BYTES: usize = 1_000_000;
        let path = own.metadata_file();
        let held = self.client.get(&path, MAX_BYTES)?;
        let versions = held.as_deref().map(versions_in).transpose().with_context(|| {
            format!("cannot read `{path}` in {}; correct it or delete it there", self.client.repository)
        })?;
        Ok((held, versions.unwrap_or_default()))
    }

    fn visit(&self, missing: Missing) -> Result<MavenOutcome> {
        let mut artifacts = Vec::new();
        for own in &self.artifacts {
            let mut files = self.visit_file(own, "aar", missing)?;
            files.extend(self.visit_file(own, "pom", missing)?);
            files.extend(self.visit_metadata(own, missing)?);
            artifacts.push(ArtifactOutcome { coordinates: own.to_string(), files });
        }
        Ok(MavenOutcome { repository: self.client.repository.clone(), artifacts })
    }

    /// Returns the paths that the repository lacked, of the file and its checksums.
    fn visit_file(&self, own: &Coordinates, extension: &str, missing: Missing) -> Result<Vec<String>> {
        let path = own.file(extension);
        let bytes = self.files.get(&path).with_context(|| format!("the Maven bundle has no `{path}`"))?.read()?;
        let held = self.client.get(&path, bytes.len())?;
        ensure!(
            held.as_ref().is_none_or(|held| *held == bytes),
            "{} has {own} with other content (`{path}`), and Maven's users never fetch a version again; release the next -pN",
            self.client.repository
        );
        let mut lacked = Vec::new();
        if held.is_none() {
            if missing == Missing::Upload {
                self.progress.step(&format!("uploading {path} to {}", self.client.repository));
                self.client.put(&path, &bytes, |held| held == bytes)?;
            }
            lacked.push(path.clone());
        }
        lacked.extend(self.visit_checksums(&path, &bytes, missing)?);
        Ok(lacked)
    }

    /// Adds the version to the artifact's list. Some servers keep that list themselves, and have it already.
    fn visit_metadata(&self, own: &Coordinates, missing: Missing) -> Result<Vec<String>> {
        let (path, (held, versions)) = (own.metadata_file(), self.held_metadata(own)?);
        if let Some(held) = held.filter(|_| versions.contains(&own.version)) {
            return self.visit_checksums(&path, &held, missing);
        }
        let mut bytes = maven::metadata(own, &versions).into_bytes();
        if missing == Missing::Upload {
            let lists_it = |held: &[u8]| versions_in(held).is_ok_and(|versions| versions.contains(&own.version));
            bytes = self.client.put(&path, &bytes, lists_it)?;
        }
        Ok([vec![path.clone()], self.visit_checksums(&path, &bytes, missing)?].concat())
    }

    /// A wrong checksum counts as missing. Some servers work the checksums out themselves.
    fn visit_checksums(&self, path: &str, bytes: &[u8], missing: Missing) -> Result<Vec<String>> {
        const MAX_BYTES: usize = 1000;
        let mut lacked = Vec::new();
        for (path, sum) in maven::checksums(path, bytes) {
            // Some tools write the file's name after the sum.
            let states_it = |held: &[u8]| held.trim_ascii().to_ascii_lowercase().starts_with(sum.as_bytes());
            if self.client.get(&path, MAX_BYTES)?.is_some_and(|held| states_it(&held)) {
                continue;
            }
            if missing == Missing::Upload {
                self.client.put(&path, sum.as_bytes(), states_it)?;
            }
            lacked.push(path);
        }
        Ok(lacked)
    }
}

fn versions_in(metadata: &[u8]) -> Result<Vec<String>> {
    maven::versions_in(&encoding_rs::UTF_8.decode(metadata).0)
}

/// Each after those that it depends on.
fn artifacts_in(files: &Entries) -> Result<Vec<Coordinates>> {
    let mut poms = Vec::new();
    for (_, pom) in files.iter().filter(|(path, _)| path.as_str().ends_with(".pom")) {
        poms.push(Pom::read(&String::from_utf8(pom.read()?)?)?);
    }
    let depends_on = |own: &Coordinates, other: &Coordinates| {
        poms.iter().any(|pom| pom.coordinates == *own && pom.dependencies.contains(other))
    };
    Ok(order::dependencies_first(poms.iter().map(|pom| pom.coordinates.clone()).collect(), depends_on)?)
}
