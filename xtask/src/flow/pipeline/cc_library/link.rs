//! The Bazel package that links a `cc_library` into a shared library with just the chosen exports.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;

use super::exports::has_cxx_api;
use crate::{
    bazel::generated,
    formats::{binary::static_library, platform::Os},
    recipe::plan::GENERATED,
};

pub struct Package {
    /// The library's, which is also its target's name.
    pub file_name: String,
    pub files: Vec<(&'static str, String)>,
}

/// `code` is a static library of all that `label` links.
pub fn package(os: Os, name: &str, label: &str, exports: &BTreeSet<&str>, code: &Utf8Path) -> Result<Package> {
    let each = |line: &dyn Fn(&str) -> String| exports.iter().map(|symbol| line(symbol)).collect::<String>();
    let (file_name, mut files, mut attributes) = match os {
        Os::Linux | Os::Android => {
            let script = format!("{{\n  global:\n{}  local: *;\n}};\n", each(&|symbol| format!("    \"{symbol}\";\n")));
            // A linker takes from a static library only what something asks for.
            let wanted = each(&|symbol| format!("-u {symbol}\n"));
            let file_name = format!("lib{name}.so");
            let attributes = json!({
                "additional_linker_inputs": ["exports.map", "wanted.txt"],
                "linkopts": [
                    "-Wl,--version-script,$(location exports.map)",
                    "-Wl,@$(location wanted.txt)",
                    format!("-Wl,-soname,{file_name}"),
                    "-Wl,-z,defs",
                ],
            });
            (file_name, vec![("exports.map", script), ("wanted.txt", wanted)], attributes)
        }
        Os::Macos | Os::Ios => {
            let file_name = format!("lib{name}.dylib");
            let attributes = json!({
                "additional_linker_inputs": ["exports.txt"],
                "linkopts": [
                    "-Wl,-exported_symbols_list,$(location exports.txt)",
                    format!("-Wl,-install_name,@rpath/{file_name}"),
                    "-Wl,-headerpad_max_install_names",
                ],
            });
            (file_name, vec![("exports.txt", each(&|symbol| format!("_{symbol}\n")))], attributes)
        }
        Os::Windows => {
            let variables = static_library::windows_variables(code)?;
            let line = |symbol: &str| format!("  {symbol}{}\n", if variables.contains(symbol) { " DATA" } else { "" });
            let definitions = format!("EXPORTS\n{}", each(&line));
            (format!("{name}.dll"), vec![("exports.def", definitions)], json!({ "win_def_file": "exports.def" }))
        }
    };
    for (key, value) in
        [("name", json!(file_name)), ("deps", json!([label])), ("linkshared", json!(1)), ("testonly", json!(1))]
    {
        attributes[key] = value;
    }
    if has_cxx_api(exports.iter().copied()) {
        attributes["features"] = json!(generated::SHARED_RUNTIME);
    }
    let rule = generated::call("cc.binary", &attributes);
    files.push(("BUILD", format!("load(\"//{GENERATED}:rules.bzl\", \"cc\")\n\n{rule}")));
    Ok(Package { file_name, files })
}
