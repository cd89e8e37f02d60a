//! Files and folders: paths, text, whole-or-nothing writes, and locks.

mod batch;
mod clutter;
mod lock;
mod paths;
mod rel_path;
mod scratch;
mod text_file;
mod write;

pub use self::{
    batch::Batch,
    clutter::{is_clutter, is_personal},
    lock::Lock,
    paths::{absolute, plain, real},
    rel_path::{RelPath, link_stays_inside},
    scratch::Scratch,
    text_file::read_text,
    write::{UNFINISHED, move_into_place, remove, rename, write, write_with},
};
