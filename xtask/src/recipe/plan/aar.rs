//! Plans the AARs that Slipway assembles.

use std::collections::BTreeMap;

use crate::{
    formats::{platform::Profile, version::Release},
    recipe::matrix::{AarParts, JavaSources, Library, Matrix, Name, Subject},
};

/// `None` for any other library.
pub fn parts(library: &Library, subject: &Subject<'_>) -> Option<AarParts> {
    Some(AarParts::join(library.aar.as_ref()?.iter().filter(|part| part.when.matches(subject))))
}

pub fn check(name: Option<&Name>, parts: &AarParts, runs_bazel: bool) -> Result<(), String> {
    let name = name.map_or("", |name| name);
    if parts.package.is_none() {
        return Err(format!("`{name}` has no package; give one such as com.example.hello as `aar.package`"));
    }
    match parts.java.iter().find(|sources| matches!(sources, JavaSources::Label(_))) {
        Some(label) if !runs_bazel => {
            Err(format!("`{name}` names `{label}`, but the target does not run Bazel; list the files by their paths"))
        }
        _ => Ok(()),
    }
}

/// Gradle refuses an app in which two AARs declare one package, whichever targets they come from.
pub fn check_packages(matrix: &Matrix, release: &Release, profile: Profile) -> Result<(), String> {
    let (mut owners, tools) = (BTreeMap::new(), &BTreeMap::new());
    for (name, target) in &matrix.spec.targets {
        let subject =
            Subject { version: &release.upstream, target: name, os: target.os, archs: &target.archs, profile, tools };
        for library in target.libraries.iter().filter(|library| library.when.matches(&subject)) {
            let package = parts(library, &subject).and_then(|parts| parts.package);
            let Some((package, name)) = package.zip(library.name.as_ref()) else { continue };
            if let Some(other) = owners.insert(package.to_string(), name).filter(|other| *other != name) {
                return Err(format!(
                    "`{other}` and `{name}` both have the package {package}, so no app could use both; change one's \
                     `aar.package`"
                ));
            }
        }
    }
    Ok(())
}
