//! What is kept on disk between stages and between runs: the cache, built files and the release folder.

pub mod built;
pub mod cache;
pub mod dist;
pub mod downloads;
pub mod guesses;
pub mod user_folder;
