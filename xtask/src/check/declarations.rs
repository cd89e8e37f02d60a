//! Asks clang which functions C headers declare, and finds those that their library lacks.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::Deserialize;
use xshell::Shell;

use crate::{
    formats::{
        archive::{Content, Entries},
        binary::{Kind, Slice, cxx_names},
    },
    host::sysroot::CrossClang,
    util::{
        files::{self, RelPath},
        text,
    },
};

const INCLUDE: &str = "include";

/// Headers, and the libraries that they describe.
struct Api<'a> {
    headers: Entries,
    /// Those that a consumer includes.
    entry_headers: Vec<RelPath>,
    libraries: &'a [Slice],
}

pub struct Reader<'a> {
    pub clang: &'a CrossClang,
    pub defines: &'a [String],
}

impl Reader<'_> {
    /// A warning for each header of a target's archive, or of an AAR in it, that declares functions in vain.
    pub fn check_archive(
        &self,
        archive: &Entries,
        entry_headers: &[RelPath],
        scratch: &Utf8Path,
    ) -> Result<Vec<String>> {
        let (mut libraries, mut warnings) = (self.libraries_in(archive)?, Vec::new());
        for (name, content) in archive.within("aar").iter() {
            let Content::File(file) = content else { continue };
            let aar = Entries::read(file, scratch)?;
            let (headers, jni) = (aar.within("headers"), self.libraries_in(&aar)?);
            let entry_headers = headers.iter().map(|(path, _)| path.clone()).collect();
            let api = Api { headers, entry_headers, libraries: &jni };
            let found = self.check(&api, &[], &scratch.join(name.as_str()))?;
            warnings.extend(found.iter().map(|warning| format!("{name}: {warning}")));
            libraries.extend(jni);
        }
        let api =
            Api { headers: archive.within(INCLUDE), entry_headers: entry_headers.to_vec(), libraries: &libraries };
        warnings.extend(self.check(&api, entry_headers, scratch)?);
        Ok(warnings)
    }

    fn libraries_in(&self, entries: &Entries) -> Result<Vec<Slice>> {
        let mut slices = Vec::new();
        for (_, content) in entries.iter() {
            slices.extend(content.binary()?.into_iter().flat_map(|binary| binary.slices));
        }
        slices.retain(|slice| slice.machine.cpu() == Some(self.clang.sysroot.cpu()) && slice.kind != Kind::Executable);
        Ok(slices)
    }

    /// A header of which the libraries have nothing describes some other library, unless it is one of `own`.
    fn check(&self, api: &Api<'_>, own: &[RelPath], folder: &Utf8Path) -> Result<Vec<String>> {
        for (path, content) in api.headers.iter() {
            files::write(&path.under(&folder.join(INCLUDE)), content.read()?)?;
        }
        let mut functions = Functions::default();
        for header in api.entry_headers.iter().filter(|_| !api.libraries.is_empty()) {
            self.parse(header, folder)?.iter().for_each(|unit| functions.add_all(unit));
        }
        // A header for C++ may also compile as C, which hides that its functions have C++ names.
        let exports = api.libraries.iter().flat_map(|library| library.exports.iter());
        let of_cxx = BTreeSet::from_iter(exports.filter_map(cxx_names::qualified));
        let is_there =
            |name: &&String| of_cxx.contains(*name) || api.libraries.iter().any(|library| library.provides(name));
        let mut warnings = Vec::new();
        for (header, names) in &functions.declared {
            let (present, absent): (Vec<_>, Vec<_>) = names.difference(&functions.defined).partition(is_there);
            if !absent.is_empty() && (!present.is_empty() || own.iter().any(|it| it.as_str() == header)) {
                warnings.push(format!(
                    "`{header}` declares {}, which no library has, so a call will not link; add to `exports`, or take \
                     the declaration out with `replace_in_headers`",
                    text::some_of(absent, 5)
                ));
            }
        }
        Ok(warnings)
    }

    /// `None` for a header that is not C.
    fn parse(&self, header: &RelPath, folder: &Utf8Path) -> Result<Option<Node>> {
        let shell = Shell::new()?;
        shell.change_dir(folder);
        let output = shell
            .cmd(self.clang.program())
            .args(&self.clang.compile_args)
            .args(self.defines.iter().map(|define| format!("-D{define}")))
            .args([&format!("-I{INCLUDE}"), "-fsyntax-only", "-Xclang", "-ast-dump=json", "-x", "c", "-"])
            .stdin(format!("#include <{header}>\n"))
            .quiet()
            .ignore_status()
            .output()?;
        if !output.status.success() {
            return Ok(None);
        }
        let mut json = serde_json::Deserializer::from_slice(&output.stdout);
        // clang has its own limit on nesting.
        json.disable_recursion_limit();
        Node::deserialize(&mut json).map(Some).with_context(|| format!("cannot read what clang says of `{header}`"))
    }
}

#[derive(Default)]
struct Functions {
    /// By the header's path under `include/`.
    declared: BTreeMap<String, BTreeSet<String>>,
    /// Those that are static or inline, or have a body.
    defined: BTreeSet<String>,
    /// clang names a location's file only where that differs from the one before.
    current_file: String,
}

impl Functions {
    fn add_all(&mut self, unit: &Node) {
        for node in &unit.inner {
            self.follow(&node.loc);
            let header = self.current_file.strip_prefix(INCLUDE).map(|rest| rest.trim_start_matches(['/', '\\']));
            if let (Some(header), "FunctionDecl", false) = (header, node.kind.as_str(), node.is_implicit) {
                let has_body = node.inner.iter().any(|part| part.kind == "CompoundStmt");
                if has_body || node.inline || node.storage_class == "static" {
                    self.defined.insert(node.mangled_name.clone());
                }
                self.declared.entry(header.replace('\\', "/")).or_default().insert(node.mangled_name.clone());
            }
            self.follow_contents(node);
        }
    }

    fn follow_contents(&mut self, node: &Node) {
        self.follow(&node.range.begin);
        self.follow(&node.range.end);
        for part in &node.inner {
            self.follow(&part.loc);
            self.follow_contents(part);
        }
    }

    fn follow(&mut self, location: &Location) {
        if let Some(file) = &location.file {
            self.current_file.clone_from(file);
        }
        [&location.spelling_loc, &location.expansion_loc].into_iter().flatten().for_each(|part| self.follow(part));
    }
}

/// A node of clang's syntax tree.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    kind: String,
    loc: Location,
    range: Range,
    is_implicit: bool,
    mangled_name: String,
    storage_class: String,
    inline: bool,
    inner: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Range {
    begin: Location,
    end: Location,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Location {
    file: Option<String>,
    spelling_loc: Option<Box<Location>>,
    expansion_loc: Option<Box<Location>>,
}
