//! Tests of `rename`.
