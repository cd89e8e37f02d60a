//! Judges anyone's files, and changes none.

pub mod audit;
pub(crate) mod declarations;
pub(crate) mod link_test;
pub mod smoke;
