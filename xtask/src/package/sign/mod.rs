//! Signs libraries with the matrix's commands, after their last edit and before their archive is written.
//!
//! `signable` finds what can be signed, `rules` chooses the commands, and `command` runs one. A signature holds the
//! time, so each result is kept and used again: the same input then gives the same bytes, as a resumed publish needs.

mod command;
mod rules;
mod signable;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::{
    rules::{Rules, check_ready},
    signable::Signable,
};
use crate::{
    formats::archive::Entries,
    recipe::matrix::SignedKind,
    util::{digest::Sha256, files::Scratch, progress::Progress},
};

pub(crate) struct Signer<'a> {
    /// The matrix's folder, where the commands run.
    pub folder: &'a Utf8Path,
    /// The folder that keeps what was signed. With none, each run signs anew.
    pub kept: Option<Utf8PathBuf>,
    /// It must last until the entries are written.
    pub scratch: &'a Utf8Path,
    pub progress: &'a dyn Progress,
}

impl Signer<'_> {
    /// Signs each library among `entries` that the rules have a command for.
    pub fn sign_all(&self, entries: &mut Entries, rules: &Rules<'_>) -> Result<()> {
        if rules.is_empty() {
            return Ok(());
        }
        for library in Signable::libraries_in(entries)? {
            self.sign(entries, &library.as_signed_by(rules), rules)?;
        }
        Ok(())
    }

    /// Replaces one file or folder among `entries` by its signed copy, if the rules have a command for its kind.
    pub fn sign(&self, entries: &mut Entries, signable: &Signable, rules: &Rules<'_>) -> Result<()> {
        if !rules.sign(signable.kind) {
            return Ok(());
        }
        let failed = || format!("cannot sign `{}`", signable.path);
        let commands = rules.on_this_host(signable.kind).with_context(failed)?;
        let signed = self.signed_copy(signable, &signable.files(entries)?, &commands).with_context(failed)?;
        signable.replace(entries, signed)
    }

    fn signed_copy(&self, signable: &Signable, unsigned: &Entries, commands: &Rules<'_>) -> Result<Entries> {
        let key = self.key(signable.kind, unsigned, commands)?;
        let kept = self.kept.as_ref().map(|folder| folder.join(format!("{}.tgz", hex::encode(&key.0[..16]))));
        // One that is absent or damaged is made again.
        if let Some(signed) = kept.as_ref().and_then(|file| Entries::read(file, self.scratch).ok())
            && signable.check_signed(&signed).is_ok()
        {
            self.progress.detail(&format!("`{}` was signed by an earlier run", signable.path));
            return Ok(signed);
        }

        self.progress.step(&format!("signing {}", signable.path));
        let work = Scratch::within(self.scratch)?;
        let file = signable.write(unsigned, &work.path().join("signed"))?;
        for rule in commands.iter() {
            command::run(rule, &file, self.folder, self.progress)?;
        }
        let signed = signable::read(&file)?;
        signable.check_signed(&signed)?;
        // Read back, so that this run packages just what a later one will.
        let archive = kept.unwrap_or_else(|| work.path().join("signed.tgz"));
        super::write(&signed, &archive)?;
        Entries::read(&archive, self.scratch)
    }

    fn key(&self, kind: SignedKind, unsigned: &Entries, commands: &Rules<'_>) -> Result<Sha256> {
        let mut hashes = Vec::new();
        for (path, content) in unsigned.iter() {
            hashes.push((path, Sha256::of(content.read()?)));
        }
        Sha256::of_value(&(kind, hashes, commands.identity(self.folder)?))
    }
}
