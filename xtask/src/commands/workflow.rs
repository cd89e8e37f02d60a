//! A build's result as GitHub Actions shows it: annotations and the job summary.

use std::io::Write;

use anyhow::Result;

use super::{Context, build};
use crate::pipeline::Summary;

pub fn report(summary: &Summary, cx: &Context) -> Result<()> {
    if std::env::var_os("GITHUB_ACTIONS").is_none() {
        return Ok(());
    }
    let row = |cells: [String; 5]| format!("| {} |\n", cells.map(|cell| cell_text(&cell)).join(" | "));
    let mut page =
        format!("### {}\n\n{}|---|---|---|---|---|\n", summary.release, row(build::HEADING.map(str::to_owned)));
    page.extend(build::rows(summary).map(row));
    for outcome in &summary.targets {
        let Some(error) = &outcome.error else { continue };
        let one_line = error.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        cx.console.line(&format!("::error title={} {}::{one_line}", outcome.name, outcome.state));
        // An indented block is text whatever it holds, which a fenced one is not.
        let block: String = error.split(['\n', '\r']).map(|line| format!("    {line}\n")).collect();
        page += &format!("\n#### {}\n\n{block}", cell_text(&outcome.name));
    }
    if let Some(file) = std::env::var_os("GITHUB_STEP_SUMMARY") {
        writeln!(fs_err::OpenOptions::new().create(true).append(true).open(file)?, "{page}")?;
    }
    Ok(())
}

fn cell_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' | '\r' => " ".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
