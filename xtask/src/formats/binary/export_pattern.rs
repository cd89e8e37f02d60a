//! An item of a library's `exports`: a symbol, or a pattern for several.

use wildmatch::WildMatch;

use super::cxx_names;

pub(crate) enum ExportPattern<'a> {
    Exact(&'a str),
    /// Held against the symbol as C spells it.
    Wildcard(WildMatch),
    /// Held against a C++ symbol's qualified name. A leading `::` is for a name outside any namespace.
    Qualified(WildMatch),
}

impl<'a> ExportPattern<'a> {
    pub fn new(text: &'a str) -> Self {
        if text.contains("::") {
            Self::Qualified(WildMatch::new(text.trim_start_matches("::")))
        } else if text.contains('*') {
            Self::Wildcard(WildMatch::new(text))
        } else {
            Self::Exact(text)
        }
    }

    pub fn matches(&self, symbol: &str) -> bool {
        match self {
            Self::Exact(name) => *name == symbol,
            Self::Wildcard(pattern) => pattern.matches(symbol),
            Self::Qualified(pattern) => cxx_names::qualified(symbol).is_some_and(|name| pattern.matches(&name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_pattern_takes_its_members_and_its_type_information() {
        let matches = |pattern, symbol| ExportPattern::new(pattern).matches(symbol);
        assert!(matches("a::B::*", "_ZN1a1B3runEv") && matches("a::B::*", "_ZTIN1a1BE"));
        assert!(!matches("a::B::*", "_ZN1a2BB3runEv") && !matches("a::*", "a_run"));
        assert!(matches("::add", "_Z3addii") && matches("a_*", "a_run") && !matches("a_", "a_run"));
    }
}
