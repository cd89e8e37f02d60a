//! Mistakes in a matrix, the ways people save one, and what its settings become.

use slipway::unstable::files::Scratch;

use crate::support::{Ran, Run, example, put, root, scratch, slipway};

struct Project(Scratch);

impl Project {
    fn new() -> Self {
        let folder = scratch();
        example::copy(folder.path());
        Self(folder)
    }

    /// Replaces the first `old`, and returns the number of the line where it began.
    fn edit(&self, file: &str, old: &str, new: &str) -> usize {
        let text = fs_err::read_to_string(self.0.path().join(file)).unwrap();
        put(self.0.path().join(file), text.replacen(old, new, 1));
        text[..text.find(old).unwrap()].matches('\n').count() + 1
    }

    fn plan(&self, args: &[&str]) -> Ran {
        slipway().arg("plan").args(args).current_dir(self.0.path().join("upstream")).run()
    }
}

#[test]
fn a_mistake_names_its_file_line_and_the_nearest_valid_name() {
    let (matrix, patch) = ("matrix.yaml", "patches/answer-factor.yaml");
    for (file, old, new, message) in [
        (matrix, "min_os: 26", "min_so: 26", "unknown key `min_so`; did you mean `min_os`?"),
        (matrix, "min_os: 26", "min_os: 8.0", "not an Android API level"),
        (matrix, "min_os: 26", "os: android", "duplicate key `os`"),
        (matrix, "  linux-arm64:", "  linux-x86_64:", "duplicate key `linux-x86_64`"),
        (matrix, "os: windows", "os: windoze", "did you mean `windows`?"),
        (matrix, "default: 1.1.0", "default: 1.2.0", "unknown version `1.2.0`; did you mean `1.1.0`?"),
        (matrix, "{ os: android }", "{ target: andriod }", "unknown target `andriod`; did you mean `android`?"),
        (matrix, "\">=1.1\"", "\"=>1.1\"", "not a version range"),
        (matrix, "[\"--linkopt=-Wl,-z,max-page-size=16384\"]", "[--linkopt=-Wl,-z,now]", "in quotes if it has a comma"),
        (matrix, "- label: //hello", "- label: hello", "//package:name"),
        (matrix, "archs: [arm64]", "archs: [arm64, x86_64]", "make a target for each"),
        (matrix, "    os: macos", "\tos: macos", "not tabs"),
        (patch, "diff: answer-factor.patch", "diff: answer-facter.patch", "did you mean `answer-factor.patch`?"),
        (patch, "{ version: \"1.1\" }", "{ target: mac }", "did you mean `macos`?"),
    ] {
        let project = Project::new();
        let line = project.edit(file, old, new);
        project.plan(&[]).exits(2).says(&format!("{}:{line}:", file.rsplit('/').next().unwrap())).says(message);
    }
}

#[test]
fn a_mistake_on_the_command_line_names_the_nearest_too() {
    let project = Project::new();
    project.plan(&["--target", "macos,andriod"]).exits(2).says("did you mean `android`?");
    project.plan(&["--version", "1.1.1"]).exits(2).says("did you mean `1.1.0`?");
    project.plan(&["--version", "1.1.0-p0"]).exits(2).says("not a release");
    for wrong in [["--target", "x"], ["--version", "1.1"], ["--out", "../matrix.yaml"], ["--source", "absent"]] {
        assert!(
            project.plan(&["--json", wrong[0], wrong[1]]).exits(2).json()["error"].as_str().unwrap().contains(wrong[1])
        );
    }
}

#[test]
fn a_diff_that_nothing_names_is_not_ignored() {
    let project = Project::new();
    put(project.0.path().join("patches/forgotten.patch"), "");
    project.plan(&[]).exits(2).says("forgotten.patch` would never be applied");
}

#[test]
fn an_unquoted_number_keeps_its_zero() {
    let project = Project::new();
    project.edit("matrix.yaml", "min_os: 11.0", "min_os: 10.10");
    project.edit("matrix.yaml", "1.0.0: {", "1.10.0: {");
    project.edit("patches/answer-factor.yaml", "\"1.1\"", "1.10");
    let plan = |version| project.plan(&["--json", "--target", "macos", "--version", version]).ok();
    assert_eq!(plan("v1.10.0").says("x86_64-apple-macos10.10").json()["targets"][0]["patches"][0], "answer-factor");
    plan("1.1.0").never_says("answer-factor");
}

#[test]
fn a_patch_release_has_its_upstreams_recipe_and_its_own_names() {
    let plan = Project::new().plan(&["--json", "--version", "1.1.0-p10", "--target", "*-x86_64"]).ok().json();
    assert_eq!(plan["release"], "1.1.0-p10");
    assert_eq!(plan["targets"][0]["assets"][0], "hello-1.1.0-p10-linux-x86_64.tgz");
    assert_eq!(plan["targets"][1]["assets"][0], "hello-1.1.0-p10-windows-x86_64.zip");
    assert_eq!(plan["targets"][1]["patches"][0], "answer-factor");
}

#[test]
fn files_saved_by_windows_editors_are_the_same_recipe() {
    let project = Project::new();
    let recipe = || slipway::unstable::Matrix::load(&project.0.path().join("matrix.yaml")).unwrap().recipe;
    let clean = recipe();
    for utf16 in [false, true] {
        for file in ["matrix.yaml", "patches/answer-factor.yaml", "patches/answer-factor.patch"] {
            let text = format!(
                "\u{feff}{}",
                fs_err::read_to_string(example::folder().join(file)).unwrap().replace('\n', "\r\n")
            );
            let bytes =
                if utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() };
            put(project.0.path().join(file), bytes);
        }
        assert_eq!(recipe(), clean);
    }
}

#[test]
fn a_matrix_past_a_limit_is_refused() {
    let levels = (1..9).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    let long_text_repeated = format!("a: &a {}\nb: [{}]", "x".repeat(500_000), "*a, ".repeat(50_000));
    let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
    let hidden_by = |item: &str| format!("a: {}", item.repeat(190_000));
    let (quoted, commented) = (hidden_by("[']',"), hidden_by("[ #]\n"));
    for text in
        ["#".repeat(1_000_001), "[".repeat(500_000), quoted, commented, "- ".repeat(5_000), bomb, long_text_repeated]
    {
        let project = Project::new();
        put(project.0.path().join("matrix.yaml"), text);
        #[cfg(target_os = "linux")]
        {
            let capped = ["--as=500000000", env!("CARGO_BIN_EXE_slipway"), "plan"];
            std::process::Command::new("prlimit").args(capped).current_dir(project.0.path()).run().exits(2);
        }
        project.plan(&[]).exits(2).says("limit");
    }
}

#[test]
fn brackets_in_text_are_no_nesting() {
    let project = Project::new();
    let edits = "  - { file: a.cc, find: 'void f() {', with: 'int f() {' }\n".repeat(1000);
    put(project.0.path().join("patches/many.yaml"), format!("why: many edits\nreplace:\n{edits}"));
    project.plan(&[]).ok().says("many edits");
}

#[test]
fn secrets_in_flags_are_masked() {
    let flags = [
        "--",
        "--remote_header=Authorization=hunter2",
        "--bes_header",
        "hunter2",
        "--remote_cache=http://me:hunter2@localhost/x",
        "--bes_backend=https://localhost/y?key=hunter2",
        "--repo_env=GITHUB_TOKEN=hunter2",
        "--action_env",
        "api_key=hunter2",
        "--copt=-DMY_TOKEN=hunter2",
        "--jvmopt=-Dhttp.proxyPassword=hunter2",
        "--copt=-DPAD_TOKEN=0",
        "--define=tokenizer=wordpiece",
    ];
    let project = Project::new();
    let matrix = fs_err::read_to_string(project.0.path().join("matrix.yaml")).unwrap();
    let env = "{ PIP_INDEX_URL: 'https://me:hunter2@localhost', NPM_PASSWORD: hunter2 }";
    put(project.0.path().join("matrix.yaml"), matrix.replace("    os: ", &format!("    env: {env}\n    os: ")));
    for form in [&[][..], &["--json"]] {
        let planned = project.plan(&[form, &flags].concat()).ok().never_says("hunter2");
        planned
            .says("--remote_cache=http://***@localhost/x")
            .says("NPM_PASSWORD")
            .says("PAD_TOKEN=0")
            .says("=wordpiece");
    }
}

#[test]
fn the_docs_name_every_key() {
    fn keys(schema: &serde_json::Value, found: &mut Vec<String>) {
        found.extend(schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().cloned()));
        schema["$defs"].as_object().into_iter().flat_map(|types| types.values()).for_each(|inner| keys(inner, found));
    }
    let mut found = Vec::new();
    keys(schemars::schema_for!(slipway::unstable::Spec).as_value(), &mut found);
    keys(schemars::schema_for!(slipway::unstable::PatchSpec).as_value(), &mut found);
    let pages = root().join("docs").read_dir_utf8().unwrap();
    let docs: String = pages.map(|page| fs_err::read_to_string(page.unwrap().path()).unwrap()).collect();
    assert!(found.len() > 80);
    found.retain(|key| {
        ![format!("`{key}`"), format!(".{key}`"), format!("{key}:")].iter().any(|form| docs.contains(form))
    });
    assert_eq!(found, [""; 0]);
}
