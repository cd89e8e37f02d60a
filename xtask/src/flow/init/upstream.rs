//! Opens a new project's upstream, and reads its version, its licence and its Bazel.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use xshell::{Shell, cmd};

use crate::{
    formats::version::Upstream,
    host,
    recipe::{matrix::is_bazel_release, plan::Source},
    source,
    store::{dist::SourceId, downloads::Downloads},
    util::{
        error::usage,
        files::{self, Scratch},
        net::redact,
        progress::Progress,
        text,
    },
};

const DEFAULT_BAZEL: &str = "7.4.1";
const FIRST_VERSION: &str = "0.1.0";
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Files that may state the version, the most trusted first.
const VERSION_PATTERNS: [(&str, &str); 3] = [
    ("MODULE.bazel", r#"(?m)^module\([^)]*?\bversion\s*=\s*["']([^"']+)"#),
    ("CMakeLists.txt", r#"(?im)^\s*project\s*\([^)]*?\bVERSION\s+"?([0-9][^\s)"]*)"#),
    ("VERSION", r"\A\s*(\S+)"),
];

/// How the matrix names the source.
pub enum Pin {
    /// From the project's folder.
    Folder(String),
    Tag {
        url: String,
        template: String,
    },
    Commit {
        url: String,
        commit: String,
    },
}

pub struct Opened {
    pub tree: Utf8PathBuf,
    pub version: Upstream,
    pub pin: Pin,
    /// Holds `tree`, if that was fetched.
    _fetched: Option<Scratch>,
}

impl Opened {
    pub fn folder(
        given: Option<&Utf8Path>,
        version: Option<Upstream>,
        project: &Utf8Path,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let tree = match given {
            Some(given) if !given.is_dir() => {
                return Err(usage(format!(
                    "`{given}` is not a folder; name the upstream's tree, or give a URL with --git"
                )));
            }
            Some(given) => files::real(given)?,
            None if host::bazel::is_workspace(project) => project.to_owned(),
            None => project.join("upstream"),
        };
        let version = version.map_or_else(|| version_in(&tree, progress), Ok)?;
        Ok(Self { pin: Pin::Folder(relative(&tree, project)), tree, version, _fetched: None })
    }

    /// Takes the version's tag, or the newest release's. A repository with no such tags is pinned where it is now.
    pub fn git(given: &str, version: Option<Upstream>, project: &Utf8Path, downloads: &Downloads<'_>) -> Result<Self> {
        let local = Some(Utf8Path::new(given)).filter(|path| path.exists()).map(files::real).transpose()?;
        let url = match &local {
            Some(path) => match relative(path, project) {
                // The matrix knows a folder from a URL by its first dot.
                inside if path.starts_with(project) => format!("./{inside}"),
                outside => outside,
            },
            // The matrix is committed, so it gets no password.
            None if given.starts_with("http") => redact(given),
            None => given.to_owned(),
        };
        let reachable = local.map_or(given.to_owned(), Utf8PathBuf::into_string);
        let tagged = choose_tag(&source::tags(&reachable, ".".into())?, version.as_ref())?;
        let git_ref = tagged.as_ref().map_or("HEAD", |tagged| &tagged.tag).to_owned();
        let resolved = source::resolve(&Source::Git { url: reachable, git_ref: git_ref.clone() }, downloads)?;
        let scratch = Scratch::new()?;
        let tree = resolved.unpack(&scratch.path().join("source"), downloads)?;
        let (version, pin) = match (tagged, resolved.id) {
            (Some(Tagged { version, template, .. }), _) => (version, Pin::Tag { url, template }),
            (None, id) => {
                let commit = if let SourceId::Git { commit, .. } = id { commit } else { git_ref };
                (version.map_or_else(|| version_in(&tree, downloads.progress), Ok)?, Pin::Commit { url, commit })
            }
        };
        Ok(Self { tree, version, pin, _fetched: Some(scratch) })
    }

    /// What its module, or else its folder, is called.
    pub fn own_name(&self) -> String {
        let of_module = first_match(&self.tree.join("MODULE.bazel"), r#"(?m)^module\([^)]*?\bname\s*=\s*["']([^"']+)"#);
        of_module.unwrap_or_else(|| self.tree.file_name().unwrap_or_default().to_owned())
    }

    /// `LICENSE` comes before `COPYING`, and either before a longer name such as `LICENSE.md`.
    pub fn license_file(&self) -> Option<String> {
        let files = self.tree.read_dir_utf8().ok()?.flatten().filter(|entry| entry.path().is_file());
        let ranked = files.filter_map(|entry| {
            let name = entry.file_name().to_owned();
            let rank = ["LICENSE", "LICENCE", "COPYING", "UNLICENSE", "COPYRIGHT"]
                .iter()
                .position(|it| name.to_uppercase().starts_with(it))?;
            Some((rank, name.len(), name))
        });
        ranked.min().map(|(.., name)| name)
    }

    /// The release that its `.bazelversion` names, or else the default.
    pub fn bazel(&self, progress: &dyn Progress) -> String {
        let Some(word) = first_match(&self.tree.join(".bazelversion"), r"\A\s*(\S+)") else {
            return DEFAULT_BAZEL.to_owned();
        };
        if word.parse().is_ok_and(|version| is_bazel_release(&version)) {
            return word;
        }
        progress.warn(&format!(
            "the source's .bazelversion says `{word:.40}`, which is not one release, so the matrix pins \
             Bazel {DEFAULT_BAZEL}; change its `bazel` if that will not do"
        ));
        DEFAULT_BAZEL.to_owned()
    }
}

struct Tagged {
    tag: String,
    version: Upstream,
    template: String,
}

impl Tagged {
    fn read(tag: &str) -> Option<Self> {
        // The prefix may have digits of its own, as in `bzip2-1.0.8`.
        let starts = tag.match_indices(|c: char| c.is_ascii_digit()).map(|(start, _)| start);
        let (start, version) = starts.map(|at| (at, tag[at..].replace('_', ".").parse())).find(|it| it.1.is_ok())?;
        let placeholder = if tag[start..].contains('_') { "{version:_}" } else { "{version}" };
        let is_whole = !tag[..start].ends_with(|c: char| c.is_ascii_digit() || c == '.');
        is_whole.then_some(Self {
            tag: tag.to_owned(),
            version: version.ok()?,
            template: format!("{}{placeholder}", &tag[..start]),
        })
    }
}

/// The newest release is taken from the tags of the commonest form, since the others are of something else.
fn choose_tag(tags: &[String], wanted: Option<&Upstream>) -> Result<Option<Tagged>> {
    let all = Vec::from_iter(tags.iter().filter_map(|tag| Tagged::read(tag)));
    let form = |tagged: &Tagged| (tagged.template.clone(), tagged.version.scheme());
    let mut counts = BTreeMap::<_, usize>::new();
    all.iter().for_each(|tagged| *counts.entry(form(tagged)).or_default() += 1);
    let had_any = !all.is_empty();
    let fitting = all.into_iter().filter(|tagged| wanted.is_none_or(|wanted| *wanted == tagged.version));
    let chosen = fitting.max_by_key(|it| (counts[&form(it)], !it.version.is_prerelease(), it.version.clone()));
    match wanted.filter(|_| had_any && chosen.is_none()) {
        Some(wanted) => {
            Err(usage(format!("no tag names the version {wanted}; {}", text::suggest(&wanted.to_string(), tags))))
        }
        None => Ok(chosen),
    }
}

fn version_in(tree: &Utf8Path, progress: &dyn Progress) -> Result<Upstream> {
    let of_files =
        VERSION_PATTERNS.iter().filter_map(|(file, pattern)| first_match(&tree.join(file), pattern)?.parse().ok());
    // A module that is not released from its own repository says 0.0.0.
    let mut stated = of_files.filter(|version: &Upstream| version.parts().iter().any(|number| *number > 0));
    if let Some(version) = stated.next().or_else(|| Some(Tagged::read(&last_tag(tree)?)?.version)) {
        return Ok(version);
    }
    if tree.is_dir() {
        progress.warn(&format!(
            "the source states no version, so the matrix calls it {FIRST_VERSION}; --version names another"
        ));
    }
    FIRST_VERSION.parse().ok().context("the first version is a version")
}

fn last_tag(checkout: &Utf8Path) -> Option<String> {
    let sh = Shell::new().ok().filter(|_| checkout.join(".git").exists())?;
    Some(source::run_git(cmd!(sh, "git -C {checkout} describe --tags --abbrev=0")).ok()?.trim().to_owned())
}

fn first_match(file: &Utf8Path, pattern: &str) -> Option<String> {
    let text = files::read_text(file, MAX_FILE_BYTES).ok()?;
    Some(Regex::new(pattern).ok()?.captures(&text)?[1].to_owned())
}

/// With `/`, so that the matrix serves every host. A path on another drive stays as it is.
fn relative(path: &Utf8Path, from: &Utf8Path) -> String {
    for (climbs, ancestor) in from.ancestors().enumerate() {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            let parts: Vec<&str> = std::iter::repeat_n("..", climbs).chain(rest).collect();
            return if parts.is_empty() { ".".to_owned() } else { parts.join("/") };
        }
    }
    path.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_release_of_the_commonest_form_is_chosen() {
        let chosen = |tags: &str| {
            let tagged = choose_tag(&Vec::from_iter(tags.split(' ').map(str::to_owned)), None).unwrap()?;
            Some(format!("{} {}", tagged.template, tagged.version))
        };
        assert_eq!(chosen("v1.9.0 v1.10.0 v2.0.0-rc1 python-v9.0 fips-20250101").unwrap(), "v{version} 1.10.0");
        assert_eq!(chosen("curl-8_9_1 curl-8_10_0").unwrap(), "curl-{version:_} 8.10.0");
        assert_eq!(chosen("bzip2-1.0.8").unwrap(), "bzip2-{version} 1.0.8");
        assert_eq!(chosen("latest 1.2.3.4"), None);
    }
}
