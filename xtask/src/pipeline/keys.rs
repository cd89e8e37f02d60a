//! Cache keys. A wrong hit ships the wrong binary, so whatever could change a result is hashed here.

use std::{collections::BTreeMap, time::SystemTime};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use crate::{
    VERSION, bazel,
    digest::Sha256,
    dist::SourceId,
    net::Downloads,
    plan::{Invocation, Plan, Source, TargetPlan},
    smoke,
    source::{self, Resolved},
    tools,
};

pub struct TargetKeys {
    /// For each invocation, of all that decides its outputs. The `-pN` and the packaging rules do not.
    pub invocations: Vec<Sha256>,
    /// Of those, and of all that decides the archive and its record.
    pub target: Sha256,
}

pub struct Keys<'a> {
    plan: &'a Plan,
    source: &'a SourceId,
    source_key: String,
    downloads: &'a Downloads<'a>,
    slipway: Stamp,
    chosen_bazel: Option<Stamp>,
    contents: BTreeMap<Utf8PathBuf, String>,
}

/// Tells one build of a program from another without running or reading it.
type Stamp = (Utf8PathBuf, Option<(u64, SystemTime)>);

fn stamp(program: Utf8PathBuf) -> Stamp {
    let metadata = program.metadata().ok();
    (program, metadata.and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?))))
}

impl<'a> Keys<'a> {
    pub fn new(plan: &'a Plan, source: &'a Resolved, downloads: &'a Downloads<'a>) -> Result<Self> {
        // Under `cargo xtask`, Slipway's code changes more often than its version does.
        let slipway = stamp(std::env::current_exe()?.try_into()?);
        Ok(Self {
            plan,
            source: &source.id,
            source_key: source.key()?,
            downloads,
            slipway,
            chosen_bazel: tools::bazel::chosen().map(stamp),
            contents: BTreeMap::new(),
        })
    }

    pub fn of(&mut self, target: &TargetPlan) -> Result<TargetKeys> {
        let plan = self.plan;
        let invocations =
            target.invocations.iter().map(|each| self.invocation(target, each)).collect::<Result<Vec<_>>>()?;
        let named = target.smoke.iter().flat_map(|key| smoke::files_of(key, &plan.folder));
        let files = named.map(|file| self.content(&file)).collect::<Result<Vec<_>>>()?;
        let key = json!({
            "slipway": (VERSION, &self.slipway),
            "what": (&plan.release, plan.profile, &target.name),
            "recipe": plan.recipe,
            "source": (self.source, plan.source_is_pinned),
            "tools": target.tool_versions,
            "invocations": invocations,
            "files": files,
        });
        Ok(TargetKeys { invocations, target: Sha256::of_value(&key)? })
    }

    fn invocation(&mut self, target: &TargetPlan, invocation: &Invocation) -> Result<Sha256> {
        let mut repositories = BTreeMap::new();
        for (name, folder) in &invocation.repositories {
            repositories
                .insert(name, self.content(folder).with_context(|| format!("cannot read the repository `{name}`"))?);
        }
        let mut named_by_flags = Vec::new();
        let tree = source::tree_path(self.plan, self.downloads.cache);
        for path in bazel::named_paths(invocation, &tree).iter().filter(|path| path.exists()) {
            let failed = || format!("cannot read `{path}`, which a flag names");
            if path.is_dir() && !self.contents.contains_key(path) {
                self.contents.insert(path.clone(), source::repository_key(path).with_context(failed)?);
            }
            named_by_flags.push(self.content(path).with_context(failed)?);
        }
        let libraries = invocation.labels.iter().map(|(index, label)| (index, label, target.libraries[*index].kind));
        Sha256::of_value(&json!({
            "slipway": VERSION,
            "bazel": (&self.plan.bazel, &self.chosen_bazel),
            "tools": target.tool_versions,
            "source": self.source_key,
            "patches": Vec::from_iter(target.patches.iter().map(|patch| (&patch.id, patch.sha256))),
            "repositories": repositories,
            "named_by_flags": named_by_flags,
            "slice": (target.os, invocation.arch, self.plan.profile),
            "libraries": Vec::from_iter(libraries),
            "startup_flags": invocation.startup_flags,
            "flags": Vec::from_iter(invocation.flags.iter().map(|flag| &flag.text)),
            "env": BTreeMap::from_iter(invocation.env.iter().map(|(name, variable)| (name, &variable.value))),
            "inherited": bazel::inherited(invocation),
            "symbols": target.symbols_archive.is_some(),
            "notices": self.plan.packaging.notices,
        }))
    }

    /// The hash of a file or folder that the matrix names.
    fn content(&mut self, path: &Utf8Path) -> Result<String> {
        if let Some(known) = self.contents.get(path) {
            return Ok(known.clone());
        }
        let content = match path.is_dir() {
            true => source::resolve(&Source::Folder { path: path.to_owned() }, self.downloads)?.key()?,
            false => {
                Sha256::of_file(path).context("the matrix names a path that is not there; correct it")?.to_string()
            }
        };
        Ok(self.contents.entry(path.to_owned()).or_insert(content).clone())
    }
}
