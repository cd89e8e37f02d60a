//! Tells which system an ELF file is for. No single field says so.

use object::elf;

use crate::formats::binary::{Platform, Slice};

/// The system that a note's owner stands for.
pub(super) fn of_note(owner: &[u8]) -> Option<Platform> {
    match owner {
        b"Android" => Some(Platform::Android),
        b"FreeBSD" => Some(Platform::Freebsd),
        b"NetBSD" => Some(Platform::Netbsd),
        b"OpenBSD" => Some(Platform::Openbsd),
        b"DragonFly" | b"OHOS" | b"QNX" => Some(Platform::OtherElf),
        _ => None,
    }
}

/// Most systems' linkers leave this byte of the header as Linux has it.
pub(super) fn of_os_abi(abi: elf::OsAbi) -> Option<Platform> {
    match abi {
        elf::ELFOSABI_FREEBSD => Some(Platform::Freebsd),
        elf::ELFOSABI_NETBSD => Some(Platform::Netbsd),
        elf::ELFOSABI_OPENBSD => Some(Platform::Openbsd),
        elf::ELFOSABI_SOLARIS => Some(Platform::OtherElf),
        _ => None,
    }
}

/// By the loader that a program asks for, where that is not Linux's.
pub(super) fn of_interpreter(path: &[u8]) -> Option<Platform> {
    match path {
        b"/system/bin/linker" | b"/system/bin/linker64" => Some(Platform::Android),
        b"/libexec/ld-elf.so.1" => Some(Platform::Freebsd),
        b"/libexec/ld.elf_so" | b"/usr/libexec/ld.elf_so" => Some(Platform::Netbsd),
        b"/usr/libexec/ld.so" => Some(Platform::Openbsd),
        b"/lib/amd64/ld.so.1" | b"/usr/lib/amd64/ld.so.1" => Some(Platform::OtherElf),
        _ => None,
    }
}

/// By the libraries and symbol versions that it needs. `libc.so` alone says nothing: Android and musl both have it.
pub(super) fn of_needs(slice: &Slice) -> Option<Platform> {
    if slice.highest_need("GLIBC").is_some() {
        return Some(Platform::Linux);
    }
    let by_version = |name: &String| match name.split('_').next()? {
        "LIBC" => Some(Platform::Android),
        "FBSD" => Some(Platform::Freebsd),
        "SUNW" | "ILLUMOS" => Some(Platform::OtherElf),
        _ => None,
    };
    let by_library = |name: &String| match name.as_str() {
        "liblog.so" | "libandroid.so" | "libm.so" | "libdl.so" | "libstdc++.so" => Some(Platform::Android),
        // On Linux these names end in a number.
        "libOpenCL.so" | "libEGL.so" | "libGLESv2.so" | "libGLESv3.so" => Some(Platform::Android),
        "libc.so.6" | "libc.so.6.1" | "libc.so.0" => Some(Platform::Linux),
        "libc.so.7" => Some(Platform::Freebsd),
        "libc.so.12" => Some(Platform::Netbsd),
        _ if name.starts_with("libc.so.") || name == "libroot.so" => Some(Platform::OtherElf),
        _ => None,
    };
    let mut libraries = Vec::from_iter(&slice.needed);
    // A C library that has a number outweighs the others.
    libraries.sort_by_key(|name| !name.starts_with("libc.so."));
    slice.version_needs.iter().find_map(by_version).or_else(|| libraries.into_iter().find_map(by_library))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_c_library_names_the_system_unless_it_is_plain_libc_so() {
        let needing = |names: &[&str]| {
            of_needs(&Slice { needed: names.iter().map(|name| (*name).to_owned()).collect(), ..Slice::default() })
        };
        assert_eq!(needing(&["libc.so"]), None);
        assert_eq!(needing(&["libc.so", "libm.so"]), Some(Platform::Android));
        assert_eq!(needing(&["libthr.so.3", "libc.so.7"]), Some(Platform::Freebsd));
        assert_eq!(needing(&["libc.so.1"]), Some(Platform::OtherElf));
    }
}
