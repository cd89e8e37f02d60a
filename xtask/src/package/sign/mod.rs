//! Signs libraries with the matrix's commands, after their last edit and before their archive is written.
//!
//! `signable` finds what can be signed, `rules` chooses the commands, and `command` runs one. A signature holds the
//! time, so each result is `kept`: the same input and signer then give the same bytes, as a resumed publish needs.

mod command;
mod kept;
mod rules;
mod signable;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use self::kept::Kept;
pub use self::{
    rules::{Rules, check_ready},
    signable::Signable,
};
use crate::{
    formats::archive::Entries,
    util::{files::Scratch, progress::Progress},
};

pub struct Signer<'a> {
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
        let kept = self.kept.as_ref().map(|folder| Kept::new(folder, signable.kind, unsigned, commands)).transpose()?;
        // A run that has no secrets, such as the step that publishes, has no signer but the earlier run's.
        let signer = commands.have_their_secrets().then(|| commands.identity(self.folder)).transpose()?;
        let earlier = kept.as_ref().and_then(|kept| kept.read(signer, self.scratch));
        let mut earlier = earlier.filter(|signed| signable.check_signed(signed).is_ok());
        if let Some(signed) = earlier.take_if(|_| signer.is_none() || commands.show_their_signer(self.folder)) {
            self.progress.detail(&format!("`{}` was signed by an earlier run", signable.path));
            return Ok(signed);
        }

        self.progress.step(&format!("signing {}", signable.path));
        let work = Scratch::within(self.scratch)?;
        let file = signable.write(unsigned, &work.path().join("signed"))?;
        let run = |rule| command::run(rule, &file, self.folder, self.progress);
        let last_signer = Vec::from_iter(commands.iter()).iter().rposition(|rule| !rule.is_notary());
        let signing_steps = last_signer.map_or(0, |index| index + 1);
        commands.iter().take(signing_steps).try_for_each(run)?;
        // Only a new signature tells who the signer is today.
        if let Some(earlier) = earlier
            && kept::certificates(&earlier)? == kept::certificates(&signable::read(&file)?)?
        {
            return Ok(earlier);
        }
        commands.iter().skip(signing_steps).try_for_each(run)?;

        let signed = signable::read(&file)?;
        signable.check_signed(&signed)?;
        let kept = kept.map_or_else(|| Kept::new(work.path(), signable.kind, unsigned, commands), Ok)?;
        kept.write(&signed, commands.identity(self.folder)?, self.scratch)
    }
}
