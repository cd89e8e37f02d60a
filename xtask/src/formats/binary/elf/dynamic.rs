//! An ELF file's dynamic table, which tells the loader what to do.

use anyhow::{Context, Result, ensure};
use object::{
    Endianness, ReadRef, StringTable, elf,
    read::elf::{Dyn, FileHeader, ProgramHeader, Rel, Rela, SectionHeader, Sym},
};

use super::{Packing, Reader};
use crate::formats::binary::{Kind, Slice, bytes, names::push_path, text};

pub(super) struct Dynamic<'a> {
    entries: Vec<(elf::DynamicTag, u64)>,
    pub strings: StringTable<'a>,
}

impl Dynamic<'_> {
    pub fn value(&self, tag: elf::DynamicTag) -> Option<u64> {
        self.entries.iter().find(|(found, _)| *found == tag).map(|(_, value)| *value)
    }

    fn has(&self, tag: elf::DynamicTag) -> bool {
        self.value(tag).is_some()
    }

    fn has_flag(&self, tag: elf::DynamicTag, flag: u64) -> bool {
        self.value(tag).is_some_and(|flags| flags & flag != 0)
    }

    fn read_flags(&self, slice: &mut Slice) {
        let image = &mut slice.elf;
        image.has_text_relocations = self.has(elf::DT_TEXTREL) || self.has_flag(elf::DT_FLAGS, elf::DF_TEXTREL.0);
        image.has_sysv_hash = self.has(elf::DT_HASH);
        image.has_gnu_hash = self.has(elf::DT_GNU_HASH);
        image.refuses_dlopen = self.has_flag(elf::DT_FLAGS_1, elf::DF_1_NOOPEN.0);
        let packings = [
            (elf::DT_ANDROID_REL, Packing::Android),
            (elf::DT_ANDROID_RELA, Packing::Android),
            (elf::DT_ANDROID_RELR, Packing::AndroidRelr),
            (elf::DT_RELR, Packing::Relr),
        ];
        image.packings = packings.into_iter().filter(|(tag, _)| self.has(*tag)).map(|(_, packing)| packing).collect();
        if self.has_flag(elf::DT_FLAGS_1, elf::DF_1_PIE.0) {
            image.is_program = true;
            slice.kind = Kind::Executable;
        }
    }
}

impl<'a, Elf: FileHeader<Endian = Endianness>, R: ReadRef<'a>> Reader<'a, Elf, R> {
    pub(super) fn read_dynamic_table(&self, slice: &mut Slice) -> Result<()> {
        let endian = self.endian;
        let Some(segment) = self.segments_of(elf::PT_DYNAMIC).next() else {
            ensure!(slice.kind != Kind::Shared, "it is a shared library without a dynamic table");
            return Ok(());
        };
        let section = self.sections.iter().find(|section| section.sh_type(endian) == elf::SHT_DYNAMIC);
        slice.elf.has_dynamic_section =
            section.and_then(|it| it.file_range(endian)) == Some(segment.file_range(endian));

        let all = segment.dynamic(endian, self.data)?.unwrap_or_default();
        let entries = || all.iter().take_while(|entry| entry.tag(endian) != elf::DT_NULL);
        let value = |tag| entries().find(|entry| entry.tag(endian) == tag).map(|entry| entry.val(endian));
        let (table, size) = value(elf::DT_STRTAB).zip(value(elf::DT_STRSZ)).context("it has no string table")?;
        let strings = StringTable::new(bytes(self.data, self.locate(table)?.0, size, "the string table")?);
        for entry in entries() {
            match entry.tag(endian) {
                elf::DT_NEEDED => push_path(&mut slice.needed, entry.string(endian, strings)?)?,
                elf::DT_SONAME if slice.soname.is_none() => slice.soname = Some(text(entry.string(endian, strings)?)),
                elf::DT_RPATH | elf::DT_RUNPATH => {
                    for path in entry.string(endian, strings)?.split(|byte| *byte == b':') {
                        push_path(&mut slice.run_paths, path)?;
                    }
                }
                _ => {}
            }
        }

        let dynamic = Dynamic { entries: entries().map(|it| (it.tag(endian), it.val(endian))).collect(), strings };
        dynamic.read_flags(slice);
        let symbols = self.read_dynamic_symbols(&dynamic, slice)?;
        if slice.kind == Kind::Shared && slice.elf.tls_size.is_some() {
            slice.elf.has_static_tls = self.has_static_tls(&dynamic, symbols)?;
        }
        Ok(())
    }

    /// Whether a relocation asks for the distance from the thread to one of the file's own variables.
    ///
    /// `DF_STATIC_TLS` does not tell: GNU ld leaves it out on ARM, and sets it for another library's variables too.
    fn has_static_tls(&self, dynamic: &Dynamic<'a>, symbols: &[Elf::Sym]) -> Result<bool> {
        let endian = self.endian;
        let distance = match self.header.e_machine(endian) {
            elf::EM_X86_64 => Some(elf::R_X86_64_TPOFF64),
            elf::EM_AARCH64 => Some(elf::R_AARCH64_TLS_TPREL),
            elf::EM_ARM => Some(elf::R_ARM_TLS_TPOFF32),
            elf::EM_386 => Some(elf::R_386_TLS_TPOFF),
            _ => None,
        };
        let is_packed = dynamic.has(elf::DT_ANDROID_REL) || dynamic.has(elf::DT_ANDROID_RELA);
        let Some(distance) = distance.filter(|_| !is_packed) else {
            return Ok(dynamic.has_flag(elf::DT_FLAGS, elf::DF_STATIC_TLS.0));
        };
        let is_own = |index: u32| index == 0 || symbols.get(index as usize).is_some_and(|it| !it.is_undefined(endian));
        let with_addend: &[Elf::Rela] = self.relocations(dynamic, [elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELACOUNT])?;
        let without: &[Elf::Rel] = self.relocations(dynamic, [elf::DT_REL, elf::DT_RELSZ, elf::DT_RELCOUNT])?;
        Ok(with_addend.iter().any(|it| it.r_type(endian, false) == distance && is_own(it.r_sym(endian, false)))
            || without.iter().any(|it| it.r_type(endian) == distance && is_own(it.r_sym(endian))))
    }

    /// A table of relocations, less the relative ones at its start, which are most of it.
    fn relocations<T: object::Pod>(&self, dynamic: &Dynamic<'a>, tags: [elf::DynamicTag; 3]) -> Result<&'a [T]> {
        let [address, size, relative] = tags.map(|tag| dynamic.value(tag).unwrap_or(0));
        let entry_size = size_of::<T>() as u64;
        match (size / entry_size).saturating_sub(relative) {
            0 => Ok(&[]),
            count => self.table(address.saturating_add(relative * entry_size), usize::try_from(count)?, "relocation"),
        }
    }
}
