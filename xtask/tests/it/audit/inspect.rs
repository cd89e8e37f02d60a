//! `inspect` on the kinds of file that the published packages lack, and as a person reads it.

use serde_json::json;

use super::{forge::*, inspect};
use crate::support::{Run, corpus, slipway};

#[test]
fn binaries_are_found_by_content_in_nested_archives() {
    let forge = Forge::new();
    forge.archive("inner/elf", &[LINUX, LINUX], ANSWER);
    forge.archive("inner/coff", &[WINDOWS], ANSWER);
    forge.archive("thin.a", &[IOS, "arm64-apple-ios13.1"], ANSWER);
    forge.fat("inner/fat", &["thin.a"]);
    forge.dll("x.dll", "i686-pc-windows-msvc", ANSWER, &[]);
    forge.put("inner/pe32.txt", forge.read("x.dll"));
    forge.put("inner/pointer", LFS_POINTER);
    forge.put("inner/Main.class", [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52]);
    forge.put("inner/notes", "MZ is the code of Mozambique");
    forge.pack("outer/data/blob", "inner");

    let brief = |it: &serde_json::Value| {
        let slice = &it["slices"][0];
        json!([
            it["member"],
            it["format"],
            slice["arch"],
            slice["os"],
            slice["min_os"],
            slice["kind"],
            slice["exports"]
        ])
    };
    assert_eq!(
        Vec::from_iter(inspect(forge.pack("outer.tgz", "outer"), &[]).iter().map(brief)),
        [
            json!(["data/blob!coff", "coff-static-lib", "x86_64", "windows", null, "static", 1]),
            json!(["data/blob!elf", "ar", "x86_64", "linux", null, "static", 1]),
            json!(["data/blob!fat", "macho-fat", "aarch64", "ios", "13.1", "static", 1]),
            json!(["data/blob!pe32.txt", "pe", "x86", "windows", "6.0", "shared", 1]),
            json!(["data/blob!pointer", "lfs-pointer", null, null, null, null, null]),
        ]
    );
}

#[test]
fn an_elf_without_section_headers_gives_the_same_facts() {
    let forge = Forge::new();
    for style in ["--hash-style=gnu", "--hash-style=sysv"] {
        let whole = forge.android("libx.so", "aarch64", 24, ANSWER, &[style]);
        let bare = forge.tool("bare.so", "llvm-objcopy", &["--strip-sections", "libx.so", "bare.so"]);
        let slices = |path| inspect(path, &["--exports"])[0]["slices"].clone();
        assert_eq!(slices(&bare), slices(&whole));
        assert_eq!(slices(&bare)[0]["export_names"], json!(["answer"]));
    }
}

#[test]
fn the_table_has_a_row_for_each_slice() {
    let framework = corpus::unpacked("react-native").join("package/ios/TensorFlowLiteC.framework");
    let table = slipway().args(["inspect", framework.as_str()]).run().ok().stdout;
    let rows = Vec::from_iter(table.lines().map(|row| Vec::from_iter(row.split_whitespace().take(9)).join(" ")));
    assert_eq!(
        rows,
        [
            "MEMBER FORMAT KIND ARCH OS MINIMUM ALIGN NEEDS EXPORTS",
            "TensorFlowLiteC macho-fat object x86_64 ios-simulator 12.0 - 0 204",
            "TensorFlowLiteC macho-fat object aarch64 ios 12.0 - 0 204",
        ]
    );
}

#[test]
fn the_tree_shows_who_needs_whom_and_what_is_missing() {
    let forge = Forge::new();
    for outside in ["libm.so.6", "libgone.so"] {
        forge.elf(outside, LINUX, "", &[]);
    }
    forge.elf("lib/libbase.so", LINUX, "", &["libgone.so"]);
    forge.elf("lib/libtop.so", LINUX, "", &["lib/libbase.so", "libm.so.6"]);
    let tree = slipway().args(["inspect", "--tree", forge.at("lib").as_str()]).run().ok().stdout;
    let expected = "libtop.so (linux x86_64)\n\
                    ├── libbase.so => libbase.so\n\
                    │   └── libgone.so => MISSING\n\
                    └── libm.so.6 => system\n";
    assert_eq!(tree, expected);
    assert_eq!(inspect(forge.at("lib"), &["--tree"])[0]["slices"][0]["missing"], json!(["libgone.so"]));
}

#[test]
fn a_path_that_does_not_exist_is_bad_usage() {
    for verb in [&["inspect"][..], &["verify"], &["diff", "nowhere"]] {
        slipway().args(verb).arg("nowhere").run().exits(2).says("`nowhere` does not exist");
    }
}
