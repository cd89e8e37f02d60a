//! `bundles.maven`: the Android libraries under Maven coordinates.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JavaPackage, MavenGroup, Name, OneOrMany, VersionSpelling, When};
use crate::util::{order, text::suggest};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MavenBundle {
    /// The Android targets that go in. Default: all.
    #[serde(default)]
    pub when: When,
    /// The group of every artifact, such as com.example.
    pub group: Option<MavenGroup>,
    /// How the version is spelt.
    #[serde(default)]
    pub version: VersionSpelling,
    /// Each AAR, by its artifact ID. Default: one for all the libraries, with the matrix's `name`.
    #[serde(default)]
    pub artifacts: IndexMap<Name, MavenArtifact>,
    /// `false` leaves out OpenCL's `uses-native-library` entries, which old Gradle plugins reject.
    pub opencl: Option<bool>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MavenArtifact {
    /// The versions that have it, and the targets that it takes libraries from. Default: all.
    #[serde(default)]
    pub when: When,
    /// The file names of its libraries and AARs. `*` works. Default: all that no earlier artifact takes.
    #[serde(default)]
    pub files: OneOrMany<String>,
    /// Other artifacts of the bundle, which an app gets with this one.
    #[serde(default)]
    pub depends: OneOrMany<Name>,
    /// The manifest's package. Default: that of the upstream's AAR, or the group and the artifact ID.
    pub package: Option<JavaPackage>,
}

impl MavenBundle {
    /// The artifact IDs, each after those that it depends on. The error is a circle of dependencies.
    pub fn in_dependency_order(&self) -> Result<Vec<&Name>, order::Circle> {
        order::dependencies_first(self.artifacts.keys().collect(), |id, other| {
            self.artifacts[*id].depends.contains(other)
        })
    }

    /// The key of `artifact` whose value is wrong, and why.
    pub(super) fn check(&self, artifact: &MavenArtifact) -> Result<(), (&'static str, String)> {
        if let Some(unknown) = artifact.depends.iter().find(|id| !self.artifacts.contains_key(*id)) {
            return Err((
                "depends",
                format!("unknown artifact `{unknown}`; {}", suggest(unknown, self.artifacts.keys())),
            ));
        }
        match self.in_dependency_order() {
            Err(circle) if artifact.depends.iter().any(|id| circle.includes(id)) => {
                Err(("depends", circle.to_string()))
            }
            _ => Ok(()),
        }
    }
}
