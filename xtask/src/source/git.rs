//! Runs git, and takes a git ref as a source. The ref's commit is exported once, and cached like a download.

use std::{collections::BTreeMap, process::Command};

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use xshell::{Shell, cmd};

use crate::{
    store::{cache::Area, downloads::Downloads},
    util::{
        digest::Sha256,
        files::{self, Lock, Scratch},
        net::redact,
    },
};

/// After the name of an annotated tag, this names the tag's commit.
const TAGGED_COMMIT: &str = "^{}";

/// Runs git without the variables that, in a git hook, would point it at the caller's repository.
pub fn output(command: impl Into<Command>) -> Result<std::process::Output> {
    let mut command: Command = command.into();
    for name in ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_DIFF_OPTS"] {
        command.env_remove(name);
    }
    command.env("LC_ALL", "C").output().context("cannot run `git`, which diffs and git sources need; install it")
}

/// A shell in which git sees no repository and no settings. Inside another repository, `git apply` would
/// skip every file and report success.
pub fn isolated_shell(folder: &Utf8Path) -> Result<Shell> {
    let sh = Shell::new()?;
    sh.change_dir(folder);
    for name in ["GIT_DIR", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "XDG_CONFIG_HOME"] {
        sh.set_var(name, folder.join("none"));
    }
    sh.set_var("GIT_CONFIG_COUNT", "0");
    sh.set_var("GIT_CONFIG_PARAMETERS", "");
    sh.set_var("GIT_ATTR_NOSYSTEM", "1");
    Ok(sh)
}

pub fn run(command: xshell::Cmd<'_>) -> Result<String> {
    let output = output(command)?;
    ensure!(output.status.success(), "{}", redact(String::from_utf8_lossy(&output.stderr).trim()));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The names of a repository's tags. `url` may be a path from `folder`.
pub fn tags(url: &str, folder: &Utf8Path) -> Result<Vec<String>> {
    let sh = Shell::new()?;
    sh.change_dir(folder);
    let listed = run(cmd!(sh, "git ls-remote --tags --refs -- {url}"))
        .with_context(|| format!("cannot list the tags of {} (check `upstream.git`)", redact(url)))?;
    Ok(listed.lines().filter_map(|line| Some(line.split_once("\trefs/tags/")?.1.to_owned())).collect())
}

/// The commit that `git_ref` names now or, offline, that it named when it was last fetched.
pub fn resolve(url: &str, git_ref: &str, downloads: &Downloads) -> Result<String> {
    if is_commit(git_ref) {
        return Ok(git_ref.to_ascii_lowercase());
    }
    let shown = redact(url);
    let name = format!("{}.ref", Sha256::of(format!("{shown}\n{git_ref}")));
    let last_commit_file = downloads.cache.open(Area::Downloads)?.join(name);
    if downloads.offline {
        let commit = std::fs::read_to_string(last_commit_file).unwrap_or_default();
        ensure!(is_commit(&commit), "`{git_ref}` of {shown} is not in the cache; run once without --offline");
        return Ok(commit);
    }
    let sh = Shell::new()?;
    let tagged_commit = format!("{git_ref}{TAGGED_COMMIT}");
    let listed = run(cmd!(sh, "git ls-remote -- {url} {git_ref} {tagged_commit}"))
        .with_context(|| format!("cannot reach {shown} (--offline uses what was fetched before)"))?;
    let Some(commit) = find_commit(&listed, git_ref) else {
        bail!("{shown} has no tag or branch `{git_ref}`; check the name, or give all 40 digits of a commit");
    };
    if !tar_hash_file(commit, downloads).exists() {
        export(url, commit, downloads)?;
    }
    files::write(&last_commit_file, commit)?;
    Ok(commit.to_owned())
}

fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Finds a ref in what `git ls-remote` printed. As in git, a tag comes before a branch of the same name.
fn find_commit<'a>(listed: &'a str, git_ref: &str) -> Option<&'a str> {
    let ids: BTreeMap<&str, &str> =
        listed.lines().filter_map(|line| line.split_once('\t')).map(|(id, name)| (name, id)).collect();
    for prefix in ["", "refs/", "refs/tags/", "refs/heads/"] {
        for suffix in [TAGGED_COMMIT, ""] {
            if let Some(id) = ids.get(format!("{prefix}{git_ref}{suffix}").as_str()) {
                return Some(id);
            }
        }
    }
    None
}

/// A tar of the commit's files.
pub fn export(url: &str, commit: &str, downloads: &Downloads) -> Result<Utf8PathBuf> {
    let folder = downloads.cache.open(Area::Downloads)?;
    let hash_file = tar_hash_file(commit, downloads);
    let _lock = Lock::acquire(&hash_file.with_extension("lock"), downloads.progress)?;
    if let Ok(sha256) = std::fs::read_to_string(&hash_file).unwrap_or_default().parse::<Sha256>() {
        let cached = folder.join(sha256.to_string());
        if Sha256::of_file(&cached).is_ok_and(|found| found == sha256) {
            return Ok(cached);
        }
    }
    let shown = redact(url);
    ensure!(!downloads.offline, "commit {commit} of {shown} is not in the cache; run once without --offline");
    downloads.progress.step(&format!("fetching commit {commit:.12} of {shown}"));
    let scratch = Scratch::within(&folder)?;
    let tar = scratch.path().join("source.tar");
    fetch(url, commit, &scratch.path().join("clone"), &tar)
        .with_context(|| format!("cannot fetch commit {commit} of {shown}"))?;
    let sha256 = Sha256::of_file(&tar)?;
    let path = folder.join(sha256.to_string());
    files::rename(&tar, &path)?;
    files::write(&hash_file, sha256.to_string())?;
    Ok(path)
}

/// The file that holds the hash of a commit's tar.
fn tar_hash_file(commit: &str, downloads: &Downloads) -> Utf8PathBuf {
    downloads.cache.path(Area::Downloads).join(format!("{commit}.files"))
}

fn fetch(url: &str, commit: &str, clone: &Utf8Path, tar: &Utf8Path) -> Result<()> {
    let sh = Shell::new()?;
    sh.set_var("GIT_DIR", clone);
    run(cmd!(sh, "git init --quiet --bare"))?;
    // A project may leave its Bazel files out of its archives.
    files::write(&clone.join("info").join("attributes"), "* -export-ignore\n")?;
    run(cmd!(sh, "git fetch --quiet --no-tags --depth=1 -- {url} {commit}"))?;
    run(cmd!(sh, "git -c core.autocrlf=false -c core.eol=lf archive --format=tar --prefix=source/ -o {tar} {commit}"))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ref_names_a_tags_commit_before_a_branch() {
        let listed = "branch\trefs/heads/v1\ntag\trefs/tags/v1\ntagged\trefs/tags/v1^{}\nother\trefs/heads/old/v2\n";
        let found = ["v1", "heads/v1", "v2"].map(|git_ref| find_commit(listed, git_ref));
        assert_eq!(found, [Some("tagged"), Some("branch"), None]);
    }
}
