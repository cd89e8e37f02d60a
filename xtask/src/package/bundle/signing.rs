//! Signs what a bundle has changed. A library that is just as its target left it keeps that signature.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{
    Bundling,
    library::{Form, Library},
};
use crate::{
    formats::{
        archive::{Content, Entries},
        binary::{
            BuildId, Machine,
            macho::{
                signature::{self, SignedBy},
                universal,
            },
        },
        platform::Os,
    },
    package::sign::{Rules, Signable, Signer},
    recipe::matrix::SignedKind,
    util::{digest::Sha256, files::RelPath},
};

/// What tells a library's code from another's, and whether it has been edited.
struct Code {
    /// No edit of Slipway's changes these.
    ids: BTreeSet<(Machine, Option<BuildId>)>,
    /// Of each slice, since signers differ in how they pad a universal file.
    hashes: BTreeSet<Sha256>,
    /// It is Apple code, signed with a key.
    has_key: bool,
}

impl Code {
    fn of(binary: &Content) -> Result<Self> {
        let read = binary.binary()?.map(|binary| binary.slices).unwrap_or_default();
        let bytes = binary.read()?;
        let slices = universal::split(&bytes)?;
        Ok(Self {
            ids: read.into_iter().map(|slice| (slice.machine, slice.build_id)).collect(),
            hashes: slices.iter().map(Sha256::of).collect(),
            has_key: slices.iter().any(|slice| signature::signed_by(slice) == Some(SignedBy::Key)),
        })
    }
}

impl Bundling<'_> {
    /// Signs the libraries among `entries`, which are made from this bundle's inputs.
    pub(super) fn sign_libraries(&self, entries: &mut Entries) -> Result<()> {
        let inputs = self.signable_inputs()?;
        if self.project.signing.is_empty() && !inputs.iter().any(|(_, code)| code.has_key) {
            return Ok(());
        }
        for library in Signable::libraries_in(entries)? {
            let binary = library.binary.as_ref().and_then(|path| entries.get(path.as_str()));
            let code = Code::of(binary.context("a library has no binary")?)?;
            let origins: Vec<_> = inputs.iter().filter(|(_, input)| !input.ids.is_disjoint(&code.ids)).collect();
            let rules = self.signing_rules(&Vec::from_iter(origins.iter().map(|(origin, _)| *origin)));
            let signable = library.as_signed_by(&rules);

            let of_targets = origins.iter().filter(|(origin, _)| !origin.target.is_empty());
            let signed_slices: BTreeSet<Sha256> = of_targets.flat_map(|(_, input)| input.hashes.clone()).collect();
            if code.hashes.is_subset(&signed_slices) && !signable.lacks_list_of_files(entries)? {
                continue;
            }
            if !rules.sign(signable.kind) && !code.has_key && origins.iter().any(|(_, input)| input.has_key) {
                self.progress.warn(&format!(
                    "`{}` had to be edited, so an ad hoc signature replaces the one made with a key; \
                     add `signing` for `{}` to the matrix",
                    library.path, library.kind
                ));
            }
            self.signer().sign(entries, &signable, &rules)?;
        }
        Ok(())
    }

    /// Signs the folder at `path`, which is made of `libraries`.
    pub(super) fn sign_xcframework(&self, entries: &mut Entries, path: RelPath, libraries: &[&Library]) -> Result<()> {
        self.signer().sign(entries, &Signable::xcframework(path), &self.signing_rules(libraries))
    }

    /// Whether an edited copy of this DLL will be signed.
    pub(super) fn signs_dll(&self, library: &Library) -> bool {
        self.signing_rules(&[library]).sign(SignedKind::Dll)
    }

    fn signing_rules(&self, libraries: &[&Library]) -> Rules<'_> {
        let release = &self.project.release;
        Rules::matching(&self.project.signing, |when| libraries.iter().any(|library| library.matches(when, release)))
    }

    fn signer(&self) -> Signer<'_> {
        let kept = self.signed_files.clone();
        Signer { folder: &self.project.folder, kept, scratch: self.scratch, progress: self.progress }
    }

    fn signable_inputs(&self) -> Result<Vec<(&Library, Code)>> {
        let mut inputs = Vec::new();
        for library in self.inputs.libraries.iter().filter(|library| library.dynamic) {
            let binary = match (&library.form, library.os) {
                (Form::File(file), Os::Macos | Os::Ios) => file,
                (Form::File(file), Os::Windows) if !self.project.signing.is_empty() => file,
                (Form::Framework(framework), _) => framework.binary()?,
                (_, Os::Windows | Os::Linux | Os::Android | Os::Macos | Os::Ios) => continue,
            };
            inputs.push((library, Code::of(binary)?));
        }
        Ok(inputs)
    }
}
