//! `examples/tally`: a plain `cc_library`, built with the toolchains that Slipway generates.

mod android;
mod android_tools;
mod apple;
mod faults;
mod headers;
mod inputs;
mod modules;
mod names;
mod reuse;
mod runtime;
mod windows;
mod workers;

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{self, read_binary};

use super::Project;
use crate::support::{self, Run, copy_tree, put, root, scratch};

const RELEASE: &str = "2025-08-12";
const LAST_RULE: &str = "    why: one Linux host builds every target\n";

impl Project {
    /// The example as it is, but with Bazel's downloads forbidden.
    fn tally() -> Self {
        let project = Self { work: scratch() };
        copy_tree(&root().join("examples/tally"), &project.path(""));
        project.add_rule("flags: [--experimental_repository_disable_download]");
        project
    }

    /// Under a WORKSPACE, with stubs for the repositories that Bazel always loads.
    fn tally_in_workspace(bazel: &str) -> Self {
        let project = Self::tally();
        project.edit("matrix.yaml", "7.4.1", bazel);
        fs_err::remove_file(project.path("upstream/MODULE.bazel")).unwrap();
        put(project.path("upstream/.bazelrc"), "common --noenable_bzlmod\n");
        copy_tree(&support::example::folder().join("toolchain/stubs"), &project.path("stubs"));
        project.add_rule(
            "repositories: { rules_cc: stubs/rules_cc, rules_java: stubs/rules_java, rules_java_builtin: stubs/rules_java }",
        );
        project
    }

    fn add_rule(&self, keys: &str) {
        self.edit("matrix.yaml", LAST_RULE, &format!("{LAST_RULE}  - {{ why: a test, {keys} }}\n"));
    }

    /// The example with this BUILD file and these `libraries` in place of its own.
    fn with_library(build: &str, libraries: &str) -> Self {
        let project = Self::tally_in_workspace("7.4.1");
        put(project.path("upstream/BUILD"), build);
        let matrix = fs_err::read_to_string(project.path("matrix.yaml")).unwrap();
        let (start, end) = (matrix.find("&libraries").unwrap(), matrix.find("  linux-arm64").unwrap());
        put(project.path("matrix.yaml"), format!("{}&libraries [{libraries}]\n{}", &matrix[..start], &matrix[end..]));
        project
    }

    fn unpacked(&self, target: &str) -> Utf8PathBuf {
        let extension = if target.starts_with("windows") || target == "ios" { "zip" } else { "tgz" };
        let archive = self.path(&format!("dist/{RELEASE}/tally-{RELEASE}-{target}.{extension}"));
        let folder = self.work.path().join(target);
        fs_err::create_dir_all(&folder).unwrap();
        Command::new("cmake").args(["-E", "tar", "xf", archive.as_str()]).current_dir(&folder).run().ok();
        folder
    }

    /// Configures a CMake project that links the example's consumer with each library.
    fn configure(&self, package: &Utf8Path) -> Command {
        put(
            self.path("app/CMakeLists.txt"),
            "cmake_minimum_required(VERSION 3.20)\nproject(app CXX)\nfind_package(tally 2025.8 CONFIG REQUIRED)\n\
             foreach(library tally tally_static)\n  add_executable(${library} ../consumer.cc)\n  \
             target_link_libraries(${library} tally::${library})\nendforeach()\n\
             add_custom_target(sum ALL tally::tally-cli 40 2)\n",
        );
        let mut command = Command::new("cmake");
        command.args(["--fresh", "-S", "app", "-B", "app/build", &format!("-DCMAKE_PREFIX_PATH={package}")]);
        command.current_dir(self.path(""));
        command
    }
}

fn slice_of(file: &Utf8Path) -> unstable::Slice {
    read_binary(file).unwrap().slices.remove(0)
}

fn files_in(folder: &Utf8Path) -> Vec<String> {
    let all = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = all.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.path().strip_prefix(folder).unwrap().to_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_has_no_debug_information(binary: &Utf8Path) {
    let objdump = crate::support::llvm().join("llvm-objdump");
    Command::new(objdump).arg("--section-headers").arg(binary).run().ok().says(".text").never_says(".debug_");
}

fn assert_exports_only_the_api(library: &Utf8Path) {
    let slice = slice_of(library);
    let exports = slice.exports.sorted();
    assert!(exports.iter().all(|symbol| symbol.contains("tally")), "{exports:?}");
    assert!(exports.contains(&"tally_root") && exports.contains(&"_ZTIN5tally9BadNumberE"), "{exports:?}");
}

#[test]
fn a_private_cc_library_ships_for_old_linux_and_cmake_uses_it() {
    let project = Project::tally_in_workspace("6.5.0");
    project.build("linux-x86_64").run().ok().never_says("warning");
    let package = project.unpacked("linux-x86_64");

    assert_eq!(files_in(&package.join("include")), ["digits/number.h", "tally/tally.h", "tally/version.h"]);
    let shared = package.join("lib/libtally.so");
    assert_exports_only_the_api(&shared);
    assert_eq!(slice_of(&shared).soname.as_deref(), Some("libtally.so"));
    assert_has_no_debug_information(&shared);
    assert!(slice_of(&shared).needed.iter().any(|name| name == "libstdc++.so.6"));
    let read = |file: &str| fs_err::read_to_string(package.join(file)).unwrap();
    assert!(read("THIRD_PARTY_NOTICES.txt").contains("digits is an example"));
    let pc = read("lib/pkgconfig/tally_static.pc");
    assert!(pc.contains("-DDIGITS_BASE=10") && pc.contains("libtally.a -lstdc++ -lm -lpthread"), "{pc}");

    project.configure(&package).run().ok();
    Command::new("cmake").args(["--build", project.path("app/build").as_str()]).run().ok().says("42\n");
    for program in ["tally", "tally_static"] {
        Command::new(project.path("app/build").join(program)).run().ok();
    }

    // Another checkout gives the same bytes, so no folder of this host is in them.
    let other = Project::tally_in_workspace("6.5.0");
    other.build("linux-x86_64").run().ok();
    let archives = |project: &Project| super::archives(&project.path("dist").join(RELEASE));
    assert_eq!(archives(&project), archives(&other));

    project.edit("matrix.yaml", r#"["tally::*", "tally_*"]"#, r#"["tally::*", "tally_*", "digits::Parse"]"#);
    project.build("linux-x86_64").run().ok();
    let exports = slice_of(&project.unpacked("linux-x86_64").join("lib/libtally.so")).exports;
    assert!(exports.contains("_ZN6digits5ParseEPKcPNS_6NumberE"));
}

#[test]
fn a_windows_build_has_symbols_and_a_debug_profile() {
    let project = Project::tally_in_workspace("7.4.1");
    project.edit("matrix.yaml", "package:", "debug: { symbols: [windows-x86_64] }\npackage:");
    project.build("windows-x86_64").run().ok().never_says("warning");
    assert!(project.path(&format!("dist/{RELEASE}/tally-{RELEASE}-windows-x86_64-symbols.zip")).is_file());
    project.build("windows-x86_64").args(["--profile", "debug"]).run().ok().never_says("warning");
    assert!(project.unpacked("windows-x86_64-debug").join("bin/tally.pdb").is_file());
}

#[test]
fn a_project_file_in_a_flag_is_watched_and_its_folder_is_not_recorded() {
    let project = Project::tally_in_workspace("7.4.1");
    project.add_rule("flags: ['--copt=-include', '--copt={project}/extra.h']");
    put(project.path("extra.h"), "");
    project.build("linux-x86_64").run().ok();
    let manifests = files_in(&project.path("dist")).into_iter().filter(|file| file.ends_with(".json"));
    let recorded: String =
        manifests.map(|file| fs_err::read_to_string(project.path("dist").join(file)).unwrap()).collect();
    assert!(recorded.contains("--copt={project}/extra.h") && !recorded.contains(project.work.path().as_str()));

    put(project.path("extra.h"), "#error it was read again\n");
    project.build("linux-x86_64").run().exits(1).says("it was read again");
}

#[test]
fn bazel_6_builds_for_other_systems() {
    let project = Project::tally_in_workspace("6.5.0");
    project.build("linux-arm64").run().ok().never_says("warning");
    assert_exports_only_the_api(&project.unpacked("linux-arm64").join("lib/libtally.so"));
    project.edit("upstream/BUILD", "    cmd = ", "    tools = ['@digits'],\n    cmd = ");
    project.command("analyse", "windows-x86_64").run().ok();
}
