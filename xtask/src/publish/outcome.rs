//! What a publish, or its rehearsal, reports.

use serde::Serialize;

use super::{Job, NpmOutcome, maven::MavenOutcome, npm::NpmOutcomes};
use crate::{formats::version::Release, store::dist::Asset};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Published,
    AlreadyPublished,
    DryRun,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub release: Release,
    pub tag: String,
    pub state: State,
    /// The release's page.
    pub url: Option<String>,
    /// No published release is higher. `None` in a dry run that did not see the server.
    pub latest: Option<bool>,
    /// The release whose exports this one's were compared with.
    pub previous: Option<Release>,
    pub assets: Vec<Asset>,
    /// The assets that this run sent.
    pub uploaded: Vec<String>,
    pub notes: String,
    /// The main Unity package.
    pub npm: Option<NpmOutcome>,
    /// Every Unity package, in the order of their pushes.
    pub(crate) npm_packages: Vec<NpmOutcome>,
    pub(crate) maven: Option<MavenOutcome>,
}

impl Outcome {
    pub(super) fn new(job: &Job, state: State) -> Self {
        Self {
            release: job.candidate.release().clone(),
            tag: job.settings.tag(job.candidate.release()),
            state,
            url: None,
            latest: None,
            previous: None,
            assets: job.candidate.files().iter().map(|file| file.asset.clone()).collect(),
            uploaded: Vec::new(),
            notes: String::new(),
            npm: None,
            npm_packages: Vec::new(),
            maven: None,
        }
    }

    pub(crate) fn set_npm(&mut self, NpmOutcomes { main, all }: NpmOutcomes) {
        (self.npm, self.npm_packages) = (Some(main), all);
    }
}
