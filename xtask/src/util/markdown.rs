//! Writes GitHub's Markdown, escaping text so that it shows as it was typed.

/// One line that makes no markup, link or mention, and can stand in a table's cell.
pub fn plain(text: impl AsRef<str>) -> String {
    let mut escaped = String::new();
    let one_line = text.as_ref().split_whitespace().collect::<Vec<_>>().join(" ");
    for c in one_line.chars() {
        match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => escaped.extend(['\\', c]),
            // A backslash does not stop a mention or a link to an issue; an empty comment does.
            '@' | '#' => escaped += &format!("{c}<!---->"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A table. The cells are not escaped: pass any text through [`plain`] first.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = [heading.map(str::to_owned), ["---"; N].map(str::to_owned)].into_iter().chain(rows);
    rows.map(|row| format!("| {} |\n", row.join(" | "))).collect()
}

/// An indented code block. Unlike a fenced one, it cannot be ended by the text inside it.
pub fn block(text: &str) -> String {
    text.split(['\n', '\r']).map(|line| format!("    {line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_makes_no_markup_mention_or_new_line() {
        assert_eq!(plain("*a*\n b|c @d #1"), r"\*a\* b\|c @<!---->d #<!---->1");
        assert_eq!(block("```\rx"), "    ```\n    x\n");
    }
}
