//! The `audit` rows.

use crate::measure::Row;

pub fn rows() -> Vec<Row> {
    Vec::new()
}
