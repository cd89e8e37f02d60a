//! What a library shares with its caller, and what a static one asks of the linker.

use std::process::Command;

use super::{Project, slice_of};
use crate::support::{self, Run, put};

const LIBRARY: &str = r#"
#include <future>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <vector>
std::string Newer() { auto e = std::make_exception_ptr(1); std::async([e] {}).get(); std::ostringstream s; s << 1.5; return s.str(); }
namespace tally { void Fail(int n) { std::vector<int> v(n); std::cout << v.at(0) << Newer(); throw std::runtime_error("x" + std::to_string(n)); } }
const std::error_category* Generic() { return &std::generic_category(); }
extern "C" int tally_plain(int n) { try { tally::Fail(n); } catch (const std::exception&) {} return n; }
"#;

const CALLER: &str = r#"
#include <exception>
#include <system_error>
const std::error_category* Generic();
namespace tally { void Fail(int); }
bool committed = true;
struct Guard { int before = std::uncaught_exceptions(); ~Guard() { committed = std::uncaught_exceptions() <= before; } };
int main() { try { Guard guard; tally::Fail(1); } catch (const std::exception&) {} return committed || std::uncaught_exceptions() || Generic() != &std::generic_category(); }
"#;

/// The example with one library in place of its own.
fn with_library(build: &str, libraries: &str) -> Project {
    let project = Project::with_library(build, libraries);
    put(project.path("upstream/a.cc"), LIBRARY);
    put(project.path("consumer.cc"), CALLER);
    project.add_rule("flags: [--cxxopt=-std=c++17]");
    project
}

#[test]
fn a_cxx_api_shares_its_callers_runtime_and_a_c_api_keeps_its_own() {
    let build = "cc_library(name = 'a', srcs = ['a.cc'])\ncc_binary(name = 'libb.so', srcs = ['a.cc'], linkshared = 1)";
    let project = with_library(build, "{ label: //:a }");
    // The link test runs the caller, on the sysroot's glibc, under qemu and under wine.
    project.build("*").run().ok().never_says("warning");
    support::slipway().args(["verify", "dist", "--target", "windows-x86_64"]).current_dir(project.path("")).run().ok();
    let package = project.unpacked("linux-x86_64");
    assert!(slice_of(&package.join("lib/liba.so")).highest_need("GLIBCXX").unwrap() <= "3.4.19".parse().unwrap());
    let mut compile = Command::new("g++");
    compile.args(["-std=c++17", project.path("consumer.cc").as_str(), "-Llib", "-la"]).current_dir(&package).run().ok();
    Command::new(package.join("a.out")).env("LD_LIBRARY_PATH", package.join("lib")).run().ok();

    project.edit("matrix.yaml", "//:a }", "//:libb.so }");
    project.build("linux-x86_64").run().ok();

    project.edit("matrix.yaml", "//:libb.so }", "//:a, exports: [tally_plain] }");
    put(project.path("consumer.cc"), "extern \"C\" int tally_plain(int);\nint main() { return tally_plain(1) - 1; }");
    project.build("linux-x86_64,windows-x86_64").run().ok();
    for (target, file) in [("linux-x86_64", "lib/liba.so"), ("windows-x86_64", "bin/a.dll")] {
        assert!(!slice_of(&project.unpacked(target).join(file)).needed.iter().any(|name| name.contains("stdc++")));
    }

    // A category is known by its address, so the library cannot have a copy.
    project.edit("matrix.yaml", ", exports: [tally_plain]", "");
    project.edit(
        "upstream/a.cc",
        "namespace tally {",
        "namespace tally { auto Own() { return &std::iostream_category(); }",
    );
    project.build("linux-x86_64").run().exits(1).says("GLIBCXX_3.4.21").says("raise `max_glibc`");
}

#[test]
fn a_static_library_keeps_its_alwayslink_code_and_every_define() {
    let build = r#"
cc_library(name = "a", srcs = ["a.c"], deps = [":plugin"], defines = ["'SEP=\";\"'", "'ODD=\"$${a}$$<b>#\"'", "'TWICE(x)=2*x'"])
cc_library(name = "plugin", srcs = ["plugin.c"], alwayslink = 1)
"#;
    let project = with_library(build, "{ label: //:a, kind: static }");
    put(project.path("upstream/a.c"), "int count; int value(void) { return count; }");
    put(
        project.path("upstream/plugin.c"),
        "extern int count; __attribute__((constructor)) static void add(void) { count++; }",
    );
    let caller = "#include <string.h>\nextern \"C\" int value();\n\
        int main() { return TWICE(value()) != 2 || strcmp(SEP ODD, \";${a}$<b>#\"); }";
    put(project.path("consumer.cc"), caller);
    project.build("linux-x86_64,windows-x86_64").run().ok().never_says("warning");

    let package = project.unpacked("linux-x86_64");
    let run = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).env("PKG_CONFIG_PATH", package.join("lib/pkgconfig")).current_dir(project.path(""));
        command.run().ok().stdout
    };
    let flags = shlex::split(&run(&["pkg-config", "--cflags", "--libs", "a"])).unwrap();
    run(&[vec!["g++", "consumer.cc", "-o", "by-pc"], flags.iter().map(String::as_str).collect()].concat());
    run(&[project.path("by-pc").as_str()]);
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(app CXX)\nfind_package(tally CONFIG REQUIRED)\n\
        add_executable(app consumer.cc)\ntarget_link_libraries(app tally::a)\n";
    put(project.path("CMakeLists.txt"), lists);
    run(&["cmake", "-S", ".", "-B", "app", &format!("-DCMAKE_PREFIX_PATH={package}")]);
    run(&["cmake", "--build", "app"]);
    run(&[project.path("app/app").as_str()]);
}

#[test]
fn a_header_that_does_not_compile_fails_and_an_edit_can_add_an_include() {
    let project = with_library("cc_library(name = 'a', srcs = ['a.cc'], hdrs = ['a.h'])", "{ label: //:a }");
    put(project.path("upstream/a.h"), "/* top */\nNumber Get();\n");
    put(project.path("upstream/number.h"), "typedef int Number;\n");
    project.build("linux-x86_64").run().exits(1).says("`include/a.h` does not compile alone");
    let edit = r##"    - replace_in_headers: [{ find: "/* top */", with: '#include "number.h"' }]"##;
    project.edit("matrix.yaml", "    - consumer", &format!("{edit}\n    - consumer"));
    project.build("linux-x86_64").run().ok();
    assert!(project.unpacked("linux-x86_64").join("include/number.h").is_file());
}
