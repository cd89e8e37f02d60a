//! How long-running work reports its progress. Only `cli` prints, so everything else is given a [`Progress`].

pub trait Progress: Sync {
    /// A step has begun. Hidden by `-q`.
    fn step(&self, message: &str);
    /// Shown only with `-v`.
    fn detail(&self, message: &str);
    /// Always shown.
    fn warn(&self, message: &str);
    /// A bar that lasts until it is dropped.
    fn meter(&self, label: &str, unit: Unit) -> Box<dyn Meter>;
    /// The answer to a yes-or-no question. `None` where no one is at a terminal to give it.
    fn confirm(&self, _question: &str) -> Option<bool> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Items,
}

pub trait Meter: Send + Sync {
    fn set(&self, done: u64, total: Option<u64>);
}

/// Reports nothing.
pub struct Silent;

impl Progress for Silent {
    fn step(&self, _: &str) {}
    fn detail(&self, _: &str) {}
    fn warn(&self, _: &str) {}
    fn meter(&self, _: &str, _: Unit) -> Box<dyn Meter> {
        Box::new(Silent)
    }
}

impl Meter for Silent {
    fn set(&self, _: u64, _: Option<u64>) {}
}
