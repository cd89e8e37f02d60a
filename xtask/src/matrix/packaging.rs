//! The `package` key: what goes into archives beside the libraries.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Packaging {
    /// Ask Bazel which repositories the libraries link, and ship their licences.
    #[serde(default)]
    pub notices: bool,
}
