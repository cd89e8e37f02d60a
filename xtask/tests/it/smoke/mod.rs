//! Tests of `smoke`.
