//! Finds the installed Xcodes.

use camino::{Utf8Path, Utf8PathBuf};

use super::probe;
use crate::formats::{property_list, version::Dotted};

/// The `Contents/Developer` folder of each: the selected one, then those beside it or in /Applications.
pub fn developer_folders() -> Vec<Utf8PathBuf> {
    let selected = probe::output("xcode-select".into(), &["--print-path"]).map(Utf8PathBuf::from);
    let mut folders: Vec<Utf8PathBuf> = probe::variable("DEVELOPER_DIR").into_iter().chain(selected).collect();

    let apps = folders.iter().filter_map(|folder| folder.ancestors().find(|part| is_app(part)));
    let mut parents: Vec<Utf8PathBuf> = apps.filter_map(Utf8Path::parent).map(Utf8Path::to_owned).collect();
    parents.push("/Applications".into());
    parents.dedup();
    for app in parents.iter().flat_map(|parent| probe::children(parent, "Xcode")) {
        // Xcode's tools want the app's real path, and CI images have several links to each.
        if !app.is_symlink() {
            folders.push(developer_folder(&app));
        }
    }
    folders
}

/// `xcode` is the app, or its `Contents/Developer`.
pub fn version(xcode: &Utf8Path) -> Option<Dotted> {
    let contents = if is_app(xcode) { &xcode.join("Contents") } else { xcode.parent()? };
    let plist = property_list::read(std::fs::File::open(contents.join("version.plist")).ok()?).ok()?;
    plist.get("CFBundleShortVersionString")?.as_string()?.parse().ok()
}

/// `xcode` is the app, or that folder already.
pub fn developer_folder(xcode: &Utf8Path) -> Utf8PathBuf {
    if is_app(xcode) { xcode.join("Contents").join("Developer") } else { xcode.to_owned() }
}

fn is_app(path: &Utf8Path) -> bool {
    path.extension() == Some("app")
}
