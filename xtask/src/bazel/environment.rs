//! What Bazel sees of the caller's environment and files.
//!
//! A repository rule can read any variable, so one that is neither hidden nor in the cache key could
//! change a binary unnoticed. Each is therefore one of: plumbing, inherited and in the key, or hidden.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use crate::plan::Invocation;

/// These say how to reach things, not what to build.
const PLUMBING: &str = "PATH HOME USER LOGNAME TMPDIR TMP TEMP LANG LC_ALL XDG_CACHE_HOME NETRC SSH_AUTH_SOCK \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR GIT_SSL_CAINFO REQUESTS_CA_BUNDLE \
    PIP_CERT PIP_INDEX_URL GOOGLE_APPLICATION_CREDENTIALS JAVA_HOME \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA \
    PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS OS";

fn callers() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

/// The caller's variables that may change the result: `BAZEL_*`, `inherit_env`, and any that a flag passes on.
pub fn inherited(invocation: &Invocation) -> BTreeMap<String, String> {
    let passed_on = |name: &str| {
        let names = |flag: &str| {
            ["--action_env=", "--host_action_env=", "--repo_env="].iter().any(|f| flag.strip_prefix(f) == Some(name))
        };
        invocation.flags.iter().any(|flag| names(&flag.text))
    };
    let wanted = |name: &String| name.starts_with("BAZEL_") || invocation.inherit_env.contains(name) || passed_on(name);
    callers().filter(|(name, _)| wanted(name) && !invocation.env.contains_key(name)).collect()
}

/// The repositories and bazelrc files outside the work tree that flags name, as `--flag=value` or as two words.
pub fn named_paths(invocation: &Invocation) -> Vec<Utf8PathBuf> {
    let flags = invocation.flags.iter().map(|flag| &flag.text);
    let words: Vec<&String> = invocation.startup_flags.iter().chain(flags).collect();
    let path = |(index, word): (usize, &&String)| {
        let (flag, value) = word.split_once('=').or_else(|| Some((word, words.get(index + 1)?)))?;
        let written = match flag {
            "--override_repository" | "--override_module" | "--inject_repository" => value.split_once('=')?.1,
            "--bazelrc" => value,
            _ => return None,
        };
        match written.strip_prefix("~/") {
            Some(rest) => dirs::home_dir()?.join(rest).try_into().ok(),
            None => Some(Utf8PathBuf::from(written)).filter(|path| path.is_absolute()),
        }
    };
    words.iter().enumerate().filter_map(path).collect()
}

/// Bazel's whole environment.
pub fn complete(invocation: &Invocation) -> BTreeMap<String, String> {
    let is_plumbing =
        |name: &str| name.starts_with("BAZELISK_") || PLUMBING.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let planned = invocation.env.iter().map(|(name, variable)| (name.clone(), variable.value.clone()));
    callers().filter(|(name, _)| is_plumbing(name)).chain(inherited(invocation)).chain(planned).collect()
}
