//! The two commands of the walk-through, and then real debuggers with what they wrote.

use std::{
    io::Read,
    process::{Command, Stdio},
};

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::dap::Client;
use crate::support::{self, Ran, Run, example, put, scratch, slipway};

/// With an argument, it lets any debugger attach, says so, and calls the library for a minute.
const HOST: &str = r#"
#include <sys/prctl.h>
#include <unistd.h>
#include "hello/hello.h"
int main(int argc, char** argv) {
  if (argc == 1) return HelloAnswer() != 42;
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  write(1, "!", 1);
  for (int i = 0; i < 6000; i++) HelloAnswer(), usleep(10000);
}
"#;

/// `return answer;`, just after the patched line.
const LINE: u32 = 15;

#[test]
fn debuggers_stop_in_the_patched_source_of_a_debug_build() {
    let folder = scratch();
    let (out, host, file) = (folder.path().join("dist"), folder.path().join("host"), folder.path().join("launch.json"));
    let verb = |verb: &str| {
        let mut command = example::command(verb, &example::folder());
        command.args(["--target", "linux-x86_64", "--out", out.as_str()]);
        command
    };
    let configure = |options: &[&str]| {
        let report = verb("debug-config")
            .args(["--json", "--launch-json", file.as_str(), "--program", host.as_str()])
            .args(options)
            .run()
            .ok()
            .never_says("warning")
            .json();
        let text = fs_err::read_to_string(&file).unwrap().replace("${workspaceFolder}", folder.path().as_str());
        (report["targets"][0].clone(), serde_json::from_str::<Value>(&text).unwrap()["configurations"].take())
    };
    verb("build").args(["--profile", "debug"]).run().ok();
    let (target, configurations) = configure(&[]);
    let unpacked = Utf8Path::new(target["folder"].as_str().unwrap());
    let source = Utf8Path::new(target["source"].as_str().unwrap()).join("hello/answer.cc");
    assert!(fs_err::read_to_string(&source).unwrap().contains("question.factor"));
    put(host.with_extension("c"), HOST);
    let mut gcc = Command::new("gcc");
    gcc.args([host.with_extension("c").as_str(), "-o", host.as_str(), "-lhello"]);
    gcc.args([format!("-I{unpacked}/include"), format!("-L{unpacked}/lib")]).run().ok();

    stop_and_read(&configurations[0], &source);
    for debugger in ["lldb", "gdb"] {
        plain(&target, debugger, &source, LINE, "answer").says("question.factor").says("42");
    }

    let mut running = Command::new(&host)
        .arg("wait")
        .env("LD_LIBRARY_PATH", unpacked.join("lib"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    running.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    stop_and_read(&configure(&["--pid", &running.id().to_string()]).1[1], &source);
    running.kill().unwrap();
    running.wait().unwrap();
    slipway::unstable::files::remove(unpacked).unwrap();
}

fn stop_and_read(configuration: &Value, source: &Utf8Path) {
    let mut client = Client::start();
    client.ask(configuration["request"].as_str().unwrap(), configuration.clone());
    client.wait(|message| message["event"] == "initialized");
    client.ask("setBreakpoints", json!({ "source": { "path": source }, "breakpoints": [{ "line": LINE }] }));
    client.ask("configurationDone", json!({}));
    let stop = client.wait(|message| message["event"] == "stopped" && message["body"]["reason"] == "breakpoint");
    let frame = client.ask("stackTrace", json!({ "threadId": stop["body"]["threadId"] }))["stackFrames"][0].take();
    assert_eq!((&frame["source"]["path"], &frame["line"]), (&json!(source), &json!(LINE)));
    let locals = client.ask("scopes", json!({ "frameId": frame["id"] }))["scopes"][0]["variablesReference"].take();
    let variables = client.ask("variables", json!({ "variablesReference": locals }))["variables"].take();
    let answer = variables.as_array().unwrap().iter().find(|variable| variable["name"] == "answer").unwrap();
    assert_eq!(answer["value"], "42");
    let formatters =
        client.ask("evaluate", json!({ "expression": "`type summary list -w slipway", "context": "repl" }));
    assert!(formatters["result"].as_str().unwrap().contains("TfLiteTensor"), "{formatters}");
    client.ask("disconnect", json!({ "terminateDebuggee": true }));
}

/// Runs a printed command line to a breakpoint, lists the source there and prints a variable.
pub fn plain(target: &Value, debugger: &str, source: &Utf8Path, line: u32, variable: &str) -> Ran {
    let words: Vec<String> = serde_json::from_value(target["commands"][debugger].clone()).unwrap();
    let (program, quiet, flag, stop) = match debugger {
        "lldb" => ("lldb-19", "--no-lldbinit", "-o", format!("breakpoint set --file '{source}' --line {line}")),
        _ => ("gdb", "-nx", "-ex", format!("break '{source}':{line}")),
    };
    let commands =
        [&stop, "run", "list", &format!("print {variable}")].map(|command| [flag.to_owned(), command.to_owned()]);
    Command::new(program)
        .args([quiet, "--batch"])
        .args(commands.concat())
        .args(&words[1..])
        .run()
        .ok()
        .never_says("Traceback")
}

#[test]
fn external_repositories_are_mapped_however_the_compiler_names_the_root() {
    let folder = scratch();
    let (host, cache) = (folder.path().join("host"), folder.path().join("a \"cache\""));
    let mut command = slipway();
    command.args(["debug-config", "--json", "--matrix", example::folder().as_str(), "--cache-dir", cache.as_str()]);
    command.args(["--launch-json", "launch.json", "--out", "dist", "--program", "./host"]);
    let report = command.current_dir(folder.path()).run().ok().json();
    let external = Utf8PathBuf::from(report["configurations"][2]["sourceMap"]["./external"].as_str().unwrap());
    let text = "int main(void) {\n  int sum = 1200 + 34;\n  return sum; // in the repository\n}\n";
    let source = external.join("dep/dep.c");
    put(&source, text);
    let report = command.run().ok().json();
    for root in ["/proc/self/cwd", "."] {
        let exec_root = scratch();
        put(exec_root.path().join("external/dep/dep.c"), text);
        let options = ["-g", &format!("-ffile-compilation-dir={root}"), "-c", "external/dep/dep.c"];
        Command::new(support::llvm().join("clang")).args(options).current_dir(exec_root.path()).run().ok();
        Command::new("gcc").arg(exec_root.path().join("dep.o")).arg("-o").arg(&host).run().ok();
        for debugger in ["lldb", "gdb"] {
            plain(&report["targets"][0], debugger, &source, 3, "sum").says("in the repository").says("1234");
        }
    }
}
