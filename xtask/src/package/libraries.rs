//! Where each library goes in its archive, and under what name.

use anyhow::{Context, Result, bail};
use camino::Utf8Path;

use super::file_names;
use super::{Assembled, Inputs, aar, apple, dll, sign::Rules};
use crate::{
    formats::binary::pe::version_resource::{self, Described},
    formats::platform::Profile,
    formats::{
        archive::{Content, rel},
        binary::{edit::Renames, elf},
        platform::Os,
    },
    recipe::matrix::LibraryKind,
    recipe::plan::Origin,
    store::built::Built,
};

/// One of the target's libraries, with its file for each architecture.
pub struct Library<'a> {
    pub index: usize,
    pub kind: LibraryKind,
    pub built: Vec<&'a Built>,
    /// The file name that it was built or downloaded under.
    pub original_name: &'a str,
    /// The file name that it ships under.
    pub name: String,
    /// The one that `-l` looks for, which has no version.
    name_to_link: String,
    /// What consumers call it: no `lib`, no extension and no debug postfix.
    pub bare_name: String,
}

/// A library as a consumer's build needs to know it.
pub struct Linkable {
    /// Its place among the target's libraries.
    pub index: usize,
    pub bare_name: String,
    pub kind: LibraryKind,
    /// Its paths in the archive: the library first, then a DLL's import library.
    pub members: Vec<String>,
    /// The soname or install name that a program records.
    pub own_name: Option<String>,
}

impl Library<'_> {
    pub fn linkable(&self, members: Vec<String>, own_name: Option<String>) -> Linkable {
        Linkable { index: self.index, bare_name: self.bare_name.clone(), kind: self.kind, members, own_name }
    }
}

/// Adds each of the target's libraries to the archive.
pub fn place(inputs: &Inputs<'_>, out: &mut Assembled) -> Result<Vec<Linkable>> {
    let target = inputs.target;
    let libraries = (0..target.libraries.len()).map(|index| library(inputs, index)).collect::<Result<Vec<_>>>()?;
    let renames: Renames = libraries
        .iter()
        .filter(|library| library.kind == LibraryKind::Shared && library.original_name != library.name)
        .map(|library| (library.original_name.to_owned(), library.name.clone()))
        .collect();
    let mut placed = Vec::new();
    for library in &libraries {
        let linkable = match (library.kind, target.os) {
            (LibraryKind::Aar, Os::Android) => {
                aar::place(inputs, library, &renames, out).map(|path| library.linkable(vec![path.to_string()], None))
            }
            (LibraryKind::Framework, Os::Macos | Os::Ios) => apple::place_framework(inputs, library, out),
            (LibraryKind::Aar | LibraryKind::Framework, os) => {
                bail!("`{}` has the kind `{}`, which {os} cannot use; correct its `kind`", library.name, library.kind)
            }
            (_, Os::Macos | Os::Ios) => apple::place_library(inputs, library, &libraries, out),
            (LibraryKind::Executable, _) => program(inputs, library, &renames, out),
            (_, Os::Windows) => windows(inputs, library, &renames, out),
            (_, Os::Linux | Os::Android) => elf_or_static(inputs, library, &renames, out),
        };
        let linkable = linkable.with_context(|| format!("cannot package `{}` of {}", library.name, target.name))?;
        out.members.push(linkable.members.clone());
        placed.push(linkable);
    }
    for library in libraries.iter().filter(|library| library.name_to_link != library.name && target.os.is_desktop()) {
        let path = rel(format!("lib/{}", library.name_to_link))?;
        if out.entries.get(path.as_str()).is_none() {
            out.entries.add(path, Content::Link(library.name.clone()))?;
        }
    }
    Ok(placed)
}

fn library<'a>(inputs: &Inputs<'a>, index: usize) -> Result<Library<'a>> {
    let planned = &inputs.target.libraries[index];
    let mut built: Vec<&Built> = inputs.built.iter().filter(|built| built.library == index).collect();
    built.sort_by_key(|built| built.arch);
    let original_name = built.first().and_then(|built| built.file.file_name());
    let original_name =
        original_name.with_context(|| format!("library {} of {} was not built", index + 1, inputs.target.name))?;
    let mut name = file_names::shipped(planned.name.as_deref(), original_name, planned.kind, inputs.target.os);
    let bare_name = file_names::bare_name(&name).to_owned();
    let end_of_stem = name.rfind('.').unwrap_or(name.len());
    name.insert_str(end_of_stem, &inputs.postfix());
    let name_to_link = file_names::unversioned(&name).unwrap_or(&name).to_owned();
    if let Some(version) = &planned.soversion {
        name = file_names::versioned(&name, version, inputs.target.os);
    }
    Ok(Library { index, kind: planned.kind, built, original_name, name, name_to_link, bare_name })
}

fn elf_or_static(
    inputs: &Inputs<'_>,
    library: &Library<'_>,
    renames: &Renames,
    out: &mut Assembled,
) -> Result<Linkable> {
    let (mut members, mut own_name) = (Vec::new(), None);
    for built in &library.built {
        let path = match (inputs.target.os, built.arch, inputs.target.archs.as_slice()) {
            (Os::Android, Some(arch), _) | (Os::Android, None, &[arch]) => {
                format!("lib/{}/{}", arch.cpu.android_abi(), library.name)
            }
            (Os::Android, None, _) => bail!("one file cannot serve several ABIs; put `{{arch}}` in its `member`"),
            (Os::Linux | Os::Windows | Os::Macos | Os::Ios, ..) => format!("lib/{}", library.name),
        };
        let mut content = Content::File(built.file.clone());
        let bytes = if library.kind == LibraryKind::Shared { content.read()? } else { Vec::new() };
        // What is not an ELF library is left for the audit, which can say what it is.
        if let Ok(soname) = elf::soname(&bytes) {
            own_name = soname.map(|_| library.name.clone());
            let renamed = elf::rename(&bytes, &library.name, renames).context("cannot change its soname")?;
            content = renamed.map_or(content, Content::from);
        }
        out.entries.add(rel(&path)?, content)?;
        members.push(path);
    }
    Ok(library.linkable(members, own_name))
}

fn program(inputs: &Inputs<'_>, library: &Library<'_>, renames: &Renames, out: &mut Assembled) -> Result<Linkable> {
    let file = &library.built[0].file;
    let content = match inputs.target.os {
        Os::Windows => with_renamed_dlls(inputs, file, library.original_name, renames, &mut out.warnings)?,
        Os::Linux | Os::Macos | Os::Ios | Os::Android => Content::File(file.clone()),
    };
    let needs_extension = inputs.target.os == Os::Windows && !library.name.ends_with(".exe");
    let path = format!("bin/{}{}", library.name, if needs_extension { ".exe" } else { "" });
    out.entries.add(rel(&path)?, content)?;
    Ok(library.linkable(vec![path], None))
}

fn windows(inputs: &Inputs<'_>, library: &Library<'_>, renames: &Renames, out: &mut Assembled) -> Result<Linkable> {
    let [built] = library.built.as_slice() else { bail!("a Windows target has one architecture; split the target") };
    let name = library.name.as_str();
    if library.kind != LibraryKind::Shared {
        let path = format!("lib/{name}");
        out.entries.add(rel(&path)?, Content::File(built.file.clone()))?;
        return Ok(library.linkable(vec![path], None));
    }
    let (stem, _) =
        name.rsplit_once('.').context("Windows cannot load a DLL that has no extension; end its `name` in .dll")?;
    let import_name = format!("{stem}.lib");
    let import_library = match &built.import_library {
        Some(file) => Some(with_renamed_dlls(inputs, file, &import_name, renames, &mut out.warnings)?),
        None => dll::import_library(&built.file, name)?,
    };
    let dll = with_renamed_dlls(inputs, &built.file, library.original_name, renames, &mut out.warnings)?;

    let dll = with_version(inputs, library, dll)?;
    let dll_path = format!("bin/{name}");
    out.entries.add(rel(&dll_path)?, dll)?;
    let mut members = vec![dll_path];
    if let Some(content) = import_library {
        let path = format!("lib/{import_name}");
        out.entries.add(rel(&path)?, content)?;
        members.push(path);
    }
    Ok(library.linkable(members, None))
}

/// A prebuilt DLL stays as its maker described it.
fn with_version(inputs: &Inputs<'_>, library: &Library<'_>, dll: Content) -> Result<Content> {
    let (Content::File(file), Origin::Bazel { .. }) = (&dll, &inputs.target.libraries[library.index].origin) else {
        return Ok(dll);
    };
    let plan = inputs.plan;
    let described = Described {
        product: &plan.name,
        description: plan.description.as_deref().unwrap_or(&plan.name).trim(),
        file_name: &library.name,
        release: &plan.release,
        is_debug: plan.profile == Profile::Debug,
    };
    let copy = inputs.scratch.join("versioned").join(&library.name);
    let is_added = version_resource::add(file, &described, &copy).context("cannot give it a version resource")?;
    Ok(if is_added { Content::File(copy) } else { dll })
}

/// A DLL or an import library, with the new name of each DLL that it mentions.
fn with_renamed_dlls(
    inputs: &Inputs<'_>,
    file: &Utf8Path,
    name: &str,
    renames: &Renames,
    warnings: &mut Vec<String>,
) -> Result<Content> {
    let content = Content::File(file.to_owned());
    if renames.is_empty() {
        return Ok(content);
    }
    let is_signed_later = !Rules::of_target(inputs.plan, inputs.target).is_empty();
    let mut warn = |warning| warnings.extend((!is_signed_later).then_some(warning));
    dll::rename(&content, name, renames, inputs.scratch, &mut warn)
}
