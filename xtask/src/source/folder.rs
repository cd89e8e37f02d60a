//! A folder as a source: listed by content, and never modified.

use anyhow::{Result, bail, ensure};
use camino::{Utf8DirEntry, Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use sha2::Digest as _;

use super::{
    content::{self, Fingerprint, Listing},
    edits::{EDITS_FOLDER, is_bazel_link},
    walk::{Found, Step, walk},
};
use crate::{
    cache::{Cache, TAG_FILE},
    digest::Sha256,
    dist, files,
    version::Release,
};

#[derive(Debug, Clone)]
pub struct Folder {
    pub root: Utf8PathBuf,
    pub listing: Listing,
}

impl Folder {
    /// A user's checkout, less what git, editors, Bazel and Slipway have put there.
    pub fn of_upstream(root: &Utf8Path, cache: &Cache) -> Result<Self> {
        let root = root.canonicalize_utf8()?;
        let set_aside = cache.root().join(EDITS_FOLDER).canonicalize_utf8().ok();
        let choose = |found: &Found| {
            let path = root.join(&found.path);
            let is_ours = Some(&path) == set_aside.as_ref() || is_output(&path, found);
            let is_personal = [".git", ".vscode", ".idea", ".DS_Store"].iter().any(|name| path.ends_with(name));
            if is_ours || is_personal || is_bazel_link(found) { Step::Skip } else { found.usual_step() }
        };
        let listing = list(&root, &choose, |name| match Fingerprint::of_path(&root.join(name))? {
            Fingerprint::Link(target) => link_inside(&root, name, target),
            file => Ok(file),
        })?;
        Ok(Self { root, listing })
    }

    /// A repository that Bazel fetched. Its links, which lead to other places in Bazel's cache, are followed.
    pub fn of_repository(root: &Utf8Path) -> Result<Self> {
        let choose = |found: &Found| match root.join(&found.path) {
            path if path.ends_with(".git") || is_bazel_link(found) => Step::Skip,
            path if path.is_dir() => Step::Enter,
            path if path.is_file() => Step::Keep,
            _ => Step::Skip,
        };
        let listing = list(root, &choose, |name| Fingerprint::of_path(&root.join(name).canonicalize_utf8()?))?;
        Ok(Self { root: root.to_owned(), listing })
    }

    /// Of names and contents. Modes are left out, as Windows has none.
    pub fn sha256(&self) -> Sha256 {
        Sha256::of(self.listing.iter().map(|(path, print)| format!("{} {path}\0", print.sha256())).collect::<String>())
    }

    pub fn copy_to(&self, copy: &Utf8Path) -> Result<()> {
        fs_err::create_dir_all(copy)?;
        self.listing.par_iter().try_for_each_init(
            || vec![0; 1 << 16],
            |buffer, (name, print)| {
                let (from, to) = (self.root.join(name), copy.join(name));
                content::make_parent(&to)?;
                if let Fingerprint::Link(target) = print {
                    return content::make_link(target, &to);
                }
                let mut copied = sha2::Sha256::new();
                content::store(&mut fs_err::File::open(&from)?, &to, print.mode(), buffer, |bytes| {
                    copied.update(bytes)
                })?;
                ensure!(
                    Sha256(copied.finalize().into()) == print.sha256(),
                    "`{from}` changed while Slipway was reading it; run again"
                );
                Ok(())
            },
        )
    }
}

fn list(
    root: &Utf8Path,
    choose: &(dyn Fn(&Found) -> Step + Sync),
    fingerprint: impl Fn(&str) -> Result<Fingerprint> + Sync,
) -> Result<Listing> {
    walk(root, choose)?.into_par_iter().map(|found| Ok((found.path.clone(), fingerprint(&found.path)?))).collect()
}

/// Respells a link so that it leads to the same place in a copy.
fn link_inside(root: &Utf8Path, name: &str, target: String) -> Result<Fingerprint> {
    if files::link_stays_inside(name, &target) {
        return Ok(Fingerprint::Link(target));
    }
    let path = root.join(name);
    let end = path.canonicalize_utf8().ok();
    let Some(inside) = end.as_deref().and_then(|end| end.strip_prefix(root).ok()) else {
        bail!("the link `{path}` leads out of the source, to `{target}`; remove it or put a copy in its place");
    };
    let parts: Vec<&str> = content::folders_of(name).map(|_| "..").chain(inside.iter()).collect();
    Ok(Fingerprint::Link(if parts.is_empty() { ".".to_owned() } else { parts.join("/") }))
}

/// Whether this is a tagged cache or belongs to a folder of releases, wherever `--out` put that.
fn is_output(path: &Utf8Path, found: &Found) -> bool {
    let name = path.file_name().unwrap_or_default();
    if name.starts_with(files::UNFINISHED) {
        return true;
    }
    if !found.metadata.is_dir() {
        return false;
    }
    let names_release = |name: &str| name.parse::<Release>().is_ok();
    let is_index =
        |entry: Utf8DirEntry| entry.file_name() == dist::SUMS || entry.file_name().ends_with(dist::TARGET_RECORD);
    path.join(TAG_FILE).exists()
        || name.strip_suffix(".rejected").is_some_and(names_release)
        || (names_release(name) && path.read_dir_utf8().is_ok_and(|entries| entries.flatten().any(is_index)))
}
