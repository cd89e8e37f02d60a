//! Lets a library share its caller's libstdc++, though that may be older than the headers it was compiled with.
//!
//! What the oldest promised system lacks is linked in from a supplement. That holds only code that reaches no state of its
//! own, so a second copy changes nothing. Any other new symbol comes from the shared library, and the audit reports it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::Utf8Path;
use object::{Endianness, Object, ObjectSymbol, read::elf::ElfFile64};

use super::supplement;
use crate::{formats::version::Dotted, util::files};

/// In a sysroot.
pub(super) const FOLDER: &str = "shared-runtime";
pub(super) const LIBRARY: &str = "libstdc++.so.6";
pub(super) const SUPPLEMENT: &str = "libstdc++_supplement.a";
pub(super) const STAND_INS: &str = "stand_ins.cc";

/// For each glibc 2.N, the `GLIBCXX_3.4.N` and `CXXABI_1.3.N` that every system with it has, as manylinux states them.
const FLOORS: [(u32, u32, u32); 3] = [(17, 19, 7), (28, 24, 11), (34, 29, 13)];

/// Whether a C++ program has this library loaded, on a system that does not bring it.
pub fn is_callers_runtime(library: &str) -> bool {
    ["libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll", "libc++_shared.so"].contains(&library)
}

/// `gcc` is the folder of libstdc++'s headers and its static library, in the sysroot `root`.
pub(super) fn fit_to_glibc(root: &Utf8Path, gcc: &Utf8Path, glibc: &Dotted) -> Result<()> {
    let shared = exports_of(&fs_err::read(root.join(FOLDER).join(LIBRARY))?, glibc)?;
    let archive = fs_err::read(gcc.join("libstdc++.a"))?;
    supplement::write(&archive, &shared, &root.join(FOLDER).join(SUPPLEMENT))?;
    let stand_ins = if shared.get("_ZSt13get_terminatev") == Some(&true) { "" } else { include_str!("stand_ins.cc") };
    files::write(&root.join(FOLDER).join(STAND_INS), stand_ins)?;
    always_start_streams(&gcc.join("include").join("c++").join("iostream"))
}

/// Each symbol of the shared library, and whether the oldest system with this glibc has it.
fn exports_of(library: &[u8], glibc: &Dotted) -> Result<BTreeMap<String, bool>> {
    let (_, glibcxx, cxxabi) = FLOORS.iter().rfind(|(minor, ..)| *minor <= glibc.part(1)).unwrap_or(&FLOORS[0]);
    let is_old = |version: &str| {
        let number = |family| version.strip_prefix(family).and_then(|number: &str| number.parse::<u32>().ok());
        matches!(version, "GLIBCXX_3.4" | "CXXABI_1.3" | "CXXABI_TM_1")
            || number("GLIBCXX_3.4.").is_some_and(|number| number <= *glibcxx)
            || number("CXXABI_1.3.").is_some_and(|number| number <= *cxxabi)
    };
    let file = ElfFile64::<Endianness>::parse(library)?;
    let versions = file.elf_section_table().versions(file.endian(), library)?.context("it has no symbol versions")?;
    let mut exports = BTreeMap::new();
    for symbol in file.dynamic_symbols().filter(|symbol| !symbol.is_undefined()) {
        let index = versions.version_index(file.endian(), symbol.index());
        // A hidden version serves only programs that were linked long ago.
        if let Some(version) = versions.version(index.index())?.filter(|_| !index.is_hidden()) {
            exports.insert(symbol.name()?.to_owned(), is_old(str::from_utf8(version.name())?));
        }
    }
    Ok(exports)
}

/// From GCC 13, `<iostream>` leaves it to the library to set up `std::cout`, which an older library does not do.
fn always_start_streams(header: &Utf8Path) -> Result<()> {
    let condition = regex::Regex::new(r"#if !\(_GLIBCXX_USE_INIT_PRIORITY_ATTRIBUTE(.*\\\n)*.*")?;
    files::write(header, condition.replace(&fs_err::read_to_string(header)?, "#if 1").as_bytes())
}
