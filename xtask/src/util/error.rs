//! The two failures that have an exit status of their own. Any other error exits 1.

use std::fmt;

/// Bad usage or a bad matrix: exit status 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Makes a [`Usage`] error.
pub fn usage(message: impl fmt::Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// The user pressed Ctrl-C: exit status 130.
#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// An error and its causes on one line, with advice for the causes that any stage can meet.
pub fn describe(error: &anyhow::Error) -> String {
    let kind = error.chain().find_map(|cause| cause.downcast_ref::<std::io::Error>()).map(std::io::Error::kind);
    let advice = match kind {
        Some(std::io::ErrorKind::StorageFull) => {
            "; free some disk (`slipway clean --dry-run` shows the caches) and run again"
        }
        _ => "",
    };
    format!("{error:#}{advice}")
}
