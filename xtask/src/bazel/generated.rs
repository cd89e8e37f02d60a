//! The Bazel files that Slipway adds to a work tree, all in one folder of their own.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use crate::{
    formats::{
        platform::{Cpu, Os},
        version::Dotted,
    },
    host::sysroot::{self, CrossClang},
    recipe::plan::{GENERATED, Sysroot, TargetPlan},
    util::{digest::Sha256, files},
};

const TOOLCHAIN: &str = include_str!("../../templates/bazel/toolchain.bzl");
const DESCRIBE: &str = include_str!("../../templates/bazel/describe.bzl");
const NATIVE_RULES: &str = include_str!("../../templates/bazel/native_rules.bzl");
const LOADED_RULES: &str = include_str!("../../templates/bazel/loaded_rules.bzl");

/// Raised with each change to the options in `host::sysroot`, so that what the earlier ones built is stale.
const REVISION: u32 = 2;
/// The repository in which Bazel describes the compiler that it finds on the host.
const DETECTED_TOOLCHAIN: &str = "local_config_cc";

/// The features with which a link takes the shared C++ runtime. Other toolchains ignore them.
pub const SHARED_RUNTIME: [&str; 2] = ["-own_cxx_runtime", "shared_cxx_runtime"];

/// The folder of generated files in one work tree.
pub struct Generated {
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

    /// `headers` are the folders and files outside the tree that sources may include, besides the compiler's own.
    ///
    /// Returns the repositories that Bazel must take from the tree.
    pub fn write_toolchain(
        &self,
        target: &TargetPlan,
        sysroot: Sysroot,
        headers: &[Utf8PathBuf],
    ) -> Result<Vec<(&'static str, Utf8PathBuf)>> {
        let of_tools = sysroot::for_tools(&sysroot)
            .context("`toolchain: generated` needs an x86_64 or arm64 host; build on one")?;
        // By its canonical name where Bazel has those, since the upstream's MODULE.bazel need not mention it.
        let platforms = if self.bazel.part(0) < 6 { "@platforms" } else { "@@platforms" };
        let attributes = json!({
            "platforms": platforms,
            "for_target": toolchain_attributes(&CrossClang::new(sysroot, target)?, headers)?,
            "for_tools": toolchain_attributes(&CrossClang::new(of_tools, target)?, headers)?,
        });
        let package = sysroot.package();
        let build =
            format!("load(\"//{GENERATED}:toolchain.bzl\", \"toolchains\")\n\n{}", call("toolchains", &attributes));
        self.write_package(&package, &[("BUILD", build)])?;
        if sysroot.os() == Os::Android && self.bazel.part(0) < 7 {
            return Ok(vec![(DETECTED_TOOLCHAIN, self.write_detected_toolchain(&package)?)]);
        }
        Ok(Vec::new())
    }

    /// Before version 7, Bazel looks the ABI up in Android's `--crosstool_top`, which leads to this repository.
    fn write_detected_toolchain(&self, toolchains: &str) -> Result<Utf8PathBuf> {
        let alias = json!({ "name": "toolchain", "actual": format!("@//{toolchains}:by_cpu"), "visibility": ["//visibility:public"] });
        let folder = format!("{toolchains}/{DETECTED_TOOLCHAIN}");
        self.write_package(&folder, &[("WORKSPACE", String::new()), ("BUILD", call("alias", &alias))])?;
        Ok(self.tree.join(folder))
    }
}

/// Changes with the toolchain that [`Generated::write_toolchain`] writes, the compiler aside.
pub fn toolchain_identity(sysroot: &Sysroot) -> Sha256 {
    Sha256::of(format!("{REVISION}{TOOLCHAIN}{}", sysroot::identity(sysroot)))
}

fn toolchain_attributes(clang: &CrossClang, headers: &[Utf8PathBuf]) -> Result<Value> {
    let llvm = clang.bin.parent().unwrap_or(&clang.bin);
    let host_folders =
        [format!("-ffile-prefix-map={}=/sysroot", clang.root), format!("-ffile-prefix-map={llvm}=/llvm")];
    // In a toolchain's flags, `%` begins a variable.
    let literal = |args: &[&[String]]| Vec::from_iter(args.concat().iter().map(|arg| arg.replace('%', "%%")));
    // Bazel watches no header under these, so none may hold the work tree.
    let unwatched = [&[clang.root.clone(), clang.resource_folder()?], headers].concat();
    Ok(json!({
        "os": if clang.sysroot.os() == Os::Macos { "osx" } else { clang.sysroot.os().as_str() },
        "cpu": match clang.sysroot.cpu() {
            Cpu::Arm64 => "aarch64",
            Cpu::Arm => "armv7",
            Cpu::X86_64 => "x86_64",
            Cpu::X86 => "x86_32",
        },
        "triple": clang.triple,
        "bin": clang.bin,
        "system_headers": unwatched,
        "compile_args": literal(&[&clang.compile_args, &host_folders]),
        "cxx_args": literal(&[&clang.cxx_args]),
        "link_args": literal(&[&clang.link_args]),
        "own_runtime": literal(&[&clang.runtime_libraries]),
        "shared_runtime": literal(&[&clang.shared_runtime]),
    }))
}

/// A call of a rule. JSON's strings, numbers, lists and objects are also Starlark's.
pub fn call(rule: &str, attributes: &Value) -> String {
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
