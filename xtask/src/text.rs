//! Small helpers for the words in messages, and for types that are written as one word.

use std::{fmt::Display, sync::LazyLock};

use regex::Regex;

/// Ends a message about an unknown name with the nearest valid one, or with all of them.
pub fn suggest<T: Display>(unknown: &str, valid: impl IntoIterator<Item = T>) -> String {
    let valid: Vec<String> = valid.into_iter().map(|name| name.to_string()).collect();
    let typed: String = unknown.to_lowercase().chars().take(100).collect();
    let nearest = valid
        .iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        None => "there are none".to_owned(),
        Some((likeness, name)) if likeness > 0.75 => format!("did you mean `{name}`?"),
        Some(_) => format!("use one of {}", list(&valid)),
    }
}

/// `a, b, c`.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `a, b and 3 more`.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>, shown: usize) -> String {
    let mut items = items.into_iter();
    let first = list(items.by_ref().take(shown));
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match (number, noun.ends_with("ch")) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{number} {noun}{ending}")
}

/// `12.30 MB`.
pub fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

/// A command line without the values of `--*_header` flags and of names that end as those of secrets do, or the
/// user, password and query in URLs.
pub fn mask_secrets(words: impl IntoIterator<Item = String>) -> Vec<String> {
    static SECRETS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        [
            (r"(?s)^(--[^=]*_header=).*", "$1***"),
            // A value as short as the `0` of `PAD_TOKEN=0`, or as `false`, is a setting.
            (r"(?s)((?i-u:token|secret|password|api[-_]?key)=).{6,}", "$1***"),
            (r"://[^/]*@", "://***@"),
            (r"(?s)(://[^?]*\?).+", "$1***"),
        ]
        .map(|(pattern, mask)| (Regex::new(pattern).expect("the patterns are constant"), mask))
    });
    let mut follows_header = false;
    let mask = |word: String| {
        let is_header = word.starts_with("--") && word.ends_with("_header") && !word.contains('=');
        if std::mem::replace(&mut follows_header, is_header) {
            return "***".to_owned();
        }
        SECRETS.iter().fold(word, |word, (secret, mask)| secret.replace(&word, *mask).into_owned())
    };
    words.into_iter().map(mask).collect()
}

/// Gives a type with `FromStr` and `Display` its YAML, JSON and schema forms.
///
/// It reads the scalar's text, so an unquoted `2.10` stays 2.10, and an error keeps its line.
macro_rules! written_as_text {
    ($type:ty, $what:literal) => {
        $crate::text::written_as_text!($type, $what, { "type": ["string", "number"], "description": $what });
    };
    ($type:ty, $what:literal, $schema:tt) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Text;
                impl serde::de::Visitor<'_> for Text {
                    type Value = $type;
                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($what)
                    }
                    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<$type, E> {
                        text.parse().map_err(E::custom)
                    }
                }
                deserializer.deserialize_str(Text)
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }
            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}
pub(crate) use written_as_text;

/// Defines an enum whose variants are keywords, read in any letter case. Later spellings are aliases.
macro_rules! keywords {
    ($(#[$meta:meta])* $type:ident, $what:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type { $($(#[$variant_meta])* $variant,)+ }

        impl $type {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;
            fn from_str(text: &str) -> Result<Self, String> {
                match text.trim().to_lowercase().as_str() {
                    $($name $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err(format!("unknown {} `{text}`; {}", $what, $crate::text::suggest(text, Self::ALL))),
                }
            }
        }

        $crate::text::written_as_text!($type, $what, { "enum": [$($name $(, $alias)*),+] });
    };
}
pub(crate) use keywords;
