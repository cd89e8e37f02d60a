//! The tables in `known/`, compiled. An entry should match a kind of failure, and not one example of it.

use std::sync::{LazyLock, OnceLock};

use regex::{Captures, Regex, RegexSet};
use serde::Deserialize;

use super::{
    Diagnosis,
    grammar::{Role, any_of},
    lines::excerpt,
    passage::{Passage, Root, Strength},
};

/// Particular causes. The first entry that fits wins.
pub static CAUSES: LazyLock<Table> = LazyLock::new(|| {
    Table::of(&[
        include_str!("known/machine.yaml"),
        include_str!("known/downloads.yaml"),
        include_str!("known/apple.yaml"),
        include_str!("known/android.yaml"),
        include_str!("known/windows.yaml"),
        include_str!("known/compilers.yaml"),
        include_str!("known/dependencies.yaml"),
        include_str!("known/bazel.yaml"),
    ])
});

/// Kinds of failure. They are broad, so they are compared only with a log's root error.
pub static FAMILIES: LazyLock<Table> = LazyLock::new(|| {
    Table::of(&[include_str!("known/families-of-bazel.yaml"), include_str!("known/families-of-tools.yaml")])
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// Several entries may share one.
    id: String,
    /// A regular expression for one line, or a list of which any may match.
    line: Pattern,
    /// It must also match within what `line` matched.
    and: Option<Pattern>,
    /// Some line of the same failure must match.
    near: Option<Pattern>,
    /// None may.
    unless: Option<Pattern>,
    /// It accounts for the errors around it, as a full disk does.
    #[serde(default)]
    anywhere: bool,
    /// More time may cure it.
    #[serde(default)]
    transient: bool,
    /// Here and in `fix`, `${name}` is a named group, for which `name2` and so on stand too. `${repository}` is the
    /// one being fetched.
    cause: String,
    fix: String,
}

/// A regular expression, compiled when it is first needed. Most never are.
#[derive(Deserialize)]
#[serde(from = "Written")]
struct Pattern {
    text: String,
    regex: OnceLock<Regex>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Written {
    One(String),
    AnyOf(Vec<String>),
}

impl From<Written> for Pattern {
    fn from(written: Written) -> Self {
        let text = match written {
            Written::One(text) => text,
            Written::AnyOf(ways) => ways.iter().map(|way| format!("(?:{way})")).collect::<Vec<_>>().join("|"),
        };
        Self { text, regex: OnceLock::new() }
    }
}

impl Pattern {
    fn captures<'a>(&self, text: &'a str) -> Option<Captures<'a>> {
        self.regex.get_or_init(|| any_of(&[&self.text])).captures(text)
    }
}

pub struct Table {
    entries: Vec<Entry>,
    /// Each entry's `line`, in order.
    lines: RegexSet,
}

#[derive(Clone)]
pub struct Explanation {
    pub diagnosis: Diagnosis,
    /// The passage's line that the diagnosis shows.
    pub index: usize,
    /// It accounts for any error around it, as a full disk does.
    pub anywhere: bool,
}

impl Table {
    fn of(files: &[&str]) -> Self {
        let parse = |file: &&str| serde_yaml::from_str::<Vec<Entry>>(file).expect("the tables are valid");
        let entries: Vec<Entry> = files.iter().flat_map(parse).collect();
        let lines = RegexSet::new(entries.iter().map(|entry| &entry.line.text)).expect("the patterns are valid");
        Self { entries, lines }
    }

    pub fn mentions(&self, line: &str) -> bool {
        self.lines.is_match(line)
    }

    /// Explains a passage by one of the lines that are `in_scope`.
    pub fn explain(
        &self,
        passage: &Passage,
        root: Option<Root>,
        in_scope: impl Fn(usize) -> bool,
        repository: Option<&str>,
    ) -> Option<Explanation> {
        let mut candidates = Vec::new();
        for (index, line) in passage.lines().iter().enumerate() {
            if !matches!(line.role, Role::Warning | Role::Frame) && self.mentions(&line.text) {
                candidates.extend(self.lines.matches(&line.text).iter().map(|entry| (entry, index)));
            }
        }
        candidates.retain(|&(entry, index)| self.entries[entry].anywhere || in_scope(index));
        candidates.sort_unstable();
        candidates.into_iter().find_map(|(entry, index)| self.entries[entry].explain(passage, index, root, repository))
    }
}

impl Entry {
    fn explain(
        &self,
        passage: &Passage,
        index: usize,
        root: Option<Root>,
        repository: Option<&str>,
    ) -> Option<Explanation> {
        let lines = passage.lines();
        let found = self.line.captures(&lines[index].text)?;
        let matched = found.get_match();
        let in_passage = |pattern: &Pattern| lines.iter().find_map(|line| pattern.captures(&line.text));
        if self.unless.as_ref().and_then(in_passage).is_some() {
            return None;
        }
        let mut groups = vec![found];
        if let Some(and) = &self.and {
            groups.push(and.captures(matched.as_str())?);
        }
        if let Some(near) = &self.near {
            groups.push(in_passage(near)?);
        }
        let value = |name: &str| match name {
            "repository" => Some(repository.map_or("a dependency".to_owned(), |name| format!("`{name}`"))),
            _ => groups.iter().find_map(|found| group(found, name)),
        };

        // An error is a better line to show than the note or the list that goes with it.
        let certain = root.filter(|root| root.strength == Strength::Certain && !self.anywhere);
        let (index, line) = match certain {
            Some(root) if root.index != index => (root.index, passage.shown(root.index)),
            _ => (index, excerpt(&lines[index].text, matched.start())),
        };
        let (cause, fix) = (fill(&self.cause, value), fill(&self.fix, value));
        let diagnosis = Diagnosis { id: self.id.clone(), cause, fix, line, transient: self.transient };
        Some(Explanation { diagnosis, index, anywhere: self.anywhere })
    }
}

/// A name may be used once in a regular expression, so `flag2`, `flag3` and so on stand for `flag` too.
fn group(found: &Captures<'_>, name: &str) -> Option<String> {
    let numbered = || (2..20).find_map(|number| found.name(&format!("{name}{number}")));
    found.name(name).or_else(numbered).map(|group| excerpt(group.as_str(), 0))
}

/// Replaces each `${name}`.
fn fill(template: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = template.trim_end().split("${");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        text.extend(value(name));
        text.push_str(rest);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_every_placeholder_has_a_group() {
        for entry in CAUSES.entries.iter().chain(&FAMILIES.entries) {
            let patterns = [Some(&entry.line), entry.and.as_ref(), entry.near.as_ref(), entry.unless.as_ref()];
            let regexes: Vec<Regex> = patterns.into_iter().flatten().map(|pattern| any_of(&[&pattern.text])).collect();
            let groups: Vec<&str> = regexes.iter().flat_map(|regex| regex.capture_names().flatten()).collect();
            fill(&format!("{}{}", entry.cause, entry.fix), |name| {
                assert!(name == "repository" || groups.contains(&name), "`{}` has no group `{name}`", entry.id);
                None
            });
        }
    }
}
