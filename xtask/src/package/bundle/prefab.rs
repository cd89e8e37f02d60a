//! An AAR's `prefab/` folder, through which Gradle offers libraries and headers to an app's own C and C++.

use anyhow::Result;
use serde_json::json;

use super::{
    Project,
    aar::{DEFAULT_API_LEVEL, NativeFile, add_once},
    json_file,
    library::{Form, Library},
};
use crate::{
    formats::{
        archive::{Entries, rel},
        binary::Slice,
    },
    package::{bare_name, consumers::release_in_integers, headers},
};

/// Prefab wants an NDK version even where nothing records one. This one excludes no consumer.
const UNKNOWN_NDK: u32 = 21;

pub fn add(
    aar: &mut Entries,
    project: &Project,
    name: &str,
    files: &[NativeFile<'_>],
    min_sdk: Option<u32>,
) -> Result<()> {
    let version = release_in_integers(&project.release);
    let package = json!({ "schema_version": 2, "name": name, "version": version, "dependencies": [] });
    aar.add(rel("prefab/prefab.json")?, json_file(&package)?)?;
    for file in files {
        let Some((library_name, "so" | "a")) = file.name.rsplit_once('.') else { continue };
        let module = format!("prefab/modules/{}", module_name(file, files));
        let about = json!({ "export_libraries": [], "library_name": library_name });
        add_once(aar, &format!("{module}/module.json"), &json_file(&about)?, file.library)?;
        for (path, header) in headers_of(file.library)?.iter() {
            add_once(aar, &format!("{module}/include/{path}"), header, file.library)?;
        }
        let folder = format!("{module}/libs/android.{}", file.abi);
        aar.replace(rel(format!("{folder}/abi.json"))?, json_file(&abi_json(file, min_sdk)?)?)?;
        add_once(aar, &format!("{folder}/{}", file.name), &file.content, file.library)?;
    }
    Ok(())
}

/// An AAR's own headers say what its JNI library has, if they are whole. Its target's may be other libraries' too.
fn headers_of(library: &Library) -> Result<Entries> {
    if let Form::Aar(aar) = &library.form {
        let own = aar.within("headers");
        if !own.is_empty() && headers::are_whole(&own)? {
            return Ok(own);
        }
    }
    Ok(library.headers.clone())
}

/// A static library needs a suffix if a shared one has the same name.
fn module_name(file: &NativeFile<'_>, all: &[NativeFile<'_>]) -> String {
    let name = bare_name(&file.name);
    let is_also_shared = all.iter().any(|other| other.library.dynamic && bare_name(&other.name) == name);
    if is_also_shared && !file.library.dynamic { format!("{name}_static") } else { name.to_owned() }
}

/// What prefab compares with an app's own settings, to tell whether the app can link the file.
fn abi_json(file: &NativeFile<'_>, min_sdk: Option<u32>) -> Result<serde_json::Value> {
    let first_slice = file.content.binary()?.and_then(|binary| binary.slices.into_iter().next());
    let slice: Slice = first_slice.unwrap_or_default();
    let stl = if !file.library.dynamic {
        "c++_static"
    } else if slice.needed.iter().any(|name| name == "libc++_shared.so") {
        "c++_shared"
    } else {
        // A C++ runtime that is linked into a shared library asks nothing of the app.
        "none"
    };
    let api = min_sdk.or(slice.min_os().map(|level| level.part(0))).unwrap_or(DEFAULT_API_LEVEL);
    let ndk = file.library.ndk.unwrap_or(UNKNOWN_NDK);
    Ok(json!({ "abi": file.abi, "api": api, "ndk": ndk, "stl": stl, "static": !file.library.dynamic }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::{archive::Content, platform::Os};

    #[test]
    fn a_static_module_gets_a_suffix_only_beside_a_shared_one() {
        let content = Content::from(Vec::new());
        let libraries = [("liba.a", false), ("liba.so", true)].map(|(name, dynamic)| Library {
            dynamic,
            ..Library::new(name, Os::Android, Vec::new(), Form::File(content.clone()))
        });
        let files = libraries.each_ref().map(|library| NativeFile {
            library,
            abi: "x86".to_owned(),
            name: library.name.clone(),
            content: content.clone(),
        });
        assert_eq!(files.each_ref().map(|file| module_name(file, &files)), ["a_static", "a"]);
        assert_eq!(module_name(&files[0], &files[..1]), "a");
    }
}
