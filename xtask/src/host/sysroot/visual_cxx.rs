//! Lets the MinGW toolchain take what BUILD files write for Visual C++.
//!
//! clang edits its own command line as `CCC_OVERRIDE_OPTIONS` says, so no wrapper is needed. An option that has no
//! edit here stops it, and the diagnosis names that option.

use anyhow::Result;
use camino::Utf8Path;
use serde_json::{Value, json};

use crate::{host::probe, util::files};

/// In the sysroot. It has clang and lld see the folder [`ANY_CASE`].
pub(super) const OVERLAY: &str = "any-case.json";
/// A folder that is on no disk, in which each header and library has any letter case.
pub const ANY_CASE: &str = "/mingw-in-any-case";

/// Each option's pattern, and what clang gets in its place. A leading `-` stands for `/` too.
const COMPILER_OPTIONS: [(&str, &str); 21] = [
    (r"/([DU][A-Za-z_][A-Za-z0-9_]*([=(].*)?)", r"-\1"),
    (r"/I(.+)", r"-I\1"),
    (r"-FI(.+)", r"--include=\1"),
    (r"-clang:(.+)", r"\1"),
    (r"-std:c\+\+(latest|23preview)", "-std=gnu++2b"),
    (r"-std:clatest", "-std=gnu2x"),
    (r"-std:c(\+\+[0-9]+|[0-9]+)", r"-std=gnu\1"),
    (r"-(W0|w)", "-w"),
    (r"/O[1s]", "-Os"),
    (r"-O[2x]", "-O2"),
    (r"-Od", "-O0"),
    (r"-GR-", "-fno-rtti"),
    (r"-arch:AVX", "-mavx"),
    (r"-arch:AVX2", "-march=x86-64-v3"),
    (r"-arch:AVX512", "-march=x86-64-v4"),
    (r"-fp:(fast|strict)", r"-ffp-model=\1"),
    (r"/J", "-funsigned-char"),
    (r"-Zp([0-9]+)", r"-fpack-struct=\1"),
    // Warnings, debug information and the C runtime are the toolchain's to choose, and the rest is how clang works anyway.
    (r"/(Wall|M[DT]d?|MP[0-9]*|FS|FC|Z[7iI]|showIncludes)", ""),
    (
        r"-(W[1-4]|WX-?|w[deo1-4][0-9]{4}|external:.*|diagnostics:.*|nologo|sdl-?|GS-?|GR|Gy|Gw|GF|Oi|Ot|Ob[0-3]|Oy-?|Zm[0-9]+|d2.*)",
        "",
    ),
    (
        r"-(((source|execution)-charset:)?utf-8|validate-charset-?|bigobj|EH[sc-]+|permissive-?|fp:precise|arch:SSE2|Brepro|experimental:(preprocessor|c11atomics|external)|Zc:[A-Za-z_]+)",
        "",
    ),
];

/// Options of Visual C++'s linker that lld knows as they are.
const LINKER_OPTIONS: [&str; 15] = [
    "defaultlib",
    "nodefaultlib",
    "libpath",
    "wholearchive",
    "include",
    "export",
    "def",
    "delayload",
    "opt",
    "stack",
    "subsystem",
    "force",
    "largeaddressaware",
    "dynamicbase",
    "nxcompat",
];
/// Those that are the toolchain's to choose.
const IGNORED_LINKER_OPTIONS: [&str; 7] = ["debug", "incremental", "ignore", "nologo", "machine", "wx", "brepro"];
/// Visual C++'s C and C++ runtimes.
pub const RUNTIMES: [&str; 6] = ["msvcrt", "msvcrtd", "libcmt", "libcmtd", "msvcprt", "libcpmt"];

pub(super) fn compiler_edits() -> String {
    edits(COMPILER_OPTIONS.map(|(pattern, with)| (pattern.to_owned(), with)))
}

pub(super) fn linker_edits() -> String {
    let to_lld = r"--for-linker=-Xlink=-\1";
    edits([
        (r"([A-Za-z0-9_]+\.lib)".to_owned(), r"-defaultlib:\1"),
        (format!(r"-{}:{}(\.lib)?", any_case_of(&["defaultlib"]), any_case_of(&RUNTIMES)), ""),
        (format!("-{}(:.*)?", any_case_of(&IGNORED_LINKER_OPTIONS)), ""),
        (format!("-({}(:.*)?)", any_case_of(&LINKER_OPTIONS)), to_lld),
    ])
}

pub fn is_linker_option(word: &str) -> bool {
    let name = word.strip_prefix(['-', '/']).and_then(|rest| rest.split(':').next()).unwrap_or_default();
    LINKER_OPTIONS.iter().chain(&IGNORED_LINKER_OPTIONS).any(|known| known.eq_ignore_ascii_case(name))
}

/// The value of `CCC_OVERRIDE_OPTIONS`. Its `#` keeps clang from printing each edit.
fn edits(table: impl IntoIterator<Item = (String, &'static str)>) -> String {
    let edit = |(pattern, with): (String, &str)| {
        // A `/` would end the pattern, so it goes by its name.
        let start = if pattern.starts_with('-') {
            "[-[.slash.]]"
        } else if pattern.starts_with('/') {
            "[[.slash.]]"
        } else {
            ""
        };
        format!(" s/^{start}{}$/{with}/", pattern.trim_start_matches(['-', '/']))
    };
    format!("#{}", String::from_iter(table.into_iter().map(edit)))
}

fn any_case_of(words: &[&str]) -> String {
    let any_case = |word: &&str| String::from_iter(word.chars().map(|c| format!("[{c}{}]", c.to_ascii_uppercase())));
    format!("({})", Vec::from_iter(words.iter().map(any_case)).join("|"))
}

/// Windows ignores letter case, so sources name `Windows.h` and BUILD files `Ws2_32.lib`.
pub(super) fn write_overlay(root: &Utf8Path) -> Result<()> {
    let files_in =
        |folder: &str| probe::children(&root.join("usr").join(folder), "").into_iter().filter(|it| it.is_file());
    let entry = |name: &str, path: String, is_library: bool| -> Value {
        json!({ "type": "file", "name": name, "external-contents": path, "use-external-name": is_library })
    };
    let mut contents = Vec::new();
    for name in files_in("include").filter_map(|file| Some(file.file_name()?.to_owned())) {
        contents.push(entry(&name, format!("usr/include/{name}"), false));
    }
    for stem in
        files_in("lib").filter_map(|file| Some(file.file_name()?.strip_prefix("lib")?.strip_suffix(".a")?.to_owned()))
    {
        contents.push(entry(&format!("{stem}.lib"), format!("usr/lib/lib{stem}.a"), true));
    }
    let overlay = json!({
        "version": 0,
        "case-sensitive": false,
        "overlay-relative": true,
        "roots": [{ "type": "directory", "name": ANY_CASE, "contents": contents }],
    });
    files::write(&root.join(OVERLAY), overlay.to_string())
}
