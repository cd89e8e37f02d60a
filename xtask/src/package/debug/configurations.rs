//! A [`Setup`] in the words of each VS Code debugger, and as plain command lines.

use camino::Utf8PathBuf;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::setup::{GDB_INIT, LLDB_INIT, Setup};
use crate::{formats::platform::Os, util::keywords::keywords};

keywords! {
    /// A VS Code debugger.
    Adapter, "debugger" {
        LldbDap = "lldb-dap",
        CodeLldb = "codelldb",
        Cppdbg = "cppdbg",
    }
}

const PROGRAM_INPUT: &str = "slipwayProgram";
/// Makes VS Code ask which process to attach to.
const PICK_PROCESS: &str = "${command:pickProcess}";

/// What is to be debugged. VS Code asks for what is left out.
#[derive(Debug, Clone)]
pub struct Debuggee {
    pub program: Option<Utf8PathBuf>,
    pub args: Vec<String>,
    pub pid: Option<u32>,
}

/// Each is a program and its arguments.
#[derive(Debug, Clone, Serialize)]
pub struct CommandLines {
    pub lldb: Vec<String>,
    pub gdb: Vec<String>,
    pub lldb_attach: Vec<String>,
    pub gdb_attach: Vec<String>,
}

/// The keys of a configuration that only one debugger knows, each as a JSON object.
struct AdapterKeys {
    common: Value,
    launch: Value,
    attach: Value,
}

impl Debuggee {
    /// The `inputs` of launch.json that the configurations refer to.
    pub fn inputs(&self) -> Vec<Value> {
        if self.program.is_some() {
            return Vec::new();
        }
        let prompt = "The full path of the program that loads the library";
        vec![json!({ "id": PROGRAM_INPUT, "type": "promptString", "description": prompt })]
    }

    /// One configuration to launch, and one to attach.
    pub fn configurations(&self, label: &str, setup: &Setup, adapter: Adapter) -> [Value; 2] {
        let program = self.program.as_ref().map_or(format!("${{input:{PROGRAM_INPUT}}}"), Utf8PathBuf::to_string);
        let AdapterKeys { common, launch, attach } = self.adapter_keys(adapter, setup, &program);
        // `common` gives the value of `type`. Naming the key here puts it second, where readers expect it.
        let heading = |request: &str| {
            let name = format!("{label}: {request} ({adapter})");
            json!({ "name": name, "type": null, "request": request })
        };
        let start = json!({ "program": program, "args": self.args, "cwd": "${workspaceFolder}" });
        [
            join_objects(&[&heading("launch"), &start, &launch, &common]),
            join_objects(&[&heading("attach"), &attach, &common]),
        ]
    }

    fn adapter_keys(&self, adapter: Adapter, setup: &Setup, program: &str) -> AdapterKeys {
        let pid = self.pid.map_or(json!(PICK_PROCESS), Value::from);
        // Only Windows keeps the inherited value. Elsewhere it is seldom set, and an empty entry means this folder.
        let inherited = |name: &str| (setup.os == Os::Windows).then(|| format!("${{env:{name}}}"));
        let (variable, value) = setup.loader_path(inherited);
        let mut source_map: Map<_, _> = setup.sources.iter().map(|(from, to)| (from.clone(), json!(to))).collect();
        match adapter {
            Adapter::LldbDap => AdapterKeys {
                common: json!({ "type": "lldb-dap", "initCommands": setup.lldb_commands(), "sourceMap": setup.sources }),
                // Containers forbid turning address randomisation off.
                launch: json!({ "env": [format!("{variable}={value}")], "disableASLR": false }),
                attach: json!({ "pid": pid }),
            },
            Adapter::CodeLldb => AdapterKeys {
                common: json!({ "type": "lldb", "initCommands": setup.lldb_commands(), "sourceMap": source_map }),
                launch: json!({ "env": { variable: value } }),
                attach: json!({ "pid": pid }),
            },
            Adapter::Cppdbg => {
                let (debugger, commands) = match setup.os {
                    Os::Macos | Os::Ios => ("lldb", setup.all_lldb_commands()),
                    Os::Linux | Os::Windows | Os::Android => {
                        ("gdb", [vec!["-enable-pretty-printing".to_owned()], setup.gdb_commands()].concat())
                    }
                };
                let commands: Vec<Value> = commands.iter().map(|text| json!({ "text": text })).collect();
                // cppdbg matches prefixes as text, so `.` would match every hidden folder.
                // gdb's `directory` command finds those sources instead.
                source_map.retain(|from, _| from.starts_with('/'));
                let pid_as_text = self.pid.map_or(PICK_PROCESS.to_owned(), |pid| pid.to_string());
                AdapterKeys {
                    common: json!({ "type": "cppdbg", "MIMode": debugger, "setupCommands": commands, "sourceFileMap": source_map }),
                    launch: json!({ "environment": [{ "name": variable, "value": value }] }),
                    attach: json!({ "program": program, "processId": pid_as_text }),
                }
            }
        }
    }

    /// The keys that keep the user's value when a configuration in launch.json is updated.
    pub fn keys_left_to_the_user(&self) -> &'static [&'static str] {
        match (&self.program, &self.args[..]) {
            (Some(_), _) => &["cwd"],
            (None, []) => &["cwd", "program", "args"],
            (None, _) => &["cwd", "program"],
        }
    }

    pub fn command_lines(&self, setup: &Setup) -> CommandLines {
        let program = self.program.as_ref().map_or("PROGRAM".to_owned(), Utf8PathBuf::to_string);
        let pid = self.pid.map_or("PID".to_owned(), |pid| pid.to_string());
        let run = |flag: &str| [&[flag.to_owned(), program.clone()], &self.args[..]].concat();
        let attach = vec!["-p".to_owned(), pid];
        let lldb = vec!["lldb".to_owned(), "-S".to_owned(), setup.folder.join(LLDB_INIT).into_string()];
        let gdb = vec!["gdb".to_owned(), "-ix".to_owned(), setup.folder.join(GDB_INIT).into_string()];
        CommandLines {
            lldb: [lldb.clone(), run("--")].concat(),
            gdb: [gdb.clone(), run("--args")].concat(),
            lldb_attach: [lldb, attach.clone()].concat(),
            gdb_attach: [gdb, attach].concat(),
        }
    }
}

/// One object with the keys of all. A key keeps its first place and takes its last value.
fn join_objects(objects: &[&Value]) -> Value {
    let mut joined = Map::new();
    for object in objects.iter().filter_map(|object| object.as_object()) {
        joined.extend(object.clone());
    }
    joined.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_key_keeps_its_first_place_and_its_last_value() {
        let joined = join_objects(&[&json!({ "z": null, "b": 1 }), &json!({ "a": 2, "z": 3 })]);
        assert_eq!(joined.to_string(), r#"{"z":3,"b":1,"a":2}"#);
    }

    #[test]
    fn what_the_command_line_leaves_out_is_the_users() {
        let unnamed = Debuggee { program: None, args: Vec::new(), pid: None };
        assert_eq!(unnamed.keys_left_to_the_user(), ["cwd", "program", "args"]);
        assert_eq!(unnamed.inputs()[0]["id"], PROGRAM_INPUT);
        let named = Debuggee { program: Some("app".into()), ..unnamed };
        assert_eq!(named.keys_left_to_the_user(), ["cwd"]);
        assert!(named.inputs().is_empty());
    }
}
