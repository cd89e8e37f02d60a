//! Carries out one `replace` of a patch on a file's bytes, or finds that the file has the fix already.

use anyhow::{Result, bail, ensure};
use memchr::memmem;

use crate::{
    recipe::matrix::{Replace, line_ends},
    util::text,
};

/// A `with` of fewer characters, not counting white space, is in too many files to show anything.
const SHORTEST_EVIDENCE: usize = 4;
/// How much of a line is compared with `find` and quoted in a message.
const QUOTED_CHARACTERS: usize = 160;

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Replaced(Vec<u8>),
    AlreadyFixed,
}

/// Fails unless the file has `find` as often as `count` says, or shows that it has the fix.
pub fn apply(replace: &Replace, file: &[u8], maybe_fixed: bool) -> Result<Outcome> {
    let edit = Edit::new(replace, file);
    let (name, find) = (&replace.file, &replace.find);
    let places = edit.unfixed_places(file);
    if !places.is_empty() {
        ensure!(
            places.len() == edit.count,
            "`{name}` has {find:?} {}, not {}; set `count`, or make `find` longer",
            text::count(places.len(), "time"),
            edit.count
        );
        return Ok(Outcome::Replaced(edit.replace_at(&places, file)));
    }

    let Some(doubt) = edit.reason_to_doubt_fix(file) else { return Ok(Outcome::AlreadyFixed) };
    let mut message = format!("`{name}` does not have {find:?}; fix `find`, or narrow the patch's `when.version`");
    if maybe_fixed {
        message += &format!("\n  `maybe_fixed` needs a sign of the fix, but {doubt}");
    }
    if let Some((number, line)) = most_similar_line(file, find) {
        message += &format!("\n  the most similar is line {number}: {line:?}");
    }
    bail!(message)
}

/// A `replace`, with the line ends of the file that it is for.
struct Edit {
    find: Vec<u8>,
    with: Vec<u8>,
    count: usize,
}

impl Edit {
    fn new(replace: &Replace, file: &[u8]) -> Self {
        let mut find = replace.find.replace("\r\n", "\n").into_bytes();
        let mut with = replace.with.replace("\r\n", "\n").into_bytes();
        let matches_only_with_crlf = !contains(file, &find) && contains(file, &line_ends::to_crlf(&find));
        if line_ends::is_crlf(file) || matches_only_with_crlf {
            find = line_ends::to_crlf(&find);
            with = line_ends::to_crlf(&with);
        }
        Self { find, with, count: replace.count.map_or(1, usize::from) }
    }

    /// Where `find` is. An insertion keeps `find`, so a file that has it only inside `with` has no such place.
    fn unfixed_places(&self, file: &[u8]) -> Vec<usize> {
        let places = places_of(&self.find, file);
        if self.finds_inside_with(file) == places.len() { Vec::new() } else { places }
    }

    fn finds_inside_with(&self, file: &[u8]) -> usize {
        places_of(&self.with, file).len() * places_of(&self.find, &self.with).len()
    }

    fn replace_at(&self, places: &[usize], file: &[u8]) -> Vec<u8> {
        let mut result = Vec::new();
        let mut copied_up_to = 0;
        for &place in places {
            result.extend(&file[copied_up_to..place]);
            result.extend(&self.with);
            copied_up_to = place + self.find.len();
        }
        result.extend(&file[copied_up_to..]);
        result
    }

    /// For a file without an unfixed `find`: why it may not have the fix, or `None` if it shows that it has.
    ///
    /// That `find` is gone shows nothing, as upstream may have moved or reworded it.
    fn reason_to_doubt_fix(&self, file: &[u8]) -> Option<String> {
        const ADVICE: &str = "put the text before and after the change into both `find` and `with`";
        let is_whole_file = file.trim_ascii() == self.with.trim_ascii();
        if is_whole_file {
            return None;
        }
        let is_insertion = contains(&self.with, &self.find);
        if !is_insertion && !is_distinctive(&self.with) {
            return Some(format!("`with` is too short to be one; {ADVICE}"));
        }
        let mut fixed_places = places_of(&self.with, file);
        fixed_places.retain(|&start| !splits_word(file, start) && !splits_word(file, start + self.with.len()));
        if fixed_places.len() != self.count {
            return Some(format!(
                "the file has `with` {}, not {}",
                text::count(fixed_places.len(), "time"),
                self.count
            ));
        }
        if self.has_respaced_find(file) {
            return Some("the file has `find` with other spaces or line breaks".to_owned());
        }
        if !self.shows_removal(file, &fixed_places) {
            return Some(format!("`with` is part of `find`, so a file without the fix has it too; {ADVICE}"));
        }
        None
    }

    /// Whether `find` is still in the file, outside any `with`, when white space is ignored.
    fn has_respaced_find(&self, file: &[u8]) -> bool {
        let bare = Self { find: without_spaces(&self.find), with: without_spaces(&self.with), count: self.count };
        !bare.unfixed_places(&without_spaces(file)).is_empty()
    }

    /// An edit that only cuts text off the start or end of `find` leaves nothing new to look for. It shows only if
    /// the line stops where that text was, and no word of that text is left in the file. Other edits pass.
    fn shows_removal(&self, file: &[u8], fixed_places: &[usize]) -> bool {
        let kept = self.with.trim_ascii();
        let Some(kept_at) = memmem::find(&self.find, kept) else { return true };
        let cut_before = &self.find[..kept_at];
        let cut_after = &self.find[kept_at + kept.len()..];
        let indent = self.with.len() - self.with.trim_ascii_start().len();

        let is_gone = |cut: &[u8], rest_of_line: &[u8]| {
            let nothing_was_cut = cut.trim_ascii().is_empty();
            let is_within_line = !cut.trim_ascii_end().contains(&b'\n') && !cut.trim_ascii_start().contains(&b'\n');
            let has_word_left = words(cut).any(|word| !contains(kept, word) && words(file).any(|other| other == word));
            nothing_was_cut || (is_within_line && rest_of_line.trim_ascii().is_empty() && !has_word_left)
        };
        fixed_places.iter().all(|place| {
            let start = place + indent;
            let line_before = file[..start].rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
            let line_after = file[start + kept.len()..].split(|byte| *byte == b'\n').next().unwrap_or_default();
            is_gone(cut_before, line_before) && is_gone(cut_after, line_after)
        })
    }
}

fn is_distinctive(text: &[u8]) -> bool {
    words(text).next().is_some() && without_spaces(text).len() >= SHORTEST_EVIDENCE
}

/// The number and text of the line that is most like the longest line of `find`, if any is much like it.
fn most_similar_line(file: &[u8], find: &str) -> Option<(usize, String)> {
    let shorten = |line: &str| line.trim().chars().take(QUOTED_CHARACTERS).collect::<String>();
    let wanted = shorten(find.lines().max_by_key(|line| line.trim().len())?);
    let (mut best, mut best_likeness) = (None, 0.5);
    for (index, line) in String::from_utf8_lossy(file).lines().enumerate() {
        let line = shorten(line);
        let likeness = strsim::sorensen_dice(&line, &wanted);
        if likeness > best_likeness {
            (best, best_likeness) = (Some((index + 1, line)), likeness);
        }
    }
    best
}

fn places_of(part: &[u8], whole: &[u8]) -> Vec<usize> {
    if part.is_empty() { Vec::new() } else { memmem::find_iter(whole, part).collect() }
}

fn contains(whole: &[u8], part: &[u8]) -> bool {
    memmem::find(whole, part).is_some()
}

fn without_spaces(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}

fn splits_word(file: &[u8], place: usize) -> bool {
    file[..place].last().is_some_and(is_in_word) && file.get(place).is_some_and(is_in_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(find: &str, with: &str, file: impl AsRef<[u8]>) -> Result<Outcome> {
        let replace = Replace { file: "f".parse().unwrap(), find: find.into(), with: with.into(), count: None };
        apply(&replace, file.as_ref(), true)
    }

    #[test]
    fn a_fix_that_shows_is_recognised() {
        for (find, with, file) in [
            ("abs<float>, type)", "lambda, type)", "return f(lambda, type);\nabs<float>(x);\n"),
            ("enum Kind : int {", "enum Kind {", "int a;\nenum Kind {\n"),
            ("b()", "a(); b()", "a(); b();\n"),
            ("flags = base + extra()", "flags = base", "  flags = base\r\nother = 1\r\n"),
            ("one\ntwo\nthree\n", "one\nthree\n", "zero\r\none\r\nthree\r\n"),
            ("f( x )", "f(x)", "y = f(x);\n"),
            ("5", "6", "6\n"),
        ] {
            assert_eq!(run(find, with, file).unwrap(), Outcome::AlreadyFixed, "{find:?}");
        }
    }

    #[test]
    fn a_moved_or_reworded_anchor_fails() {
        for (find, with, file, reason) in [
            ("}) + window()", "})", "select({\n})\n", "too short"),
            ("-lwindow", "", "-l window\n", "too short"),
            ("limit(10)", "0", "limit(20)\nreturn 0\n", "too short"),
            ("return Bad;", "return Ok;", "return Ok;\nreturn Worse;\nreturn Ok;\n", "`with` 2 times, not 1"),
            ("long x", "int x", "print xy\n", "`with` 0 times"),
            ("min = 1", "min = 12", "min = 123\n", "`with` 0 times"),
            ("enum A : int {", "enum A {", "#if X\nenum A: int {\n#else\nenum A {\n", "other spaces"),
            ("flags = base + extra()", "flags = base", "flags = base + more()\n", "part of `find`"),
            ("flags = base + extra()", "flags = base", "flags = base\nflags += extra()\n", "part of `find`"),
            ("static void run()", "void run()", "inline void run()\n", "part of `find`"),
            ("keep()\ndrop()\n", "keep()\n", "keep()\nrenamed()\n", "part of `find`"),
            ("drop()\nkeep()\n", "keep()\n", "renamed()\nkeep()\n", "part of `find`"),
        ] {
            let message = run(find, with, file).expect_err(find).to_string();
            assert!(message.contains(reason), "{find:?}: {message}");
        }
    }

    #[test]
    fn a_failure_quotes_the_most_similar_line() {
        let error = run("}) + window_linkopts()", "})", "a = select({\n  }) + window_linkopts(api)\n").unwrap_err();
        assert!(error.to_string().ends_with(r#"line 2: "}) + window_linkopts(api)""#), "{error}");
    }

    #[test]
    fn the_file_keeps_its_encoding_and_line_ends() {
        for (file, expected) in [
            (&b"\xe9\na\nb\n"[..], &b"\xe9\nc\nd\ne\n"[..]),
            (b"\xe9\r\na\r\nb\r\n", b"\xe9\r\nc\r\nd\r\ne\r\n"),
            (b"x\na\r\nb\n", b"x\nc\r\nd\r\ne\n"),
            (b"x\r\na\nb\n", b"x\r\nc\nd\ne\n"),
        ] {
            assert_eq!(run("a\nb", "c\nd\ne", file).unwrap(), Outcome::Replaced(expected.to_vec()));
        }
    }
}
