//! What a profile and the `debug` key add to a target's plan.

use wildmatch::WildMatch;

use super::Flag;
use crate::{
    formats::platform::{Os, Profile},
    recipe::matrix::{Compiler, Debugging, Subject},
    util::files::RelPath,
};

/// Whether the target ships a symbols archive, for which the build needs LLVM's tools.
pub fn ships_symbols(debugging: &Debugging, subject: &Subject<'_>) -> bool {
    subject.profile == Profile::Release
        && debugging.symbols.iter().any(|pattern| WildMatch::new(pattern).matches(subject.target))
}

/// The flags that begin each of the target's invocations.
pub fn profile_flags(debugging: &Debugging, subject: &Subject<'_>, compiler: Compiler) -> Vec<Flag> {
    let is_msvc = subject.os == Os::Windows && matches!(compiler, Compiler::Msvc | Compiler::Bundled);
    let mut flags = match subject.profile {
        Profile::Debug => debug_flags(&debugging.sources, is_msvc),
        Profile::Release => Flag::all(&["-c", "opt"], "the release profile"),
    };
    let ships_symbols = ships_symbols(debugging, subject);
    if ships_symbols {
        flags.extend(symbols_flags(debugging, subject.os, is_msvc));
    }
    if ships_symbols || subject.profile == Profile::Debug {
        flags.extend(flag_to_find_symbols(subject.os));
    }
    flags
}

/// As [`profile_flags`]. A generated toolchain knows by itself how its linker makes a PDB.
pub(super) fn generated_profile_flags(debugging: &Debugging, subject: &Subject<'_>) -> Vec<Flag> {
    let mut flags = profile_flags(debugging, subject, Compiler::Llvm);
    flags.retain(|flag| !flag.text.starts_with("--linkopt=-Wl,/debug"));
    if flags.iter().any(|flag| flag.text == "--strip=never") {
        return flags;
    }
    if subject.os.is_apple() {
        flags.push(Flag::new("--linkopt=-Wl,-S,-x", "a release has no debug information and no local symbols"));
    } else {
        // Not `--strip=always`: its `-S` would come last, and lld would then keep the symbols that an upstream strips.
        flags.push(Flag::new("--linkopt=-Wl,-s", "the sysroot's C++ library has megabytes of debug information"));
    }
    flags
}

fn debug_flags(sources: &[RelPath], is_msvc: bool) -> Vec<Flag> {
    let mut flags = Flag::all(&["-c", "dbg", "--strip=never"], "the debug profile");
    // Visual C++ has no flag that takes back the `/Z7` of `-c dbg`.
    if !sources.is_empty() && !is_msvc {
        flags.extend(Flag::all(&["--copt=-g0", &option_for(sources, "-g2")], ONLY_SOURCES));
    }
    flags
}

/// What gives a release build its debug information.
fn symbols_flags(debugging: &Debugging, os: Os, is_msvc: bool) -> Vec<Flag> {
    let mut flags =
        vec![Flag::new("--strip=never", "debug.symbols: Slipway strips the library once it has the symbols")];
    flags.extend(match (debugging.sources.as_slice(), is_msvc) {
        ([], true) => Flag::all(&["--copt=/Z7"], "debug.symbols"),
        ([], false) => Flag::all(&["--copt=-g"], "debug.symbols"),
        (sources, true) => Flag::all(&[option_for(sources, "/Z7")], ONLY_SOURCES),
        (sources, false) => {
            Flag::all(&["--copt=-g1", &option_for(sources, "-g2")], "debug.sources: the rest get line numbers only")
        }
    });
    if os == Os::Windows {
        let pdb_flags: &[&str] = if is_msvc { &MSVC_PDB } else { &CLANG_PDB };
        flags.extend(Flag::all(pdb_flags, "debug.symbols: a PDB, from a link that is still optimised"));
    }
    flags.extend(Flag::all(&debugging.symbols_flags, "debug.symbols_flags"));
    flags
}

fn flag_to_find_symbols(os: Os) -> Option<Flag> {
    match os {
        Os::Linux | Os::Android => {
            Some(Flag::new("--linkopt=-Wl,--build-id=sha1", "debuggers match symbols by build id"))
        }
        Os::Macos | Os::Ios => {
            Some(Flag::new("--remote_download_outputs=all", "dsymutil reads the object files, cached or not"))
        }
        Os::Windows => None,
    }
}

const ONLY_SOURCES: &str = "debug.sources: only these get debug information";

const MSVC_PDB: [&str; 5] = [
    "--features=generate_pdb_file",
    "--linkopt=/DEBUG:FULL",
    "--linkopt=/OPT:REF,ICF",
    "--linkopt=/INCREMENTAL:NO",
    "--linkopt=/PDBALTPATH:%_PDB%",
];

const CLANG_PDB: [&str; 4] = [
    "--features=generate_pdb_file",
    "--copt=-gcodeview",
    "--copt=-gno-codeview-command-line",
    "--linkopt=-Wl,/debug,/opt:ref,/opt:icf,/pdbaltpath:%_PDB%,/pdbsourcepath:/src",
];

/// Gives a compiler option to these files and folders alone.
fn option_for(sources: &[RelPath], option: &str) -> String {
    let patterns: Vec<String> = sources.iter().map(pattern).collect();
    format!("--per_file_copt={}@{option}", patterns.join(","))
}

/// A regular expression with no `,` or `@`, which are separators in `--per_file_copt`.
fn pattern(source: &RelPath) -> String {
    let with_wildcards = regex::escape(source.as_str()).replace(r"\*", ".*");
    let without_separators = with_wildcards.replace(',', r"\x2c").replace('@', r"\x40");
    format!("^{without_separators}(/.*)?$")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_matched_as_written_but_for_its_wildcards() {
        let sources = ["a.b/*.cc", "c,d@e"].map(|source| source.parse().unwrap());
        assert_eq!(option_for(&sources, "-g2"), r"--per_file_copt=^a\.b/.*\.cc(/.*)?$,^c\x2cd\x40e(/.*)?$@-g2");
    }
}
