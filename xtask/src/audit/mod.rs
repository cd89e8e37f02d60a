//! Holds binaries against promises, and compares releases.
