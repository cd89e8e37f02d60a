//! `slipway pack`.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Context, Status};
use crate::{
    flow::pack,
    formats::archive::Container,
    util::{error::usage, text},
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder whose contents become the archive's
    #[arg(value_name = "DIR")]
    folder: Utf8PathBuf,
    /// The archive to write. Its name ends in .tgz, .tar.gz, .zip or .aar
    #[arg(long, value_name = "FILE")]
    out: Utf8PathBuf,
    /// List what would be packed, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(Args { folder, out, dry_run }: Args, cx: &Context) -> Result<Status> {
    Container::of(&out)?;
    if !folder.is_dir() {
        return Err(usage(format!("`{folder}` is not a folder; name the folder whose contents you want to pack")));
    }
    out.parent().map(|parent| super::selection::folder(parent.as_str())).transpose().map_err(usage)?;
    if out.is_dir() {
        return Err(usage(format!("`{out}` is a folder; give --out the name of the archive to write")));
    }
    if dry_run {
        let members = pack::members(&folder, &out)?;
        cx.emit(&serde_json::json!({ "path": out, "members": members }), || members.join("\n"))?;
        return Ok(Status::Done);
    }
    let (asset, files) = pack::pack(&folder, &out)?;
    cx.progress().step(&format!("packed {} into {}", text::count(files, "file"), text::size(asset.size)));
    let json = serde_json::json!({ "path": out, "sha256": asset.sha256, "size": asset.size, "files": files });
    cx.emit(&json, || format!("{}  {out}", asset.sha256))?;
    Ok(Status::Done)
}
