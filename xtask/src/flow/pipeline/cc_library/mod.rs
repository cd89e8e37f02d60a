//! Makes a library that can ship from a plain `cc_library`, whose own outputs lack its dependencies.
//!
//! The build that compiles the label also describes it. Its parts are joined into a static library. For a shared one,
//! their symbols then decide the exports, and Bazel links it with the same toolchain.

mod exports;
mod interface;
mod link;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::json;

pub use self::{exports::has_cxx_api, interface::Sources};
use crate::{
    bazel::{
        self, Finished,
        generated::{self, Generated},
    },
    formats::binary::{self, Slice, static_library},
    recipe::{
        matrix::LibraryKind,
        plan::{GENERATED, LibraryPlan, TargetPlan},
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
    always_linked: bool,
    headers: Vec<String>,
    public_headers: Vec<String>,
    include_folders: Vec<String>,
    defines: Vec<String>,
}

/// A library that is made, or whose link is ready to run.
pub struct Made {
    pub interface: Interface,
    pub form: Form,
}

pub enum Form {
    Static(Utf8PathBuf),
    /// The label that links it.
    Shared(String),
}

/// Whether only Bazel can say that the library is no `cc_library`.
pub fn is_candidate(library: &LibraryPlan, label: &str) -> bool {
    let names_a_file = [".so", ".dll", ".dylib"].iter().any(|extension| label.ends_with(extension));
    !names_a_file && matches!(library.built_kind(), LibraryKind::Shared | LibraryKind::Static)
}

/// One library of one run of Bazel.
pub struct Maker<'a> {
    pub target: &'a TargetPlan,
    pub library: usize,
    pub label: &'a str,
    pub generated: &'a Generated,
    pub sources: &'a Sources,
}

impl Maker<'_> {
    /// Writes the target that describes the label, and returns its own label.
    pub fn describe(&self) -> Result<String> {
        let rule = generated::call("describe", &json!({ "name": "description", "testonly": 1, "library": self.label }));
        let build = format!("load(\"//{GENERATED}:describe.bzl\", \"describe\")\n\n{rule}");
        self.write_package("describe", "description", &[("BUILD", build)])
    }

    /// `None` if the label is no `cc_library`. The headers go into `folder`; the rest may be left in `scratch`.
    pub fn make(
        &self,
        finished: &Finished,
        described: &str,
        folder: &Utf8Path,
        scratch: &Utf8Path,
    ) -> Result<Option<Made>> {
        let kind = self.target.libraries[self.library].built_kind();
        if !bazel::may_be_cc_library(kind, self.target.os, &finished.groups(self.label)) {
            return Ok(None);
        }
        let Some(description) = self.read_description(finished, described)? else { return Ok(None) };
        let exec_root = finished.exec_root();
        let mut interface = interface::stage(self.library, &description, exec_root, self.sources, folder)?;

        let archives: IndexSet<_> =
            description.archives.iter().map(|path| self.sources.locate(exec_root, path)).collect();
        let is_msvc = description.archives.iter().any(|path| path.ends_with(".lib"));
        let name = if is_msvc { format!("{}.lib", self.name()) } else { format!("lib{}.a", self.name()) };
        let merged = scratch.join(self.library.to_string()).join(name);
        static_library::merge(&Vec::from_iter(archives), &merged)?;
        let code = self.read_code(&merged)?;

        if kind == LibraryKind::Shared {
            return Ok(Some(Made { interface, form: Form::Shared(self.write_link(&code, &merged)?) }));
        }
        ensure!(
            description.shared_libraries.is_empty(),
            "`{}` depends on the shared {}, so no static library of it is complete; use `kind: shared`",
            self.label,
            list(&description.shared_libraries)
        );
        interface.links_whole = description.always_linked;
        interface::add_link_needs(&mut interface, &description.link_flags, &code, self.target.os, is_msvc);
        Ok(Some(Made { interface, form: Form::Static(merged) }))
    }

    fn read_description(&self, finished: &Finished, described: &str) -> Result<Option<Description>> {
        let made = finished.groups(described).remove("default").unwrap_or_default();
        let file = made.iter().find(|file| file.file_name() == Some("description.json"));
        let file = file.with_context(|| format!("Bazel did not describe `{}`", self.label))?;
        Ok(serde_json::from_slice(&fs_err::read(file)?)?)
    }

    fn read_code(&self, merged: &Utf8Path) -> Result<Slice> {
        binary::read_file(merged)?.slices.into_iter().next().with_context(|| {
            format!("`{}` has no machine code; name a library that has sources, and build it without -flto", self.label)
        })
    }

    fn write_link(&self, code: &Slice, merged: &Utf8Path) -> Result<String> {
        let planned = &self.target.libraries[self.library];
        let mut exports =
            exports::choose(code, &planned.exports).map_err(|problem| anyhow::anyhow!("`{}` {problem}", self.label))?;
        if planned.aar.is_some() {
            ensure!(
                !has_cxx_api(exports.iter().copied()),
                "`{}` would export C++ from an AAR, whose library has a C++ runtime of its own; list only C functions \
                 in its `exports`, and ship the C++ API with `kind: shared`",
                self.label
            );
            exports.extend(exports::of_jni(code));
        }
        let link::Package { file_name, files } =
            link::package(self.target.os, &self.name(), self.label, &exports, merged)?;
        self.write_package("link", &file_name, &files)
    }

    /// Writes a package for one step, and returns the label of its one target.
    fn write_package(&self, step: &str, name: &str, files: &[(&str, String)]) -> Result<String> {
        let package = format!("{GENERATED}/{step}-{}", self.library);
        self.generated.write_package(&package, files)?;
        Ok(format!("//{package}:{name}"))
    }

    /// `z`, for `//src:libz` and `//z`.
    fn name(&self) -> String {
        let name = self.label.rsplit([':', '/']).next().unwrap_or_default();
        name.strip_prefix("lib").filter(|rest| !rest.is_empty()).unwrap_or(name).to_owned()
    }
}
