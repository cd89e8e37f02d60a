//! The form of the files in `data`: lists of names, each under a `[heading of words]`.
//!
//! In a name, `*` stands for anything, and a final `+` for anything that begins with a capital letter.

use std::collections::HashMap;

pub(super) struct Section {
    pub heading: Vec<&'static str>,
    pub names: Vec<&'static str>,
}

pub(super) struct Table {
    pub sections: Vec<Section>,
    /// The indices of the sections that hold each plain name.
    plain: HashMap<&'static str, Vec<usize>>,
    /// The longest first, each with the index of its section.
    patterns: Vec<(&'static str, usize)>,
}

impl Table {
    pub fn parse(text: &'static str) -> Self {
        let mut sections: Vec<Section> = Vec::new();
        for mut line in text.lines().filter(|line| !line.starts_with('#')) {
            if let Some(rest) = line.strip_prefix('[') {
                sections.push(Section { heading: Vec::new(), names: Vec::new() });
                line = rest;
            }
            let Some(section) = sections.last_mut() else { continue };
            match line.split_once(']') {
                Some((heading, names)) => {
                    section.heading.append(&mut section.names);
                    section.heading.extend(heading.split_whitespace());
                    section.names.extend(names.split_whitespace());
                }
                None => section.names.extend(line.split_whitespace()),
            }
        }

        let mut plain: HashMap<_, Vec<_>> = HashMap::new();
        let mut patterns = Vec::new();
        for (index, section) in sections.iter().enumerate() {
            for name in &section.names {
                if name.contains('*') || name.ends_with('+') {
                    patterns.push((*name, index));
                } else {
                    plain.entry(*name).or_default().push(index);
                }
            }
        }
        patterns.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
        Self { sections, plain, patterns }
    }

    /// The headings of the sections that hold the name itself, or else of the one whose pattern fits it best.
    pub fn headings_of(&self, name: &str) -> impl Iterator<Item = &[&'static str]> + use<'_> {
        let by_pattern = || self.patterns.iter().find(|(pattern, _)| matches(pattern, name));
        let indices = match self.plain.get(name) {
            Some(indices) => indices.as_slice(),
            None => by_pattern().map_or(&[][..], |(_, index)| std::slice::from_ref(index)),
        };
        indices.iter().map(|index| self.sections[*index].heading.as_slice())
    }
}

pub(super) fn matches(pattern: &str, name: &str) -> bool {
    if let Some(start) = pattern.strip_suffix('+') {
        return name.strip_prefix(start).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()));
    }
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}

/// The number in a heading.
pub(super) fn level(heading: &[&str]) -> Option<u32> {
    heading.iter().find_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_name_beats_a_pattern_and_a_long_pattern_a_short_one() {
        let table = Table::parse("# note\r\n[a 1] gl+ x*\r\n\r\n[b\r\nc]\r\nxy* *.exe\r\n[d] xyz\r\n");
        let heading = |name| Vec::from_iter(table.headings_of(name).map(|words| words.join(" "))).concat();
        assert_eq!(
            ["glFlush", "glob", "xa", "xya", "xyz", "a.exe"].map(heading),
            ["a 1", "", "a 1", "b c", "d", "b c"]
        );
    }
}
