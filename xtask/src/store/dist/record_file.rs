//! Reads and writes the JSON files that hold records.
//!
//! A file holds more than its record: the assets' roles, and whether a target uses OpenCL. Those keys are kept out
//! of the record types, and so out of `manifest.json`, whose bytes must not depend on which Slipway publishes it.

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Asset, BundleRecord, FORMAT, Role, Roles, TargetRecord};
use crate::util::files;

const MAX_RECORD_BYTES: u64 = 16_000_000;

/// A `.target.json` file, less its fingerprint.
#[derive(Debug, Serialize, Deserialize)]
pub struct TargetFile {
    #[serde(flatten)]
    pub record: TargetRecord,
    #[serde(default)]
    pub(super) roles: Roles,
    /// The matrix's `opencl` when the target was built. `None` in a file that does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opencl: Option<bool>,
}

/// A `.bundle.json` file.
#[derive(Serialize, Deserialize)]
pub(super) struct BundleFile {
    #[serde(flatten)]
    pub record: BundleRecord,
    #[serde(default)]
    pub roles: Roles,
}

impl TargetFile {
    pub fn read(path: &Utf8Path) -> Result<Self> {
        let mut file: Self = read_json(path)?;
        file.roles = file.roles.or(Roles::implied_by_target(&file.record));
        Ok(file)
    }

    /// For a record that comes without its file, as those in a manifest do.
    pub fn of_record(record: TargetRecord) -> Self {
        Self { roles: Roles::implied_by_target(&record), opencl: None, record }
    }

    pub fn asset(&self, role: Role) -> Option<&Asset> {
        self.roles.find(role, &self.record.assets)
    }
}

/// Reads a record or a manifest, refusing a format that is newer than this Slipway.
pub fn read_json<T: DeserializeOwned>(path: &Utf8Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let text = files::read_text(path, MAX_RECORD_BYTES)?;
    let damaged = || format!("`{path}` is not a valid record; delete it and build that target again");
    let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
    ensure!(format <= FORMAT, "`{path}` has format {format}, but this Slipway reads up to {FORMAT}; update Slipway");
    serde_json::from_str(&text).with_context(damaged)
}

pub(super) fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::util::{digest::Sha256, files::Scratch};

    /// A record as the first Slipway wrote it.
    const FIRST: &str = include_str!("../../../tests/format-1/hello-1.1.0-linux-x86_64.target.json");

    fn with_assets(names: &[&str]) -> Value {
        let mut record: Value = serde_json::from_str(FIRST).unwrap();
        record["assets"] =
            names.iter().map(|name| json!({ "name": name, "sha256": Sha256::of(name), "size": 1 })).collect();
        record
    }

    fn read(record: &Value) -> TargetFile {
        let scratch = Scratch::new().unwrap();
        let path = scratch.path().join("a.target.json");
        files::write(&path, record.to_string()).unwrap();
        TargetFile::read(&path).unwrap()
    }

    #[test]
    fn a_record_that_states_no_roles_keeps_its_meaning() {
        let file = read(&with_assets(&["my-symbols.lib-1-linux.tgz", "manual.pdf", "a-1-linux-symbols.tgz"]));
        assert_eq!(file.asset(Role::Archive).unwrap().name, "my-symbols.lib-1-linux.tgz");
        assert_eq!(file.asset(Role::Symbols).unwrap().name, "a-1-linux-symbols.tgz");
        assert_eq!(file.opencl, None);
    }

    #[test]
    fn a_stated_role_counts_whatever_the_name() {
        let mut record = with_assets(&["a.tgz", "a-symbols.tgz", "dwarf.tgz"]);
        record["roles"] = json!({ "a.tgz": "archive", "a-symbols.tgz": "from-the-future", "dwarf.tgz": "symbols" });
        record["opencl"] = true.into();
        let file = read(&record);
        assert_eq!(file.asset(Role::Symbols).unwrap().name, "dwarf.tgz");
        assert_eq!(file.asset(Role::Other).unwrap().name, "a-symbols.tgz");
        assert_eq!(file.opencl, Some(true));
    }

    #[test]
    fn the_added_keys_are_in_the_file_and_not_in_the_record() {
        let mut file = TargetFile::of_record(serde_json::from_str(FIRST).unwrap());
        file.opencl = Some(true);
        let written = serde_json::to_value(&file).unwrap();
        assert_eq!(written["roles"]["hello-1.1.0-linux-x86_64.tgz"], "archive");
        assert_eq!(written["opencl"], true);

        let record: TargetRecord = serde_json::from_value(written).unwrap();
        assert_eq!(String::from_utf8(to_json(&record).unwrap()).unwrap(), FIRST.replace("\r\n", "\n"));
    }
}
