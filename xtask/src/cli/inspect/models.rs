//! What `inspect` says of a TensorFlow Lite model.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8Path;
use serde::Serialize;

use crate::{
    check::audit::printable,
    cli::console::table,
    formats::tflite::{self, Operator},
    util::text::count,
};

#[derive(Serialize)]
pub struct Model<'a> {
    path: &'a Utf8Path,
    operators: BTreeSet<Operator>,
}

impl<'a> Model<'a> {
    /// By its content, or by its name, so that a damaged one is reported as a model.
    pub fn is_at(path: &Utf8Path) -> bool {
        let is_named_so = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tflite"));
        path.is_file() && (is_named_so || tflite::ensure_model(path).is_ok())
    }

    pub fn read(path: &'a Utf8Path) -> Result<Self> {
        Ok(Self { path, operators: tflite::operators_of(path)? })
    }

    pub fn text(&self) -> String {
        let row = |it: &Operator| [printable(&it.name), it.version.to_string(), it.kind.to_string()];
        let rows = table(["OPERATOR", "VERSION", "KIND"], self.operators.iter().map(row));
        format!("{}: a TensorFlow Lite model with {}\n{rows}", self.path, count(self.operators.len(), "operator"))
    }
}
