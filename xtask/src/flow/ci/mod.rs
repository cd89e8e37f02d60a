//! What the GitHub Actions workflows need besides the everyday verbs.

pub mod actions;
pub mod jobs;
pub mod merge;
mod news;
pub mod watch;
