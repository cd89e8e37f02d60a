//! A folder as a source: listed by content, and never modified.

use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::{
    content::{self, Fingerprint, Listing},
    ignored::{is_bazel_link, is_cache, is_personal},
    own_files::OwnFiles,
    walk::{Found, Step, walk},
};
use crate::util::{digest::Sha256, files};

#[derive(Debug, Clone)]
pub struct Folder {
    pub root: Utf8PathBuf,
    pub listing: Listing,
}

impl Folder {
    /// A user's checkout, less what git, editors, Bazel and Slipway have put there.
    pub fn of_upstream(root: &Utf8Path, own_files: &OwnFiles) -> Result<Self> {
        let root = root.canonicalize_utf8()?;
        let choose = |found: &Found| {
            let path = root.join(&found.path);
            // A cache is not copied either, so no build reads it.
            let is_ours = own_files.includes(&path, found) || is_cache(&path, found);
            if is_ours || is_personal(found.name()) || is_bazel_link(found) { Step::Skip } else { found.usual_step() }
        };
        let fingerprint = |path: &str| match Fingerprint::of_path(&root.join(path))? {
            Fingerprint::Link(target) => relative_target(&root, path, target).map(Fingerprint::Link),
            file => Ok(file),
        };
        let listing = list(walk(&root, &choose)?, fingerprint)?;
        Ok(Self { root, listing })
    }

    /// A repository that Bazel fetched. Its links, which lead to other places in Bazel's cache, are followed.
    pub fn of_repository(root: &Utf8Path) -> Result<Self> {
        Self::of_repository_without(root, |_, _| false)
    }

    /// As [`Self::of_repository`], less the paths that `is_left_out` picks.
    pub fn of_repository_without(
        root: &Utf8Path,
        is_left_out: impl Fn(&Utf8Path, &Found) -> bool + Sync,
    ) -> Result<Self> {
        let fingerprint = |path: &str| Fingerprint::of_path(&root.join(path).canonicalize_utf8()?);
        Ok(Self { root: root.to_owned(), listing: list(Self::repository_files(root, is_left_out)?, fingerprint)? })
    }

    pub fn repository_files(
        root: &Utf8Path,
        is_left_out: impl Fn(&Utf8Path, &Found) -> bool + Sync,
    ) -> Result<Vec<Found>> {
        let choose = |found: &Found| match root.join(&found.path) {
            path if is_left_out(&path, found) => Step::Skip,
            _ if found.name() == ".git" || is_bazel_link(found) => Step::Skip,
            path if path.is_dir() => Step::Enter,
            path if path.is_file() => Step::Keep,
            _ => Step::Skip,
        };
        walk(root, &choose)
    }

    /// Of names and contents. Modes are left out, as Windows has none.
    pub fn sha256(&self) -> Sha256 {
        let entries = self.listing.iter().map(|(path, fingerprint)| format!("{} {path}\0", fingerprint.sha256()));
        Sha256::of(entries.collect::<String>())
    }

    pub fn copy_to(&self, copy: &Utf8Path) -> Result<()> {
        fs_err::create_dir_all(copy)?;
        self.listing
            .par_iter()
            .try_for_each(|(path, listed)| copy_file(&self.root.join(path), &copy.join(path), listed))
    }
}

fn copy_file(from: &Utf8Path, to: &Utf8Path, listed: &Fingerprint) -> Result<()> {
    content::make_parent(to)?;
    if let Fingerprint::Link(target) = listed {
        return content::make_link(target, to);
    }
    let copied = content::write_from(&mut fs_err::File::open(from)?, to, listed.mode())?;
    ensure!(copied == *listed, "`{from}` changed while Slipway was reading it; run again");
    Ok(())
}

fn list(files: Vec<Found>, fingerprint: impl Fn(&str) -> Result<Fingerprint> + Sync) -> Result<Listing> {
    let entry = |found: Found| fingerprint(&found.path).map(|fingerprint| (found.path, fingerprint));
    files.into_par_iter().map(entry).collect()
}

/// The target of the link at `path`, spelt so that it leads to the same place in a copy of the folder.
fn relative_target(root: &Utf8Path, path: &str, target: String) -> Result<String> {
    if files::link_stays_inside(path, &target) {
        return Ok(target);
    }
    let link = root.join(path);
    let destination = link.canonicalize_utf8().ok();
    let Some(from_root) = destination.as_deref().and_then(|destination| destination.strip_prefix(root).ok()) else {
        bail!("the link `{link}` leads out of the source, to `{target}`; remove it or put a copy in its place");
    };
    let up_to_root = content::folders_of(path).map(|_| "..");
    let parts: Vec<&str> = up_to_root.chain(from_root.iter()).collect();
    Ok(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}
