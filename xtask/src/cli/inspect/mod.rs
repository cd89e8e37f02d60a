//! `slipway inspect`.

mod models;
mod tree;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use self::{models::Model, tree::Tree};
use super::{Context, Status, console::table};
use crate::{
    check::audit::{self, Links, Member, Package, Part, Provider, printable},
    formats::binary::{Binary, Format, Slice},
    util::text,
};

#[derive(clap::Args)]
pub struct Args {
    /// Binaries, folders, archives or TensorFlow Lite models
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// Show who depends on whom, and what is missing
    #[arg(long)]
    tree: bool,
    /// List the exported symbols too
    #[arg(long)]
    exports: bool,
}

#[derive(Serialize)]
struct Damage<'a> {
    path: &'a Utf8Path,
    member: &'a str,
    why: &'a str,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let (models, others): (Vec<_>, Vec<_>) = args.paths.iter().partition(|path| Model::is_at(path));
    let models: Vec<Model<'_>> = models.into_iter().map(|path| Model::read(path)).collect::<Result<_>>()?;
    let packages: Vec<Package> = others.par_iter().map(|path| audit::scan(path)).collect::<Result<_>>()?;
    let links = Links::new(&packages, &[]);
    let (mut binaries, mut pdbs, mut damaged) = (Vec::new(), Vec::new(), Vec::new());
    for package in &packages {
        for (member, binary) in package.binaries().filter(|_| cx.global.json) {
            let list = if binary.format == Format::Pdb { &mut pdbs } else { &mut binaries };
            list.push(args.facts(package, member, binary, &links));
        }
        damaged.extend(package.damaged().map(|(member, why)| Damage {
            path: &package.path,
            member: &member.path,
            why,
        }));
    }
    let text = || {
        let of_packages = packages.iter().map(|package| args.text(package, &links));
        Vec::from_iter(of_packages.chain(models.iter().map(Model::text))).join("\n")
    };
    cx.emit(&json!({ "binaries": binaries, "pdbs": pdbs, "damaged": damaged, "models": models }), text)?;
    for Damage { path, member, why } in &damaged {
        cx.console.error(&printable(&format!("cannot read `{member}` in `{path}`: {why}")));
    }
    Ok(Status::failed_if(!damaged.is_empty()))
}

impl Args {
    fn facts<'a>(&self, package: &'a Package, member: &'a Member, binary: &'a Binary, links: &Links<'a>) -> Value {
        let of_slice = |slice: &'a Slice| {
            let mut facts = slice_facts(slice);
            if self.exports {
                facts["export_names"] = json!(slice.exports.sorted());
            }
            if self.tree {
                let needs = links.of(&Part { package, member, slice, platform: slice.platform() });
                let missing =
                    needs.iter().filter(|link| !matches!(link.provider, Provider::System | Provider::Package(_)));
                facts["missing"] = missing.map(|link| link.name).collect();
            }
            facts
        };
        json!({
            "path": package.path,
            "member": member.path,
            "member_bytes": member.size,
            "format": binary.format,
            "slices": Vec::from_iter(binary.slices.iter().map(of_slice)),
        })
    }

    fn text<'a>(&self, package: &'a Package, links: &Links<'a>) -> String {
        if package.binaries().next().is_none() {
            return format!("{}: no binaries\n", package.path);
        }
        let mut text = if self.paths.len() > 1 { format!("{}\n", package.path) } else { String::new() };
        text += &if self.tree { Tree::draw(package, links) } else { overview(package) };
        for part in package.parts().filter(|_| self.exports) {
            text += &format!("\n{} ({})\n", printable(&part.member.path), part.describe());
            text.extend(part.slice.exports.sorted().into_iter().map(|name| format!("  {}\n", printable(name))));
        }
        text
    }
}

fn slice_facts(slice: &Slice) -> Value {
    let platforms = std::collections::BTreeSet::from_iter(slice.platforms.keys().map(|platform| platform.as_str()));
    json!({
        "arch": slice.machine.to_string(),
        "os": (!platforms.is_empty()).then(|| Vec::from_iter(platforms).join(",")),
        "min_os": slice.platforms.values().flatten().max(),
        "needed": slice.needed,
        "soname": slice.soname,
        "load_align": slice.load_align,
        "glibc": slice.highest_need("GLIBC"),
        "exports": slice.exports.len(),
        "kind": slice.kind,
        "glibcxx": slice.highest_need("GLIBCXX"),
        "delay_needed": slice.delay_needed,
        "run_paths": slice.run_paths,
        "stack": slice.stack,
        "build_id": slice.build_id.as_ref().map(ToString::to_string),
        "signed": slice.signed,
        "managed": slice.managed,
        "legacy_version_min": slice.legacy_version_min,
    })
}

fn overview(package: &Package) -> String {
    fn cell(value: Option<impl ToString>) -> String {
        value.map_or("-".to_owned(), |value| value.to_string())
    }
    let mut rows = Vec::new();
    for (member, binary) in package.binaries() {
        let row = |slice: Option<&Slice>| {
            let glibc = slice.and_then(|it| it.highest_need("GLIBC")).map(|version| format!("glibc {version}"));
            [
                printable(&member.path),
                binary.format.to_string(),
                cell(slice.map(|it| if it.managed { "managed" } else { it.kind.as_str() })),
                cell(slice.map(|it| &it.machine)),
                cell(slice.and_then(Slice::platform)),
                glibc.unwrap_or_else(|| cell(slice.and_then(Slice::min_os))),
                cell(slice.and_then(|it| it.load_align)),
                cell(slice.map(|it| it.needed.len() + it.delay_needed.len())),
                cell(slice.map(|it| it.exports.len())),
                text::size(slice.filter(|_| binary.slices.len() > 1).map_or(member.size, |it| it.size)),
            ]
        };
        rows.extend(binary.slices.iter().map(Some).chain(binary.slices.is_empty().then_some(None)).map(row));
    }
    table(["MEMBER", "FORMAT", "KIND", "ARCH", "OS", "MINIMUM", "ALIGN", "NEEDS", "EXPORTS", "SIZE"], rows)
}
