//! Runs Bazel and collects what it built.

pub(crate) mod diagnose;
mod environment;
mod events;
pub(crate) mod generated;
mod outputs;
mod process;
mod queries;
mod repositories;
mod session;

pub(crate) use self::{
    environment::{include_paths, linker_paths, variables_given},
    outputs::may_be_cc_library,
};
pub use self::{
    environment::{inherited, named_paths},
    events::Actions,
    outputs::{Products, pick},
    session::{Failure, Finished, Job, Options, Session},
};
pub use crate::released::once_in_bazel::*;
