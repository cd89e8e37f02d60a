//! `slipway completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Context, Status};

#[derive(clap::Args)]
#[command(after_help = "For bash, add this line to ~/.bashrc:\n  source <(slipway completions bash)")]
pub struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "slipway", &mut script);
    let script = String::from_utf8(script)?;
    cx.emit(&serde_json::json!({ "shell": args.shell.to_string(), "script": script }), || script.clone())?;
    Ok(Status::Done)
}
