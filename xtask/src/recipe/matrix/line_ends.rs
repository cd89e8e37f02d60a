//! Converts between `\n` and `\r\n`, on bytes, so that a file's encoding does not matter.

use memchr::memmem;

/// Whether this is text in which every line ends with `\r\n`.
pub fn is_crlf(bytes: &[u8]) -> bool {
    let lines = memchr::memchr_iter(b'\n', bytes).count();
    lines > 0 && memmem::find_iter(bytes, b"\r\n").count() == lines && !bytes.contains(&0)
}

/// Takes one `\r` from before every `\n`.
pub fn to_lf(bytes: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => result.extend(text.iter().chain(b"\n")),
            None => result.extend(line),
        }
    }
    result
}

pub fn has_crlf(bytes: &[u8]) -> bool {
    memmem::find(bytes, b"\r\n").is_some()
}

/// Puts `\r` before every `\n`.
pub fn to_crlf(bytes: &[u8]) -> Vec<u8> {
    let lines: Vec<&[u8]> = bytes.split(|byte| *byte == b'\n').collect();
    lines.join(&b"\r\n"[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_with_crlf_throughout_counts() {
        assert!(is_crlf(b"caf\xe9\r\nlast"));
        for other in [&b""[..], b"one line", b"a\r\nb\n", b"\0\r\n"] {
            assert!(!is_crlf(other), "{other:?}");
        }
        assert_eq!(to_crlf(b"\xe9\n\nlast"), b"\xe9\r\n\r\nlast");
        assert_eq!(to_lf(b"a\r\r\nb\nc\r\nd\r"), b"a\r\nb\nc\nd\r");
    }
}
