//! `slipway bundle`.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use super::{Context, Status, console::table};
use crate::{
    flow::bundle::{Bundler, Kinds, Libraries, Listed, Overrides},
    formats::version::Release,
    package::bundle::Update,
    recipe::matrix::{AuditRule, BundleKind, Matrix, MavenGroup, Name, UnityName},
    store::dist::{BundleRecord, ReleaseFolder},
    util::{error::usage, text},
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "KIND", default_value = "all", value_parser = kind)]
    #[arg(help = format!("{}, or all that the matrix switches on", text::list(BundleKind::ALL)))]
    kind: Kinds,
    /// The release: 2.19.0, v2.19.0 or 2.19.0-p1 [default: the matrix's]
    #[arg(long, value_name = "V")]
    version: Option<Release>,
    /// The folder of releases [default: `dist` beside the matrix]
    #[arg(long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
    /// Update this Unity package, or the packages in this folder, in place of writing tarballs
    #[arg(long, value_name = "DIR")]
    into: Option<Utf8PathBuf>,
    /// Replace the plugins that the Unity packages have and set their versions, but add nothing
    #[arg(long)]
    replace_only: bool,
    /// Use the libraries in these folders, archives or files, in place of built targets
    #[arg(long, value_name = "PATH", num_args = 1..)]
    from: Vec<Utf8PathBuf>,
    /// With --from, take only libraries whose name or path matches. `*` works
    #[arg(long, value_name = "PATTERN", num_args = 1.., requires = "from")]
    include: Vec<String>,
    /// With --from, begins the assets' names [default: the matrix's `name`]
    #[arg(long, requires = "from")]
    name: Option<Name>,
    /// With --from, accept this audit rule's findings. Repeatable
    #[arg(long, value_name = "RULE", requires = "from", value_delimiter = ',')]
    waive: Vec<AuditRule>,
    /// The Unity package's name [default: `bundles.unity.package`]
    #[arg(long, value_name = "NAME")]
    package: Option<UnityName>,
    /// The Maven group [default: `bundles.maven.group`]
    #[arg(long, value_name = "NAME")]
    group: Option<MavenGroup>,
    /// Leave out OpenCL's `uses-native-library` entries, which old Gradle plugins reject
    #[arg(long)]
    no_opencl: bool,
    /// Skip the matrix's signing commands, as `build --no-sign` does. The result cannot be published
    #[arg(long)]
    no_sign: bool,
    /// Show what would go in or, with --into, what would change. Write nothing
    #[arg(long)]
    dry_run: bool,
}

fn kind(text: &str) -> Result<Kinds, String> {
    if text.eq_ignore_ascii_case("all") { Ok(Kinds::All) } else { text.parse().map(Kinds::One) }
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    if args.into.is_some() && args.kind != Kinds::One(BundleKind::Unity) {
        return Err(usage("--into updates a Unity package; run `slipway bundle unity --into DIR`"));
    }
    if let Some(path) = args.from.iter().find(|path| !path.exists()) {
        return Err(usage(format!("`{path}` does not exist; give --from a folder, an archive or a library")));
    }
    let as_asked = |matrix: Matrix| if args.no_sign { matrix.without_signing() } else { matrix };
    let libraries = if args.from.is_empty() {
        Libraries::Built(as_asked(cx.matrix()?))
    } else {
        Libraries::Prebuilt { paths: args.from, include: args.include, matrix: cx.matrix_if_any()?.map(as_asked) }
    };
    let overrides = Overrides {
        name: args.name,
        release: args.version,
        out: args.out,
        waive: args.waive,
        unity_package: args.package,
        maven_group: args.group,
        no_opencl: args.no_opencl,
        replace_only: args.replace_only,
    };
    let cache = cx.cache()?;
    let downloads = cx.downloads(&cache);
    let bundler = Bundler::new(args.kind, libraries, &overrides, &downloads)?;
    match &args.into {
        Some(into) => show_update(&bundler.update_unity(into, args.dry_run)?, into, cx)?,
        None if args.dry_run => show_libraries(&bundler.list()?, cx)?,
        None => show_bundles(&bundler.build()?, &bundler.folder, cx)?,
    }
    Ok(Status::Done)
}

fn show_update(update: &Update, into: &Utf8Path, cx: &Context) -> Result<()> {
    let written = update.written.iter().map(|path| format!("write {path}"));
    let removed = update.removed.iter().map(|path| format!("remove {path}"));
    let lines: Vec<String> = written.chain(removed).collect();
    cx.emit(update, || if lines.is_empty() { format!("`{into}` is up to date") } else { lines.join("\n") })
}

fn show_libraries(libraries: &[Listed], cx: &Context) -> Result<()> {
    let rows =
        libraries.iter().map(|Listed { bundle, os, member }| [bundle.to_string(), os.to_string(), member.clone()]);
    cx.emit(&json!({ "libraries": libraries }), || table(["bundle", "system", "library"], rows))
}

fn show_bundles(records: &[BundleRecord], folder: &ReleaseFolder, cx: &Context) -> Result<()> {
    let mut rows = Vec::new();
    for record in records {
        for asset in &record.assets {
            rows.push([record.bundle.to_string(), text::size(asset.size), folder.path().join(&asset.name).into()]);
        }
    }
    cx.emit(&json!({ "folder": folder.path(), "bundles": records }), || table(["bundle", "size", "file"], rows))
}
