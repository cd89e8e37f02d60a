//! `slipway setup`.

use anyhow::Result;
use serde_json::json;

use super::{Context, Status, doctor, host::Host, selection::Selection};
use crate::{flow::host::LicenseFlag, util::text::list};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    licenses: LicenseFlag,
    /// Say what would be installed
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let mut host = Host::plan(args.selection.request()?, cx)?;
    if args.dry_run {
        let names = host.missing(args.licenses.answer())?.names();
        let text =
            if names.is_empty() { "nothing to install".to_owned() } else { format!("would install {}", list(&names)) };
        cx.emit(&json!({ "install": names }), || text)?;
        return Ok(Status::Done);
    }
    host.set_up(args.licenses.answer())?;
    doctor::report(&host, cx)
}
