mod dap;
mod formatters;
mod stepping;
mod symbols;

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::Run;

/// Unpacks one of a release's assets into a folder of its own.
fn unpack(archive: &Utf8Path, under: &Utf8Path) -> Utf8PathBuf {
    let folder = under.join(archive.file_stem().unwrap());
    fs_err::create_dir_all(&folder).unwrap();
    if archive.extension() == Some("tgz") {
        Command::new("tar").arg("-xzf").arg(archive).arg("-C").arg(&folder).run().ok();
    } else {
        zip::ZipArchive::new(std::fs::File::open(archive).unwrap()).unwrap().extract(&folder).unwrap();
    }
    folder
}
