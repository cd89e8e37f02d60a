//! Tests of `debug`.
