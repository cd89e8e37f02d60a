//! Packages for Unity's package manager: plugins, the maintainer's own files, and a `.meta` for each.
//!
//! `definition` finds each package's name and folders, `placement` and `plugins` lay the libraries out, and `package`
//! joins the two. `repository` writes the result into the maintainer's folders.

mod bindings;
mod changes;
mod definition;
mod folder;
mod guids;
mod json_text;
mod meta;
mod opencl;
mod package;
mod package_json;
mod placement;
mod plugins;
mod repository;

use std::sync::Arc;

use anyhow::{Context, Result};

pub use self::{changes::Update, repository::update};
use self::{definition::Definition, folder::PackageFolder, package::Package};
use super::{Bundle, Bundling, Written};
use crate::{
    formats::archive::{Entries, rel},
    package::write,
    store::dist::Role,
    util::order,
};

const MANIFEST: &str = "package.json";

pub const BUNDLE: Bundle = Bundle { takes: |_| true, opencl: |settings| settings.unity.as_ref()?.opencl, make };

/// A tarball of each package, in the order in which they can be published.
fn make(bundling: &Bundling<'_>) -> Result<Written> {
    let definitions = definition::all(bundling.project, None)?;
    let packages = assemble(bundling, &definitions)?;
    write_tarballs(bundling, packages.iter().map(|package| (package.definition, package.entries.clone())))
}

/// Each package comes after those that it depends on.
fn assemble<'a>(bundling: &Bundling<'_>, definitions: &'a [Definition]) -> Result<Vec<Package<'a>>> {
    let placed = placement::place(bundling, definitions)?;
    let mut packages = Vec::new();
    for definition in definitions {
        let plugins = plugins::make(bundling, definition, &placed)?;
        let manifest = package_json::merge(bundling.project, definition, definitions);
        packages.push(Package::new(bundling, definition, &plugins, manifest)?);
    }
    order::dependencies_first(packages, Package::depends_on).context("Unity cannot install these packages")
}

fn write_tarballs<'a>(
    bundling: &Bundling<'_>,
    packages: impl IntoIterator<Item = (&'a Definition, Entries)>,
) -> Result<Written> {
    let (mut written, mut all) = (Written::default(), Vec::new());
    for (definition, entries) in packages {
        let mut tarball = Entries::new();
        tarball.add_all(&rel("package")?, entries.clone())?;
        written.add(write(&tarball, &bundling.staged.join(definition.tarball(bundling.project)))?, Role::Package);
        all.push((definition, entries));
    }
    written.bindings = bindings::read(bundling.project, &all)?.map(Arc::new);
    Ok(written)
}

/// Whether `path` is `asset` itself, or is inside that folder.
fn is_within(path: &str, asset: &str) -> bool {
    path.strip_prefix(asset).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
