//! What the loaders of glibc, musl and Android look at in an ELF file, beyond its names and symbols.

use std::ops::Range;

#[derive(Debug, Clone, Default)]
pub struct Image {
    pub segments: Vec<Segment>,
    /// The addresses that become read-only once they are relocated.
    pub relro: Option<Range<u64>>,
    /// The addresses that its code may write to. A writable segment can hold more, such as a string table that was moved.
    pub variables: Vec<Range<u64>>,
    /// The size of its thread-local variables, if it has any.
    pub tls_size: Option<u64>,
    /// Its code expects those variables at a fixed distance from the thread: the initial-exec model.
    pub has_static_tls: bool,
    pub has_text_relocations: bool,
    /// The size of the symbol table that only debuggers read, with its names.
    pub symbol_table_size: u64,
    pub has_sysv_hash: bool,
    pub has_gnu_hash: bool,
    pub packings: Vec<Packing>,
    /// It was linked with `-z nodlopen`.
    pub refuses_dlopen: bool,
    /// It is marked as a program. A library that can also be run, as libc can, is not.
    pub is_program: bool,
    /// It must be loaded at one address.
    pub has_fixed_address: bool,
    /// Its section headers are there, and agree with the segments on where the dynamic table is.
    pub has_dynamic_section: bool,
    /// It is for a graphics or signal processor, whose driver loads it.
    pub is_for_coprocessor: bool,
    /// Each symbol version that it must find, and the library that must define it.
    pub versions_needed: Vec<VersionNeed>,
    pub versions_defined: Vec<String>,
}

/// One that is loaded.
#[derive(Debug, Clone)]
pub struct Segment {
    pub addresses: Range<u64>,
    pub offset: u64,
    pub is_writable: bool,
    pub is_executable: bool,
}

#[derive(Debug, Clone)]
pub struct VersionNeed {
    pub library: String,
    pub version: String,
}

/// A compact form of relocations, which older loaders pass over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Android,
    AndroidRelr,
    Relr,
}

impl Image {
    /// The first segment that cannot be mapped in pages of this size, since its offset and address are out of step.
    pub fn unmappable_segment(&self, page: u64) -> Option<&Segment> {
        self.segments.iter().find(|segment| segment.addresses.start % page != segment.offset % page)
    }

    /// Whether variables share a page of this size with the end of the RELRO range, and so become read-only with it.
    pub fn relro_covers_data(&self, page: u64) -> bool {
        let Some(end) = self.relro.as_ref().map(|relro| relro.end) else { return false };
        let page_end = end.checked_next_multiple_of(page).unwrap_or(end);
        self.variables.iter().any(|range| range.start.max(end) < range.end.min(page_end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relro_harms_only_the_data_in_its_last_page() {
        let covers = |relro_end, data: Range<u64>| {
            Image { variables: vec![data], relro: Some(0x4000..relro_end), ..Image::default() }
                .relro_covers_data(0x4000)
        };
        assert!(covers(0x5000, 0x4000..0x5008) && covers(0x5000, 0x7ff8..0x9000));
        assert!(!covers(0x5000, 0x4000..0x5000), "nothing follows it");
        assert!(!covers(0x5000, 0x8010..0x9000), "the data begins in the next page");
        assert!(!covers(0x8000, 0x4000..0x9000), "it ends with its page");
    }
}
