//! Adds to VS Code's launch.json, keeping its other entries, its comments and its layout.

use anyhow::{Context, Result};
use camino::Utf8Path;
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde_json::Value;

use crate::util::files;

const LARGEST_FILE: u64 = 4_000_000;

/// The file's text with these entries, each updating the one of the same name in all but its `kept` keys.
pub fn merged(file: &Utf8Path, configurations: &[Value], inputs: &[Value], kept: &[&str]) -> Result<String> {
    let (mut text, mut has_crlf) = (String::new(), false);
    if file.exists() {
        text = files::read_text(file, LARGEST_FILE)?;
        has_crlf = fs_err::read(file)?.contains(&b'\r');
    }
    let merged = merge(&text, configurations, inputs, kept)
        .with_context(|| format!("`{file}` is left as it is; fix it, or name another file with --launch-json"))?;
    Ok(if has_crlf { merged.replace('\n', "\r\n") } else { merged })
}

fn merge(text: &str, configurations: &[Value], inputs: &[Value], kept: &[&str]) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let top = root.object_value_or_create().context("it is not a JSON object")?;
    if top.get("version").is_none() {
        top.append("version", "0.2.0".into());
    }
    for (list, key, entries) in [("configurations", "name", configurations), ("inputs", "id", inputs)] {
        for entry in entries {
            let list = top.array_value_or_create(list).with_context(|| format!("its `{list}` is not a list"))?;
            let mut present = list.elements().into_iter().filter_map(|element| element.as_object());
            match present.find(|other| text_of(other, key).as_deref() == entry[key].as_str()) {
                Some(old) => update(&old, entry, kept),
                None => {
                    list.append(to_cst(entry));
                }
            }
        }
    }
    Ok(root.to_string())
}

/// Keys that the user added to one of Slipway's entries stay, with the comments between them.
fn update(old: &CstObject, entry: &Value, kept: &[&str]) {
    for (key, value) in entry.as_object().into_iter().flatten() {
        match old.get(key) {
            Some(_) if kept.contains(&key.as_str()) => {}
            Some(property) => property.set_value(to_cst(value)),
            None => {
                old.append(key, to_cst(value));
            }
        }
    }
}

fn text_of(object: &CstObject, key: &str) -> Option<String> {
    object.get(key)?.value()?.as_string_lit()?.decoded_value().ok()
}

/// The value in the type of the parser that keeps comments.
pub fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, item)| (key.clone(), to_cst(item))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_entry_is_updated_in_place_around_what_the_user_wrote() {
        let text = r#"{ "version": "0.2.0", "configurations": [{ "name": "a", /* mine */ "cwd": "x", "pid": 1 }] }"#;
        let merged = merge(text, &[json!({ "name": "a", "cwd": "y", "pid": 2 })], &[], &["cwd"]).unwrap();
        assert_eq!(merged, text.replace("\"pid\": 1", "\"pid\": 2"));
    }
}
