//! The files of a new project.

use anyhow::Result;
use regex::{Captures, Regex};
use schemars::{Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::Value;

use super::upstream::Pin;
use crate::{
    formats::version::Upstream,
    recipe::matrix::{Name, PatchSpec, Spec},
    util::text,
};

pub const MATRIX: &str = "matrix.yaml";
const OTHER_LABELS_SHOWN: usize = 5;
/// Slipway's own workflow compiles it from the checkout; a new project's takes it from git.
const WORKFLOW_CHANGES: [(&str, &str); 2] = [
    (
        "  SLIPWAY_INSTALL: cargo install --locked --profile quick --path xtask\n",
        "  # Set the repository variable SLIPWAY_GIT to Slipway's git URL. Add `--rev COMMIT` to pin it.\n  \
         SLIPWAY_INSTALL: cargo install --locked --profile quick slipway --git ${{ vars.SLIPWAY_GIT }}\n",
    ),
    (
        "  SLIPWAY_REVISION: git ls-tree HEAD xtask Cargo.toml Cargo.lock\n",
        "  SLIPWAY_REVISION: git ls-remote ${{ vars.SLIPWAY_GIT }} HEAD\n",
    ),
];

/// Paths in the project, and their texts.
type Files = Vec<(&'static str, String)>;

pub fn schemas() -> Result<Files> {
    // Draft 7 is the newest that every editor's YAML support reads.
    let generator = || SchemaSettings::draft07().with_transform(RecursiveTransform(allow_numbers)).into_generator();
    let text = |schema| serde_json::to_string_pretty(&schema).map(|text| text + "\n");
    Ok(vec![
        ("schemas/matrix.schema.json", text(generator().into_root_schema_for::<Spec>())?),
        ("schemas/patch.schema.json", text(generator().into_root_schema_for::<PatchSpec>())?),
    ])
}

/// An editor reads the keyword in `cxx_std: 20` as a number.
fn allow_numbers(schema: &mut Schema) {
    if let Some(Value::Array(keywords)) = schema.get_mut("enum") {
        let numbers: Vec<u32> = keywords.iter().filter_map(|keyword| keyword.as_str()?.parse().ok()).collect();
        keywords.extend(numbers.into_iter().map(Value::from));
    }
}

pub struct Starter {
    pub name: Name,
    pub version: Upstream,
    pub pin: Pin,
    pub bazel: String,
    pub license_file: Option<String>,
    pub label: String,
    /// The source's other libraries.
    pub other_labels: Vec<String>,
}

impl Starter {
    /// The matrix is last, so that a project that has one is whole.
    pub fn files(&self) -> Result<Files> {
        let mut workflow = include_str!(concat!("../../../", env!("RELEASE_WORKFLOW"))).to_owned();
        for (own, new_projects) in WORKFLOW_CHANGES {
            workflow = workflow.replace(own, new_projects);
        }
        let fill = |found: &Captures| match &found[1] {
            "NAME" => quoted(&self.name),
            "UPSTREAM" => self.upstream(),
            _ if self.other_labels.is_empty() => quoted(&self.label),
            _ => format!(
                "{} # it also has {}",
                quoted(&self.label),
                text::some_of(&self.other_labels, OTHER_LABELS_SHOWN)
            ),
        };
        let blanks = Regex::new("@(NAME|UPSTREAM|LABEL)@")?;
        let matrix = blanks.replace_all(include_str!("../../../templates/matrix.yaml"), fill).into_owned();
        Ok(vec![(".github/workflows/release.yml", workflow), (MATRIX, matrix)])
    }

    /// The lines under `upstream`.
    fn upstream(&self) -> String {
        let mut lines = vec![match &self.license_file {
            Some(file) => format!("license_file: {}", quoted(file)),
            None => "# license_file: LICENSE      # it ships in every archive".to_owned(),
        }];
        let source = match &self.pin {
            Pin::Folder(path) => format!("path: {}, ", quoted(path)),
            Pin::Tag { url, template } => {
                lines.extend([format!("git: {}", quoted(url)), format!("tag: {}", quoted(template))]);
                String::new()
            }
            Pin::Commit { url, commit } => {
                lines.push(format!("git: {}", quoted(url)));
                format!("ref: {}, ", quoted(commit))
            }
        };
        lines.extend(["versions:".to_owned(), format!("  {}: {{ {source}bazel: {} }}", self.version, self.bazel)]);
        lines.join("\n  ")
    }
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
