//! How `debug-config` treats launch.json.

use camino::Utf8PathBuf;
use serde_json::Value;
use slipway::unstable::{Cpu, Os, files::Scratch};

use crate::support::{Ran, Run, put, scratch, slipway};

/// A project with one target for this host, not built.
struct Project(Scratch);

impl Project {
    fn new() -> Self {
        let matrix =
            super::flags::matrix(Os::HOST.as_str(), "shared", "{}").replace("arm64", Cpu::host().unwrap().as_str());
        let project = Self(scratch());
        put(project.0.path().join("matrix.yaml"), matrix);
        project
    }

    fn file(&self) -> Utf8PathBuf {
        self.0.path().join(".vscode/launch.json")
    }

    fn text(&self) -> String {
        fs_err::read_to_string(self.file()).unwrap()
    }

    fn configure(&self, options: &[&str]) -> Ran {
        slipway().current_dir(self.0.path()).args(["debug-config", "--cache-dir", "cache"]).args(options).run()
    }
}

#[test]
fn each_debugger_gets_a_launch_and_an_attach() {
    let project = Project::new();
    project.configure(&[]).ok().says("slipway build --profile debug").says(" lldb -S ").says(" gdb -ix ");
    let written: Value = serde_json::from_str(&project.text()).unwrap();
    let all = written["configurations"].as_array().unwrap();
    let kinds: Vec<String> =
        all.iter().map(|each| format!("{} {}", each["type"], each["request"]).replace('"', "")).collect();
    assert_eq!(
        kinds,
        ["lldb-dap launch", "lldb-dap attach", "lldb launch", "lldb attach", "cppdbg launch", "cppdbg attach"]
    );
    assert_eq!(all[0]["program"], format!("${{input:{}}}", written["inputs"][0]["id"].as_str().unwrap()));
    assert_eq!(all[5]["processId"], "${command:pickProcess}");
    assert!(all.iter().all(|each| each.to_string().contains("formatters") && each.to_string().contains("external")));
}

#[test]
fn other_entries_comments_and_line_ends_stay_and_a_second_run_changes_nothing() {
    let project = Project::new();
    let theirs = "{\r\n\t// Ours.\r\n\t\"version\": \"0.2.0\",\r\n\t\"configurations\": [\r\n\t\t{ \"name\": \"Mine\", /* why */ \"type\": \"node\" },";
    put(project.file(), format!("\u{feff}{theirs}\r\n\t],\r\n}}\r\n"));
    let options = ["--debugger", "lldb-dap", "--program", "./a \"b\"", "--", "--size", "3"];
    project.configure(&options).ok();
    let first = project.text();
    assert!(first.starts_with(theirs) && first.contains(r#"a \"b\"""#) && first.contains("--size"), "{first}");
    assert_eq!(first.matches('\n').count(), first.matches("\r\n").count());

    let edited = first.replacen("\"request\"", "/* mine */ \"stopOnEntry\": true, \"request\"", 1);
    put(project.file(), &edited);
    project.configure(&options).ok();
    assert_eq!(project.text(), edited);
    project.configure(&options[..2]).ok();
    assert!(project.text().contains(r#"a \"b\"""#) && project.text().contains("--size"), "{}", project.text());
}

#[test]
fn a_script_in_place_of_a_program_is_pointed_out() {
    let project = Project::new();
    put(project.0.path().join("python3"), "#!/bin/sh\n");
    project.configure(&["--program", "python3"]).ok().says("is a script");
}

#[test]
fn a_broken_file_is_left_alone() {
    let project = Project::new();
    let deep = "[".repeat(100_000);
    for (broken, why) in [
        ("{\n\"configurations\": [ {", "line 2"),
        ("[]", "not a JSON object"),
        ("{\"configurations\": 1}", "not a list"),
        (&deep, "nesting"),
    ] {
        put(project.file(), broken);
        project.configure(&[]).exits(1).says("left as it is").says(why);
        assert_eq!(project.text(), broken);
    }
}

#[test]
fn a_dry_run_and_bad_usage_write_nothing() {
    let project = Project::new();
    assert_eq!(project.configure(&["--dry-run"]).ok().json()["version"], "0.2.0");
    project.configure(&["--debugger", "lldb-dab"]).exits(2).says("did you mean `lldb-dap`?");
    project.configure(&["--program", "no-such-program"]).exits(2).says("on PATH");
    put(project.0.path().join("matrix.yaml"), super::flags::matrix("android", "shared", "{}"));
    project.configure(&[]).exits(2).says("runs none of the selected targets");
    assert_eq!(project.0.path().read_dir().unwrap().count(), 1);
}
