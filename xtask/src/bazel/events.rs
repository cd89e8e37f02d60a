//! Reads Bazel's build event file: which files each label made, and how many actions ran.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io::BufReader,
};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

/// A label's files, by output group.
pub type Groups = BTreeMap<String, Vec<Utf8PathBuf>>;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Actions {
    /// Compiles, links and other commands that were run.
    pub executed: u64,
    /// Those whose result came from the disk cache or the remote cache.
    pub cached: u64,
}

impl std::ops::AddAssign for Actions {
    fn add_assign(&mut self, more: Self) {
        self.executed += more.executed;
        self.cached += more.cached;
    }
}

#[derive(Default)]
pub struct Events {
    sets: HashMap<String, FileSet>,
    completed: HashMap<String, Vec<OutputGroup>>,
    pub exec_root: Utf8PathBuf,
    pub actions: Actions,
}

impl Events {
    pub fn read(file: &Utf8Path) -> Result<Self> {
        let mut events = Self::default();
        for event in serde_json::Deserializer::from_reader(BufReader::new(fs_err::File::open(file)?)).into_iter() {
            let event: Event =
                event.with_context(|| format!("cannot read Bazel's event file `{file}`; build again"))?;
            events.add(event);
        }
        Ok(events)
    }

    fn add(&mut self, event: Event) {
        if let (Some(set), Some(files)) = (event.id.named_set, event.named_set_of_files) {
            self.sets.insert(set.id, files);
        }
        if let (Some(target), Some(completed)) = (event.id.target_completed, event.completed) {
            self.completed.entry(canonical(&target.label)).or_default().extend(completed.output_group);
        }
        if let Some(workspace) = event.workspace_info {
            self.exec_root = workspace.local_exec_root;
        }
        for runner in event.build_metrics.unwrap_or_default().action_summary.runner_count {
            match runner.name.as_str() {
                "total" | "internal" => {}
                name if name.ends_with("cache hit") => self.actions.cached += runner.count,
                _ => self.actions.executed += runner.count,
            }
        }
    }

    pub fn groups(&self, label: &str) -> Groups {
        let label = canonical(label);
        // Under bzlmod, Bazel reports another repository's label by a name of its own.
        let in_other_repository = || {
            let (_, wanted) = label.split_once("//").filter(|(repository, _)| !repository.is_empty())?;
            let is_it = |other: &str| matches!(other.split_once("//"), Some((name, rest)) if rest == wanted && !name.is_empty());
            self.completed.iter().find(|(other, _)| is_it(other)).map(|(_, groups)| groups)
        };
        let groups = self.completed.get(&label).or_else(in_other_repository).into_iter().flatten();
        groups.map(|group| (group.name.clone(), self.files(&group.file_sets))).collect()
    }

    /// The files of these sets, and of all the sets that they hold.
    fn files(&self, roots: &[SetId]) -> Vec<Utf8PathBuf> {
        let mut pending = Vec::from_iter(roots);
        let mut visited = BTreeSet::new();
        let mut files = BTreeSet::new();
        while let Some(SetId { id }) = pending.pop() {
            if visited.insert(id)
                && let Some(set) = self.sets.get(id)
            {
                pending.extend(&set.file_sets);
                files.extend(set.files.iter().map(|file| self.path_of(file)));
            }
        }
        files.into_iter().collect()
    }

    /// The event's `uri` is not used: it may name a remote cache, and Bazel garbles it outside ASCII.
    fn path_of(&self, file: &File) -> Utf8PathBuf {
        self.exec_root.join(file.path_prefix.join("/")).join(&file.name)
    }
}

/// `//a/b` is `//a/b:b`, and Bazel versions differ in how many `@` they write.
fn canonical(label: &str) -> String {
    let label = label.trim_start_matches('@');
    if label.contains(':') {
        label.to_owned()
    } else {
        format!("{label}:{}", label.rsplit('/').next().unwrap_or(label))
    }
}

/// The parts of Bazel's messages that are used. Bazel leaves out any field that is empty.
macro_rules! messages {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct $name { $($field: $type),* }
    )*};
}

messages! {
    Event {
        id: EventId,
        named_set_of_files: Option<FileSet>,
        completed: Option<Completed>,
        workspace_info: Option<Workspace>,
        build_metrics: Option<Metrics>
    }
    EventId { named_set: Option<SetId>, target_completed: Option<Target> }
    SetId { id: String }
    Target { label: String }
    FileSet { files: Vec<File>, file_sets: Vec<SetId> }
    File { name: String, path_prefix: Vec<String> }
    Completed { output_group: Vec<OutputGroup> }
    OutputGroup { name: String, file_sets: Vec<SetId> }
    Workspace { local_exec_root: Utf8PathBuf }
    Metrics { action_summary: ActionSummary }
    ActionSummary { runner_count: Vec<Runner> }
    Runner { name: String, count: u64 }
}

#[cfg(test)]
mod tests {
    use super::canonical;

    #[test]
    fn spellings_of_one_label_agree() {
        assert_eq!(["//a/b", "@//a/b:b", "@@//a/b"].map(canonical), ["//a/b:b"; 3]);
    }
}
