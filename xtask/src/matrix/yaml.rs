//! Parses a YAML file into a type, and points at the line of any mistake in it.

use std::fmt::{self, Display};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny};

use crate::{error::usage, files, text::suggest};

pub const MAX_BYTES: u64 = 1_000_000;
/// The YAML scanner takes quadratic time in the depth of brackets, so depth is checked before it runs.
const MAX_DEPTH: usize = 64;
/// Counted with aliases expanded.
const MAX_EXPANDED: usize = 8_000_000;

pub struct Document {
    file: Utf8PathBuf,
    text: String,
}

impl Document {
    pub fn read(file: &Utf8Path) -> Result<Self> {
        let text = files::read_text(file, MAX_BYTES).map_err(|error| usage(format!("{error:#}")))?;
        Ok(Self { file: file.to_owned(), text })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.check_depth()?;
        let mut budget = MAX_EXPANDED;
        Survey(&mut budget).deserialize(self.reader()).map_err(|error| self.explain(&error))?;
        T::deserialize(self.reader()).map_err(|error| self.explain(&error))
    }

    /// An error about the value at `path`: keys and list positions from the top.
    pub fn mistake(&self, path: &[&dyn Display], message: impl Display) -> anyhow::Error {
        let steps: Vec<String> = path.iter().map(ToString::to_string).collect();
        let line = (0..=steps.len()).rev().find_map(|depth| {
            let stop = Seek(&steps[..depth]).deserialize(self.reader()).err()?;
            stop.location().map(|location| location.line())
        });
        self.at(line.unwrap_or(1), message)
    }

    fn reader(&self) -> serde_yaml::Deserializer<'_> {
        serde_yaml::Deserializer::from_str(&self.text)
    }

    fn at(&self, line: usize, message: impl Display) -> anyhow::Error {
        let source: String = self.text.lines().nth(line.saturating_sub(1)).unwrap_or("").chars().take(160).collect();
        usage(format!("{}:{line}: {message}\n{line:>5} | {source}", self.file))
    }

    fn explain(&self, error: &serde_yaml::Error) -> anyhow::Error {
        let mut message = error.to_string();
        if let Some(place) = error.location() {
            message = message.replacen(&format!(" at line {} column {}", place.line(), place.column()), "", 1);
        }
        let line = error.location().map_or(1, |place| place.line());
        let source = self.text.lines().nth(line.saturating_sub(1)).unwrap_or("");
        if let Some((path, rest)) = message.split_once("unknown field `") {
            let mut quoted = rest.split('`').step_by(2);
            let key = quoted.next().unwrap_or("");
            message = format!("{path}unknown key `{key}`; {}", suggest(key, quoted));
        } else if message.contains("missing field") {
            message = message.replace("missing field", "missing key") + "; add it";
        } else if source.trim_start_matches(' ').starts_with('\t') {
            message += "; indent with spaces, not tabs";
        } else if source.starts_with("```") {
            message += "; remove the Markdown fence";
        } else if message.contains("block scalar") || message.contains("alias") || message.contains("anchor") {
            message += "; put quotes around a value that begins with `>` or `*`";
        } else if message.contains("expected a sequence") {
            message += "; write a list, as in [a, b]";
        }
        let nearby = self.text.lines().enumerate().skip(line.saturating_sub(3)).take(3);
        match nearby.into_iter().find(|(_, text)| text.contains('\u{a0}')) {
            Some((index, _)) => self.at(index + 1, format!("{message}; replace this line's non-breaking space")),
            None => self.at(line, message),
        }
    }

    fn check_depth(&self) -> Result<()> {
        let mut depth = 0_usize;
        for (index, line) in self.text.lines().enumerate() {
            for c in line.chars() {
                depth = match c {
                    '[' | '{' => depth + 1,
                    ']' | '}' => depth.saturating_sub(1),
                    _ => depth,
                };
                if depth > MAX_DEPTH {
                    return Err(self.at(index + 1, format!("brackets nest past the limit of {MAX_DEPTH}; close some")));
                }
            }
        }
        Ok(())
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $type) -> Result<(), E> { Ok(()) })*
        fn visit_unit<E: de::Error>(self) -> Result<(), E> { Ok(()) }
        fn visit_none<E: de::Error>(self) -> Result<(), E> { Ok(()) }
    };
}

/// Walks a document to refuse duplicate keys, which serde_yaml lets the last of win, and alias bombs.
struct Survey<'a>(&'a mut usize);

impl Survey<'_> {
    fn spend<E: de::Error>(&mut self, amount: usize) -> Result<(), E> {
        let refuse = || E::custom(format!("it expands past the limit of {MAX_EXPANDED} bytes; repeat less"));
        *self.0 = self.0.checked_sub(amount).ok_or_else(refuse)?;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Survey<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(mut self, deserializer: D) -> Result<(), D::Error> {
        self.spend(16)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Survey<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with no `!` before it; put quotes around it")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_str<E: de::Error>(mut self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Survey(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let mut seen = std::collections::HashSet::new();
        while let Some(length) = entries.next_key_seed(Key(|key: &str| match seen.insert(key.to_owned()) {
            true => Ok(key.len()),
            false => Err(format!("duplicate key `{key}`; remove one, or join the two")),
        }))? {
            self.spend(length)?;
            entries.next_value_seed(Survey(self.0))?;
        }
        Ok(())
    }
}

/// Hands a key's text to a function, whose error then has the key's position.
struct Key<F>(F);

impl<'de, T, F: FnOnce(&str) -> Result<T, String>> DeserializeSeed<'de> for Key<F> {
    type Value = T;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> Result<T, String>> de::Visitor<'_> for Key<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.0)(text).map_err(E::custom)
    }
}

/// Fails on purpose at the end of a path: serde_yaml gives positions only in errors.
struct Seek<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the rest of the path")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (step, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("here"))?;
        for _ in 0..step.parse().unwrap_or(0) {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(rest)).map(drop)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (step, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("here"))?;
        let test = |key: &str| if key == step && rest.is_empty() { Err(String::new()) } else { Ok(key == step) };
        while let Some(on_path) = entries.next_key_seed(Key(test))? {
            if on_path {
                return entries.next_value_seed(Seek(rest));
            }
            entries.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
