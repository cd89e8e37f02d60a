//! Changes values in a maintainer's JSON file, and leaves every other byte as it is.

use anyhow::{Context, Result};
use camino::Utf8Path;
use jsonc_parser::{
    ParseOptions,
    cst::{CstObject, CstRootNode},
};
use serde_json::Value;

use super::package_json::Keys;
use crate::{package::debug::launch_json::to_cst, util::files};

const MAX_BYTES: u64 = 16_000_000;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn read(file: &Utf8Path) -> Result<Keys> {
    serde_json::from_str(&files::read_text(file, MAX_BYTES)?)
        .with_context(|| format!("`{file}` is not a JSON object; correct it"))
}

/// The file's text with the `wanted` values. `None` if it has them already.
pub fn edited(file: &Utf8Path, wanted: &Keys) -> Result<Option<String>> {
    let present = read(file)?;
    if present == *wanted {
        return Ok(None);
    }
    let bytes = fs_err::read(file)?;
    // A file in UTF-16, which npm cannot read, becomes UTF-8.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    let text = with_values(&text, &present, wanted).with_context(|| format!("cannot edit `{file}`"))?;
    Ok(Some(format!("{mark}{text}")))
}

fn with_values(text: &str, present: &Keys, wanted: &Keys) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    set_values(&root.object_value().context("it is not a JSON object")?, present, wanted);
    Ok(root.to_string())
}

fn set_values(object: &CstObject, present: &Keys, wanted: &Keys) {
    for (key, value) in wanted.iter().filter(|(key, value)| present.get(*key) != Some(value)) {
        match (object.object_value(key), present.get(key), value, object.get(key)) {
            (Some(inner), Some(Value::Object(present)), Value::Object(wanted), _) => {
                set_values(&inner, present, wanted)
            }
            (.., Some(property)) => property.set_value(to_cst(value)),
            (.., None) => drop(object.append(key, to_cst(value))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_values_that_differ_are_rewritten() {
        let text = "{\r\n\t\"a\" : [1,2], \"b\": { \"c\":\"1\" , \"\\u0064\": 1.50 }\r\n}";
        let present: Keys = serde_json::from_str(text).unwrap();
        let mut wanted = present.clone();
        wanted["b"]["c"] = "2".into();
        assert_eq!(with_values(text, &present, &wanted).unwrap(), text.replace("\"1\"", "\"2\""));
    }
}
