//! TensorFlow Lite's operators: those that a model needs, and those that a library's source registers.

mod model;
mod registry;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::{
    model::{ensure_model, operators_of},
    registry::Registry,
};
use crate::util::keywords::keywords;

keywords! {
    OperatorKind, "kind of operator" {
        Builtin = "builtin",
        /// Known by its name alone. An app may register it.
        Custom = "custom",
        /// One of TensorFlow's own, which only the Flex delegate runs.
        Flex = "flex",
    }
}

/// An operator that a model needs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Operator {
    pub kind: OperatorKind,
    pub name: String,
    pub version: u32,
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} version {}", self.name.escape_debug(), self.version)
    }
}

/// An operator that a library has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registered {
    pub kind: OperatorKind,
    pub name: String,
    pub min_version: u32,
    pub max_version: u32,
}

impl Registered {
    fn is_named_like(&self, operator: &Operator) -> bool {
        self.kind == operator.kind && self.name == operator.name
    }
}

impl Operator {
    /// Why a library that has these operators cannot run this one. `None` if it can.
    pub fn why_unserved(&self, registered: &[Registered]) -> Option<String> {
        match registered.iter().find(|it| it.is_named_like(self)) {
            Some(it) if (it.min_version..=it.max_version).contains(&self.version) => None,
            Some(it) => Some(format!("{self} (it has versions {} to {})", it.min_version, it.max_version)),
            None if self.kind == OperatorKind::Builtin => Some(self.to_string()),
            None => Some(format!("{self} ({})", self.kind)),
        }
    }
}
