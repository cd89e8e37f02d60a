//! The folders of `src` import only those that `lib.rs` lists before them.

use regex::Regex;

use crate::support::root;

/// The top-level modules that a file's code names through `crate::`.
fn imported_folders(source: &str) -> Vec<String> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let single = Regex::new(r"\bcrate::(\w+)").unwrap();
    let mut folders: Vec<String> = single.captures_iter(&code).map(|found| found[1].to_owned()).collect();

    let innermost_braces = Regex::new(r"\{[^{}]*\}").unwrap();
    for group in Regex::new(r"use crate::\{([^;]*)\};").unwrap().captures_iter(&code) {
        let mut list = group[1].to_owned();
        while list.contains('{') {
            list = innermost_braces.replace_all(&list, "").into_owned();
        }
        let paths = list.split(',').map(str::trim).filter(|path| !path.is_empty());
        folders.extend(paths.map(|path| path.split("::").next().unwrap().to_owned()));
    }
    folders
}

#[test]
fn no_folder_imports_a_later_one() {
    let src = root().join("xtask").join("src");
    let lib = fs_err::read_to_string(src.join("lib.rs")).unwrap();
    let declaration = Regex::new(r"(?m)^mod (\w+);").unwrap();
    let order: Vec<String> = declaration.captures_iter(&lib).map(|found| found[1].to_owned()).collect();
    assert!(order.len() > 10, "{order:?}");

    let mut upward = Vec::new();
    for (place, folder) in order.iter().enumerate() {
        for file in walkdir::WalkDir::new(src.join(folder)).into_iter().map(Result::unwrap) {
            if file.path().extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let source = fs_err::read_to_string(file.path()).unwrap();
            let later = imported_folders(&source).into_iter().filter(|name| order[place + 1..].contains(name));
            upward.extend(later.map(|name| format!("{} imports {name}", file.path().display())));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
