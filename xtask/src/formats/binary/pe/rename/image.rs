//! The DLL names in a DLL, an EXE or a PYD.

use std::{fs::File, mem::offset_of};

use anyhow::{Result, bail};
use object::{ReadCache, pe};

use super::{Changes, Renames, exports::Exports};
use crate::formats::binary::pe::{layout::Image, splice::Splice};

const MAX_IMPORTED_DLLS: usize = 10_000;

/// A table of the DLLs that a file imports.
struct Table {
    directory: usize,
    entry_size: usize,
    name_field: usize,
}

const IMPORTS: Table = Table {
    directory: pe::IMAGE_DIRECTORY_ENTRY_IMPORT,
    entry_size: size_of::<pe::ImageImportDescriptor>(),
    name_field: offset_of!(pe::ImageImportDescriptor, name),
};
const DELAY_IMPORTS: Table = Table {
    directory: pe::IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT,
    entry_size: size_of::<pe::ImageDelayloadDescriptor>(),
    name_field: offset_of!(pe::ImageDelayloadDescriptor, dll_name_rva),
};

/// A field that points to a name, and the name that it should point to.
struct Reference<'a> {
    field: u64,
    old: String,
    new: &'a str,
}

/// How to write the file with the new names. `None` if it is no PE file, or needs no change.
pub fn edit(file: &File, file_name: &str, renames: &Renames) -> Result<Option<(Splice, Changes)>> {
    let data = ReadCache::new(file);
    let Some(image) = Image::parse(&data)? else { return Ok(None) };
    let (imports, delayed) = (imported(&image, &IMPORTS, renames)?, imported(&image, &DELAY_IMPORTS, renames)?);
    let mut own = own_name(&image, file_name, renames)?;
    let mut exports = Exports::edit(&image, renames)?;
    let old_names = |references: &[Reference]| references.iter().map(|reference| reference.old.clone()).collect();
    let changes = Changes {
        export_name: own.is_some(),
        imports: old_names(&imports),
        delay_imports: old_names(&delayed),
        forwards: exports.as_ref().map(|exports| exports.forwards.clone()).unwrap_or_default(),
        ..Changes::default()
    };
    if changes.is_empty() {
        return Ok(None);
    }

    let (mut splice, dropped_signature) = image.unsigned_copy()?;
    // Bound imports are addresses cached by DLL name. Without them the loader looks each one up.
    if image.directory(pe::IMAGE_DIRECTORY_ENTRY_BOUND_IMPORT).is_some() {
        image.set_directory(pe::IMAGE_DIRECTORY_ENTRY_BOUND_IMPORT, (0, 0), &mut splice);
    }
    // An export directory that moves takes the DLL's own name with it.
    if let Some(exports) = &mut exports
        && let Some(own) = own.take()
    {
        exports.set_name(own.new)?;
    }
    let references = imports.into_iter().chain(delayed).chain(own);
    let (longer, fitting): (Vec<_>, Vec<_>) = references.partition(|name| name.new.len() > name.old.len());
    for Reference { field, old, new } in fitting {
        let mut padded = new.as_bytes().to_vec();
        padded.resize(old.len(), 0);
        let name_address = image.number(field)?;
        splice.writes.push((image.offset_of(name_address)?, padded));
    }
    append(&image, exports, &longer, &mut splice)?;
    Ok(Some((splice, Changes { dropped_signature, ..changes })))
}

/// Puts what does not fit its old place into a new one.
fn append(image: &Image, exports: Option<Exports>, names: &[Reference], splice: &mut Splice) -> Result<()> {
    let exports_size = exports.as_ref().map_or(0, |exports| exports.bytes.len());
    let size = exports_size + names.iter().map(|name| name.new.len() + 1).sum::<usize>();
    if size == 0 {
        return Ok(());
    }
    let room = image.make_room(size, splice)?;
    let mut bytes = Vec::new();
    if let Some(exports) = exports {
        bytes = exports.placed_at(room.address)?;
        image.set_directory(pe::IMAGE_DIRECTORY_ENTRY_EXPORT, (room.address, exports_size.try_into()?), splice);
    }
    for Reference { field, new, .. } in names {
        splice.put(*field, room.address.wrapping_add(bytes.len().try_into()?));
        bytes.extend(new.bytes().chain([0]));
    }
    splice.writes.push((room.offset, bytes));
    Ok(())
}

/// The entries of an import table that name a renamed DLL.
fn imported<'a>(image: &Image, table: &Table, renames: &'a Renames) -> Result<Vec<Reference<'a>>> {
    let mut references = Vec::new();
    let Some((address, _)) = image.directory(table.directory) else { return Ok(references) };
    let first = image.offset_of(address)? + table.name_field as u64;
    for field in (first..).step_by(table.entry_size).take(MAX_IMPORTED_DLLS) {
        let old = match image.number(field)? {
            0 => return Ok(references),
            address => image.string(address)?,
        };
        if let Some(new) = renames.of_reference(&old) {
            references.push(Reference { field, old, new });
        }
    }
    bail!("it imports more than the limit of {MAX_IMPORTED_DLLS} DLLs")
}

/// The export name follows the file's name, even where the two differed before.
fn own_name<'a>(image: &Image, file_name: &str, renames: &'a Renames) -> Result<Option<Reference<'a>>> {
    let Some((address, _)) = image.directory(pe::IMAGE_DIRECTORY_ENTRY_EXPORT) else { return Ok(None) };
    let field = image.offset_of(address)? + offset_of!(pe::ImageExportDirectory, name) as u64;
    let old = image.string(image.number(field)?).unwrap_or_default();
    let new = renames.get(file_name).or_else(|| renames.get(&old));
    Ok(new.filter(|new| *new != old).map(|new| Reference { field, old, new }))
}
