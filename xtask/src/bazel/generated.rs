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
    source,
    util::{digest::Sha256, files},
};

const TOOLCHAIN: &str = include_str!("../../templates/bazel/toolchain.bzl");
const DESCRIBE: &str = include_str!("../../templates/bazel/describe.bzl");
const NATIVE_RULES: &str = include_str!("../../templates/bazel/native_rules.bzl");
const LOADED_RULES: &str = include_str!("../../templates/bazel/loaded_rules.bzl");

/// Raised with each change to the options in `host::sysroot`, so that what the earlier ones built is stale.
const REVISION: u32 = 3;
/// The repository in which Bazel describes the compiler that it finds on the host.
const DETECTED_TOOLCHAIN: &str = "local_config_cc";

/// The features with which a link takes the shared C++ runtime. Other toolchains ignore them.
pub const SHARED_RUNTIME: [&str; 2] = ["-own_cxx_runtime", "shared_cxx_runtime"];

/// The folder of generated files in one work tree.
pub struct Generated {
    pub tree: Utf8PathBuf,
    pub bazel: Dotted,
    /// Other machines compile, so the compiler and the sysroot must be inputs that Bazel sends them.
    pub is_remote: bool,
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
        let package = sysroot.package();
        let attributes = json!({
            "platforms": platforms,
            "for_target": self.toolchain(&CrossClang::new(sysroot, target)?, headers, &package, "for_target")?,
            "for_tools": self.toolchain(&CrossClang::new(of_tools, target)?, headers, &package, "for_tools")?,
        });
        let build =
            format!("load(\"//{GENERATED}:toolchain.bzl\", \"toolchains\")\n\n{}", call("toolchains", &attributes));
        self.write_package(&package, &[("BUILD", build)])?;
        if sysroot.os() == Os::Android && self.bazel.part(0) < 7 {
            return Ok(vec![(DETECTED_TOOLCHAIN, self.write_detected_toolchain(&package)?)]);
        }
        Ok(Vec::new())
    }

    /// The attributes of the toolchain `name` in `package`.
    fn toolchain(&self, clang: &CrossClang, headers: &[Utf8PathBuf], package: &str, name: &str) -> Result<Value> {
        let mut attributes = toolchain_attributes(clang, headers)?;
        if !self.is_remote {
            return Ok(attributes);
        }
        // The NDK's sysroot is inside its LLVM, so the sysroot comes first.
        for (folder, link) in [(clang.root.as_path(), "sysroot"), (clang.bin.parent().unwrap_or(&clang.bin), "llvm")] {
            let link = format!("{package}/{name}/{link}");
            fs_err::create_dir_all(self.tree.join(package).join(name))?;
            files::remove(&self.tree.join(&link))?;
            source::make_link(folder.as_str(), &self.tree.join(&link))?;
            replace_in_options(&mut attributes, folder.as_str(), &link);
        }
        let programs =
            ["clang", "ld.lld", "ld64.lld", "ld", clang.archiver].map(|program| format!("llvm/bin/{program}"));
        let others = ["llvm/lib/*.so.*", "llvm/lib/*.dylib", "llvm/lib/clang/**", "sysroot/**"].map(str::to_owned);
        attributes["inputs"] = programs.iter().chain(&others).map(|files| format!("{name}/{files}")).collect();
        attributes["bin"] = format!("{name}/llvm/bin").into();
        // clang then names its own headers by their paths in the action, and not on the worker.
        attributes["compile_args"].as_array_mut().into_iter().for_each(|all| all.push("-no-canonical-prefixes".into()));
        Ok(attributes)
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
    let mut unwatched = [&[clang.root.clone(), clang.resource_folder()?], headers].concat();
    unwatched.extend((clang.sysroot == Sysroot::Mingw).then(|| sysroot::visual_cxx::ANY_CASE.into()));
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
        "archiver": clang.archiver,
        "inputs": [],
        "compile_edits": clang.compile_edits,
        "link_edits": clang.link_edits,
        "system_headers": unwatched,
        "compile_args": literal(&[&clang.compile_args, &host_folders]),
        "cxx_args": literal(&[&clang.cxx_args]),
        "link_args": literal(&[&clang.link_args]),
        "own_runtime": literal(&[&clang.runtime_libraries]),
        "shared_runtime": literal(&[&clang.shared_runtime]),
    }))
}

fn replace_in_options(attributes: &mut Value, folder: &str, with: &str) {
    let lists = attributes.as_object_mut().into_iter().flatten().filter_map(|(_, value)| value.as_array_mut());
    for option in lists.flatten() {
        *option = option.as_str().unwrap_or_default().replace(folder, with).into();
    }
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
