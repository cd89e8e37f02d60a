//! A build's result as GitHub Actions shows it: annotations and the job summary.

use anyhow::Result;

use super::{Context, build};
use crate::{ci::actions, markdown, pipeline::Summary};

pub fn report(summary: &Summary, cx: &Context) -> Result<()> {
    if !actions::is_running() {
        return Ok(());
    }
    let table = markdown::table(build::HEADING, build::rows(summary).map(|row| row.map(markdown::plain)));
    let mut page = format!("### {}\n\n{table}", summary.release);
    for outcome in &summary.targets {
        let Some(error) = &outcome.error else { continue };
        cx.console.line(&actions::annotation("error", &format!("{}: {error}", outcome.name)));
        // An indented block is text whatever it holds, which a fenced one is not.
        let block: String = error.split(['\n', '\r']).map(|line| format!("    {line}\n")).collect();
        page += &format!("\n#### {}\n\n{block}", markdown::plain(&*outcome.name));
    }
    actions::add_summary(&page)
}
