//! `slipway debug-config`.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Context, Status, selection::Selection};
use crate::{
    flow::debug_config::{self, Configured, ConfiguredTarget, Options},
    package::debug::{Adapter, CommandLines, Debuggee},
    util::text,
};

#[derive(clap::Args)]
#[command(mut_arg("profile", |profile| profile.default_value("debug")))]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The program that loads the library: a path, or a name on PATH [default: VS Code asks]
    #[arg(long, value_name = "FILE")]
    program: Option<Utf8PathBuf>,
    /// The process to attach to [default: VS Code asks]
    #[arg(long)]
    pid: Option<u32>,
    /// Which of lldb-dap, codelldb and cppdbg to write for [default: all]
    #[arg(long = "debugger", value_name = "NAME", value_delimiter = ',')]
    adapters: Vec<Adapter>,
    /// The file to add to [default: .vscode/launch.json beside the matrix]
    #[arg(long, value_name = "FILE")]
    launch_json: Option<Utf8PathBuf>,
    /// Print the file instead of writing it, and unpack nothing
    #[arg(long)]
    dry_run: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<String>,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let (matrix, cache) = (cx.matrix()?, cx.cache()?);
    let plan = args.selection.plan(&matrix)?;
    let folder = args.selection.release_folder(&plan);
    let options = Options {
        debuggee: Debuggee { program: args.program, args: args.args, pid: args.pid },
        adapters: args.adapters,
        launch_json: args.launch_json,
        dry_run: args.dry_run,
    };
    let configured = debug_config::configure(&matrix, &plan, &folder, options, &cx.downloads(&cache))?;
    cx.emit(&configured, || if args.dry_run { configured.text.clone() } else { render(&configured) })?;
    Ok(Status::Done)
}

fn render(Configured { file, configurations, targets, .. }: &Configured) -> String {
    let mut text = format!("wrote {} to {file}\n", text::count(configurations.len(), "configuration"));
    for ConfiguredTarget { name, folder, source, commands } in targets {
        text += &format!("\n{name}\n  source:   {source}\n  unpacked: {folder}\n");
        let CommandLines { lldb, gdb, lldb_attach, gdb_attach } = commands;
        for (what, line) in [("launch:", lldb), ("", gdb), ("attach:", lldb_attach), ("", gdb_attach)] {
            text += &format!("  {what:9} {}\n", shlex::try_join(line.iter().map(String::as_str)).unwrap_or_default());
        }
    }
    text
}
