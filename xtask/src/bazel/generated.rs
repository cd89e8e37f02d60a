//! The Bazel files that Slipway adds to a work tree, all in one folder of their own.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use crate::{
    formats::{platform::Cpu, version::Dotted},
    host::sysroot::{self, CrossClang},
    recipe::plan::{GENERATED, Sysroot},
    util::{digest::Sha256, files},
};

const TOOLCHAIN: &str = include_str!("../../templates/bazel/toolchain.bzl");
const DESCRIBE: &str = include_str!("../../templates/bazel/describe.bzl");
const NATIVE_RULES: &str = include_str!("../../templates/bazel/native_rules.bzl");
const LOADED_RULES: &str = include_str!("../../templates/bazel/loaded_rules.bzl");

/// The folder of generated files in one work tree.
pub(crate) struct Generated {
    pub tree: Utf8PathBuf,
    pub bazel: Dotted,
}

impl Generated {
    /// Writes a package's files, and the rules that its BUILD file may load. `package` is from the top of the tree.
    pub fn write_package(&self, package: &str, contents: &[(&str, String)]) -> Result<()> {
        let rules = if self.bazel.part(0) < 9 { NATIVE_RULES } else { LOADED_RULES };
        for (name, text) in
            [("BUILD", ""), ("rules.bzl", rules), ("toolchain.bzl", TOOLCHAIN), ("describe.bzl", DESCRIBE)]
        {
            write_if_changed(&self.tree.join(GENERATED).join(name), text)?;
        }
        contents.iter().try_for_each(|(name, text)| write_if_changed(&self.tree.join(package).join(name), text))
    }

    pub fn write_toolchain(&self, for_target: &CrossClang) -> Result<()> {
        let of_tools = sysroot::for_tools(&for_target.sysroot)
            .context("`toolchain: generated` needs an x86_64 or arm64 host; build on one")?;
        let for_tools = CrossClang::new(of_tools, &for_target.llvm_bin)?;
        // By its canonical name where Bazel has those, since the upstream's MODULE.bazel need not mention it.
        let platforms = if self.bazel.part(0) < 6 { "@platforms" } else { "@@platforms" };
        let attributes = json!({
            "platforms": platforms,
            "for_target": toolchain_attributes(for_target),
            "for_tools": toolchain_attributes(&for_tools),
        });
        let build =
            format!("load(\"//{GENERATED}:toolchain.bzl\", \"toolchains\")\n\n{}", call("toolchains", &attributes));
        self.write_package(&for_target.sysroot.package(), &[("BUILD", build)])
    }
}

/// Changes with the toolchain that [`Generated::write_toolchain`] writes, LLVM aside.
pub(crate) fn toolchain_identity(sysroot: &Sysroot) -> Sha256 {
    Sha256::of(format!("{TOOLCHAIN}{}", sysroot::identity(sysroot)))
}

fn toolchain_attributes(clang: &CrossClang) -> Value {
    let llvm = clang.llvm_bin.parent().unwrap_or(&clang.llvm_bin);
    let mut compile_args = clang.compile_args();
    compile_args
        .extend([format!("-ffile-prefix-map={}=/sysroot", clang.root), format!("-ffile-prefix-map={llvm}=/llvm")]);
    let mut link_args = clang.link_args();
    link_args.extend(clang.runtime_libraries().iter().map(ToString::to_string));
    // In a toolchain's flags, `%` begins a variable.
    let literal = |args: Vec<String>| Vec::from_iter(args.iter().map(|arg| arg.replace('%', "%%")));
    json!({
        "os": clang.sysroot.os,
        "cpu": if clang.sysroot.cpu == Cpu::Arm64 { "aarch64" } else { "x86_64" },
        "triple": clang.triple(),
        "llvm_bin": clang.llvm_bin,
        "compile_args": literal(compile_args),
        "cxx_args": literal(clang.cxx_args()),
        "link_args": literal(link_args),
    })
}

/// A call of a rule. JSON's strings, numbers, lists and objects are also Starlark's.
pub(crate) fn call(rule: &str, attributes: &Value) -> String {
    let mut text = format!("{rule}(\n");
    for (name, value) in attributes.as_object().into_iter().flatten() {
        text += &format!("    {name} = {},\n", format!("{value:#}").replace('\n', "\n    "));
    }
    text + ")\n"
}

/// A file that keeps its time spares Bazel from reading it again.
fn write_if_changed(path: &Utf8Path, text: &str) -> Result<()> {
    if std::fs::read(path).is_ok_and(|present| present == text.as_bytes()) {
        return Ok(());
    }
    files::write(path, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_leave_its_quotes() {
        let text = call("rule", &json!({ "name": "a\"), b(\"\n" }));
        assert_eq!(text, "rule(\n    name = \"a\\\"), b(\\\"\\n\",\n)\n");
    }
}
