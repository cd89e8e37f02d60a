//! The options that choose a release, its targets and its source.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    formats::{platform::Profile, version::Release},
    recipe::{
        matrix::Matrix,
        plan::{Plan, Request, SourceOverride},
    },
    store::dist::ReleaseFolder,
    util::files,
};

#[derive(Clone, Default, clap::Args)]
pub struct Selection {
    /// Which targets. Repeatable; commas and `*` work
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    pub targets: Vec<String>,
    /// The release: 2.19.0, v2.19.0 or 2.19.0-p1 [default: the matrix's]
    #[arg(long, value_name = "V")]
    pub version: Option<Release>,
    /// `release` or `debug`
    #[arg(long, default_value = "release")]
    pub profile: Profile,
    /// Use this upstream tree instead of the pinned source. It is never modified
    #[arg(long, value_name = "DIR", value_parser = existing_folder)]
    pub source: Option<Utf8PathBuf>,
    /// Use this tag, branch or commit of `upstream.git` instead of the pinned source
    #[arg(long = "ref", value_name = "REF", conflicts_with = "source")]
    pub git_ref: Option<String>,
    /// The folder of releases [default: `dist` beside the matrix]
    #[arg(long, value_name = "DIR", value_parser = folder)]
    pub out: Option<Utf8PathBuf>,
}

/// A folder that need not exist yet.
pub fn folder(text: &str) -> Result<Utf8PathBuf, String> {
    match Utf8Path::new(text).ancestors().find(|part| part.is_file()) {
        Some(file) => Err(format!("`{file}` is a file; name a folder")),
        None => Ok(text.into()),
    }
}

fn existing_folder(text: &str) -> Result<Utf8PathBuf, &'static str> {
    Some(Utf8PathBuf::from(text))
        .filter(|path| path.is_dir())
        .ok_or("it is not a folder; name the top of the upstream's tree")
}

impl Selection {
    /// The request, with nothing known of this host's tools.
    pub fn request(&self) -> Result<Request> {
        let folder = self.source.as_deref().map(files::absolute).transpose()?;
        Ok(Request {
            release: self.version.clone(),
            targets: self.targets.clone(),
            profile: self.profile,
            source: folder.map(SourceOverride::Folder).or(self.git_ref.clone().map(SourceOverride::GitRef)),
            ..Request::default()
        })
    }

    /// The plan that any host would make.
    pub fn plan(&self, matrix: &Matrix) -> Result<Plan> {
        crate::recipe::plan::plan(matrix, &self.request()?)
    }

    pub fn release_folder(&self, plan: &Plan) -> ReleaseFolder {
        let out = self.out.clone().unwrap_or_else(|| plan.folder.join("dist"));
        ReleaseFolder::new(&out, &plan.name, &plan.release)
    }
}
