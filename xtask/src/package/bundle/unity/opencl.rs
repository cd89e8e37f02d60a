//! Gets the OpenCL entries into the manifest of an app that uses a Unity package.

use anyhow::Result;

use super::{
    Definition,
    meta::Plugin,
    placement::Placed,
    plugins::{Plugins, zipped},
};
use crate::{
    formats::{
        android_manifest::Manifest,
        archive::{Entries, rel},
        platform::Os,
    },
    package::bundle::{
        Bundling,
        aar::DEFAULT_API_LEVEL,
        library::{Form, Library},
        project::identifier,
    },
    recipe::matrix::BundleKind,
};

/// Adds an AAR that has only a manifest, if one of the package's `android` plugins uses OpenCL.
pub fn declare(
    bundling: &Bundling<'_>,
    definition: &Definition,
    android: &[&Placed<'_>],
    plugins: &mut Plugins,
) -> Result<()> {
    let libraries: Vec<&Library> = android.iter().map(|placed| placed.library).collect();
    // Gradle wants each AAR of an app to have a file name and a Java package of its own.
    let owner = if definition.is_main { bundling.project.name.to_string() } else { definition.name.to_string() };
    let path = format!("Plugins/Android/{owner}-opencl.aar");
    // The libraries may come from an earlier Unity package, which has that AAR already.
    if !bundling.declares_opencl(BundleKind::Unity, &libraries) || plugins.settings.contains_key(&path) {
        return Ok(());
    }
    if !definition.has_room_for(&path) {
        return declare_in_own_aar(bundling, android, plugins);
    }
    let mut manifest = Manifest::default();
    manifest.package = Some(format!("org.{}.opencl", identifier(&owner.to_lowercase())));
    manifest.min_sdk = libraries.iter().filter_map(|library| library.api_level()).max().or(Some(DEFAULT_API_LEVEL));
    manifest.opencl = true;
    let mut aar = Entries::new();
    manifest.complete(&mut aar)?;
    plugins.entries.add(rel(&path)?, zipped(bundling, &path, &aar)?)?;
    plugins.settings.insert(path, Plugin::new(Os::Android, None));
    Ok(())
}

/// Where no file may be added, the entries go into the AAR that is likeliest to need them.
fn declare_in_own_aar(bundling: &Bundling<'_>, android: &[&Placed<'_>], plugins: &mut Plugins) -> Result<()> {
    let aars = android.iter().filter_map(|placed| match &placed.library.form {
        Form::Aar(inside) => Some((placed, inside)),
        _ => None,
    });
    let Some((placed, inside)) = aars.max_by_key(|(placed, _)| placed.library.opencl) else {
        let advice = "`replace_only` leaves out the AAR that declares OpenCL, so the app's own manifest must do that";
        bundling.progress.warn(advice);
        return Ok(());
    };
    let (mut manifest, mut aar, path) = (Manifest::of_aar(inside)?, inside.clone(), placed.path());
    if !manifest.opencl {
        manifest.opencl = true;
        manifest.complete(&mut aar)?;
        plugins.entries.replace(rel(&path)?, zipped(bundling, &path, &aar)?)?;
    }
    Ok(())
}
