//! Makes a library that can ship from a plain `cc_library`, whose own outputs lack its dependencies.
//!
//! Bazel first describes the label and builds its parts. Those are joined into a static library. For a shared one,
//! its symbols then decide the exports, and Bazel links it with the upstream's own toolchain.

mod exports;
mod interface;
mod link;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;

use super::build_tree::BuildTree;
use crate::{
    bazel::{self, Actions, Finished, Job, Products, generated},
    formats::binary::{self, Slice, static_library},
    recipe::{
        matrix::LibraryKind,
        plan::{Flag, GENERATED, TargetPlan},
    },
    store::built::Interface,
    util::text::list,
};

/// What `describe.bzl` writes. Its paths are from Bazel's execution root.
#[derive(Deserialize)]
struct Description {
    archives: Vec<String>,
    shared_libraries: Vec<String>,
    link_flags: Vec<String>,
    headers: Vec<String>,
    public_headers: Vec<String>,
    include_folders: Vec<String>,
    defines: Vec<String>,
}

/// One library of one run of Bazel.
pub struct Maker<'a, 'w> {
    pub build_tree: &'a mut BuildTree<'w>,
    pub target: &'a TargetPlan,
    pub job: &'a Job<'a>,
    pub library: usize,
    pub actions: &'a mut Actions,
}

impl Maker<'_, '_> {
    /// `None` if the label is no `cc_library`. The headers go into `folder`; the rest may be left in `scratch`.
    pub fn make(&mut self, folder: &Utf8Path, scratch: &Utf8Path) -> Result<Option<(Products, Interface)>> {
        let Some((description, exec_root)) = self.describe()? else { return Ok(None) };
        let mut interface = interface::stage(self.library, &description, &exec_root, &self.sources(), folder)?;

        let mut archives: Vec<Utf8PathBuf> = Vec::new();
        for archive in description.archives.iter().map(|path| self.sources().locate(&exec_root, path)) {
            if !archives.contains(&archive) {
                archives.push(archive);
            }
        }
        let is_msvc = description.archives.iter().any(|path| path.ends_with(".lib"));
        let merged =
            scratch.join(if is_msvc { format!("{}.lib", self.name()) } else { format!("lib{}.a", self.name()) });
        static_library::merge(&archives, &merged)?;
        let code = self.read_code(&merged)?;

        let products = if self.target.libraries[self.library].kind == LibraryKind::Static {
            ensure!(
                description.shared_libraries.is_empty(),
                "`{}` depends on the shared {}, so no static library of it is complete; use `kind: shared`",
                self.label(),
                list(&description.shared_libraries)
            );
            interface::add_link_needs(&mut interface, &description.link_flags, &code, self.target.os, is_msvc);
            Products { file: merged, import_library: None, pdb: None }
        } else {
            self.link_shared(&code, &merged)?
        };
        Ok(Some((products, interface)))
    }

    fn describe(&mut self) -> Result<Option<(Description, Utf8PathBuf)>> {
        let rule =
            generated::call("describe", &json!({ "name": "description", "testonly": 1, "library": self.label() }));
        let build = format!("load(\"//{GENERATED}:describe.bzl\", \"describe\")\n\n{rule}");
        let (finished, label) = self.build("describe", "description", &[("BUILD", build)])?;
        let made = finished.groups(&label).remove("default").unwrap_or_default();
        let file = made.iter().find(|file| file.file_name() == Some("description.json"));
        let file = file.with_context(|| format!("Bazel did not describe `{}`", self.label()))?;
        let description: Option<Description> = serde_json::from_slice(&fs_err::read(file)?)?;
        Ok(description.map(|description| (description, finished.exec_root().to_owned())))
    }

    fn read_code(&self, merged: &Utf8Path) -> Result<Slice> {
        binary::read_file(merged)?.slices.into_iter().next().with_context(|| {
            format!(
                "`{}` has no machine code; name a library that has sources, and build it without -flto",
                self.label()
            )
        })
    }

    fn link_shared(&mut self, code: &Slice, merged: &Utf8Path) -> Result<Products> {
        let os = self.target.os;
        let exports = exports::choose(code, &self.target.libraries[self.library].exports)
            .map_err(|problem| anyhow::anyhow!("`{}` {problem}", self.label()))?;
        let link::Package { file_name, files } = link::package(os, &self.name(), self.label(), &exports, merged)?;
        let (finished, label) = self.build("link", &file_name, &files)?;
        bazel::pick(self.label(), LibraryKind::Shared, os, &finished.groups(&label))
    }

    /// Writes a package for one step, and builds its one target with the job's own flags.
    fn build(&mut self, step: &str, name: &str, files: &[(&str, String)]) -> Result<(Finished, String)> {
        let package = format!("{GENERATED}/{step}-{}", self.library);
        self.build_tree.generated()?.write_package(&package, files)?;
        let label = format!("//{package}:{name}");
        let mut invocation = self.job.invocation.clone();
        invocation.labels = [(self.library, label.clone())].into();
        invocation.flags.push(Flag::new("--nocheck_visibility", "the upstream's library may be private"));
        let log_name = format!("{}-{step}-{}", self.job.log_name, self.library);
        let job = Job { title: self.job.title.clone(), log_name, invocation: &invocation };
        let finished = self.build_tree.session()?.build(&job)?;
        *self.actions += finished.actions();
        Ok((finished, label))
    }

    fn sources(&self) -> interface::Sources {
        let output_base = self.build_tree.output_base();
        interface::Sources { tree: self.build_tree.work_tree.path().to_owned(), output_base }
    }

    fn label(&self) -> &str {
        &self.job.invocation.labels[&self.library]
    }

    /// `z`, for `//src:libz` and `//z`.
    fn name(&self) -> String {
        let name = self.label().rsplit([':', '/']).next().unwrap_or_default();
        name.strip_prefix("lib").filter(|rest| !rest.is_empty()).unwrap_or(name).to_owned()
    }
}
