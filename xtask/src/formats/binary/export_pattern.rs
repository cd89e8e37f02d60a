//! A library's `exports`: symbols, and patterns for several. A symbol is looked up once, however many there are.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use wildmatch::WildMatch;

use super::cxx_names;

pub struct ExportPatterns<'a> {
    exact: HashMap<&'a str, Vec<usize>>,
    /// For the symbol as C spells it.
    wildcards: Globs,
    /// For a C++ symbol's qualified name. A leading `::` is for a name outside any namespace.
    qualified: Globs,
}

impl<'a> ExportPatterns<'a> {
    pub fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut exact, mut wildcards, mut qualified) = (HashMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for (index, text) in texts.into_iter().enumerate() {
            if text.contains("::") {
                qualified.push((index, text.trim_start_matches("::")));
            } else if text.contains('*') {
                wildcards.push((index, text));
            } else {
                exact.entry(text).or_default().push(index);
            }
        }
        Self { exact, wildcards: Globs::new(&wildcards), qualified: Globs::new(&qualified) }
    }

    /// The places in the list of those that match.
    pub fn matching(&self, symbol: &str) -> Vec<usize> {
        let mut found = self.exact.get(symbol).cloned().unwrap_or_default();
        found.extend(self.wildcards.matching(symbol));
        if !self.qualified.globs.is_empty() {
            found.extend(cxx_names::qualified(symbol).iter().flat_map(|name| self.qualified.matching(name)));
        }
        found
    }

    pub fn are_all_exact(&self) -> bool {
        self.wildcards.globs.is_empty() && self.qualified.globs.is_empty()
    }
}

struct Globs {
    /// Each with its place in the list.
    globs: Vec<(usize, WildMatch)>,
    /// The longest plain part of each. Only a name that has it can match.
    plain_parts: AhoCorasick,
}

impl Globs {
    fn new(texts: &[(usize, &str)]) -> Self {
        let parts = texts.iter().map(|(_, text)| text.split(['*', '?']).max_by_key(|part| part.len()).unwrap_or(""));
        Self {
            globs: texts.iter().map(|(index, text)| (*index, WildMatch::new(text))).collect(),
            plain_parts: AhoCorasick::new(parts).expect("the patterns are far below its limit of 2 GB"),
        }
    }

    fn matching(&self, name: &str) -> Vec<usize> {
        let mut candidates = Vec::from_iter(self.plain_parts.find_overlapping_iter(name).map(|found| found.pattern()));
        candidates.sort_unstable();
        candidates.dedup();
        let globs = candidates.into_iter().map(|candidate| &self.globs[candidate]);
        globs.filter(|(_, glob)| glob.matches(name)).map(|(index, _)| *index).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_pattern_takes_its_members_and_its_type_information() {
        let matches = |pattern, symbol| ExportPatterns::new(["other", "o*", "o::*", pattern]).matching(symbol) == [3];
        assert!(matches("a::B::*", "_ZN1a1B3runEv") && matches("a::B::*", "_ZTIN1a1BE"));
        assert!(!matches("a::B::*", "_ZN1a2BB3runEv") && !matches("a::*", "a_run"));
        assert!(matches("::add", "_Z3addii") && matches("a_*", "a_run") && !matches("a_", "a_run"));
        assert!(matches("*", "a_run") && matches("*::run", "_ZN1a1B3runEv") && !matches("*_ru", "a_run"));
    }
}
