//! What Bazel sees of the caller's environment and files.
//!
//! A repository rule can read any variable, so one that is neither hidden nor in the cache key could
//! change a binary unnoticed. Each is therefore one of: plumbing, inherited and in the key, or hidden.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{host::bazel::Launcher, recipe::plan::Invocation, util::files};

/// These say how to reach things, not what to build.
const PLUMBING: &str = "PATH HOME USER LOGNAME TMPDIR TMP TEMP LANG LC_ALL XDG_CACHE_HOME NETRC SSH_AUTH_SOCK \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR GIT_SSL_CAINFO REQUESTS_CA_BUNDLE \
    PIP_CERT PIP_INDEX_URL GOOGLE_APPLICATION_CREDENTIALS JAVA_HOME \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA \
    PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS OS";

/// Each takes `NAME=value`, or `NAME` to pass the caller's on.
const ENV_FLAGS: [&str; 3] = ["--action_env", "--host_action_env", "--repo_env"];

/// Each takes a path, in the same word or in the next.
const INCLUDE_OPTIONS: [&str; 8] =
    ["-I", "-isystem", "-iquote", "-idirafter", "--include=", "--include", "-include", "-imacros"];

fn callers() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

/// The caller's variables that may change the result: `BAZEL_*`, `inherit_env`, and any that a flag passes on.
pub fn inherited(invocation: &Invocation) -> BTreeMap<String, String> {
    let is_passed_by_flag = |name: &str| env_flag_values(invocation).any(|value| value == name);
    let mut inherited = BTreeMap::new();
    for (name, value) in callers() {
        let is_bazels_own = name.starts_with("BAZEL_") && !value.is_empty();
        let is_wanted = is_bazels_own || invocation.inherit_env.contains(&name) || is_passed_by_flag(&name);
        if is_wanted && !invocation.env.contains_key(&name) {
            inherited.insert(name, value);
        }
    }
    inherited
}

fn env_flag_values(invocation: &Invocation) -> impl Iterator<Item = &str> {
    options(invocation).filter(|(flag, _)| ENV_FLAGS.contains(flag)).map(|(_, value)| value)
}

fn planned(invocation: &Invocation) -> impl Iterator<Item = (String, String)> {
    invocation.env.iter().map(|(name, variable)| (name.clone(), variable.value.clone()))
}

/// Each variable that may change the result, with its value: planned, inherited, or set by a flag.
pub fn variables_given(invocation: &Invocation) -> Vec<(String, String)> {
    let mut variables: Vec<(String, String)> = planned(invocation).chain(inherited(invocation)).collect();
    for (name, value) in env_flag_values(invocation).filter_map(|setting| setting.split_once('=')) {
        variables.push((name.to_owned(), value.to_owned()));
    }
    variables
}

/// The repositories and bazelrc files that flags name outside `tree`, where Bazel runs.
pub fn named_paths(invocation: &Invocation, tree: &Utf8Path) -> Vec<Utf8PathBuf> {
    let written = options(invocation).filter_map(|(flag, value)| path_in(flag, value));
    let resolved = written.filter_map(|path| resolve(path, tree));
    resolved.filter(|path| !path.starts_with(files::plain(tree))).collect()
}

fn path_in<'a>(flag: &str, value: &'a str) -> Option<&'a str> {
    match flag {
        "--override_repository" | "--override_module" | "--inject_repository" => Some(value.split_once('=')?.1),
        "--bazelrc" => Some(value),
        _ => None,
    }
}

/// The folders and headers on this host that the flags give the compiler, as in `--copt=-I/opt/include`.
pub fn include_paths(invocation: &Invocation) -> Vec<Utf8PathBuf> {
    let words =
        options(invocation).flat_map(|(flag, value)| match flag.trim_start_matches("--").trim_start_matches("host_") {
            "copt" | "cxxopt" | "conlyopt" | "objccopt" => vec![value],
            "per_file_copt" => {
                value.split_once('@').map_or(Vec::new(), |(_files, options)| options.split(',').collect())
            }
            _ => Vec::new(),
        });
    let words: Vec<&str> = words.collect();
    let mut paths = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let Some(attached) = INCLUDE_OPTIONS.iter().find_map(|option| word.strip_prefix(option)) else { continue };
        let path = if attached.is_empty() { words.get(index + 1).copied().unwrap_or_default() } else { attached };
        paths.extend(Some(Utf8Path::new(path)).filter(|path| path.is_absolute()).map(files::plain));
    }
    paths
}

/// The files and folders on this host that the flags give the linker, as in `--linkopt=-Wl,--version-script,/a.map`.
pub fn linker_paths(invocation: &Invocation) -> Vec<Utf8PathBuf> {
    let values = options(invocation).filter(|(flag, _)| matches!(*flag, "--linkopt" | "--host_linkopt"));
    let words = values.flat_map(|(_, value)| value.split([',', '=']));
    let named = words.map(|word| match ["-L", "-T", "@"].iter().find_map(|option| word.strip_prefix(option)) {
        Some(path) => (Utf8Path::new(path), true),
        // Another folder, such as a run path, is not read.
        None => (Utf8Path::new(word), false),
    });
    let read = named
        .filter(|(path, may_be_folder)| path.is_absolute() && (path.is_file() || (*may_be_folder && path.is_dir())));
    read.map(|(path, _)| files::plain(path)).collect()
}

/// A path as Bazel reads it in a flag. `tree` need not exist yet.
fn resolve(written: &str, tree: &Utf8Path) -> Option<Utf8PathBuf> {
    match written.strip_prefix("~/") {
        Some(rest) => dirs::home_dir()?.join(rest).try_into().ok(),
        None if Utf8Path::new(written).is_absolute() => Some(written.into()),
        None => Some(files::plain(&tree.join(written.trim_start_matches("%workspace%/")))),
    }
}

/// Each flag with its value, whether that follows `=` or is the next word.
fn options(invocation: &Invocation) -> impl Iterator<Item = (&str, &str)> {
    let flags = invocation.flags.iter().map(|flag| &flag.text);
    let words = invocation.startup_flags.iter().chain(flags).map(String::as_str);
    let next_words = words.clone().skip(1).chain([""]);
    words.zip(next_words).map(|(word, next)| word.split_once('=').unwrap_or((word, next)))
}

/// Bazel's whole environment. The plan has the last word, so that its JDK replaces the launcher's.
pub fn complete(invocation: &Invocation, launcher: &Launcher) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    // A workflow leaves an unset secret or input as an empty variable.
    variables.extend(callers().filter(|(name, value)| is_plumbing(name) && !value.is_empty()));
    variables.extend(inherited(invocation));
    variables.extend(launcher.env.iter().map(|(name, value)| (name.to_string(), value.clone())));
    variables.extend(planned(invocation));
    variables
}

fn is_plumbing(name: &str) -> bool {
    name.starts_with("BAZELISK_") || PLUMBING.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}
