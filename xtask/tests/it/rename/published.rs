use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{Renames, Sha256, read_binary, rewrite};

use super::{llvm, rename};
use crate::support::{self, Run, corpus, put};

/// Copies the packages' DLLs, extension modules and import libraries into one folder.
fn gather(packages: &[&str], folder: &Utf8Path) -> Vec<String> {
    fs_err::create_dir_all(folder).unwrap();
    let mut names = Vec::new();
    for entry in packages.iter().flat_map(|package| walkdir::WalkDir::new(corpus::unpacked(package))) {
        let path = Utf8PathBuf::try_from(entry.unwrap().into_path()).unwrap();
        if matches!(path.extension(), Some("dll" | "pyd" | "lib")) {
            fs_err::copy(&path, folder.join(path.file_name().unwrap())).unwrap();
            names.push(path.file_name().unwrap().to_owned());
        }
    }
    names
}

fn readobj(path: &Utf8Path) -> String {
    let ran = llvm("llvm-readobj").args(["--coff-imports", "--coff-exports", path.as_str()]).run().ok();
    ran.never_says("warning").stdout.lines().filter(|line| !line.starts_with("File:")).collect::<Vec<_>>().join("\n")
}

/// The header's checksum and the one that the format's definition gives.
fn checksums(path: &Utf8Path) -> (u32, u32) {
    let mut bytes = fs_err::read(path).unwrap();
    let number = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let field = number(&bytes, 0x3c) as usize + 88;
    let stated = number(&bytes, field);
    bytes[field..field + 4].fill(0);
    let words = bytes.chunks(2).map(|word| u32::from(word[0]) | u32::from(*word.get(1).unwrap_or(&0)) << 8);
    (stated, words.fold(0, |sum, word| ((sum + word) & 0xffff) + ((sum + word) >> 16)) + bytes.len() as u32)
}

/// Renames every DLL, and checks that the tables differ in those names and in nothing else.
fn rename_all(
    packages: &[&str],
    new_name: fn(usize, &str) -> String,
) -> (support::Ran, slipway::unstable::files::Scratch) {
    let scratch = support::scratch();
    let (input, out) = (scratch.path().join("in"), scratch.path().join("out"));
    let names = gather(packages, &input);
    let hashes = || names.iter().map(|name| Sha256::of_file(&input.join(name)).unwrap()).collect::<Vec<_>>();
    let before = hashes();
    let dlls = names.iter().map(String::as_str).filter(|name| name.ends_with(".dll"));
    let pairs: Vec<(&str, String)> = dlls.enumerate().map(|(index, old)| (old, new_name(index, old))).collect();
    let maps: Vec<String> = pairs.iter().map(|(old, new)| format!("{}={new}", old.to_uppercase())).collect();
    let ran = rename(&input, &maps, &out).ok();
    assert_eq!(hashes(), before);

    let renamed = |name: &str| pairs.iter().find(|(old, _)| old.eq_ignore_ascii_case(name)).map(|(_, new)| new.clone());
    for file in ran.json()["files"].as_array().unwrap() {
        let (from, to) = (input.join(file["from"].as_str().unwrap()), out.join(file["to"].as_str().unwrap()));
        if to.extension() == Some("lib") {
            let members = llvm("llvm-ar").arg("t").arg(&to).run().ok().stdout;
            assert!(members.lines().all(|member| pairs.iter().any(|(_, new)| new == member)), "{to}");
            continue;
        }
        let expect = |line: &str| match line.strip_prefix("  Name: ").and_then(renamed) {
            Some(new) => format!("  Name: {new}"),
            None => line.to_owned(),
        };
        assert!(readobj(&to).lines().eq(readobj(&from).lines().map(expect)), "{to}");
        let slice = read_binary(&to).unwrap().slices.remove(0);
        assert!(!slice.signed && (to.extension() == Some("pyd") || slice.soname.as_deref() == to.file_name()), "{to}");
    }
    (ran, scratch)
}

#[test]
fn tbb_takes_longer_names_and_loses_its_signatures() {
    let (ran, scratch) = rename_all(&["tbb-", "tbb_devel"], |_, old| format!("{}{old}", "a-long-prefix-".repeat(12)));
    ran.says("dropped the signature of `tbb12.dll`");
    let [input, out] = ["in", "out"].map(|name| scratch.path().join(name));
    let new = format!("{}tbb12", "a-long-prefix-".repeat(12));
    for dll in [input.join("tbb12.dll"), out.join(format!("{new}.dll"))] {
        let (stated, computed) = checksums(&dll);
        assert_eq!(stated, computed, "{dll}");
    }
    // `tbb.lib` is not named after its DLL, so only its content changes.
    for library in ["tbb.lib".to_owned(), format!("{new}.lib")] {
        let symbols = llvm("llvm-nm").arg("--print-armap").arg(out.join(library)).run().ok();
        symbols.says(&format!("__IMPORT_DESCRIPTOR_{new} in {new}.dll")).never_says("__IMPORT_DESCRIPTOR_tbb12");
    }
}

#[test]
fn pyarrow_takes_shorter_and_longer_names() {
    let new_name =
        |index, old: &str| if index % 2 == 0 { format!("{index}.dll") } else { old.replace(".dll", "_debug.dll") };
    let (ran, _scratch) = rename_all(&["pyarrow"], new_name);
    let files = ran.json()["files"].as_array().unwrap().clone();
    assert!(files.iter().filter(|file| file["imports"] != serde_json::json!([])).count() > 20);
}

#[test]
fn mistakes_are_refused_and_nothing_is_written() {
    let scratch = support::scratch();
    let (input, out) = (scratch.path().join("in"), scratch.path().join("out"));
    gather(&["tbb-"], &input);
    let attempt =
        |maps: &str, out: &Utf8Path| rename(&input, &maps.split(' ').map(str::to_owned).collect::<Vec<_>>(), out);
    attempt("tbb21.dll=x.dll", &out).exits(2).says("did you mean `tbb12.dll`?");
    attempt("tbb12.dll", &out).exits(2).says("OLD.dll=NEW.dll");
    attempt("tbb12.dll=../x.dll", &out).exits(2).says("without a folder");
    attempt("tbb12.dll=x", &out).exits(2).says("extension");
    attempt("tbb12.dll=x.dll TBB12.dll=y.dll", &out).exits(2).says("twice");
    attempt("tbb12.dll=TbbMalloc.dll", &out).exits(1).says("would both be");
    attempt("tbb12.dll=x.dll", &input).exits(2).says("never changed");
    attempt("tbb12.dll=x.dll", &input.join("sub")).exits(2).says("never changed");
    assert!(!out.exists() && !input.join("sub").exists());

    put(out.join("tbbmalloc.dll"), "the release build");
    attempt("tbb12.dll=x.dll", &out).exits(1).says("--force");
    assert_eq!(out.read_dir().unwrap().count(), 1);
    attempt("tbb12.dll=x.dll --force", &out).ok();
    attempt("tbb12.dll=x.dll", &out).ok();
}

#[test]
fn damaged_files_never_panic() {
    let scratch = support::scratch();
    gather(&["tbb-", "tbb_devel"], scratch.path());
    let renames = Renames::new([("tbbmalloc_proxy.dll".to_owned(), format!("{}.dll", "x".repeat(250)))]).unwrap();
    let (damaged, out) = (scratch.path().join("damaged"), scratch.path().join("out"));
    for name in ["tbbmalloc_proxy.dll", "tbbmalloc_proxy.lib"] {
        let sound = fs_err::read(scratch.path().join(name)).unwrap();
        let mut refused = 0;
        for offset in (0..sound.len().min(2400)).step_by(3) {
            let mut bytes = sound.clone();
            bytes[offset] = [0xff, 0, 0x7f][offset / 3 % 3];
            bytes.truncate(if offset % 100 == 0 { offset } else { sound.len() });
            put(&damaged, bytes);
            refused += usize::from(rewrite(name, &damaged, &out, &renames).is_err());
        }
        assert!(refused > 10, "{name}");
    }
}
