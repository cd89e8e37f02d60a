//! A small project that has every kind of input.

use std::process::Command;

use super::Project;
use crate::support::{self, Run, copy_tree, model, put};

/// The signature is of RSA and states its time, so it is the same each time.
const MATRIX: &str = r#"name: all
description: first
upstream:
  license: MIT
  license_file: LICENSE
  versions:
    1.0.0: { path: upstream, bazel: 7.4.1 }
targets:
  linux:
    os: linux
    archs: [x86_64]
    max_glibc: 2.17
    flags: [--copt=-DOF_TARGET=1, "--linkopt=-Wl,@OUTSIDE/link.txt"]
    env: { OF_TARGET: "1" }
    headers: [a.h]
    system_libraries: []
    libraries:
      - { label: "//:a", exports: [value], soversion: 1, flags: [--copt=-DOF_LIBRARY=1] }
  windows:
    os: windows
    archs: [x86_64]
    models: [a.tflite]
    libraries:
      - { label: "//:a", kind: shared, name: a.dll }
      - { label: "//:tool", kind: executable }
rules:
  - toolchain: generated
    why: a test
    cxx_std: 17
    startup_flags: [--host_jvm_args=-Da=1, --host_jvm_args=-XX:TieredStopAtLevel=1, --host_jvm_args=-XX:+UseSerialGC]
    flags: ["--copt=-I{project}/config", "--copt=-include{project}/forced.h", --copt=-DOF_RULE=1, --action_env=OF_RULE]
    env: { OF_RULE: "1" }
    repositories: { dep: dep, rules_cc: stubs/rules_cc, rules_java: stubs/rules_java, rules_java_builtin: stubs/rules_java }
  - { when: { os: windows }, min_os: 10.0, operator_registry: operators.c, why: no model is run there }
debug: { symbols: [] }
package:
  cmake_name: First
  licenses: { dep: MIT }
  rules:
    - defines: [FIRST]
      link_options: ["-Wl,-O1"]
      link_libraries: [m]
      replace_in_headers: [{ find: comment, with: first }]
      link_test: false
      why: a test
signing:
  - kind: dll
    command: [osslsigncode, sign, -pkcs12, ../key.p12, -pass, word, -time, "1700000000", -in, "{file}", -out, "{out}"]
bundles:
  unity:
    package: com.example.first
    display_name: First
    folder: unity
    companions: [{ package: com.example.more, folder: more }]
"#;

const BUILD: &str = r#"
genrule(name = "variable", outs = ["variable.h"], cmd = "echo \\#define OF_VARIABLE $$OF_RULE > $@")
cc_library(name = "a", srcs = glob(["src/*"]) + ["operators.c", "variable.h"], hdrs = ["a.h"], deps = ["@dep"])
cc_binary(name = "tool", srcs = ["tool.c"])
"#;

const SOURCE: &str = r#"
#include "a.h"
#include "dep.h"
#include "variable.h"
#include <config.h>
#if __has_include(<optional.h>)
#include <optional.h>
#endif
#if __has_include(<moved.h>)
#include <moved.h>
#endif
int values[] = { 100, 200, OF_HEADER, OF_DEPENDENCY, OF_CONFIG, OF_FORCED, OF_RULE, OF_VARIABLE,
#ifdef __linux__
    OF_TARGET, OF_LIBRARY,
#endif
#ifdef OPTIONAL
    1,
#endif
#ifdef MOVED
    2,
#endif
};
int value(int index) { return values[index] + dep(); }
int other(void) { return 0; }
"#;

const OPERATORS: &str = "#define AddBuiltin(name, kernel) all = all * 31 + sizeof #name\n\
    int operators(void) { int all = 0;\n  AddBuiltin(BuiltinOperator_ADD, a());\n  \
    AddBuiltin(BuiltinOperator_CONV_2D, b());\n  return all; }\n";

pub fn new() -> Project {
    let project = Project { work: support::scratch() };
    copy_tree(&support::example::folder().join("toolchain/stubs"), &project.path("stubs"));
    for (file, text) in [
        ("matrix.yaml", MATRIX.replace("OUTSIDE", project.work.path().as_str()).as_str()),
        ("../link.txt", "-z nodelete"),
        ("upstream/WORKSPACE", ""),
        ("upstream/.bazelrc", "common --noenable_bzlmod\n"),
        ("upstream/LICENSE", "first"),
        ("upstream/COPYING", "other"),
        ("upstream/BUILD", BUILD),
        ("upstream/a.h", "/* comment */\n#define OF_HEADER 1\nint value(int);\n"),
        ("upstream/b.h", "/* comment */\n"),
        ("upstream/src/a.c", SOURCE),
        ("upstream/operators.c", OPERATORS),
        ("upstream/tool.c", "int main(void) { return 0; }\n"),
        ("dep/WORKSPACE", ""),
        ("dep/LICENSE", "first"),
        (
            "dep/BUILD",
            "cc_library(name = 'dep', srcs = ['dep.c'], hdrs = ['dep.h'], visibility = ['//visibility:public'])",
        ),
        ("dep/dep.h", "#define OF_DEPENDENCY 1\nint dep(void);\n"),
        ("dep/dep.c", "int dep(void) { return 1; }\n"),
        ("config/config.h", "#define OF_CONFIG 1\n"),
        ("config/moved.h", "#define MOVED\n"),
        ("forced.h", "#include \"beside.h\"\n"),
        ("beside.h", "#define OF_FORCED 1\n"),
        ("patches/one.yaml", "{ why: a fix, replace: [{ file: src/a.c, find: '100', with: '101' }] }"),
        ("unity/A.cs", "class A {}"),
        ("unity/Moved.cs", "class Moved {}"),
        ("more/B.cs", "class B {}"),
    ] {
        put(project.path(file), text);
    }
    put(project.path("a.tflite"), model::with_operators(&[(model::ADD, 1)]));
    put(project.path("b.tflite"), model::with_operators(&[(model::CONV_2D, 1)]));
    put(project.path("c.tflite"), model::with_operators(&[(model::ADD, 1), (model::CONV_2D, 1)]));
    for key in ["key", "other"] {
        let openssl =
            |words: String| Command::new("openssl").args(words.split(' ')).current_dir(project.work.path()).run().ok();
        openssl(format!("req -x509 -newkey rsa:2048 -nodes -keyout k.pem -out c.pem -subj /CN={key}"));
        openssl(format!("pkcs12 -export -inkey k.pem -in c.pem -out {key}.p12 -passout pass:word"));
    }
    project
}
