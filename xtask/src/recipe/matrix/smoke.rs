//! A target's `smoke` key: the test that `build` runs on its libraries.

use std::{fmt, num::NonZeroU16, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// The tests that follow this one, where the key is a list.
    #[serde(skip)]
    others: Vec<SmokeTest>,
}

/// The `smoke` key is one test or a list of them. The first holds the others.
pub(crate) mod one_or_many {
    use std::fmt;

    use serde::{
        Deserialize, Deserializer, Serialize, Serializer,
        de::{
            self,
            value::{MapAccessDeserializer, SeqAccessDeserializer},
        },
    };

    use super::SmokeTest;

    pub fn serialize<S: Serializer>(key: &Option<SmokeTest>, serializer: S) -> Result<S::Ok, S::Error> {
        match key {
            Some(first) if !first.others.is_empty() => serializer.collect_seq(first.all()),
            _ => key.serialize(serializer),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<SmokeTest>, D::Error> {
        deserializer.deserialize_any(Either)
    }

    struct Either;

    impl<'de> de::Visitor<'de> for Either {
        type Value = Option<SmokeTest>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a test, such as `{ model: a.tflite }`, or a list of tests")
        }

        fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<Self::Value, A::Error> {
            SmokeTest::deserialize(MapAccessDeserializer::new(keys)).map(Some)
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
            let mut tests = Vec::<SmokeTest>::deserialize(SeqAccessDeserializer::new(items))?.into_iter();
            Ok(tests.next().map(|first| SmokeTest { others: tests.collect(), ..first }))
        }
    }
}

impl SmokeTest {
    /// This test, and those that follow it in its list.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.others)
    }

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
    pub(crate) fn is_exceeded_by_ratio(self, ratio: f64) -> bool {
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
