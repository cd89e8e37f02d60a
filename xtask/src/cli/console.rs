//! The terminal: progress and messages on stderr, tables for stdout.

use std::{
    io::{IsTerminal, Write},
    sync::Mutex,
    time::{Duration, Instant},
};

use console::style;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::util::{
    progress::{Meter, Progress, Silent, Unit},
    text,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

pub struct Console {
    verbosity: Verbosity,
    bars: MultiProgress,
}

impl Console {
    pub fn new(verbosity: Verbosity) -> Self {
        Self { verbosity, bars: MultiProgress::new() }
    }

    pub fn error(&self, message: &str) {
        self.line(&format!("{} {message}", style("error:").for_stderr().red().bold()));
    }

    /// Writes to stderr, whatever the verbosity.
    pub fn line(&self, text: &str) {
        self.bars.suspend(|| to_stderr(text));
    }
}

fn to_stderr(text: &str) {
    // With stderr closed there is nobody to tell.
    let _ = writeln!(std::io::stderr(), "{text}");
}

impl Progress for Console {
    fn step(&self, message: &str) {
        if self.verbosity >= Verbosity::Normal {
            self.line(message);
        }
    }

    fn detail(&self, message: &str) {
        if self.verbosity == Verbosity::Verbose {
            self.line(&style(message).for_stderr().dim().to_string());
        }
    }

    fn warn(&self, message: &str) {
        self.line(&format!("{} {message}", style("warning:").for_stderr().yellow().bold()));
    }

    fn confirm(&self, question: &str) -> Option<bool> {
        if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
            return None;
        }
        let mut answer = String::new();
        self.bars
            .suspend(|| {
                write!(std::io::stderr(), "{question} [y/N] ").and_then(|()| std::io::stdin().read_line(&mut answer))
            })
            .ok()?;
        Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    fn meter(&self, label: &str, unit: Unit) -> Box<dyn Meter> {
        if self.verbosity == Verbosity::Quiet {
            return Box::new(Silent);
        }
        if !std::io::stderr().is_terminal() {
            return Box::new(LogMeter { label: label.to_owned(), unit, last: Mutex::new(Instant::now()) });
        }
        let template = match unit {
            Unit::Bytes => "{spinner} {msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes} {elapsed}",
            Unit::Items => "{spinner} {msg} {wide_bar} {pos}/{len} {elapsed}",
        };
        let look = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = self.bars.add(ProgressBar::no_length().with_style(look).with_message(label.to_owned()));
        bar.enable_steady_tick(Duration::from_millis(200));
        Box::new(Bar(bar))
    }
}

/// Clears itself when dropped.
struct Bar(ProgressBar);

impl Meter for Bar {
    fn set(&self, done: u64, total: Option<u64>) {
        if let Some(total) = total {
            self.0.set_length(total);
        }
        self.0.set_position(done);
    }
}

/// A meter for logs: a plain line now and then, so that an hour's build in CI shows life.
struct LogMeter {
    label: String,
    unit: Unit,
    last: Mutex<Instant>,
}

impl Meter for LogMeter {
    fn set(&self, done: u64, total: Option<u64>) {
        let Ok(mut last) = self.last.lock() else { return };
        if last.elapsed() >= Duration::from_secs(15) {
            *last = Instant::now();
            let show = |amount: u64| if self.unit == Unit::Bytes { text::size(amount) } else { amount.to_string() };
            to_stderr(&format!("{}: {} of {}", self.label, show(done), total.map_or("?".to_owned(), show)));
        }
    }
}

/// Lines up columns under a heading.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = std::iter::once(heading.map(str::to_owned)).chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|i| rows.iter().map(|row| console::measure_text_width(&row[i])).max().unwrap_or(0));
    let pad = |(cell, width): (&String, usize)| {
        console::pad_str(cell, width + 2, console::Alignment::Left, None).into_owned()
    };
    rows.iter().map(|row| row.iter().zip(widths).map(pad).collect::<String>().trim_end().to_owned() + "\n").collect()
}
