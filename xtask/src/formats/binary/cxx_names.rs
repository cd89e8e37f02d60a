//! The qualified name in a C++ symbol, such as `re2::RE2::Match`, without its parameters or template arguments.

/// What precedes the name in a vtable, type information, a guard, a thread-local's helpers and a function's static.
const ITANIUM_PREFIXES: [&str; 10] = ["TV", "TT", "TI", "TS", "TC", "TH", "TW", "GV", "GR", "Z"];

/// `None` for a C symbol. A class's vtable and type information count as `Class::`, and a template ends the name.
pub fn qualified(symbol: &str) -> Option<String> {
    let symbol = symbol.strip_prefix("__emutls_v.").unwrap_or(symbol);
    match symbol.strip_prefix("_Z") {
        Some(mangled) => itanium(mangled),
        None => visual_cxx(symbol.strip_prefix('?')?),
    }
}

fn itanium(mangled: &str) -> Option<String> {
    let is_of_class = ["TV", "TT", "TI", "TS", "TC"].iter().any(|prefix| mangled.starts_with(prefix));
    let mut rest = without_prefixes(mangled);
    let is_nested = rest.starts_with('N');
    if is_nested {
        rest = rest[1..].trim_start_matches(['r', 'V', 'K', 'R', 'O']);
    }
    let mut names = Vec::new();
    // `St` is `std::`, and `Sa`, `Ss` and the like are its commonest classes.
    if let [b'S', second @ b'a'..=b'z', ..] = rest.as_bytes() {
        names.push("std".to_owned());
        rest = if *second == b't' { &rest[2..] } else { "" };
    }
    while let Some((name, after)) = counted_name(rest) {
        names.push(name.to_owned());
        rest = without_abi_tags(after);
        if !is_nested {
            rest = "";
        }
    }
    let class = names.last().cloned().unwrap_or_default();
    match rest.as_bytes() {
        _ if is_of_class => names.push(String::new()),
        [b'C', b'0'..=b'9' | b'I', ..] => names.push(class),
        [b'D', b'0'..=b'9', ..] => names.push(format!("~{class}")),
        [b'a'..=b'z', ..] => names.push("operator".to_owned()),
        _ if names == ["std"] => names.push(String::new()),
        _ => {}
    }
    (!names.is_empty()).then(|| names.join("::"))
}

fn without_prefixes(mut mangled: &str) -> &str {
    loop {
        if let Some(rest) = ITANIUM_PREFIXES.iter().find_map(|prefix| mangled.strip_prefix(prefix)) {
            mangled = rest;
        } else if let Some(offsets) = mangled.strip_prefix("Th").or(mangled.strip_prefix("Tv")) {
            // A thunk's offsets, as in `n8_` or `0_n24_`.
            let count = if mangled.starts_with("Th") { 1 } else { 2 };
            mangled = offsets.splitn(count + 1, '_').nth(count).unwrap_or_default();
        } else {
            return mangled;
        }
    }
}

/// A name that its length precedes, and what follows it.
fn counted_name(mangled: &str) -> Option<(&str, &str)> {
    let rest = mangled.trim_start_matches(|c: char| c.is_ascii_digit());
    let length = mangled[..mangled.len() - rest.len()].parse().ok()?;
    rest.split_at_checked(length)
}

fn without_abi_tags(mut mangled: &str) -> &str {
    while let Some((_tag, rest)) = mangled.strip_prefix('B').and_then(counted_name) {
        mangled = rest;
    }
    mangled
}

/// Visual C++ lists the names from the innermost, up to `@@`.
fn visual_cxx(mangled: &str) -> Option<String> {
    let (special, rest) = match mangled.strip_prefix('?') {
        Some(template) if template.starts_with('$') => (None, &template[1..]),
        Some(code) => {
            let (special, rest) = code.split_at_checked(if code.starts_with('_') { 2 } else { 1 })?;
            (Some(special), rest)
        }
        None => (None, mangled),
    };
    let mut names: Vec<String> = rest.split_once("@@")?.0.rsplit('@').map(str::to_owned).collect();
    let class = names.last().cloned().unwrap_or_default();
    names.extend(special.map(|code| match code {
        "0" => class,
        "1" => format!("~{class}"),
        "_7" => String::new(),
        _ => "operator".to_owned(),
    }));
    Some(names.join("::"))
}

#[cfg(test)]
mod tests {
    use super::qualified;

    #[test]
    fn a_symbol_is_named_as_its_source_names_it() {
        for (symbol, name) in [
            ("_Z3addii", "add"),
            ("_ZNK3re23RE25MatchEv", "re2::RE2::Match"),
            ("_ZN3re23RE2C1EPKc", "re2::RE2::RE2"),
            ("_ZN3re23RE2D2Ev", "re2::RE2::~RE2"),
            ("_ZN3re24NameB5cxx11Ev", "re2::Name"),
            ("_ZN3re2lsERSoi", "re2::operator"),
            ("_ZN3re25ParseIiEEbPT_", "re2::Parse"),
            ("_ZTIN3re25ErrorE", "re2::Error::"),
            ("_ZTV5Shape", "Shape::"),
            ("_ZThn8_N1a1B3runEv", "a::B::run"),
            ("_ZTv0_n24_N1a1BD1Ev", "a::B::~B"),
            ("_ZGVZN1a3getEvE5cache", "a::get"),
            ("_ZNSt6vectorIiSaIiEE5clearEv", "std::vector"),
            ("_ZNSsC1Ev", "std::"),
            ("?Match@RE2@re2@@QEBA_NXZ", "re2::RE2::Match"),
            ("??0RE2@re2@@QEAA@PEBD@Z", "re2::RE2::RE2"),
            ("??_7Error@re2@@6B@", "re2::Error::"),
        ] {
            assert_eq!(qualified(symbol).as_deref(), Some(name), "{symbol}");
        }
    }

    #[test]
    fn anything_else_has_no_name() {
        for symbol in ["main", "", "_Z", "_ZN99999999999999999999999a", "_ZN9a", "_Z1é", "?", "??", "??é"] {
            assert_eq!(qualified(symbol), None, "{symbol}");
        }
    }
}
