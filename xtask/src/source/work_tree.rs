//! The work tree that Bazel builds in, and the patched copies of its repositories.

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    folder::Folder,
    origin::{Origin, Resolved},
    overlay::{Changes, Overlay},
    slot, slot_lock,
    state::Holdings,
    survey::Survey,
    tree::Tree,
};
use crate::{
    cache::Area,
    dist::PatchRecord,
    files::Lock,
    matrix::{Name, Patch},
    net::Downloads,
    plan::Plan,
    text,
};

/// The folder, in a slot, of the patched repositories.
pub const REPOSITORIES: &str = "repos";

/// A private copy of the upstream. Other Slipway processes wait for it until it is dropped.
pub struct WorkTree {
    pub(super) tree: Tree,
    path: Utf8PathBuf,
    _lock: Lock,
}

impl WorkTree {
    /// Unpacks the source, or follows its changes. Which patches the tree has is open until [`Self::apply`].
    pub fn open(plan: &Plan, source: &Resolved, downloads: &Downloads) -> Result<Self> {
        let slot = slot(plan);
        let home = downloads.cache.open(Area::Trees)?.join(&slot);
        let lock = Lock::acquire(&slot_lock(&slot, downloads.cache), downloads.progress)?;
        let tree = Tree::open(&home, source.origin.clone(), downloads)?;
        Ok(Self { path: tree.state.root(), tree, _lock: lock })
    }

    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Makes the tree exactly the source and those patches that name no repository, or else changes nothing.
    pub fn apply(&mut self, patches: &[Patch], downloads: &Downloads) -> Result<Vec<PatchRecord>> {
        patch(&mut self.tree, &for_repository(patches, None), downloads)
    }

    /// As [`Self::apply`], but a tree that has these patches and a person's edits is left as it is.
    ///
    /// Returns the edited files.
    pub fn apply_keeping_edits(&mut self, patches: &[Patch], downloads: &Downloads) -> Result<Vec<String>> {
        let patches = for_repository(patches, None);
        let Outlook { changes, held, .. } = Outlook::of(&mut self.tree, &patches, downloads)?;
        if self.tree.has_assumed(&changes) {
            self.tree.adopt(&Holdings::new(), identify(&patches))?;
            return Ok(self.tree.state.edits(&held).into_keys().collect());
        }
        self.tree.assume(&changes, &held, identify(&patches), downloads).map(|()| Vec::new())
    }

    /// Fails if the tree was edited since it was patched. What Bazel built meanwhile must then not be kept.
    pub fn ensure_unedited(&mut self) -> Result<()> {
        let held = self.tree.state.survey()?;
        let edits = self.tree.state.edits(&held);
        ensure!(
            edits.is_empty(),
            "`{}` was edited during the build ({}); save the edits with `slipway patches new`, or build again without",
            self.path,
            text::some_of(edits.keys(), 5)
        );
        Ok(())
    }

    /// A copy of the repository that Bazel `fetched`, with those patches that name it.
    pub fn patch_repository(
        &self,
        name: &Name,
        fetched: &Utf8Path,
        patches: &[Patch],
        downloads: &Downloads,
    ) -> Result<(Utf8PathBuf, Vec<PatchRecord>)> {
        let mut tree = self.repository(name, fetched, downloads)?;
        let records = patch(&mut tree, &for_repository(patches, Some(name)), downloads)?;
        Ok((tree.state.root(), records))
    }

    pub(super) fn repository(&self, name: &Name, fetched: &Utf8Path, downloads: &Downloads) -> Result<Tree> {
        let home = self.tree.state.home.join(REPOSITORIES).join(&**name);
        Tree::open(&home, Origin::Folder(Folder::of_repository(fetched)?.into()), downloads)
    }
}

/// What some patches would change in the source, and what the tree holds now.
struct Outlook {
    changes: Changes,
    records: Vec<PatchRecord>,
    held: Holdings,
}

impl Outlook {
    /// The disk is surveyed while git works out the patches.
    fn of(tree: &mut Tree, patches: &[&Patch], downloads: &Downloads) -> Result<Self> {
        let mut overlay = Overlay::new(tree, downloads);
        let (survey, records) = std::thread::scope(|scope| {
            let survey = scope.spawn(|| Survey::take(&tree.state));
            let records = overlay.apply_all(patches.iter().copied());
            (survey.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), records)
        });
        Ok(Self { records: records?, changes: overlay.changes, held: survey?.record(&mut tree.state)? })
    }
}

fn patch(tree: &mut Tree, patches: &[&Patch], downloads: &Downloads) -> Result<Vec<PatchRecord>> {
    let Outlook { changes, records, held } = Outlook::of(tree, patches, downloads)?;
    tree.assume(&changes, &held, identify(patches), downloads)?;
    Ok(records)
}

/// The patches for one repository or, with `None`, for the upstream itself.
pub fn for_repository<'a>(patches: &'a [Patch], name: Option<&Name>) -> Vec<&'a Patch> {
    patches.iter().filter(|patch| patch.spec.repository.as_ref() == name).collect()
}

pub fn identify(patches: &[&Patch]) -> Vec<Name> {
    patches.iter().map(|patch| patch.id.clone()).collect()
}
