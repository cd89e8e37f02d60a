//! Writes an import library, which a linker reads in place of the DLL itself.

use std::io::Cursor;

use anyhow::{Context, Result};
use ar_archive_writer::{COFFShortExport, MachineTypes, write_import_library};

use crate::formats::{binary::Slice, platform::Cpu};

/// An import library that asks for each of `dll`'s exports from the file `dll_name`.
pub fn write(dll: &Slice, dll_name: &str) -> Result<Vec<u8>> {
    let unknown_machine = || format!("`{dll_name}` is for {}, which Slipway cannot link", dll.machine);
    let cpu = dll.machine.cpu().with_context(unknown_machine)?;
    let machine = match cpu {
        Cpu::X86_64 => MachineTypes::AMD64,
        Cpu::Arm64 => MachineTypes::ARM64,
        Cpu::Arm => MachineTypes::ARMNT,
        Cpu::X86 => MachineTypes::I386,
    };
    let exports: Vec<_> = dll.exports.sorted().into_iter().map(|name| function(linker_name(name, cpu))).collect();
    let (for_mingw, use_comdat) = (false, true);
    let mut library = Cursor::new(Vec::new());
    write_import_library(&mut library, dll_name, &exports, machine, for_mingw, use_comdat, &[])?;
    Ok(library.into_inner())
}

/// On 32-bit x86, a symbol has an underscore in front, unless it is a C++ (`?`) or a fastcall (`@`) name.
fn linker_name(export: &str, cpu: Cpu) -> String {
    if cpu == Cpu::X86 && !export.starts_with(['?', '@']) { format!("_{export}") } else { export.to_owned() }
}

/// A function that is imported by its name.
fn function(name: String) -> COFFShortExport {
    COFFShortExport {
        name,
        ext_name: None,
        symbol_name: None,
        import_name: None,
        export_as: None,
        ordinal: 0,
        noname: false,
        data: false,
        private: false,
        constant: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::binary::{Format, Machine, read_bytes};

    #[test]
    fn the_library_reads_back_with_the_dlls_name_machine_and_exports() {
        for &cpu in Cpu::ALL {
            let mut dll = Slice { machine: Machine::Known(cpu), ..Slice::default() };
            dll.exports.insert(b"hello").unwrap();
            dll.exports.insert(b"?method@@YAXXZ").unwrap();
            let library = read_bytes(&write(&dll, "hello.dll").unwrap()).unwrap().unwrap();
            assert_eq!(library.format, Format::CoffImportLib);
            let [slice] = &library.slices[..] else { panic!("{library:?}") };
            assert_eq!(slice.machine, dll.machine);
            assert_eq!(slice.soname.as_deref(), Some("hello.dll"));
            assert_eq!(slice.exports.sorted(), dll.exports.sorted());
        }
    }

    #[test]
    fn only_c_names_on_x86_get_an_underscore() {
        assert_eq!(["f", "?f", "@f@4"].map(|name| linker_name(name, Cpu::X86)), ["_f", "?f", "@f@4"]);
        assert_eq!(linker_name("f", Cpu::X86_64), "f");
    }
}
