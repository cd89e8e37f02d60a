//! Fits a plan to this host: its tools and its folders.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::{
    host::{self, Fit},
    recipe::{
        matrix::{Matrix, Tool},
        plan::{self, Installed, Plan, Request},
    },
    source,
    store::{
        cache::{Area, Cache},
        downloads::Downloads,
        user_folder,
    },
    util::error::usage,
};

/// Plans once to learn which tools matter, and again with those that this host has.
/// A tool that `request` already gives is not looked for.
pub fn plan_here(matrix: &Matrix, request: &Request) -> Result<(Plan, BTreeMap<Tool, Installed>)> {
    let mut tools = host::discover(&plan::plan(matrix, request)?);
    tools.extend(request.tools.clone());
    let plan = plan::plan(matrix, &Request { tools: tools.clone(), ..request.clone() })?;
    Ok((plan, tools))
}

/// Installs LLVM if the plan needs it, and says whether it did. Bazel is installed when it is first run.
pub fn install_tools(plan: &Plan, found: &BTreeMap<Tool, Installed>, downloads: &Downloads<'_>) -> Result<bool> {
    let can_install = host::llvm::can_install() && !downloads.offline;
    for need in host::needs(plan).remove(&Tool::Llvm).unwrap_or_default() {
        let fit = found.get(&Tool::Llvm).map_or(Fit::Wrong, |llvm| host::fit(need, &llvm.version));
        if fit == Fit::Wrong || (fit == Fit::Untried && can_install) {
            host::llvm::install(need, downloads.offline, downloads.progress)?;
            return Ok(true);
        }
    }
    Ok(false)
}

pub struct Places {
    pub tree: Utf8PathBuf,
    /// Fetched repositories are in its `external` folder.
    pub output_base: Utf8PathBuf,
}

pub fn locate(plan: &Plan, cache: &Cache) -> Result<Places> {
    Ok(Places { tree: source::tree_path(plan, cache), output_base: output_base(plan, cache) })
}

pub(super) fn output_base(plan: &Plan, cache: &Cache) -> Utf8PathBuf {
    cache.path(Area::Bazel).join(source::slot(plan))
}

/// Bazel works only inside the cache, so every other path may have any name.
pub fn check_cache_path(cache: &Cache) -> Result<()> {
    let root = cache.root();
    match user_folder::unfit_letter(root) {
        None => Ok(()),
        Some(c) => Err(usage(format!(
            "the cache `{root}` has {c:?} in its path, and Bazel cannot work under spaces or letters outside ASCII; \
             name another folder with --cache-dir (the project and --out can stay where they are)"
        ))),
    }
}
