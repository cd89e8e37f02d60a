//! What each system provides, and since which version. The facts are in `data`, where each list names its source.

mod libraries;
mod symbols;
mod table;
mod versions;

pub use self::{libraries::*, symbols::*, versions::*};
