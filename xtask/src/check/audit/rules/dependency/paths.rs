//! The names and run paths by which libraries are found.

use super::libraries::not_found;
use crate::{
    check::audit::{Finding, Part, Provider, graph::Edge, place::Destination, report::mismatch, system},
    formats::binary::{Kind, Platform},
    recipe::matrix::AuditRule::Dependency,
};

pub fn check(part: &Part<'_>, needs: &[Edge<'_>]) -> Vec<Finding> {
    let mut findings = Vec::from_iter(part.slice.run_paths.iter().filter_map(|path| run_path(part, path)));
    findings.extend(needs.iter().filter_map(|edge| needed_from_wrong_folder(part, edge)));
    // Nothing links against the libraries in a wheel, and Python's tools set their paths.
    if !part.is_in_wheel() {
        findings.extend(no_run_path_to_package(part, needs));
        findings.extend(install_name(part));
        findings.extend(soname(part));
    }
    findings
}

/// Whether the loader opens exactly this path, wherever the package is installed.
pub(super) fn is_fixed_path(name: &str) -> bool {
    name.contains(['/', '\\']) && !name.starts_with(['@', '$'])
}

/// Whoever links the library records this name, so it does not matter to one that is only opened by its path.
fn install_name(part: &Part<'_>) -> Option<Finding> {
    let platform = part.platform.filter(|platform| platform.is_apple())?;
    let name = part.slice.soname.as_ref().filter(|name| !system::provides(platform, name))?;
    let (wanted, is_wrong) = match part.framework() {
        Some(framework) => {
            let own = format!("{0}.framework/{1}{0}", framework.name, framework.version);
            let by_link = format!("{0}.framework/{0}", framework.name);
            let leads_to_it = name.starts_with('@') && (name.ends_with(&own) || name.ends_with(&by_link));
            (format!("@rpath/{own}"), !leads_to_it && framework.version != "Versions/Current/" && !is_copy(part))
        }
        None => {
            (format!("@rpath/{}", part.member.name()), is_fixed_path(name) && part.member.name().ends_with(".dylib"))
        }
    };
    is_wrong.then(|| {
        mismatch(Dependency, &part.member.path, format!("the install name {name}"), &wanted)
            .causes(
                format!("`Library not loaded: {name}` in apps that link it"),
                format!("link with -Wl,-install_name,{wanted}"),
            )
            .warning_if(part.framework().is_none() && part.is_in_npm_package())
    })
}

/// Whether it stands where a versioned framework has a link. The `framework` rule reports that.
fn is_copy(part: &Part<'_>) -> bool {
    part.package.under(&format!("{}Versions/", part.member.folder())).next().is_some()
}

fn soname(part: &Part<'_>) -> Option<Finding> {
    if !(part.slice.kind == Kind::Shared && part.is_named_as_library() && part.platform?.uses_elf()) {
        return None;
    }
    let file = part.member.name();
    let finding = |found: &str| mismatch(Dependency, &part.member.path, found, format!("the soname {file}"));
    let fix = format!("link with -Wl,-soname,{file}");
    let Some(name) = &part.slice.soname else {
        let symptom = "a library that links it records its path on the build machine, and then `library not found`";
        let is_android = part.platform == Some(Platform::Android);
        return is_android.then(|| finding("it has no soname").causes(symptom, fix).warning());
    };
    part.package.member(&format!("{}{name}", part.member.folder())).is_none().then(|| {
        let symptom = format!("{}, in whatever links it", not_found(part, name));
        finding(&format!("its soname is {name}, and no file beside it has that name")).causes(symptom, fix).warning()
    })
}

/// The loader passes over a folder that is not there, so this never stops a library from loading.
fn run_path(part: &Part<'_>, path: &str) -> Option<Finding> {
    const SYSTEM: [&str; 6] = ["/usr/lib", "/lib", "/usr/local/lib", "/System/", "/system/", "/vendor/"];
    if path.is_empty() || path.starts_with(['$', '@']) || SYSTEM.iter().any(|folder| path.starts_with(folder)) {
        return None;
    }
    let finding =
        mismatch(Dependency, &part.member.path, format!("the run path {path}"), "paths from $ORIGIN or @loader_path");
    let symptom = "nothing, unless that folder on their machine holds a library of a name that it needs";
    Some(finding.causes(symptom, "drop that -rpath flag from the link").warning())
}

/// A name that begins with `@loader_path` or `$ORIGIN` is not searched for.
fn needed_from_wrong_folder(part: &Part<'_>, edge: &Edge<'_>) -> Option<Finding> {
    let (name, Provider::Package(file)) = (edge.link.name, edge.link.provider) else { return None };
    let Destination::Inside(path) = part.follow(name)? else { return None };
    // A path through a framework or a link leads on from there, and an installer may move a wheel's files.
    let leads_nowhere = part.package.member(&path).is_none() && !path.contains(".framework/") && !part.is_in_wheel();
    let is_same_archive = std::ptr::eq(part.package.member(&file.path)?, file) && file.scope() == part.member.scope();
    (leads_nowhere && is_same_archive && !edge.link.weak).then(|| {
        mismatch(
            Dependency,
            &part.member.path,
            format!("needs {name}, which is at {}", file.path),
            format!("it at {path}"),
        )
        .causes(not_found(part, name), "move that library, or link it with an install name that begins with @rpath")
    })
}

/// Linux does not look beside a library unless the library says so.
fn no_run_path_to_package(part: &Part<'_>, needs: &[Edge<'_>]) -> Option<Finding> {
    let leads_to = |name: &str, run_path: &String| match part.follow(&format!("{run_path}/{name}")) {
        Some(Destination::Inside(path)) => part.package.member(&path).is_some(),
        // Where only a part of a tree is audited, such a path may come back into it.
        Some(Destination::Outside) => !run_path.contains("_solib"),
        None => false,
    };
    let is_out_of_reach = |edge: &&Edge<'_>| {
        let Provider::Package(file) = edge.link.provider else { return false };
        let is_other_argument = part.package.member(&file.path).is_none();
        let reaches = |run_path: &String| {
            if is_other_argument { run_path.contains("ORIGIN") } else { leads_to(edge.link.name, run_path) }
        };
        !edge.link.name.contains('/') && !part.slice.run_paths.iter().any(reaches)
    };
    let unreached = needs.iter().filter(|_| part.platform == Some(Platform::Linux)).find(is_out_of_reach)?;
    let found = format!("needs {} from the package, and has no run path to it", unreached.link.name);
    let finding = mismatch(Dependency, &part.member.path, found, "a run path from $ORIGIN")
        .causes("`cannot open shared object file`, unless that one is loaded first", "link with -Wl,-rpath,$ORIGIN");
    Some(finding.warning())
}
