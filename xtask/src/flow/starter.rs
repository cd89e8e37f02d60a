//! The files of a new project.

use anyhow::Result;
use camino::Utf8Path;
use regex::{Captures, Regex};
use schemars::{Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, to_string as quoted};

use crate::{
    formats::version::Upstream,
    host,
    recipe::matrix::{Name, PatchSpec, Spec, is_bazel_release, label_problem},
    util::{error::usage, files, progress::Progress},
};

pub const MATRIX: &str = "matrix.yaml";
const DEFAULT_BAZEL: &str = "7.4.1";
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
    name: Name,
    version: Upstream,
    /// From the project's folder.
    source: String,
    bazel: String,
    label: String,
}

impl Starter {
    /// Fills in what was not given from what is in the folder.
    pub fn new(
        folder: &Utf8Path,
        name: Option<Name>,
        version: Upstream,
        source: Option<&Utf8Path>,
        label: Option<String>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let folder = files::real(folder)?;
        let name = name.map_or_else(|| name_of(&folder), Ok)?;
        let source = match source {
            Some(given) if !given.is_dir() => {
                return Err(usage(format!("`{given}` is not a folder; name the upstream's tree")));
            }
            Some(given) => files::real(given)?,
            None if host::bazel::is_workspace(&folder) => folder.clone(),
            None => folder.join("upstream"),
        };
        let bazel = bazel_for(&source, progress);
        let label = label.unwrap_or_else(|| format!("//:{name}"));
        if let Some(problem) = label_problem(&label) {
            return Err(usage(problem));
        }
        Ok(Self { name, version, source: relative(&source, &folder), bazel, label })
    }

    /// The matrix is last, so that a project that has one is whole.
    pub fn files(&self) -> Result<Files> {
        let mut workflow = include_str!(concat!("../../", env!("RELEASE_WORKFLOW"))).to_owned();
        for (own, new_projects) in WORKFLOW_CHANGES {
            workflow = workflow.replace(own, new_projects);
        }
        let [name, source, label] = [quoted(&self.name)?, quoted(&self.source)?, quoted(&self.label)?];
        let fill = |found: &Captures| match &found[1] {
            "NAME" => name.clone(),
            "VERSION" => self.version.to_string(),
            "SOURCE" => source.clone(),
            "BAZEL" => self.bazel.clone(),
            _ => label.clone(),
        };
        let blanks = Regex::new("@(NAME|VERSION|SOURCE|BAZEL|LABEL)@")?;
        let matrix = blanks.replace_all(include_str!("../../templates/matrix.yaml"), fill).into_owned();
        Ok(vec![(".github/workflows/release.yml", workflow), (".gitignore", "/dist/\n".to_owned()), (MATRIX, matrix)])
    }
}

/// The release that the source's `.bazelversion` names, or else the default.
fn bazel_for(source: &Utf8Path, progress: &dyn Progress) -> String {
    let stated = files::read_text(&source.join(".bazelversion"), 10_000).unwrap_or_default();
    let Some(word) = stated.split_whitespace().next() else { return DEFAULT_BAZEL.to_owned() };
    if word.parse().is_ok_and(|version| is_bazel_release(&version)) {
        return word.to_owned();
    }
    progress.warn(&format!(
        "the source's .bazelversion says `{word:.40}`, which is not one release, so the matrix pins \
         Bazel {DEFAULT_BAZEL}; change its `bazel` if that will not do"
    ));
    DEFAULT_BAZEL.to_owned()
}

fn name_of(folder: &Utf8Path) -> Result<Name> {
    let words: Vec<&str> = folder.file_name().unwrap_or_default().split_whitespace().collect();
    words.join("-").parse().map_err(|why| usage(format!("{why}, and give it with --name")))
}

/// With `/`, so that the matrix serves every host. A path on another drive stays as it is.
fn relative(path: &Utf8Path, from: &Utf8Path) -> String {
    for (climbs, ancestor) in from.ancestors().enumerate() {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            let parts: Vec<&str> = std::iter::repeat_n("..", climbs).chain(rest).collect();
            return if parts.is_empty() { ".".to_owned() } else { parts.join("/") };
        }
    }
    path.to_string()
}

#[cfg(test)]
mod tests {
    use super::relative;

    #[test]
    fn the_source_is_named_from_the_project() {
        let from_project = |path: &str| relative(path.into(), "/a/project".into());
        assert_eq!(["/a/project", "/a/project/up", "/a/b/c"].map(from_project), [".", "up", "../b/c"]);
    }
}
