//! Tests of `package`.
