//! `plist`: the property lists of Apple's bundles.

mod framework;
mod xcframework;

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use plist::{Dictionary, Value};

use super::Audit;
use crate::{
    audit::{Finding, Member, report::mismatch},
    matrix::AuditRule::Plist,
};

/// A framework's is under 2 kB.
const MAX_READ_BYTES: usize = 1_000_000;

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    [framework::check(audit), xcframework::check(audit)].concat()
}

fn parse(member: &Member, bytes: &[u8]) -> Result<Dictionary, Box<Finding>> {
    let value = Value::from_reader(Rationed { source: Cursor::new(bytes), left: MAX_READ_BYTES });
    let keys = value.map_err(|it| it.to_string()).and_then(|it| it.into_dictionary().ok_or("no dictionary".to_owned()));
    keys.map_err(|why| {
        let finding = mismatch(Plist, &member.path, format!("it cannot be read ({why})"), "a property list");
        Box::new(finding.causes("Xcode refuses the framework", "write it again; `plutil -lint` shows the fault"))
    })
}

/// A binary property list can refer to one object many times, so its size says nothing of the work.
struct Rationed<'a> {
    source: Cursor<&'a [u8]>,
    left: usize,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.left = self.left.checked_sub(count).ok_or_else(|| io::Error::other("it passes the limit of 1 MB"))?;
        Ok(count)
    }
}

impl Seek for Rationed<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.source.seek(to)
    }
}
