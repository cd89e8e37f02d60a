//! The licences of the projects that are linked into a target's libraries.

use anyhow::Result;

use super::{Assembled, Inputs, rel};
use crate::{dist::Dependency, text};

pub const NOTICES: &str = "THIRD_PARTY_NOTICES.txt";

pub fn add(inputs: &Inputs<'_>, out: &mut Assembled) -> Result<()> {
    let mut linked: Vec<_> = inputs.linked.iter().collect();
    linked.sort();
    linked.dedup_by_key(|linked| &linked.repository);
    if linked.is_empty() {
        return Ok(());
    }
    let mut notices = format!("{} contains code from the projects below.\n", inputs.plan.name);
    let mut unlicensed = Vec::new();
    for project in linked {
        let name = project.repository.trim_start_matches('@');
        let license = inputs.plan.packaging.licenses.get(name).cloned();
        let title = license.as_ref().map_or(name.to_owned(), |license| format!("{name} ({license})"));
        notices += &format!("\n{0}\n{title}\n{0}\n", "=".repeat(79));
        for license in &project.licenses {
            notices += &format!("\n{}\n", license.replace("\r\n", "\n").trim_end());
        }
        if project.licenses.is_empty() {
            notices += "\nIts source has no licence file at its top.\n";
            unlicensed.extend(license.is_none().then_some(name));
        }
        out.dependencies.push(Dependency { name: name.to_owned(), license });
    }
    if !unlicensed.is_empty() {
        out.warnings.push(format!(
            "no licence file was found for {}; state the licence in `package.licenses`",
            text::list(unlicensed)
        ));
    }
    out.entries.add_bytes(rel(NOTICES)?, notices.into_bytes())
}
