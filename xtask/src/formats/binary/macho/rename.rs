//! Gives a Mach-O library a new install name, and new names for the libraries that it loads.
//!
//! The names are in the load commands, which can grow into the padding before the first section.

use anyhow::{Result, ensure};

use super::{
    commands::{self, COMMAND_KIND, COMMAND_SIZE, COMMANDS_SIZE, HEADER_SIZE, MAGIC_64},
    signature,
};
use crate::formats::binary::edit::{Field, Renames, c_string, span};

const FILE_TYPE: Field = Field::new(12, 4);
const MH_DYLIB: usize = 6;
const LC_ID_DYLIB: usize = 0xd;
/// The commands that load a library: plain, weak, re-exported and upward.
const LC_LOAD_DYLIB: [usize; 4] = [0xc, 0x8000_0018, 0x8000_001f, 0x8000_0023];
/// In a command that names a library: where in the command the name begins.
const NAME_OFFSET: Field = Field::new(8, 4);

/// Whether the slice is a 64-bit dynamic library.
pub fn is_dylib(slice: &[u8]) -> bool {
    slice.starts_with(MAGIC_64) && FILE_TYPE.get(slice).is_ok_and(|kind| kind == MH_DYLIB)
}

/// Sets the install name to `own`. `loaded` maps the file names of loaded libraries to their new install names.
///
/// The result has an ad hoc signature if it is for arm64 or had any signature. `None` if there is nothing to change.
pub fn rename(slice: &[u8], own: &str, loaded: &Renames) -> Result<Option<Vec<u8>>> {
    ensure!(is_dylib(slice), "it is not a 64-bit Mach-O dynamic library");
    let old_commands = span(slice, HEADER_SIZE, COMMANDS_SIZE.get(slice)?)?;
    let mut new_commands = Vec::new();
    for command in commands::list(slice)? {
        match new_name(command.bytes, own, loaded)? {
            Some(name) => new_commands.extend(with_name(command.bytes, name)?),
            None => new_commands.extend(command.bytes),
        }
    }
    if new_commands == old_commands {
        return Ok(None);
    }
    ensure!(
        HEADER_SIZE + new_commands.len() <= commands::content_start(slice)?,
        "its header has no room for the name `{own}`; link it with `-Wl,-headerpad_max_install_names`"
    );

    let mut out = slice.to_vec();
    COMMANDS_SIZE.set(&mut out, new_commands.len())?;
    // Where the commands became shorter, zeros replace the end of the old ones.
    new_commands.resize(new_commands.len().max(old_commands.len()), 0);
    out[HEADER_SIZE..][..new_commands.len()].copy_from_slice(&new_commands);
    signature::after_edit(out, file_name(own)).map(Some)
}

fn file_name(install_name: &str) -> &str {
    install_name.rsplit('/').next().unwrap_or(install_name)
}

/// `None` if the command names no library, or has the right name already.
fn new_name<'a>(command: &[u8], own: &'a str, loaded: &'a Renames) -> Result<Option<&'a str>> {
    let kind = COMMAND_KIND.get(command)?;
    if kind != LC_ID_DYLIB && !LC_LOAD_DYLIB.contains(&kind) {
        return Ok(None);
    }
    let old = c_string(command, NAME_OFFSET.get(command)?)?;
    let new = if kind == LC_ID_DYLIB { Some(own) } else { loaded.get(file_name(&old)).map(String::as_str) };
    Ok(new.filter(|new| *new != old))
}

/// A copy of the command with another name, padded to a multiple of 8 bytes.
fn with_name(command: &[u8], name: &str) -> Result<Vec<u8>> {
    let mut out = span(command, 0, NAME_OFFSET.get(command)?)?.to_vec();
    out.extend(name.bytes());
    out.push(0);
    let size = out.len().next_multiple_of(8);
    out.resize(size, 0);
    COMMAND_SIZE.set(&mut out, size)?;
    Ok(out)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::binary::macho::read;

    /// An x86_64 `old.dylib` that loads `/build/dep.dylib`, with this many spare bytes after its commands.
    fn library(padding: usize) -> Vec<u8> {
        let words = |words: &[u32]| -> Vec<u8> { words.iter().flat_map(|word| word.to_le_bytes()).collect() };
        let command = |kind, name| with_name(&words(&[kind, 0, 24, 0, 0, 0]), name).unwrap();
        let commands = [command(0xd, "old.dylib"), command(0xc, "/build/dep.dylib")].concat();
        let header = words(&[0xfeed_facf, 0x0100_0007, 0, 6, 2, commands.len() as u32, 0, 0]);
        [header, commands, vec![0; padding]].concat()
    }

    #[test]
    fn names_grow_into_the_padding() {
        let loaded = Renames::from([("dep.dylib".into(), "@rpath/dependency.dylib".into())]);
        let new = rename(&library(64), "@rpath/much_longer.dylib", &loaded).unwrap().unwrap();
        let slice = read(new.as_slice()).unwrap();
        assert_eq!(slice.soname.as_deref(), Some("@rpath/much_longer.dylib"));
        assert_eq!(slice.needed, ["@rpath/dependency.dylib"]);
        assert_eq!(new.len(), library(64).len());
    }

    #[test]
    fn without_padding_only_a_longer_name_is_refused() {
        let rename_to = |name| rename(&library(0), name, &Renames::new());
        assert_eq!(rename_to("old.dylib").unwrap(), None);
        assert!(rename_to("a").unwrap().is_some());
        assert!(rename_to("@rpath/much_longer.dylib").unwrap_err().to_string().contains("no room"));
    }
}
