//! Each entry header must compile alone, and that is known before the library is compiled.

use super::{LINUX, Project};
use crate::support::{Run, put};

const EXTRA: &str = "upstream/1.1.0/hello/extra.h";

#[test]
fn a_header_that_consumers_could_not_include_stops_its_target_before_any_compile() {
    let project = Project::new();
    project.edit("matrix.yaml", "headers: [hello/hello.h]", "headers: [hello/hello.h, hello/extra.h]");
    let refused = |header: &str, reason: &str| {
        put(project.path(EXTRA), header);
        project.build(LINUX).run().exits(1).says("`include/hello/extra.h` does not compile alone").says(reason);
    };
    refused("#include \"absl/base/attributes.h\"\n", "absl/base/attributes.h");
    refused("Widget *make(void);\n", "Widget");
    let rule = |keys: &str| project.edit("matrix.yaml", "package:\n", &format!("package:\n  rules: [{{ {keys} }}]\n"));
    rule("header_languages: [c, c++]");
    refused("namespace hello {}\n", "as c,");
    // Bazel is asked only whether the label is a `cc_library`, whose dependencies might supply a header.
    let logs =
        Vec::from_iter(project.cache().join("logs").read_dir_utf8().unwrap().map(|log| log.unwrap().into_path()));
    assert!(!logs.iter().any(|log| log.as_str().ends_with("-build.log")), "{logs:?}");

    project.edit("matrix.yaml", "header_languages: [c, c++]", "defines: [WANTED]");
    put(project.path(EXTRA), "#ifndef WANTED\nnonsense\n#endif\ntemplate <class T> concept Any = true;\n");
    project.build(LINUX).run().ok().never_says("warning");

    // The example's compiler has no system headers of its own, so it cannot judge this one.
    put(project.path(EXTRA), "#include <android/log.h>\n");
    project.build(LINUX).run().ok().says("`hello/extra.h` was not checked");

    put(project.path(EXTRA), "Widget *make(void);\n");
    project.edit("matrix.yaml", "defines: [WANTED]", "header_languages: []");
    project.build(LINUX).run().ok();
}

#[test]
fn the_targets_own_compiler_has_the_last_word() {
    let project = Project::new();
    project.edit("matrix.yaml", "compiler: llvm", "compiler: gcc");
    put(project.path("upstream/1.1.0/hello/hello.h"), "#include <absl/base/attributes.h>\n");
    project.build(LINUX).run().exits(1).says("absl/base/attributes.h: No such file");
}

#[test]
fn a_changed_header_of_the_hosts_own_compiler_is_compiled() {
    let project = Project::new();
    let system = project.work.path().join("system");
    project.edit("upstream/1.1.0/hello/answer.cc", ".base = 6", ".base = BASE");
    // As a header of the system's, it is in no list of Bazel's.
    project.edit("toolchain/clang.sh", "/clang\"", &format!("/clang\" -DBASE=$(cat {system}/base.h)"));
    project.edit("matrix.yaml", "compiler: llvm", "compiler: gcc");
    let env = format!("    env: {{ CPATH: {system}, LLVM_BIN: {} }}\n    flags:\n", crate::support::llvm());
    project.edit("matrix.yaml", "    flags:\n", &env);
    for (base, expected) in [("1", 7), ("20", 140)] {
        put(system.join("base.h"), base);
        project.build(LINUX).run().ok();
        assert_eq!(super::answer(&project.path(super::LINUX_ARCHIVE)), expected);
    }
}
