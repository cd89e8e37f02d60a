//! The classes of the AARs that Slipway assembles. They take seconds, so they are compiled before any library.

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::build_tree::{self, BuildTree};
use crate::{
    package::aar,
    recipe::{
        matrix::JavaSources,
        plan::{Invocation, TargetPlan},
    },
    store::built::Built,
};

pub fn labels(target: &TargetPlan, library: usize) -> Vec<&str> {
    let sources = target.libraries[library].aar.iter().flat_map(|parts| &parts.java);
    sources.filter_map(|it| if let JavaSources::Label(label) = it { Some(label.as_str()) } else { None }).collect()
}

/// The files of the library's Java labels, from the top of the tree. `first` is the target's first invocation.
pub fn ask_bazel(
    build_tree: &mut BuildTree<'_>,
    target: &TargetPlan,
    first: Option<&Invocation>,
    library: usize,
) -> Result<Vec<Utf8PathBuf>> {
    let mut files = Vec::new();
    for label in labels(target, library) {
        let invocation = first.with_context(|| format!("no run of Bazel can find `{label}`"))?;
        let job = build_tree::job(build_tree.plan, target, 0, invocation);
        let listed = build_tree.session()?.outputs_of(&job, label)?.remove("default").unwrap_or_default();
        let is_source = |file: &Utf8PathBuf| {
            file.extension() == Some("java") && !file.starts_with("bazel-out") && !file.starts_with("external")
        };
        ensure!(
            !listed.is_empty() && listed.iter().all(is_source),
            "`{label}` is not a filegroup of the source's own .java files; correct `aar.java`"
        );
        files.extend(listed);
    }
    Ok(files)
}

/// The jar of the library's classes, in `folder`. `None` unless Slipway assembles that library.
pub fn compile(
    build_tree: &BuildTree<'_>,
    target: &TargetPlan,
    library: usize,
    labelled: &[Utf8PathBuf],
    folder: &Utf8Path,
) -> Result<Option<Built>> {
    let planned = &target.libraries[library];
    let (Some(parts), Some(name)) = (&planned.aar, &planned.name) else { return Ok(None) };
    let tree = build_tree.work_tree.path();
    let file = aar::check_parts(parts, tree)
        .and_then(|()| aar::classes(target, parts, tree, labelled.to_vec(), &folder.join(format!("classes-{library}"))))
        .with_context(|| format!("cannot assemble `{name}`"))?;
    Ok(Some(Built { library, arch: None, file, import_library: None, symbols: None }))
}
