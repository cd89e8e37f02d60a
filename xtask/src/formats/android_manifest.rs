//! An AAR's `AndroidManifest.xml`: read, merged and written.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use super::archive::{Content, Entries, rel};

pub const FILE: &str = "AndroidManifest.xml";
pub const ANDROID: &str = "http://schemas.android.com/apk/res/android";
/// From Android 12 an app can open a vendor's library only if it names it. These are the vendors' names.
pub const OPENCL: [&str; 3] = ["libOpenCL.so", "libOpenCL-car.so", "libOpenCL-pixel.so"];
const NOT_XML: &str = "its AndroidManifest.xml cannot be read as XML";
/// A zip that has no entries.
const EMPTY_JAR: [u8; 22] = *b"PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

#[derive(Debug, Clone, Default)]
pub struct Manifest {
    pub package: Option<String>,
    pub min_sdk: Option<u32>,
    pub opencl: bool,
    /// Without it, Gradle takes the minimum for the target, and may add permissions that old apps had.
    target_sdk: Option<u32>,
    namespaces: BTreeMap<String, String>,
    /// The text of the elements in `<manifest>` that no other field covers.
    manifest_children: BTreeSet<String>,
    /// The same for `<application>`.
    application_children: BTreeSet<String>,
    /// The text of each attribute of `<application>`, by its name.
    application_attributes: BTreeMap<String, String>,
}

impl Manifest {
    pub fn of_aar(aar: &Entries) -> Result<Self> {
        Self::of_text(&text_of(aar)?).context(NOT_XML)
    }

    pub fn of_text(text: &str) -> Result<Self, roxmltree::Error> {
        let document = parse(text)?;
        let root = document.root_element();
        let mut manifest = Self { package: root.attribute("package").map(str::to_owned), ..Self::default() };
        for namespace in root.descendants().flat_map(|node| node.namespaces()) {
            manifest.namespaces.extend(namespace.name().map(|name| (name.to_owned(), namespace.uri().to_owned())));
        }
        for element in root.children().filter(Node::is_element) {
            let level = |name| element.attribute((ANDROID, name)).and_then(|level: &str| level.parse().ok());
            match element.tag_name().name() {
                "uses-sdk" => {
                    manifest.min_sdk = level("minSdkVersion");
                    manifest.target_sdk = level("targetSdkVersion");
                }
                "application" => {
                    let (opencl, others): (Vec<_>, _) =
                        element.children().filter(Node::is_element).partition(is_opencl);
                    manifest.opencl |= !opencl.is_empty();
                    let written = element.attributes().map(|it| (&text[it.range_qname()], &text[it.range()]));
                    manifest.application_attributes.extend(written.map(|(name, all)| (name.into(), all.into())));
                    manifest.application_children.extend(others.iter().map(|node| text[node.range()].to_owned()));
                }
                _ => {
                    manifest.manifest_children.insert(text[element.range()].to_owned());
                }
            }
        }
        Ok(manifest)
    }

    pub fn merge(&mut self, other: Self) {
        self.package = self.package.take().or(other.package);
        self.min_sdk = self.min_sdk.max(other.min_sdk);
        self.target_sdk = self.target_sdk.max(other.target_sdk);
        self.opencl |= other.opencl;
        self.namespaces.extend(other.namespaces);
        self.manifest_children.extend(other.manifest_children);
        self.application_children.extend(other.application_children);
        for (name, attribute) in other.application_attributes {
            self.application_attributes.entry(name).or_insert(attribute);
        }
    }

    /// Adds the manifest to an AAR, and empty stand-ins for the other files that every AAR has.
    pub fn complete(&self, aar: &mut Entries) -> Result<()> {
        aar.replace(rel(FILE)?, self.to_xml())?;
        for (name, empty) in [("classes.jar", EMPTY_JAR.to_vec()), ("R.txt", Vec::new())] {
            if aar.get(name).is_none() {
                aar.add_bytes(rel(name)?, empty)?;
            }
        }
        Ok(())
    }

    fn to_xml(&self) -> Content {
        let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        let mut xml = format!("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<manifest xmlns:android=\"{ANDROID}\"");
        for (name, uri) in self.namespaces.iter().filter(|(name, _)| !matches!(name.as_str(), "android" | "xml")) {
            xml += &format!("\n    xmlns:{name}=\"{}\"", escape(uri));
        }
        if let Some(package) = &self.package {
            xml += &format!("\n    package=\"{}\"", escape(package));
        }
        xml += ">\n";
        if let Some(level) = self.min_sdk {
            let target = self.target_sdk.map(|target| format!(" android:targetSdkVersion=\"{}\"", target.max(level)));
            xml += &format!("    <uses-sdk android:minSdkVersion=\"{level}\"{} />\n", target.unwrap_or_default());
        }
        xml.extend(self.manifest_children.iter().map(|element| format!("    {element}\n")));
        let attributes: String = self.application_attributes.values().map(|text| format!(" {text}")).collect();
        xml += &format!("    <application{attributes}>\n");
        if self.opencl {
            for name in OPENCL {
                xml += &format!("        <uses-native-library android:name=\"{name}\" android:required=\"false\" />\n");
            }
        }
        xml.extend(self.application_children.iter().map(|element| format!("        {element}\n")));
        (xml + "    </application>\n</manifest>\n").into()
    }
}

/// Cuts the OpenCL entries out of an AAR's manifest, and leaves the rest as it is.
pub fn remove_opencl(aar: &mut Entries) -> Result<()> {
    let mut text = text_of(aar)?;
    let spans: Vec<_> =
        parse(&text).context(NOT_XML)?.descendants().filter(is_opencl).map(|node| node.range()).collect();
    // From the end, so that the earlier spans stay where they are.
    for span in spans.into_iter().rev() {
        text.replace_range(span, "");
    }
    aar.replace(rel(FILE)?, text.into())
}

pub fn parse(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    // The parser recurses, so this also bounds the nesting.
    Document::parse_with_options(text, roxmltree::ParsingOptions { nodes_limit: 4000, ..Default::default() })
}

fn text_of(aar: &Entries) -> Result<String> {
    let bytes = aar.get(FILE).with_context(|| format!("it has no {FILE}, so it is not an AAR"))?.read()?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn is_opencl(node: &Node<'_, '_>) -> bool {
    node.has_tag_name("uses-native-library")
        && node.attribute((ANDROID, "name")).is_some_and(|name| OPENCL.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_manifest_keeps_the_applications_attributes() {
        let with = |attributes| {
            let text = format!("<manifest xmlns:android='{ANDROID}'><application {attributes}/></manifest>");
            Manifest::of_text(&text).unwrap()
        };
        let mut merged = with("android:label='a &amp; b'");
        merged.merge(with("android:label='c' android:extractNativeLibs='true'"));
        let xml = String::from_utf8(merged.to_xml().read().unwrap()).unwrap();
        assert!(xml.contains("<application android:extractNativeLibs='true' android:label='a &amp; b'>"), "{xml}");
    }
}
