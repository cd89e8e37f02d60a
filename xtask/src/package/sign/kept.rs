//! The last signed copy of a file, and who signed it.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Rules;
use crate::{
    formats::archive::Entries,
    package,
    recipe::matrix::SignedKind,
    util::{digest::Sha256, files},
};

pub(super) struct Kept {
    archive: Utf8PathBuf,
    /// Holds [`Rules::identity`].
    signer: Utf8PathBuf,
}

impl Kept {
    /// The place in `folder` for what these commands make of these files.
    pub fn new(folder: &Utf8Path, kind: SignedKind, unsigned: &Entries, commands: &Rules<'_>) -> Result<Self> {
        let mut hashes = Vec::new();
        for (path, content) in unsigned.iter() {
            hashes.push((path, Sha256::of(content.read()?)));
        }
        let key = Sha256::of_value(&(kind, hashes, commands.settings()))?;
        let stem = folder.join(hex::encode(&key.0[..16]));
        Ok(Self { archive: stem.with_extension("tgz"), signer: stem.with_extension("signer") })
    }

    /// `None` if it is absent, damaged, or from another than `signer`. With no `signer`, anyone's will do.
    pub fn read(&self, signer: Option<Sha256>, scratch: &Utf8Path) -> Option<Entries> {
        let signed_by: Sha256 = std::fs::read_to_string(&self.signer).ok()?.parse().ok()?;
        signer.is_none_or(|signer| signer == signed_by).then(|| Entries::read(&self.archive, scratch).ok())?
    }

    /// Returns it as it is read back, so that this run packages just what a later one will.
    pub fn write(&self, signed: &Entries, signer: Sha256, scratch: &Utf8Path) -> Result<Entries> {
        files::remove(&self.signer)?;
        package::write(signed, &self.archive)?;
        files::write(&self.signer, signer.to_string())?;
        Entries::read(&self.archive, scratch)
    }
}

/// The hash of each X.509 certificate in these files.
///
/// Every signature format holds them whole, as a DER sequence that begins with another and then the version.
pub(super) fn certificates(files: &Entries) -> Result<BTreeSet<Sha256>> {
    let mut found = BTreeSet::new();
    for (_, content) in files.iter() {
        let bytes = content.read()?;
        for start in memchr::memmem::find_iter(&bytes, &[0x30, 0x82]) {
            if let [_, _, high, low, 0x30, 0x82, _, _, 0xA0 | 0x02, ..]
            | [_, _, high, low, 0x30, 0x81, _, 0xA0 | 0x02, ..] = bytes[start..]
            {
                let end = start + 4 + usize::from(u16::from_be_bytes([high, low]));
                found.extend(bytes.get(start..end).map(Sha256::of));
            }
        }
    }
    Ok(found)
}
