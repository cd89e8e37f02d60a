//! Each needed library is somewhere.

use super::paths::is_fixed_path;
use crate::{
    check::audit::{
        Finding, Link, Part, Provider,
        graph::Edge,
        place::Destination,
        report::mismatch,
        rules::Audit,
        system::{self, Presence},
    },
    formats::binary::{Kind, Platform},
    recipe::matrix::AuditRule::Dependency,
};

pub fn check(part: &Part<'_>, needs: &[Edge<'_>]) -> Vec<Finding> {
    let check = |Edge { link, .. }: &Edge<'_>| {
        needed_by_path(part, link).or_else(|| debug_runtime(part, link)).or_else(|| unmet(part, link, needs))
    };
    needs.iter().filter_map(check).collect()
}

fn needed_by_path(part: &Part<'_>, link: &Link<'_>) -> Option<Finding> {
    (is_fixed_path(link.name) && !matches!(link.provider, Provider::System)).then(|| {
        let flag =
            if part.platform.is_some_and(Platform::is_apple) { "-install_name,@rpath/NAME" } else { "-soname,NAME" };
        mismatch(Dependency, &part.member.path, format!("needs {} by that path", link.name), "a name without a folder")
            .causes("it loads only on the machine that built it", format!("link that library with -Wl,{flag}"))
            .warning_if(link.weak)
    })
}

/// Microsoft's licence does not let anyone ship it, so a copy in the package is no cure.
fn debug_runtime(part: &Part<'_>, link: &Link<'_>) -> Option<Finding> {
    let is_declared = matches!(link.provider, Provider::System);
    if is_declared || !system::is_debug_runtime(link.name) || system::is_debug_runtime(part.member.name()) {
        return None;
    }
    let found = format!("needs {}, the debug C runtime, which only Visual Studio installs", link.name);
    let finding = mismatch(Dependency, &part.member.path, found, "the release runtime").causes(
        "`one or more of its dependencies could not be loaded`, on PCs without Visual Studio",
        "build it in release mode (-c opt, or /MD or /MT in place of /MDd); the debug runtime may not be redistributed",
    );
    Some(finding.warning_if(link.delayed || matches!(link.provider, Provider::Package(_))))
}

fn unmet(part: &Part<'_>, link: &Link<'_>, needs: &[Edge<'_>]) -> Option<Finding> {
    let (name, is_runtime) = (link.name, system::is_visual_cpp_runtime(link.name));
    let presence = system::presence(part.platform?, name);
    let problem = match (link.provider, presence) {
        (Provider::System | Provider::Package(_), _) => return None,
        // The runtime's own delayed imports serve features that few programs use.
        _ if link.weak || (link.delayed && system::is_visual_cpp_runtime(part.member.name())) => return None,
        // A delayed import is how a library does without a driver.
        (_, Some(_)) if link.delayed => return None,
        (_, Some(Presence::WithDriver)) => "which only some graphics drivers install".to_owned(),
        (_, Some(_)) => "which desktops have, but a server or a container may not".to_owned(),
        (Provider::OtherArchive(member), _) => format!("which is only in another archive, at {}", member.path),
        (Provider::Unfit(member), _) => format!("but {} is not a library for {}", member.path, part.describe()),
        (Provider::Missing, _) => "which is neither part of the system nor in the package".to_owned(),
    };
    let fix = match name {
        "libc++_shared.so" => "link with -static-libstdc++, or ship the NDK's libc++_shared.so for each ABI",
        _ if is_runtime => "link the runtime statically (--features=static_link_msvcrt, or /MT), or ship its DLLs",
        _ if presence.is_some() => {
            "open it at run time; if users' systems have it, add it to `system_libraries` (--system-library)"
        }
        _ => {
            "ship it or link it statically; if users' systems have it, add it to `system_libraries` (--system-library)"
        }
    };
    // An installer can bring another package. Users do not expect that for the C++ runtime.
    let is_cpp_runtime = is_runtime || name == "libc++_shared.so";
    let may_be_installed = matches!(link.provider, Provider::OtherArchive(_))
        || part.has_installed_dependencies()
        || (part.is_in_pod() && name.starts_with("@rpath/"))
        || looks_in_another_npm_package(part);
    let finding = mismatch(Dependency, &part.member.path, format!("needs {name}, {problem}"), "it in the package");
    let may_come_with_host = name == "libc++_shared.so" && has_native_host(part, needs);
    let may_load = link.delayed || presence.is_some() || (may_be_installed && !is_cpp_runtime) || may_come_with_host;
    Some(finding.causes(not_found(part, name), fix).warning_if(may_load))
}

/// Whether it extends another native library of the app, such as Node.js or React Native's engine.
fn has_native_host(part: &Part<'_>, needs: &[Edge<'_>]) -> bool {
    let is_fetched = |edge: &Edge<'_>| {
        matches!(edge.link.provider, Provider::Missing | Provider::OtherArchive(_))
            && edge.link.name != "libc++_shared.so"
    };
    part.slice.imports.iter().any(system::is_host_symbol)
        || (part.is_in_maven_repository() && needs.iter().any(is_fetched))
}

/// npm puts packages side by side, so one can have a run path into another. Bazel's lead into its own tree.
fn looks_in_another_npm_package(part: &Part<'_>) -> bool {
    let leaves = |path: &String| {
        matches!(part.follow(path), Some(Destination::Outside))
            && !path.contains("_solib")
            && !path.contains("runfiles")
    };
    part.slice.run_paths.iter().any(leaves) && part.is_in_npm_package()
}

/// What the loader says.
pub(super) fn not_found(part: &Part<'_>, name: &str) -> String {
    match part.platform {
        Some(Platform::Android) => format!("`dlopen failed: library \"{name}\" not found`"),
        Some(Platform::Linux) => format!("`{name}: cannot open shared object file`"),
        Some(Platform::Windows) => {
            "`one or more of its dependencies could not be loaded`, on PCs without it".to_owned()
        }
        _ => format!("`Library not loaded: {name}`"),
    }
}

/// A warning, since development packages hold import libraries without their DLLs.
pub fn import_library_without_dll(audit: &Audit<'_>, part: &Part<'_>) -> Option<Finding> {
    let dll = part.slice.soname.as_ref().filter(|name| part.slice.kind == Kind::Import && !name.contains(','))?;
    matches!(audit.links.provider(part, dll), Provider::Missing).then(|| {
        mismatch(Dependency, &part.member.path, format!("it points at {dll}, which is not in the package"), "that DLL")
            .causes(
                format!("programs link, and then `{dll} was not found`"),
                "ship the DLL under that name; `slipway rename` renames both",
            )
            .warning()
    })
}
