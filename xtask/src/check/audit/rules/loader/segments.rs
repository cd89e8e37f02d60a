//! `page-size`, `exec-stack` and `static-tls`: the memory that an ELF file asks for.

use super::refusal;
use crate::{
    check::audit::{Finding, Part, claims, report::mismatch},
    formats::{
        binary::{Kind, Stack},
        platform::{ANDROID_PAGE, Cpu, Os},
    },
    recipe::matrix::AuditRule,
};

const SMALLEST_PAGE: u64 = 4096;
/// The page size of RHEL 8 on arm64. Raspberry Pi 5 and Asahi Linux have 16 KB.
const LARGEST_ARM64_PAGE: u64 = 65536;
/// What glibc sets aside for all the libraries that a process opens later: `dl_tls_static_surplus` in `elf/dl-tls.c`.
const GLIBC_SPARE_TLS: u64 = 1664;

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    let pages = unmappable(part).or_else(|| android_pages(part)).or_else(|| linux_pages(part));
    [pages, exec_stack(part), static_tls(part)].into_iter().flatten().collect()
}

fn unmappable(part: &Part<'_>) -> Option<Finding> {
    let segment = part.slice.elf.unmappable_segment(SMALLEST_PAGE)?;
    Some(refusal(
        part,
        format!("a segment at offset {:#x} has the address {:#x}", segment.offset, segment.addresses.start),
        "both at the same place in a page",
        "`ELF load command address/offset not page-aligned`, or a crash",
        "strip it before patchelf or another tool edits it, and not after",
    ))
}

fn android_pages(part: &Part<'_>) -> Option<Finding> {
    const REFUSED: &str = "Google Play rejects the app, and devices with 16 KB pages cannot load it";
    if part.os() != Some(Os::Android) || !part.slice.machine.cpu()?.is_64_bit() {
        return None;
    }
    let (image, align) = (&part.slice.elf, part.slice.load_align?);
    let (found, wanted, symptom) = if align < ANDROID_PAGE {
        (format!("a segment aligned to {align} bytes"), "16384 or more", REFUSED)
    } else if let Some(segment) = image.unmappable_segment(ANDROID_PAGE) {
        let found = format!("a segment at offset {:#x} has the address {:#x}", segment.offset, segment.addresses.start);
        (found, "both at the same place in a page of 16384 bytes", "devices with 16 KB pages cannot load it")
    } else if image.relro_covers_data(ANDROID_PAGE) {
        let found = format!("RELRO ends at {:#x}, inside a page that also holds variables", image.relro.as_ref()?.end);
        (found, "its end at a multiple of 16384", "a crash at the first write to them, on devices with 16 KB pages")
    } else {
        return None;
    };
    let fix = "link with -Wl,-z,max-page-size=16384 -Wl,-z,common-page-size=16384";
    Some(mismatch(AuditRule::PageSize, &part.member.path, found, wanted).causes(symptom, fix))
}

fn linux_pages(part: &Part<'_>) -> Option<Finding> {
    let applies = part.os() == Some(Os::Linux) && part.slice.machine.cpu() == Some(Cpu::Arm64);
    let align = part.slice.load_align.filter(|align| applies && *align < ANDROID_PAGE)?;
    let found = format!("a segment aligned to {align} bytes");
    let finding = mismatch(AuditRule::PageSize, &part.member.path, found, LARGEST_ARM64_PAGE).causes(
        "`ELF load command alignment not page-aligned`, on kernels with larger pages such as Raspberry Pi 5's",
        format!("link with -Wl,-z,max-page-size={LARGEST_ARM64_PAGE}"),
    );
    Some(finding.warning())
}

fn exec_stack(part: &Part<'_>) -> Option<Finding> {
    // Without the header, glibc makes the stack executable on the older processors, which all but arm64 are.
    let has_glibc = part.os() == Some(Os::Linux) && !claims::is_for_musl(part);
    let by_default = has_glibc && part.slice.machine.cpu().is_some_and(|cpu| cpu != Cpu::Arm64);
    let found = match part.slice.stack? {
        Stack::Executable => "it asks for an executable stack",
        Stack::Unstated if by_default => "it has no PT_GNU_STACK, which asks for an executable stack",
        _ => return None,
    };
    // The kernel grants a program's request. musl and Android's loader pass over a library's.
    let is_refused = has_glibc && part.slice.kind != Kind::Executable;
    let symptom = if is_refused {
        "`cannot enable executable stack as shared object requires`, from glibc 2.41"
    } else {
        "it loads, but security scanners report it"
    };
    let finding = mismatch(AuditRule::ExecStack, &part.member.path, found, "PT_GNU_STACK without the X flag");
    Some(finding.causes(symptom, "link with -Wl,-z,noexecstack").warning_if(!is_refused))
}

/// Only glibc keeps room beside each thread for libraries that are opened later.
fn static_tls(part: &Part<'_>) -> Option<Finding> {
    let size = part.slice.elf.tls_size.filter(|_| part.slice.elf.has_static_tls)?;
    let (room, symptom) = match part.os()? {
        Os::Android => (0, "`dlopen failed: TLS symbol ... using IE access model`"),
        Os::Linux if claims::is_for_musl(part) => (0, "`initial-exec TLS resolves to dynamic definition` from dlopen"),
        Os::Linux => (GLIBC_SPARE_TLS, "`cannot allocate memory in static TLS block` from dlopen"),
        Os::Windows | Os::Macos | Os::Ios => return None,
    };
    // Half of the room is enough to fail beside one more such library.
    if size <= room / 2 {
        return None;
    }
    let found = format!("{size} bytes of thread-local variables in the initial-exec model");
    let wanted =
        if room == 0 { "none".to_owned() } else { format!("far less than the {room} that all libraries share") };
    let finding = mismatch(AuditRule::StaticTls, &part.member.path, found, wanted)
        .causes(symptom, "compile with -fPIC -ftls-model=global-dynamic, and drop any `tls_model` attribute");
    // An allocator or a sanitizer is loaded with the program, when there is no limit.
    let replaces_malloc = part.slice.exports.contains("malloc");
    Some(finding.warning_if(size <= room || replaces_malloc))
}
