//! Runs one invocation, and copies its libraries out of Bazel's tree before the next can replace them.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    build_tree::BuildTree,
    cc_library::{self, Form, Made, Maker, Sources},
    results::Outputs,
};
use crate::{
    bazel::{self, Actions, Job, Products},
    formats::platform::Profile,
    host::sysroot,
    package::debug::symbols::{self, SplitContext},
    recipe::plan::TargetPlan,
    store::built::Built,
};

/// The files go into `staged`.
pub fn run(
    build_tree: &mut BuildTree<'_>,
    target: &TargetPlan,
    job: &Job<'_>,
    staged: &Utf8Path,
    actions: &mut Actions,
) -> Result<Outputs> {
    let (plan, labels) = (build_tree.plan, &job.invocation.labels);
    let (generated, scratch) = (&build_tree.generated()?, build_tree.scratch()?);
    let sources = &Sources { tree: build_tree.work_tree.path().to_owned(), output_base: build_tree.output_base() };
    let folder_of = |library: usize| staged.join(library.to_string());

    let mut candidates = Vec::new();
    for (&library, label) in labels {
        if cc_library::is_candidate(&target.libraries[library], label) {
            let maker = Maker { target, library, label, generated, sources };
            candidates.push((maker.describe()?, maker));
        }
    }
    build_tree.downloads.progress.step(&format!("{}: building", job.title));
    let descriptions = Vec::from_iter(candidates.iter().map(|(described, _)| described.clone()));
    let mut finished = build_tree.session()?.build(job, &descriptions)?;
    *actions += finished.actions();

    let (mut forms, mut interfaces) = (BTreeMap::new(), Vec::new());
    for (described, maker) in &candidates {
        if let Some(Made { interface, form }) =
            maker.make(&finished, described, &folder_of(maker.library), scratch.path())?
        {
            forms.insert(maker.library, form);
            interfaces.push(interface);
        }
    }
    let links =
        forms.values().filter_map(|form| if let Form::Shared(label) = form { Some(label.clone()) } else { None });
    let links = Vec::from_iter(links);
    if !links.is_empty() {
        let linking = Job { title: job.title.clone(), log_name: format!("{}-link", job.log_name), ..*job };
        finished = build_tree.session()?.build(&linking, &links)?;
        *actions += finished.actions();
    }

    let mut all = Vec::new();
    for (&library, label) in labels {
        let pick = |built: &str| {
            bazel::pick(label, target.libraries[library].built_kind(), target.os, &finished.groups(built))
        };
        let products = match forms.remove(&library) {
            Some(Form::Static(file)) => Products { file, import_library: None, pdb: None },
            Some(Form::Shared(link)) => pick(&link)?,
            None => pick(label)?,
        };
        let folder = &folder_of(library);
        let copy = |file: Utf8PathBuf| copy_into(&file, folder);
        let mut built = Built {
            library,
            arch: job.invocation.arch,
            file: copy(products.file)?,
            import_library: products.import_library.map(copy).transpose()?,
            symbols: products.pdb.map(copy).transpose()?,
        };
        if plan.profile == Profile::Debug || target.symbols_archive.is_some() {
            let tools = sysroot::compiler_folder(target);
            let (exec_root, llvm_bin) = (finished.exec_root(), tools.as_deref());
            built = symbols::split(built, &SplitContext { plan, target, exec_root, llvm_bin, folder })?;
        }
        all.push(built);
    }
    Ok(Outputs {
        built: all,
        interfaces,
        exports: None,
        repository_patches: Vec::new(),
        bazel: generated.bazel.clone(),
    })
}

/// By content, because Bazel's outputs are read-only.
fn copy_into(file: &Utf8Path, folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let copy = folder.join(file.file_name().with_context(|| format!("Bazel's output `{file}` has no name"))?);
    fs_err::create_dir_all(folder)?;
    std::io::copy(&mut fs_err::File::open(file)?, &mut fs_err::File::create(&copy)?)?;
    Ok(copy)
}
