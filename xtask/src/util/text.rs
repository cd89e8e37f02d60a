//! Lists, counts and suggestions for messages.

use std::fmt::Display;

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

/// `+4.6%`, from `old` to `new`.
pub fn change(old: u64, new: u64) -> String {
    format!("{:+.1}%", (new as f64 / old.max(1) as f64 - 1.0) * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggestion_is_the_nearest_name_or_else_all_of_them() {
        assert_eq!(suggest("Linx", ["linux", "macos"]), "did you mean `linux`?");
        assert_eq!(suggest("zzz", ["linux", "macos"]), "use one of linux, macos");
        assert_eq!(suggest("zzz", [""; 0]), "there are none");
    }

    #[test]
    fn lists_are_cut_and_nouns_are_counted() {
        assert_eq!([some_of(1..=2, 2), some_of(1..=5, 2)], ["1, 2", "1, 2 and 3 more"]);
        assert_eq!([count(0, "file"), count(1, "patch"), count(2, "patch")], ["0 files", "1 patch", "2 patches"]);
    }
}
