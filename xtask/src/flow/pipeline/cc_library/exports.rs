//! Which of a library's symbols its shared form exports.

use std::collections::BTreeSet;

use crate::formats::binary::{ExportPatterns, Slice, cxx_names};

/// How compilers begin the names of their own constants and helpers.
const COMPILER_MADE: [&str; 8] = [".", "DW.ref.", "__clang_", "__imp_", "__real@", "__xmm@", "__ymm@", "??_C@"];

/// Those that `wanted` names, or else all that the source leaves visible. The error follows the label in a sentence.
pub fn choose<'a>(code: &'a Slice, wanted: &[String]) -> Result<BTreeSet<&'a str>, String> {
    let visible = || code.exports.iter().filter(|symbol| !COMPILER_MADE.iter().any(|start| symbol.starts_with(start)));
    if wanted.is_empty() {
        let all: BTreeSet<&str> = visible().filter(|symbol| !is_copy_of_standard_library(code, symbol)).collect();
        let hides_all = "hides all its symbols; give it the define or the flag that makes its API visible";
        return if all.is_empty() { Err(hides_all.to_owned()) } else { Ok(all) };
    }
    let patterns = ExportPatterns::new(wanted.iter().map(String::as_str));
    let (mut chosen, mut is_matched) = (BTreeSet::new(), vec![false; wanted.len()]);
    for symbol in visible() {
        for index in patterns.matching(symbol) {
            is_matched[index] = true;
            chosen.insert(symbol);
        }
    }
    match is_matched.iter().position(|is_matched| !is_matched) {
        Some(index) => Err(why_unmatched(code, &wanted[index])),
        None => Ok(chosen),
    }
}

/// Whether exceptions and objects of the standard library can cross these exports.
pub fn has_cxx_api<'a>(mut exports: impl Iterator<Item = &'a str>) -> bool {
    exports.any(|symbol| cxx_names::qualified(symbol).is_some_and(|name| !is_standard(&name)))
}

fn is_standard(name: &str) -> bool {
    name.starts_with("std::") || name.starts_with("__gnu_cxx::")
}

/// What Java's virtual machine looks up by name.
pub fn of_jni(code: &Slice) -> impl Iterator<Item = &str> {
    code.exports.iter().filter(|symbol| symbol.starts_with("Java_") || symbol.starts_with("JNI_On"))
}

/// Every user of a standard template has a copy of its own.
fn is_copy_of_standard_library(code: &Slice, symbol: &str) -> bool {
    code.linking.mergeable.contains(symbol) && cxx_names::qualified(symbol).is_some_and(|name| is_standard(&name))
}

fn why_unmatched(code: &Slice, text: &str) -> String {
    let pattern = ExportPatterns::new([text]);
    if code.hidden.iter().any(|symbol| !pattern.matching(symbol).is_empty()) {
        return format!(
            "compiles `{text}` as hidden, so no link can export it; give it the define or the flag that makes its API \
             visible, such as --copt=-fvisibility=default"
        );
    }
    let spelt = code.exports.iter().map(|symbol| cxx_names::qualified(symbol).unwrap_or_else(|| symbol.to_owned()));
    let nearest = spelt.min_by_key(|name| (strsim::levenshtein(text, name), name.clone()));
    let hint = nearest.map(|name| format!(" (the nearest is `{name}`)")).unwrap_or_default();
    format!("defines no `{text}`{hint}; correct `exports`, where a C++ name has `::`")
}
