//! Tests of `install`.
