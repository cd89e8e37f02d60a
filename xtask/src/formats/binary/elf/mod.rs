//! ELF files. Like the loader, the reader goes by the segments, so it also reads a file without section headers.

mod dynamic;
mod image;
mod layout;
mod rename;
mod symbols;
mod system;

use anyhow::{Context, Result, ensure};
use object::{
    Endian, Endianness, ReadRef, elf,
    read::elf::{FileHeader, NoteIterator, ProgramHeader, SectionHeader, SectionTable},
};

pub use self::{
    image::{Image, Packing},
    rename::{rename, soname},
};
use super::{BuildId, Kind, Machine, Platform, Slice, Stack, bytes, length, within};
use crate::formats::{platform::Cpu, version::Dotted};

/// Graphics and signal processors, and the kernel's virtual machine.
const COPROCESSORS: [elf::Machine; 5] = [elf::EM_CUDA, elf::EM_AMDGPU, elf::EM_HEXAGON, elf::EM_XTENSA, elf::EM_BPF];

pub fn read<'a>(data: impl ReadRef<'a>) -> Result<Slice> {
    let is_32_bit = bytes(data, 4, 1, "the ELF header")? == [1];
    if is_32_bit {
        Reader::<elf::FileHeader32<Endianness>, _>::new(data)?.slice()
    } else {
        Reader::<elf::FileHeader64<Endianness>, _>::new(data)?.slice()
    }
}

struct Reader<'a, Elf: FileHeader, R: ReadRef<'a>> {
    data: R,
    endian: Endianness,
    header: &'a Elf,
    segments: &'a [Elf::ProgramHeader],
    sections: SectionTable<'a, Elf, R>,
}

impl<'a, Elf: FileHeader<Endian = Endianness>, R: ReadRef<'a>> Reader<'a, Elf, R> {
    fn new(data: R) -> Result<Self> {
        let header = Elf::parse(data)?;
        let endian = header.endian()?;
        let table_size = u64::from(header.e_shnum(endian)) * u64::from(header.e_shentsize(endian));
        within(data, (header.e_shoff(endian).into(), table_size), "the section table")?;
        let (segments, sections) = (header.program_headers(endian, data)?, header.sections(endian, data)?);
        Ok(Self { data, endian, header, segments, sections })
    }

    fn slice(&self) -> Result<Slice> {
        let mut slice = Slice { machine: self.machine(), size: length(self.data)?, ..Slice::default() };
        let (noted_system, api_level) = self.read_notes(&mut slice);
        if self.header.e_type(self.endian) == elf::ET_REL {
            self.read_object_symbols(&mut slice)?;
        } else if self.is_debug_companion() {
            slice.kind = Kind::Debug;
        } else {
            self.read_segments(&mut slice)?;
            self.read_dynamic_table(&mut slice)?;
        }
        let interpreter = self.segments.iter().find_map(|segment| segment.interpreter(self.endian, self.data).ok()?);
        let platform = noted_system
            .or(system::of_os_abi(self.header.e_ident().os_abi))
            .or(interpreter.and_then(system::of_interpreter))
            .or(system::of_needs(&slice));
        slice.add_platform(platform.unwrap_or(Platform::Linux), api_level);
        slice.elf.is_for_coprocessor = COPROCESSORS.contains(&self.header.e_machine(self.endian));
        // OpenCL matters only to an Android manifest, so a library that needs glibc is spared the search.
        if slice.kind == Kind::Shared && slice.highest_need("GLIBC").is_none() {
            slice.names_opencl = self.names_opencl()?;
        }
        Ok(slice)
    }

    fn machine(&self) -> Machine {
        match self.header.e_machine(self.endian) {
            elf::EM_X86_64 => Machine::Known(Cpu::X86_64),
            elf::EM_AARCH64 => Machine::Known(Cpu::Arm64),
            elf::EM_ARM => Machine::Known(Cpu::Arm),
            elf::EM_386 => Machine::Known(Cpu::X86),
            elf::EM_RISCV => Machine::Other("riscv".into()),
            elf::EM_PPC64 => Machine::Other("ppc64".into()),
            elf::EM_S390 => Machine::Other("s390".into()),
            elf::EM_MIPS => Machine::Other("mips".into()),
            other => Machine::Other(format!("elf-machine-{}", other.0)),
        }
    }

    /// `objcopy --only-keep-debug` keeps the headers of the code and drops its bytes.
    fn is_debug_companion(&self) -> bool {
        [b".dynamic".as_slice(), b".text"].iter().any(|name| {
            let section = self.sections.section_by_name(self.endian, name);
            section.is_some_and(|(_, section)| section.sh_type(self.endian) == elf::SHT_NOBITS)
        })
    }

    /// Sets the build id, and returns the system that a note names and Android's API level.
    fn read_notes(&self, slice: &mut Slice) -> (Option<Platform>, Option<Dotted>) {
        let (endian, data) = (self.endian, self.data);
        let groups: Vec<NoteIterator<'a, Elf>> = if self.sections.is_empty() {
            self.segments.iter().filter_map(|segment| segment.notes(endian, data).ok()?).take(64).collect()
        } else {
            self.sections.iter().filter_map(|section| section.notes(endian, data).ok()?).take(64).collect()
        };
        let (mut system, mut api_level) = (None, None);
        for mut notes in groups {
            // The loader does not mind a note that is badly laid out.
            while let Ok(Some(note)) = notes.next() {
                system = system.or(system::of_note(note.name()));
                match (note.name(), note.desc().first_chunk()) {
                    (b"GNU", _) if note.n_type(endian) == elf::NT_GNU_BUILD_ID => {
                        slice.build_id = Some(BuildId::plain(note.desc()));
                    }
                    (b"Android", Some(level)) if note.n_type(endian).0 == 1 => {
                        api_level = Some(Dotted::new([endian.read_u32(*level)]));
                    }
                    _ => {}
                }
            }
        }
        // OpenHarmony's note is one of those, so only its section's name can be read.
        let harmony = self.sections.section_by_name(endian, b".note.ohos.ident").map(|_| Platform::OtherElf);
        (system.or(harmony), api_level)
    }

    fn segments_of(&self, kind: elf::ProgramType) -> impl Iterator<Item = &'a Elf::ProgramHeader> {
        self.segments.iter().filter(move |segment| segment.p_type(self.endian) == kind)
    }

    fn read_segments(&self, slice: &mut Slice) -> Result<()> {
        let endian = self.endian;
        for segment in self.segments_of(elf::PT_LOAD) {
            within(self.data, segment.file_range(endian), "a segment")?;
            slice.elf.segments.push(image::Segment {
                addresses: self.addresses(segment),
                offset: segment.p_offset(endian).into(),
                is_writable: segment.p_flags(endian).0 & elf::PF_W.0 != 0,
                is_executable: segment.p_flags(endian).0 & elf::PF_X.0 != 0,
            });
        }
        slice.load_align = self.segments_of(elf::PT_LOAD).map(|segment| segment.p_align(endian).into()).min();
        ensure!(slice.load_align.is_some(), "it has no segment to load");
        slice.stack = Some(match self.segments_of(elf::PT_GNU_STACK).next() {
            None => Stack::Unstated,
            Some(stack) if stack.p_flags(endian).0 & elf::PF_X.0 != 0 => Stack::Executable,
            Some(_) => Stack::NotExecutable,
        });
        slice.elf.relro = self.segments_of(elf::PT_GNU_RELRO).last().map(|segment| self.addresses(segment));
        slice.elf.variables = self.variables();
        slice.elf.symbol_table_size = self.symbol_table_size();
        let tls_size = self.segments_of(elf::PT_TLS).next().map(|segment| segment.p_memsz(endian).into());
        slice.elf.tls_size = tls_size.filter(|size| *size > 0);
        slice.elf.has_fixed_address = self.header.e_type(endian) != elf::ET_DYN;
        slice.elf.is_program = slice.elf.has_fixed_address;
        let can_be_run = slice.elf.is_program || self.segments_of(elf::PT_INTERP).next().is_some();
        slice.kind = if can_be_run { Kind::Executable } else { Kind::Shared };
        Ok(())
    }

    /// Android loads nothing without section headers, so they can be relied on.
    fn variables(&self) -> Vec<std::ops::Range<u64>> {
        let endian = self.endian;
        let is_written = |section: &&Elf::SectionHeader| {
            section.sh_flags(endian).0 & (elf::SHF_WRITE.0 | elf::SHF_TLS.0) == elf::SHF_WRITE.0
                && section.sh_type(endian) != elf::SHT_STRTAB
        };
        let addresses = |section: &Elf::SectionHeader| {
            let start: u64 = section.sh_addr(endian).into();
            start..start.saturating_add(section.sh_size(endian).into())
        };
        self.sections.iter().filter(is_written).map(addresses).collect()
    }

    fn symbol_table_size(&self) -> u64 {
        let size = |section: &Elf::SectionHeader| -> u64 { section.sh_size(self.endian).into() };
        let table = self.sections.iter().find(|section| section.sh_type(self.endian) == elf::SHT_SYMTAB);
        table.map_or(0, |table| {
            size(table).saturating_add(self.sections.section(table.link(self.endian)).map_or(0, size))
        })
    }

    fn addresses(&self, segment: &Elf::ProgramHeader) -> std::ops::Range<u64> {
        let start: u64 = segment.p_vaddr(self.endian).into();
        start..start.saturating_add(segment.p_memsz(self.endian).into())
    }

    /// The file offset of an address, and how many bytes of its segment are left from there.
    fn locate(&self, address: u64) -> Result<(u64, u64)> {
        let place = self.segments_of(elf::PT_LOAD).find_map(|segment| {
            let (offset, size) = segment.file_range(self.endian);
            let inside = address.checked_sub(segment.p_vaddr(self.endian).into()).filter(|inside| *inside < size)?;
            Some((offset + inside, size - inside))
        });
        place.with_context(|| format!("its dynamic table points at {address:#x}, which is in no segment"))
    }

    fn names_opencl(&self) -> Result<bool> {
        let Some((_, section)) = self.sections.section_by_name(self.endian, b".rodata") else { return Ok(false) };
        Ok(memchr::memmem::find(section.data(self.endian, self.data)?, b"libOpenCL").is_some())
    }
}
