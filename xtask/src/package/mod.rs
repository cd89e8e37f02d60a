//! Lays out a target's files and writes reproducible archives.
