//! Apple's libraries and frameworks: one universal file for devices or macOS, and one for the simulators.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::{
    Assembled, Inputs,
    framework::{Framework, Identity, PRIVACY_MANIFEST},
    libraries::{Library, Linkable},
    sign::Rules,
};
use crate::{
    formats::{
        archive::{Content, Entries, rel},
        binary::{
            edit::Renames,
            macho::{
                self,
                signature::{self, SignedBy},
                universal::{self, Processor},
            },
        },
        platform::{Arch, Os},
    },
    recipe::matrix::{LibraryKind, SignedKind},
    store::built::Built,
};

const SIMULATOR_FOLDER: &str = "lib/ios-simulator";

/// `siblings` are all of the target's libraries, which this one may load.
pub fn place_library(
    inputs: &Inputs<'_>,
    library: &Library<'_>,
    siblings: &[Library<'_>],
    out: &mut Assembled,
) -> Result<Linkable> {
    let names = InstallNames::of(inputs, library, siblings);
    let mut members = Vec::new();
    for (folder, group) in groups(inputs, library)? {
        let mut slices = Vec::new();
        for (arch, built) in group {
            let slice = slice_for(arch, fs_err::read(&built.file)?)?;
            let slice = names.write_into(slice, &library.name, arch, &mut out.warnings)?;
            slices.push(signature::add_if_missing(&slice, &library.name).unwrap_or(slice));
        }
        let folder = if library.kind == LibraryKind::Executable { "bin" } else { folder };
        let path = format!("{folder}/{}", library.name);
        out.entries.add_bytes(rel(&path)?, universal::join(&slices)?)?;
        members.push(path);
    }
    if let Some(manifest) = privacy_manifest(inputs, &library.bare_name)? {
        out.entries.add(rel(format!("privacy/{}/{PRIVACY_MANIFEST}", library.bare_name))?, manifest)?;
    }
    Ok(library.linkable(members, (library.kind == LibraryKind::Shared).then_some(names.own)))
}

/// The install names that one library must have in it.
struct InstallNames {
    own: String,
    /// Those of the target's shared libraries, by the file name that each was built under.
    shared: Renames,
    /// Some shared library ships under another name than it was built under.
    any_renamed: bool,
    /// The matrix signs the library afterwards.
    is_signed_later: bool,
}

impl InstallNames {
    fn of(inputs: &Inputs<'_>, library: &Library<'_>, siblings: &[Library<'_>]) -> Self {
        let is_signed_later = Rules::of_target(inputs.plan, inputs.target).sign(SignedKind::Dylib);
        let mut names =
            Self { own: install_name(library), shared: Renames::new(), any_renamed: false, is_signed_later };
        for shared in siblings.iter().filter(|sibling| sibling.kind == LibraryKind::Shared) {
            names.shared.insert(shared.original_name.to_owned(), install_name(shared));
            names.any_renamed |= shared.original_name != shared.name;
        }
        names
    }

    /// The slice of the library `name` with these names in it. Static code has none, and stays as it is.
    fn write_into(&self, slice: Vec<u8>, name: &str, arch: Arch, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
        if !macho::is_dylib(&slice) {
            return Ok(slice);
        }
        let would_lose_key = !self.is_signed_later && signature::signed_by(&slice) == Some(SignedBy::Key);
        let obstacle = match macho::rename(&slice, &self.own, &self.shared) {
            Ok(None) => return Ok(slice),
            Ok(Some(renamed)) if !would_lose_key => return Ok(renamed),
            // With the old names, the loader would look for a file that is no longer there.
            Ok(Some(renamed)) if self.any_renamed => {
                warnings.push(format!(
                    "`{name}` for {arch} has new install names, so an ad hoc signature replaces the one made with a \
                     key; add `signing` for `dylib` to the matrix"
                ));
                return Ok(renamed);
            }
            Err(error) if self.any_renamed => return Err(error.context("cannot change its install names")),
            Ok(Some(_)) => "a new name would break its code signature; add `signing` for `dylib`".to_owned(),
            Err(error) => error.to_string(),
        };
        warnings.push(format!("`{name}` for {arch} keeps its install name, not `{}`: {obstacle}", self.own));
        Ok(slice)
    }
}

fn install_name(library: &Library<'_>) -> String {
    format!("@rpath/{}", library.name)
}

/// Each platform gets the framework of its first architecture, with the slices of all of them as its binary.
pub fn place_framework(inputs: &Inputs<'_>, library: &Library<'_>, out: &mut Assembled) -> Result<Linkable> {
    let (mut members, mut bare_name) = (Vec::new(), String::new());
    for (folder, group) in groups(inputs, library)? {
        let (mut first, mut slices) = (None, Vec::new());
        for (arch, built) in group {
            let framework = read_framework(inputs, built)?;
            slices.push(slice_for(arch, framework.binary()?.read()?)?);
            first.get_or_insert(framework);
        }
        let mut framework = first.context("it has no architecture")?;
        bare_name.clone_from(&framework.name);
        let folder_name = format!("{bare_name}.framework");
        ensure!(
            library.name == library.original_name || library.name == folder_name,
            "`{folder_name}` cannot be renamed, since its headers and module carry the name; remove its `name`"
        );
        framework.set_binary(universal::join(&slices)?)?;
        if let Some(manifest) = privacy_manifest(inputs, &bare_name)? {
            framework.set_resource(PRIVACY_MANIFEST, manifest)?;
        }
        let simulator = folder == SIMULATOR_FOLDER;
        framework.write_plist(
            &Identity::new(&inputs.plan.name, &inputs.plan.release, &inputs.plan.packaging),
            inputs.target.os,
            simulator,
            inputs.target.min_os.as_ref(),
        )?;
        members.push(format!("{folder}/{folder_name}/{}", framework.binary_path()));
        out.entries.add_all(&rel(format!("{folder}/{folder_name}"))?, framework.entries)?;
    }
    Ok(Linkable { bare_name, ..library.linkable(members, None) })
}

fn read_framework(inputs: &Inputs<'_>, built: &Built) -> Result<Framework> {
    let mut entries = Entries::read(&built.file, inputs.scratch)?;
    if let Some(name) = built.file.file_name().filter(|name| name.ends_with(".framework")) {
        let inside = std::mem::take(&mut entries);
        entries.add_all(&rel(name)?, inside)?;
    }
    let mut found = Framework::all_in(&entries);
    ensure!(found.len() == 1, "`{}` holds {} frameworks, not one; check its label and `kind`", built.file, found.len());
    Ok(found.remove(0).1)
}

type Group<'a> = Vec<(Arch, &'a Built)>;

/// The file for each architecture, by the archive's folder for it.
fn groups<'a>(inputs: &Inputs<'_>, library: &Library<'a>) -> Result<BTreeMap<&'static str, Group<'a>>> {
    let mut groups: BTreeMap<_, Group<'a>> = BTreeMap::new();
    for &arch in &inputs.target.archs {
        let folder = match (inputs.target.os, arch.simulator) {
            (Os::Ios, true) => SIMULATOR_FOLDER,
            (Os::Ios, false) => "lib/ios",
            (Os::Macos | Os::Linux | Os::Windows | Os::Android, _) => "lib",
        };
        let built = library.built.iter().find(|built| built.arch.is_none_or(|built| built == arch));
        let built = built.with_context(|| format!("it was not built for {arch}"))?;
        groups.entry(folder).or_default().push((arch, built));
    }
    Ok(groups)
}

/// Apple's rules wrap even one slice in a universal header, and a prebuilt file may hold several.
fn slice_for(arch: Arch, file: Vec<u8>) -> Result<Vec<u8>> {
    if !universal::is_universal(&file) {
        return Ok(file);
    }
    let fits = |slice: &&[u8]| Processor::of(slice).is_ok_and(|processor| processor.cpu() == Some(arch.cpu));
    let slice = universal::split(&file)?.into_iter().find(fits);
    Ok(slice.with_context(|| format!("it has no slice for {arch}; correct the target's `archs`"))?.to_vec())
}

fn privacy_manifest(inputs: &Inputs<'_>, name: &str) -> Result<Option<Content>> {
    let Some(pattern) = inputs.rules().into_iter().rev().find_map(|rule| rule.privacy_manifest.as_ref()) else {
        return Ok(None);
    };
    let path = rel(pattern.as_str().replace("{framework}", name))?;
    let file = path.under(inputs.tree);
    ensure!(file.is_file(), "the source has no `{path}`; correct `privacy_manifest`, or narrow its rule's `when`");
    Ok(Some(Content::File(file)))
}
