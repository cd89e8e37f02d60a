//! What `diagnose` makes of the logs of real Bazel, broken in each phase.

use super::{LINUX, Project};
use crate::support::{Run, put, slipway};

const BUILD: &str = "upstream/1.1.0/hello/BUILD";
const SOURCES: &str = r#"srcs = glob(["*.cc", "*.h"]),"#;

/// A mistake, and what is to be said of it. `id` is empty where no cause should be named.
struct Fault {
    /// The start of the BUILD file.
    preamble: &'static str,
    /// What stands for the library's sources.
    sources: &'static str,
    phase: &'static str,
    line: &'static str,
    id: &'static str,
}

const fn fault(preamble: &'static str, sources: &'static str, [phase, line, id]: [&'static str; 3]) -> Fault {
    Fault { preamble, sources, phase, line, id }
}

const FAULTS: [Fault; 12] = [
    fault(r#"load("@needs_sdk//:a.bzl", "a")"#, "[]", ["fetch", "Error in fail: set SDK_HOME", ""]),
    fault(r#"load("@undeclared//:a.bzl", "a")"#, "[]", ["loading", "'@@undeclared'", "unknown-repository"]),
    fault(r#"load(":tools.bzl", "absent")"#, "[]", ["loading", "symbol 'absent'", "starlark-load"]),
    fault("load(\":tools.bzl\", \"divide\")\ndivide(0)", "[]", ["loading", "division by zero", ""]),
    fault("", "[,]", ["loading", "syntax error", "starlark-syntax"]),
    fault("", r#"["//nowhere:a.cc"]"#, ["loading", "no such package 'nowhere'", "missing-dependency"]),
    fault("load(\":tools.bzl\", \"fussy\")\nfussy(name = \"a\")", r#"[":a"]"#, ["analysis", "not today", ""]),
    fault(
        r#"config_setting(name = "never", values = {"cpu": "vax"})"#,
        r#"select({":never": []})"#,
        ["analysis", "doesn't match this configuration", "select-no-match"],
    ),
    fault(
        r#"genrule(name = "a", outs = ["a.cc"], cmd = "no-such-tool >$@")"#,
        r#"[":a"]"#,
        ["action", "no-such-tool: command not found", "missing-program"],
    ),
    fault("", r#"["includes.c"]"#, ["action", "'absent.h' file not found", "missing-header"]),
    fault("", r#"["calls.c"]"#, ["action", "undefined symbol: absent", "undefined-symbol"]),
    fault("", r#"["wrong.c"]"#, ["action", "wrong.c:2:2: error: no luck", ""]),
];

const TOOLS: &str = r#"
def divide(by):
    return 1 // by

def _refuse(ctx):
    fail("not today")

def _ask_for_sdk(ctx):
    fail("set SDK_HOME")

fussy = rule(_refuse)
needs_sdk = repository_rule(_ask_for_sdk)
"#;

#[test]
fn the_phase_and_the_root_error_are_found_beneath_bazels_wrappers() {
    let project = Project::new();
    for (file, text) in [
        ("hello/tools.bzl", TOOLS),
        ("WORKSPACE", "load(\"//hello:tools.bzl\", \"needs_sdk\")\nneeds_sdk(name = \"needs_sdk\")\n"),
        ("hello/includes.c", "#include \"absent.h\"\n"),
        ("hello/calls.c", "void absent(void);\n__attribute__((constructor)) void call(void) { absent(); }\n"),
        ("hello/wrong.c", "#warning a: error: beside the point\n#error no luck\n"),
    ] {
        put(project.path("upstream/1.1.0").join(file), text);
    }
    let sound = fs_err::read_to_string(project.path(BUILD)).unwrap();

    for Fault { preamble, sources, phase, line, id } in FAULTS {
        let broken = sound.replace(SOURCES, &format!("srcs = {sources},"));
        put(project.path(BUILD), broken.replacen('\n', &format!("\n{preamble}\n"), 1));
        let built = project.build(LINUX).run().exits(1).says(line).json();
        let log = built["targets"][0]["log"].as_str().unwrap();
        let report = slipway().args(["diagnose", "--json", log]).run().ok().json();
        let ids = Vec::from_iter(report["diagnoses"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()));
        let context = format!("{report:#}\n{}", fs_err::read_to_string(log).unwrap());
        assert!(report["first_error"].as_str().unwrap().contains(line), "{context}");
        assert_eq!((report["place"]["phase"].as_str(), ids.join(" ").as_str()), (Some(phase), id), "{context}");
    }
}
