//! Headers, licences and Android's files.

use slipway::unstable::{Assembled, Entries, Linked};

use super::fixture::{Project, built, paths, text, tool};
use crate::support::{Run, copy_tree, corpus};

fn with_headers(headers: &str, package: &str) -> Project {
    Project::new(&format!(
        "targets:\n  linux: {{ os: linux, archs: [x86_64], headers: [{headers}], libraries: [label: //x] }}\n{package}"
    ))
}

fn assemble(project: &Project) -> anyhow::Result<Assembled> {
    project.assemble(&[built(0, "x86_64", &project.put("libx.so", ""))])
}

#[test]
fn headers_ship_with_all_that_they_include() {
    let project = with_headers("api/api.h", "");
    let entry = "\u{feff}#ifndef API_H\r\n#define API_H\r\n#include <stdint.h>\r\n#include <version>\r\n  #  include \"beside.h\" // \"x\"\r\n\
        /*\r\n#include \"api/comment.h\"\r\n*/\r\n// #include \"api/comment.h\"\r\nconst char *glob = \"a/*\";\r\n#include <core/angled.h>\r\n\
        #if defined(EXTRA)\r\n#include \"absent/optional.h\"\r\n#import \"../core/branch.h\"\r\n#endif /* EXTRA */\r\n\
        #include \"absl/needed.h\"\r\n#include \"../../outside.h\"\r\n#endif\r\n";
    project.put("source/api/api.h", entry);
    project.put("source/api/beside.h", "#include \"api/api.h\"\n");
    for other in ["source/api/comment.h", "source/core/angled.h", "source/core/branch.h", "source/version", "outside.h"]
    {
        project.put(other, "");
    }
    let Assembled { entries, warnings, .. } = assemble(&project).unwrap();
    assert_eq!(paths(&entries.within("include")), ["api/api.h", "api/beside.h", "core/angled.h", "core/branch.h"]);
    assert_eq!(text(&entries, "include/api/api.h"), entry);
    assert!(matches!(&warnings[..], [a, b] if a.contains("absl/needed.h") && b.contains("outside.h")), "{warnings:?}");
}

#[test]
fn a_c_program_compiles_against_the_closure_of_real_tflite_headers() {
    let project = with_headers("tensorflow/lite/c/c_api.h", "");
    let headers = corpus::unpacked("react-native").join("package/android/src/main/cpp/lib/tensorflow/headers");
    copy_tree(&headers, &project.path("source"));
    let shipped = paths(&assemble(&project).unwrap().entries.within("include"));
    assert!(shipped.contains(&"tensorflow/lite/core/c/c_api_types.h".to_owned()), "{shipped:?}");
    assert!(!shipped.iter().any(|path| path.contains("nnapi")), "{shipped:?}");
    let unpacked = project.unpack(&[built(0, "x86_64", &project.path("libx.so"))], "out");
    let main = project
        .put("main.c", "#include \"tensorflow/lite/c/c_api.h\"\nconst char *v(void) { return TfLiteVersion(); }\n");
    tool("clang").args(["-fsyntax-only", "-Werror", main.as_str(), "-I"]).arg(unpacked.join("include")).run().ok();
}

#[test]
fn a_header_subtree_moves_to_the_root_and_text_is_replaced() {
    let rule = "package:\n  rules:\n    - header_roots: [deep/include]\n      replace_in_headers:\n        \
        - { files: 'demo/*', find: \"int a;\\nint b;\", with: 'int $1;' }\n    - when: { os: windows }\n      header_roots: [core]\n";
    let project = with_headers("deep/include/demo/all.h", rule);
    project.put("source/deep/include/demo/all.h", "#include <demo/part.h>\n#include \"../../../core/core.h\"\n");
    project.put("source/deep/include/demo/part.h", "int a;\r\nint b;\r\n");
    project.put("source/core/core.h", "#include \"deep/include/demo/part.h\"\nint a;\nint b;\n");
    let headers = assemble(&project).unwrap().entries.within("include");
    assert_eq!(paths(&headers), ["core/core.h", "demo/all.h", "demo/part.h"]);
    assert_eq!(text(&headers, "demo/all.h"), "#include <demo/part.h>\n#include \"core/core.h\"\n");
    assert_eq!(text(&headers, "demo/part.h"), "int $1;\r\n");
    assert_eq!(text(&headers, "core/core.h"), "#include \"demo/part.h\"\nint a;\nint b;\n");
}

#[test]
fn a_missing_entry_header_or_licence_is_named() {
    let project = with_headers("absent.h", "");
    assert!(assemble(&project).unwrap_err().to_string().contains("no header `absent.h`"));
    fs_err::remove_file(project.path("source/LICENSE")).unwrap();
    assert!(assemble(&project).unwrap_err().to_string().contains("upstream.license_file"));
}

#[test]
fn linked_projects_are_in_the_notices_and_the_dependencies() {
    let mut project = with_headers("", "package: { notices: true, licenses: { zlib: Zlib } }\n");
    project.linked = vec![
        Linked { repository: "zlib".to_owned(), licenses: vec!["The zlib terms.\r\n".to_owned()] },
        Linked { repository: "bare".to_owned(), licenses: Vec::new() },
    ];
    let Assembled { entries, dependencies, warnings, .. } = assemble(&project).unwrap();
    let notices = text(&entries, "THIRD_PARTY_NOTICES.txt");
    assert!(notices.contains("zlib (Zlib)\n") && notices.ends_with("The zlib terms.\n"), "{notices}");
    let listed: Vec<_> = dependencies.iter().map(|found| (found.name.as_str(), found.license.as_deref())).collect();
    assert_eq!(listed, [("bare", None), ("zlib", Some("Zlib"))]);
    assert!(matches!(&warnings[..], [only] if only.contains("found for bare;")), "{warnings:?}");
}

#[test]
fn an_aar_keeps_its_classes_and_gains_the_targets_promises() {
    let project = Project::new(
        "targets:\n  android:\n    os: android\n    archs: [arm64-v8a, armeabi-v7a]\n    min_os: 26\n    opencl: true\n    \
         libraries: [{ label: //x, name: librenamed-at-length.so }, { label: //y, kind: aar }]\n",
    );
    let upstream = project.path("hermes.aar");
    fs_err::copy(corpus::unpacked("hermes").join("package/android/hermes-release.aar"), &upstream).unwrap();
    let library = |abi: &str, triple| {
        built(
            0,
            abi,
            &project.compile(
                &format!("{abi}/libx.so"),
                triple,
                "int f(void) { return 1; }",
                &["-shared", "-Wl,-soname,libx.so"],
            ),
        )
    };
    let all = [
        library("arm64-v8a", "aarch64-linux-android26"),
        library("armeabi-v7a", "armv7-linux-androideabi26"),
        built(1, "", &upstream),
    ];
    let members = project.assemble(&all).unwrap().members;
    assert_eq!(
        members.concat(),
        ["lib/arm64-v8a/librenamed-at-length.so", "lib/armeabi-v7a/librenamed-at-length.so", "aar/hermes.aar"]
    );
    let unpacked = project.unpack(&all, "out");
    for member in &members[0] {
        let read = tool("llvm-readelf").args(["-dl", "--dyn-syms"]).arg(unpacked.join(member)).run().ok();
        read.says("[librenamed-at-length.so]").never_says("warning");
    }

    let read = |aar| Entries::read(aar, &project.path("scratch")).unwrap();
    let shipped = unpacked.join("aar/hermes.aar");
    let (before, after) = (read(&upstream), read(&shipped));
    assert_eq!(paths(&after.within("jni")), ["arm64-v8a/libhermes.so", "armeabi-v7a/libhermes.so"]);
    assert!(after.get("classes.jar").unwrap().read().unwrap() == before.get("classes.jar").unwrap().read().unwrap());
    let manifest = slipway::unstable::AndroidManifest::of_aar(&after).unwrap();
    assert_eq!(
        (manifest.package.as_deref(), manifest.min_sdk, manifest.opencl),
        (Some("com.facebook.hermes"), Some(26), true)
    );
}

#[test]
fn damaged_libraries_are_refused_or_renamed_without_a_panic() {
    use slipway::unstable::{OwnNames as Renames, rename_elf, rename_macho};
    let project = Project::new("");
    let read = |name, triple, flag| {
        fs_err::read(project.compile(name, triple, "int z[9]; int f(void) { return 1; }", &["-shared", "-fPIC", flag]))
            .unwrap()
    };
    type Rename = fn(&[u8], &str, &Renames) -> anyhow::Result<Option<Vec<u8>>>;
    let samples: [(Vec<u8>, Rename); 2] = [
        (read("a.so", "aarch64-linux-android26", "-Wl,-soname,a.so"), rename_elf),
        (read("a.dylib", "arm64-apple-macos11", "-Wl,-install_name,a.dylib"), rename_macho),
    ];
    for (sound, rename) in samples {
        assert!(rename(&sound, "longer.name", &Renames::new()).unwrap().is_some());
        let mut refused = 0;
        for index in (0..sound.len()).filter(|index| *index < 900 || sound.len() - index < 900) {
            let mut damaged = sound.clone();
            damaged[index] ^= 0x81;
            refused += [&damaged, &sound[..index]]
                .iter()
                .filter(|file| rename(file, "longer.name", &Renames::new()).is_err())
                .count();
        }
        assert!(refused > 900, "{refused}");
    }
}
