//! `slipway rename`.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Context, Status, console::table};
use crate::{
    formats::binary::pe::rename::{Changes, Renamed, Renames},
    package::rename::{Existing, rename_folder},
    util::text,
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of DLLs, programs and import libraries. It is never changed
    dir: Utf8PathBuf,
    /// A DLL and its new name, of any length. Repeatable
    #[arg(long, value_name = "OLD.dll=NEW.dll", required = true, num_args = 1.., value_parser = pair)]
    map: Vec<(String, String)>,
    /// Where all the files go. It may hold others already, such as the release build
    #[arg(long, value_name = "DIR")]
    out: Utf8PathBuf,
    /// Replace files in --out that have the same name and other content
    #[arg(long)]
    force: bool,
    /// Sign each changed DLL and program with the matrix's `signing` commands for `dll`
    #[arg(long)]
    sign: bool,
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (old, new) = text.split_once('=').ok_or("write OLD.dll=NEW.dll, and put the folder before --map")?;
    Ok((old.trim().to_owned(), new.trim().to_owned()))
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let existing = if args.force { Existing::Replace } else { Existing::Refuse };
    let (renames, matrix) = (Renames::new(args.map)?, args.sign.then(|| cx.matrix()).transpose()?);
    let files = rename_folder(&args.dir, &renames, &args.out, existing, matrix.as_ref(), cx.progress())?;
    cx.emit(&serde_json::json!({ "files": files }), || {
        let changed: Vec<&Renamed> = files.iter().filter(|f| f.from != f.to || !f.changes.is_empty()).collect();
        let row = |file: &&Renamed| [file.from.to_string(), file.to.to_string(), describe(&file.changes, args.sign)];
        let summary =
            format!("{} in {}, {} of them changed", text::count(files.len(), "file"), args.out, changed.len());
        table(["FILE", "WRITTEN AS", "CHANGED"], changed.iter().map(row)) + &summary
    })?;
    Ok(Status::Done)
}

fn describe(changes: &Changes, is_signed_again: bool) -> String {
    let lists = [
        ("imports", &changes.imports),
        ("delay-imports", &changes.delay_imports),
        ("forwards to", &changes.forwards),
        ("import library of", &changes.import_library),
    ];
    let lists =
        lists.iter().filter(|(_, dlls)| !dlls.is_empty()).map(|(what, dlls)| format!("{what} {}", text::list(*dlls)));
    let own = changes.export_name.then(|| "own name".to_owned());
    let outcome = if is_signed_again { "signature replaced" } else { "signature dropped" };
    let signature = changes.dropped_signature.then(|| outcome.to_owned());
    own.into_iter().chain(lists).chain(signature).collect::<Vec<_>>().join("; ")
}
