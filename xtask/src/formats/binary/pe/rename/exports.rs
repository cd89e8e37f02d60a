//! Exports that are forwarded to a renamed DLL.
//!
//! The loader knows a forwarder by its text, `dll.function`, lying inside the export directory. So the whole
//! directory moves, and the new texts are added to its end.

use std::mem::offset_of;

use anyhow::{Context, Result};
use object::pe::{IMAGE_DIRECTORY_ENTRY_EXPORT, ImageExportDirectory as Directory};

use super::Renames;
use crate::formats::binary::pe::layout::Image;

/// The fields of the directory's header that hold addresses.
const HEADER_POINTERS: [usize; 4] = [
    offset_of!(Directory, name),
    offset_of!(Directory, address_of_functions),
    offset_of!(Directory, address_of_names),
    offset_of!(Directory, address_of_name_ordinals),
];

/// A copy of the export directory, with new forwarders.
pub struct Exports {
    pub bytes: Vec<u8>,
    /// The DLLs that were forwarded to, by their old names.
    pub forwards: Vec<String>,
    /// Each field that points into the copy: its offset there, and the offset that it points to.
    pointers: Vec<(usize, u32)>,
}

impl Exports {
    /// `None` if nothing is forwarded to a renamed DLL.
    pub fn edit(image: &Image, renames: &Renames) -> Result<Option<Self>> {
        let Some((start, size)) = image.directory(IMAGE_DIRECTORY_ENTRY_EXPORT) else { return Ok(None) };
        let original = Original { address: start, bytes: image.bytes(image.offset_of(start)?, size.into())? };
        let mut exports = Self { bytes: original.bytes.to_vec(), forwards: Vec::new(), pointers: Vec::new() };

        for field in original.function_fields() {
            // An ordinary export points at code, outside the directory.
            let Some(mut target) = original.target_of(field) else { continue };
            let forwarder = image.string(start.saturating_add(target))?;
            if let Some((dll, function)) = forwarder.rsplit_once('.')
                && let Some(new_dll) = renames.of_reference(dll)
            {
                target = exports.append(&forwarder_text(new_dll, function))?;
                exports.forwards.push(if dll.contains('.') { dll.to_owned() } else { format!("{dll}.dll") });
            }
            exports.pointers.push((field, target));
        }
        if exports.forwards.is_empty() {
            return Ok(None);
        }
        for field in HEADER_POINTERS.into_iter().chain(original.name_fields()) {
            if let Some(target) = original.target_of(field) {
                exports.pointers.push((field, target));
            }
        }
        exports.forwards.sort();
        exports.forwards.dedup();
        Ok(Some(exports))
    }

    pub fn set_name(&mut self, name: &str) -> Result<()> {
        let target = self.append(name)?;
        self.pointers.push((offset_of!(Directory, name), target));
        Ok(())
    }

    /// Adds a string to the end of the copy, and returns its offset.
    fn append(&mut self, text: &str) -> Result<u32> {
        let offset = self.bytes.len().try_into()?;
        self.bytes.extend(text.bytes());
        self.bytes.push(0);
        Ok(offset)
    }

    /// The directory's bytes, for this address.
    pub fn placed_at(mut self, address: u32) -> Result<Vec<u8>> {
        for (field, offset) in self.pointers {
            let field = self.bytes.get_mut(field..field + 4).context("its export directory is cut short")?;
            field.copy_from_slice(&address.wrapping_add(offset).to_le_bytes());
        }
        Ok(self.bytes)
    }
}

/// `dll.function`. The loader adds `.dll` to a name that has no other dot, so there it is left out.
fn forwarder_text(dll: &str, function: &str) -> String {
    let dll = dll.strip_suffix(".dll").filter(|stem| !stem.contains('.')).unwrap_or(dll);
    format!("{dll}.{function}")
}

/// The export directory as the file has it. A field is known by its offset in the directory.
struct Original<'a> {
    address: u32,
    bytes: &'a [u8],
}

impl Original<'_> {
    /// The fields that hold the address of each export.
    fn function_fields(&self) -> impl Iterator<Item = usize> {
        self.table(offset_of!(Directory, address_of_functions), offset_of!(Directory, number_of_functions))
    }

    /// The fields that hold the address of each export's name.
    fn name_fields(&self) -> impl Iterator<Item = usize> {
        self.table(offset_of!(Directory, address_of_names), offset_of!(Directory, number_of_names))
    }

    /// Empty if the table is not inside the directory.
    fn table(&self, address_field: usize, count_field: usize) -> impl Iterator<Item = usize> {
        let (first, count) = self.target_of(address_field).zip(self.number(count_field)).unwrap_or_default();
        (first as usize..self.bytes.len()).step_by(4).take(count as usize)
    }

    /// The offset in the directory that a field points to. `None` if it points outside.
    fn target_of(&self, field: usize) -> Option<u32> {
        let offset = self.number(field)?.checked_sub(self.address)?;
        ((offset as usize) < self.bytes.len()).then_some(offset)
    }

    fn number(&self, field: usize) -> Option<u32> {
        Some(u32::from_le_bytes(*self.bytes.get(field..)?.first_chunk()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarder_keeps_the_extension_only_where_the_loader_would_not_add_it() {
        assert_eq!(forwarder_text("core.dll", "run"), "core.run");
        assert_eq!(forwarder_text("core-1.2.dll", "run"), "core-1.2.dll.run");
        assert_eq!(forwarder_text("core.pyd", "run"), "core.pyd.run");
    }
}
