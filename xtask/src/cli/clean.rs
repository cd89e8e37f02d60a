//! `slipway clean`.

use anyhow::Result;

use super::{Context, Status, console::table};
use crate::{
    flow::clean::{Cleanup, Edits, Item},
    store::cache::Area,
    util::text,
};

#[derive(clap::Args)]
pub struct Args {
    /// Only these: downloads, trees, bazel, repositories, actions, outputs, logs [default: all]
    #[arg(value_name = "AREA", value_delimiter = ',')]
    areas: Vec<Area>,
    /// Show what the caches hold, and remove nothing
    #[arg(long)]
    dry_run: bool,
    /// Also remove work trees with edits that no patch holds
    #[arg(long)]
    discard_edits: bool,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let cache = cx.cache()?;
    let areas: Vec<Area> =
        Area::ALL.iter().copied().filter(|a| args.areas.is_empty() || args.areas.contains(a)).collect();
    let cleanup = Cleanup::plan(&cache, &areas, if args.discard_edits { Edits::Discard } else { Edits::Keep })?;
    if !args.dry_run {
        cleanup.remove()?;
    }
    let bytes = |area: Area| cleanup.removable_bytes(area);
    let total: u64 = areas.iter().copied().map(bytes).sum();
    let kept: Vec<&Item> = cleanup.kept().collect();
    let rows: Vec<_> = areas.iter().map(|area| serde_json::json!({ "name": area, "bytes": bytes(*area) })).collect();
    let json = serde_json::json!({
        "cache": cache.root(), "dry_run": args.dry_run, "bytes": total, "areas": rows, "kept": kept,
    });
    cx.emit(&json, || {
        let row = |area: &Area| [area.to_string(), text::size(bytes(*area)), area.contents().to_owned()];
        let reason =
            |item: &&Item| Some(format!("kept {} ({}): {}\n", item.path, text::size(item.bytes), item.kept.as_ref()?));
        let verb = if args.dry_run { "would remove" } else { "removed" };
        table(["AREA", "SIZE", "HOLDS"], areas.iter().map(row))
            + &kept.iter().filter_map(reason).collect::<String>()
            + &format!("{verb} {} from {}", text::size(total), cache.root())
    })?;
    Ok(Status::Done)
}
