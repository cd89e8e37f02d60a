//! `publish`: checks a release folder, publishes it on GitHub, and then pushes its packages to npm and Maven.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{
    committed, pipeline,
    remote::{self, Remote},
};
use crate::{
    publish::{self, Candidate, Contents, GitHub, History, Job, Maven, MavenCredentials, Outcome, Pace, Registry},
    recipe::{
        matrix::{Matrix, NpmPublishing, ServerUrl},
        plan::Plan,
    },
    store::{dist::ReleaseFolder, downloads::Downloads},
    util::error::{describe, usage},
};

pub(crate) struct Options<'a> {
    pub remote: Remote<'a>,
    /// `None` for the commit that the workflow runs on, or else the one that is checked out.
    pub commit: Option<String>,
    pub allow_removed_exports: bool,
    pub takeover_after: Duration,
    pub contents: Contents,
    pub npm: RegistryChoice,
    pub maven: RegistryChoice,
}

/// Where the Unity packages go, or the Maven bundle.
pub(crate) enum RegistryChoice {
    AsInMatrix,
    Url(String),
    Nowhere,
}

/// One release folder, and how to publish it.
pub(crate) struct Publisher<'a> {
    pub matrix: &'a Matrix,
    pub plan: &'a Plan,
    pub folder: &'a ReleaseFolder,
    pub options: &'a Options<'a>,
    pub downloads: &'a Downloads<'a>,
}

impl Publisher<'_> {
    pub fn publish(&self) -> Result<Outcome> {
        let github = self.connect()?;
        let candidate = self.assemble()?;
        let options = self.github_options(self.committed_recipe()?);
        candidate.save()?;

        let npm = self.npm_settings()?;
        let registry = npm.as_ref().map(|npm| Registry::new(npm, &self.plan.folder, &candidate)).transpose()?;
        let maven = self.maven(self.maven_repository()?, &candidate, Pace::patient(self.options.remote.pace))?;
        // A published release cannot be changed, so a package that would be refused must be found first.
        if let Some(registry) = &registry {
            registry.check()?;
        }
        if let Some(maven) = &maven {
            maven.check()?;
        }

        let mut outcome = publish::publish_with(&self.job(&candidate, &options), &github, self.options.takeover_after)?;
        if let Some(registry) = &registry {
            let pushed = registry.push_all(self.downloads.progress);
            outcome.set_npm(pushed.with_context(|| format!("{} is published, but not on npm yet", outcome.tag))?);
        }
        if let Some(maven) = &maven {
            let unfinished = || format!("{} is published, but not in the Maven repository yet", outcome.tag);
            let published = || Ok(History::read(&github, &self.plan.publishing)?.releases());
            outcome.maven = Some(maven.push(&published).with_context(unfinished)?);
        }
        Ok(outcome)
    }

    /// Finds what [`Self::publish`] would do, and writes nothing.
    pub fn dry_run(&self) -> Result<Outcome> {
        let (npm, repository) = (self.npm_settings()?, self.maven_repository()?);
        let github = self.options.remote.dry_run_reader(&self.plan.publishing)?;
        let candidate = self.assemble()?;
        let warn = |error: &anyhow::Error| self.downloads.progress.warn(&describe(error));
        let options = self.github_options(self.committed_recipe().inspect_err(warn).unwrap_or_default());
        let mut outcome = publish::rehearse(&self.job(&candidate, &options), github.as_ref())?;
        if let Some(npm) = npm.filter(|npm| self.options.remote.may_reach(&npm.registry)) {
            match Registry::new(&npm, &self.plan.folder, &candidate)?.check() {
                Ok(planned) => outcome.set_npm(planned),
                Err(error) => warn(&error),
            }
        }
        let repository = repository.filter(|repository| self.options.remote.may_reach(repository));
        if let Some(maven) = self.maven(repository, &candidate, Pace::single_try())? {
            outcome.maven = maven.look().inspect_err(warn).ok();
        }
        Ok(outcome)
    }

    /// Checks the options and the token. Makes no request.
    pub(super) fn connect(&self) -> Result<GitHub<'_>> {
        if let Some(npm) = self.npm_settings()? {
            self.options.remote.require_reach(&npm.registry)?;
        }
        if let Some(repository) = self.maven_repository()? {
            self.options.remote.require_reach(&repository)?;
            MavenCredentials::from_environment()?;
        }
        self.options.remote.writer(&self.plan.publishing)
    }

    /// Whether the folder holds this release just as it is published.
    pub(super) fn is_published_as_built(&self, github: &GitHub) -> Result<bool> {
        // A folder that could not be published is not what was.
        let Ok(candidate) = self.assemble() else { return Ok(false) };
        publish::is_published(&self.job(&candidate, &publish::Options::default()), github)
    }

    /// The commit that has the recipe. `None` outside a git repository. Fails if any of the recipe is not committed.
    pub(super) fn committed_recipe(&self) -> Result<Option<String>> {
        committed::recipe(self.matrix, self.plan, self.folder)
    }

    pub(super) fn github_options(&self, committed: Option<String>) -> publish::Options {
        publish::Options {
            commit: self.options.commit.clone().or_else(|| remote::variable("GITHUB_SHA")).or(committed),
            allow_removed_exports: self.options.allow_removed_exports,
        }
    }

    fn job<'j>(&'j self, candidate: &'j Candidate, options: &'j publish::Options) -> Job<'j> {
        Job { candidate, settings: &self.plan.publishing, options, progress: self.downloads.progress }
    }

    fn assemble(&self) -> Result<Candidate> {
        let Remote { repo, api_url, .. } = &self.options.remote;
        let plan = remote::with_chosen_repo(self.plan, repo.as_ref(), api_url.as_deref())?;
        // Read again, because the recipe may have been edited while `release` was building.
        let matrix = Matrix::load(&self.matrix.file)?;
        pipeline::candidate(&matrix, &plan, self.folder, self.options.contents, self.downloads)
    }

    /// `None` with no repository, or if the release has no Android target.
    fn maven(&self, repository: Option<ServerUrl>, candidate: &Candidate, pace: Pace) -> Result<Option<Maven<'_>>> {
        let (Some(repository), Some(bundle)) = (repository, &self.plan.bundles.maven) else { return Ok(None) };
        let credentials = MavenCredentials::from_environment()?;
        if credentials.is_some() {
            self.options.remote.warn_if_in_the_clear(&repository, "password");
        }
        Maven::new(repository, credentials, candidate, bundle.version, pace, self.downloads.progress)
    }

    /// `None` if nothing is to be uploaded to one.
    fn maven_repository(&self) -> Result<Option<ServerUrl>> {
        let repository = match &self.options.maven {
            RegistryChoice::AsInMatrix => self.plan.publishing.maven.as_ref().map(|maven| maven.repository.clone()),
            RegistryChoice::Url(url) => Some(remote::parse("--maven-repository", url)?),
            RegistryChoice::Nowhere => None,
        };
        if repository.is_some() && self.plan.bundles.maven.is_none() {
            return Err(usage("there is nothing for Maven; add `bundles.maven` to the matrix, or pass --no-maven"));
        }
        Ok(repository)
    }

    /// `None` if nothing is to be pushed to npm.
    fn npm_settings(&self) -> Result<Option<NpmPublishing>> {
        let in_matrix = self.plan.publishing.npm.as_ref();
        let settings = match &self.options.npm {
            RegistryChoice::AsInMatrix => in_matrix.cloned(),
            RegistryChoice::Url(url) => Some(NpmPublishing {
                registry: remote::parse("--npm-registry", url)?,
                access: in_matrix.and_then(|npm| npm.access),
            }),
            RegistryChoice::Nowhere => None,
        };
        if settings.is_some() && self.plan.bundles.unity.is_none() {
            let advice = "there is no Unity package for npm; add `bundles.unity` to the matrix, or pass --no-npm";
            return Err(usage(advice));
        }
        Ok(settings)
    }
}
