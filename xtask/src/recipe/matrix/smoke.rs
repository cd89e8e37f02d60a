//! A target's `smoke` key: the test that `build` runs on its libraries.

use std::{fmt, num::NonZeroU16, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::util::keywords::written_as_text;

/// A TensorFlow Lite model to run where the host can load the library. Paths are relative to the matrix.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SmokeTest {
    /// A .tflite file.
    pub model: String,
    /// A CSV of `path,label` rows to classify. Without it, the model runs once on a fixed pattern.
    pub images: Option<String>,
    /// The names of the model's classes, one a line.
    pub labels: Option<String>,
    /// Subtracted from each pixel.
    pub mean: Option<f32>,
    /// Divides each pixel, after `mean`.
    pub std: Option<f32>,
    /// The build fails below this share of right answers.
    pub min_accuracy: Option<Share>,
    /// `xnnpack`, or the path of a delegate's own library.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegate: Option<String>,
    /// Default: the library's own, which is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<NonZeroU16>,
    /// The build fails if the model runs this much slower than on the last release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_slowdown: Option<Share>,
    /// The build fails if a library is this much larger than in the last release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_growth: Option<Share>,
}

/// Stored records hold a hash of the key in this form: null, one test, or a list of several.
pub fn serialize_tests<S: Serializer>(tests: &[SmokeTest], serializer: S) -> Result<S::Ok, S::Error> {
    if tests.len() > 1 { tests.serialize(serializer) } else { tests.first().serialize(serializer) }
}

impl SmokeTest {
    /// The files that it names.
    pub fn files(&self) -> Vec<&str> {
        [Some(&self.model), self.images.as_ref(), self.labels.as_ref()]
            .into_iter()
            .flatten()
            .map(|file| &**file)
            .collect()
    }
}

/// A part of the whole, written `0.9` or `90%`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share(f64);

impl Share {
    /// Whether `ratio`, of new over old, is more than this much above 1.
    pub fn is_exceeded_by_ratio(self, ratio: f64) -> bool {
        ratio > 1.0 + self.0 + 1e-9
    }

    pub fn is_reached_by(self, share: f64) -> bool {
        // 70% and 7 / 10 may differ in their last bit.
        share >= self.0 - 1e-9
    }
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
        match number.trim().parse::<f64>() {
            Ok(part) if (0.0..=whole).contains(&part) => Ok(Self(part / whole)),
            _ => Err(format!("`{text}` is not a share; write a number from 0 to 1, or a percentage such as 90%")),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", (self.0 * 100.0) as f32)
    }
}

written_as_text!(Share, "a number from 0 to 1, or a percentage");
