//! Cuts a static library down to what an old shared form of it lacks, and what can safely exist twice in a process.
//!
//! Each other symbol is made undefined, so it binds to the shared library, and `--gc-sections` drops its code.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::Utf8Path;
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind,
    read::{archive::ArchiveFile, elf::ElfFile64},
};

use crate::formats::binary::static_library;

/// A member, and a symbol of its that is renamed for `stand_ins.cc` if the old library lacks it.
const RENAMED: [(&str, &str); 4] = [
    ("eh_throw.o", "_ZSt13get_terminatev"),
    ("eh_throw.o", "_ZSt14get_unexpectedv"),
    ("system_error.o", "_ZNSt3_V216generic_categoryEv"),
    ("system_error.o", "_ZNSt3_V215system_categoryEv"),
];

/// Variables of which a copy does no harm: what the kernel lacks, and the categories that the stand-ins fall back on.
const HARMLESS: [&str; 3] = ["futex_clock_", "generic_category_instance", "system_category_instance"];

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// What code can refer to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node<'a> {
    Symbol(&'a str),
    /// By its member's place in the archive, and its own in that.
    Section(usize, usize),
}

/// `shared` has each export of today's shared library, and whether the old one has it too.
pub(super) fn write(archive: &[u8], shared: &BTreeMap<String, bool>, supplement: &Utf8Path) -> Result<()> {
    let is_old = |symbol: &str| shared.get(symbol) == Some(&true);
    let mut contents = Vec::new();
    for member in ArchiveFile::parse(archive)?.members() {
        let member = member?;
        let name = str::from_utf8(member.name())?;
        contents.push((name, with_stand_ins(name, member.data(archive)?, &is_old)));
    }
    let members = contents.iter().map(|(name, bytes)| Ok((*name, Elf::parse(bytes)?))).collect::<Result<Vec<_>>>()?;
    let stateful = reaching_state(members.iter().map(|(_, member)| member), &is_old)?;
    let is_kept = |symbol: &str| !is_old(symbol) && !stateful.contains(&Node::Symbol(symbol));
    let mut objects = Vec::new();
    for (name, member) in &members {
        objects.push(((*name).to_owned(), with_only(member, &is_kept)?));
    }
    static_library::write_gnu(&objects, supplement)
}

/// A copy of the object in which the renamed symbols begin with `S` in place of `_`.
fn with_stand_ins(member: &str, object: &[u8], is_old: &dyn Fn(&str) -> bool) -> Vec<u8> {
    let mut bytes = object.to_vec();
    for (_, symbol) in RENAMED.iter().filter(|(user, symbol)| *user == member && !is_old(symbol)) {
        memchr::memmem::find_iter(object, &format!("\0{symbol}\0")).for_each(|at| bytes[at + 1] = b'S');
    }
    bytes
}

/// All that leads to a variable, other than through the old library.
fn reaching_state<'a: 'm, 'm>(
    members: impl Iterator<Item = &'m Elf<'a>>,
    is_old: &dyn Fn(&str) -> bool,
) -> Result<BTreeSet<Node<'a>>> {
    let (mut users, mut waiting) = (BTreeMap::<Node<'a>, Vec<Node<'a>>>::new(), Vec::new());
    for (place, member) in members.enumerate() {
        for symbol in member.symbols().filter(ObjectSymbol::is_global) {
            if let (Some(section), name) = (symbol.section_index(), symbol.name()?)
                && !is_old(name)
            {
                users.entry(Node::Section(place, section.0)).or_default().push(Node::Symbol(name));
            }
        }
        for section in member.sections().filter(|section| section.kind() != SectionKind::Other) {
            let node = Node::Section(place, section.index().0);
            if is_variable(section.kind(), section.name()?) {
                waiting.push(node);
            }
            for (_, relocation) in section.relocations() {
                let RelocationTarget::Symbol(index) = relocation.target() else { continue };
                let used = member.symbol_by_index(index)?;
                let used = match used.section_index().filter(|_| used.is_local()) {
                    Some(section) => Node::Section(place, section.0),
                    None => Node::Symbol(used.name()?),
                };
                users.entry(used).or_default().push(node);
            }
        }
    }
    let mut found = BTreeSet::new();
    while let Some(node) = waiting.pop() {
        found.insert(node);
        waiting.extend(users.remove(&node).unwrap_or_default());
    }
    Ok(found)
}

fn is_variable(kind: SectionKind, name: &str) -> bool {
    // Only the loader writes to these: virtual tables, type information and the unwinder's pointers.
    let is_fixed = name.starts_with(".data.rel.ro") || name.contains("DW.ref.");
    let is_writable = matches!(
        kind,
        SectionKind::Data | SectionKind::UninitializedData | SectionKind::Tls | SectionKind::UninitializedTls
    );
    is_writable && !is_fixed && !HARMLESS.iter().any(|variable| name.contains(variable))
}

/// A copy of the object that defines only the kept symbols, and runs nothing at start-up.
fn with_only(member: &Elf<'_>, is_kept: &dyn Fn(&str) -> bool) -> Result<Vec<u8>> {
    const SYMBOL_BYTES: usize = 24;
    const GLOBAL_WITH_NO_TYPE: u8 = 0x10;
    const SECTION_BYTES: usize = 64;
    /// The byte of a section's header that has `SHF_EXCLUDE` as its top bit.
    const EXCLUDE_BYTE: usize = 11;

    let mut bytes = member.data().to_vec();
    let table = member.section_by_name(".symtab").and_then(|table| table.file_range()).unwrap_or_default().0;
    for symbol in member.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
        if !is_kept(symbol.name()?) {
            let start = usize::try_from(table)? + symbol.index().0 * SYMBOL_BYTES;
            // All but its name.
            let entry = bytes.get_mut(start + 4..start + SYMBOL_BYTES).context("a symbol is out of bounds")?;
            entry.fill(0);
            entry[0] = GLOBAL_WITH_NO_TYPE;
        }
    }
    let headers = usize::try_from(member.elf_header().e_shoff.get(LittleEndian))?;
    for section in member.sections().filter(|section| section.name().is_ok_and(|name| name.starts_with(".init_array")))
    {
        let at = headers + section.index().0 * SECTION_BYTES + EXCLUDE_BYTE;
        *bytes.get_mut(at).context("a section is out of bounds")? |= 0x80;
    }
    Ok(bytes)
}
