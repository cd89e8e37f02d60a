//! Keeps tokens and passwords out of what is printed and logged.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::{Captures, Regex};

/// Each pattern, and what replaces its match.
static SECRETS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
    [
        // The value of a flag such as `--remote_header=...`.
        (r"(?s)^(--[^=]*_header=).*", "$1***"),
        // The value of a name such as `API_KEY`. A short one, as in `PAD_TOKEN=0` or `false`, is no secret.
        (r"(?s)((?i-u:token|secret|password|api[-_]?key)=).{6,}", "$1***"),
        // A URL's user and password.
        (r"://[^/]*@", "://***@"),
        // A URL's query.
        (r"(?s)(://[^?]*\?).+", "$1***"),
    ]
    .map(|(pattern, mask)| (Regex::new(pattern).expect("the patterns are constant"), mask))
});

/// The words of a command line, with `***` in place of whatever may be a secret.
pub fn mask_secrets(words: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut masked = Vec::new();
    let mut is_header_value = false;
    for word in words {
        let is_header_flag = word.starts_with("--") && word.ends_with("_header") && !word.contains('=');
        masked.push(if is_header_value { "***".to_owned() } else { mask_word(word) });
        is_header_value = is_header_flag;
    }
    masked
}

/// The options that pass a variable or a definition, as `NAME=value`.
fn takes_named_value(option: &str) -> bool {
    option.ends_with("_env") || option == "--define"
}

/// A word of the command line as it may be published: the names of the option and of its variable, but no value.
pub fn without_value(word: &str) -> String {
    let Some((option, value)) = word.split_once('=').filter(|_| word.starts_with("--")) else {
        let is_option = word.starts_with("--") || (word.starts_with('-') && word.len() == 2);
        return if is_option { word } else { "***" }.to_owned();
    };
    match value.split_once('=') {
        Some((name, _)) if takes_named_value(option) => format!("{option}={name}=***"),
        _ => format!("{option}=***"),
    }
}

/// The text with `***` for the folders of each absolute path that this host has.
pub fn without_host_paths(text: &str) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(^|[=,;"' ]|file://|:|-[A-Za-z]+|/I)((?:[A-Za-z]:)?[/\\][^/\\,;:"'=][^,;:"'=]*)"#;
        Regex::new(pattern).expect("the pattern is constant")
    });
    let hidden = PATH.replace_all(text, |found: &Captures<'_>| {
        let path = Utf8Path::new(&found[2]);
        let is_of_host = path.ancestors().any(|folder| folder.components().count() > 2 && folder.exists());
        if is_of_host {
            format!("{}***/{}", &found[1], path.file_name().unwrap_or_default())
        } else {
            found[0].to_owned()
        }
    });
    hidden.into_owned()
}

/// Values to mask wherever a program repeats them.
pub struct Secrets(Vec<String>);

impl Secrets {
    /// A shorter value is no secret, and masking it would garble other text.
    const SHORTEST: usize = 6;

    /// What [`mask_secrets`] hides in `words`, the variables and macros that `typed` sets, and the `inherited` values.
    pub fn new(words: &[String], typed: &[&str], inherited: impl IntoIterator<Item = String>) -> Self {
        let mut values = Vec::new();
        for (word, masked) in words.iter().zip(mask_secrets(words.to_vec())) {
            let (Some((before, _)), Some((_, after))) = (masked.split_once("***"), masked.rsplit_once("***")) else {
                continue;
            };
            let hidden = word.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or(word);
            // A program may repeat only the token of `Authorization: Bearer token`.
            let last_part = hidden.trim_end_matches('=').rsplit([' ', ':', '=']).next().unwrap_or_default();
            values.extend([hidden, last_part].map(str::to_owned));
        }
        let earlier = [""].into_iter().chain(typed.iter().copied());
        let settings = typed.iter().zip(earlier).filter_map(|(word, earlier)| match word.split_once('=')? {
            (option, setting) if takes_named_value(option) || setting.starts_with("-D") => {
                Some(setting.split_once('=')?.1)
            }
            (_, value) => takes_named_value(earlier).then_some(value),
        });
        // The path of a compiler is what an error most needs to show.
        let given = settings.map(str::to_owned).chain(inherited);
        values.extend(given.filter(|value| !(Utf8Path::new(value).is_absolute() && Utf8Path::new(value).exists())));

        let lines = values.iter().flat_map(|value| value.lines()).map(str::trim);
        let mut lines = Vec::from_iter(lines.filter(|line| line.len() >= Self::SHORTEST).map(str::to_owned));
        // One secret may hold another.
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        Self(lines)
    }

    pub fn mask(&self, text: &str) -> String {
        static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^/\s]*@").expect("the pattern is constant"));
        let text = LOGIN.replace_all(text, "://***@").into_owned();
        self.0.iter().fold(text, |masked, secret| masked.replace(secret, "***"))
    }
}

fn mask_word(mut word: String) -> String {
    for (pattern, mask) in SECRETS.iter() {
        word = pattern.replace(&word, *mask).into_owned();
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(line: &str) -> String {
        mask_secrets(line.split(' ').map(str::to_owned)).join(" ")
    }

    #[test]
    fn no_value_from_the_command_line_is_published() {
        let words = ["--action_env=KEY=a=b", "--copt=-DK=v", "--copt", "-Dk", "-k", "K=v"].map(without_value);
        assert_eq!(words, ["--action_env=KEY=***", "--copt=***", "--copt", "***", "-k", "***"]);
    }

    #[test]
    fn only_a_path_of_this_host_is_hidden() {
        let here = env!("CARGO_MANIFEST_DIR");
        assert_eq!(without_host_paths(&format!("--copt=-I{here}/src,-O2")), "--copt=-I***/src,-O2");
        for kept in ["//a/b:c", "--cxxopt=/std:c++20", "https://example.test/a/b", "-I{project}/a/b"] {
            assert_eq!(without_host_paths(kept), kept);
        }
    }

    #[test]
    fn a_secret_is_masked_wherever_it_is_repeated() {
        let words = ["--remote_header=Authorization: Bearer token1".to_owned()];
        let secrets = Secrets::new(&words, &["--repo_env=A=token2", "--action_env", "B=token3"], ["token4".to_owned()]);
        assert_eq!(secrets.mask("token1 token2 token3 token4 a://b:c@d"), "*** *** *** *** a://***@d");
    }

    #[test]
    fn headers_secret_values_and_parts_of_urls_are_masked() {
        assert_eq!(masked("--remote_header=a=b --bes_header c=d next"), "--remote_header=*** --bes_header *** next");
        assert_eq!(masked("MY_TOKEN=abcdef PAD_TOKEN=false"), "MY_TOKEN=*** PAD_TOKEN=false");
        assert_eq!(masked("https://me:word@example.test/a?key"), "https://***@example.test/a?***");
    }
}
