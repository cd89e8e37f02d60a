//! How the files on disk compare with what Slipway remembers of a tree.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::Result;
use rayon::prelude::*;

use super::{
    content::Fingerprint,
    edits::is_litter,
    index::Stamp,
    state::{Holdings, State},
    walk::{Found, Step, walk},
};

/// Hashing this many files again costs less than writing the index.
const STALE_STAMPS: usize = 64;

pub struct Survey {
    held: Holdings,
    /// The files that hold what the source does, under a new stamp.
    touched: Vec<Found>,
}

impl State {
    /// What is on disk, at each path that is in the ledger or differs from the source.
    pub fn survey(&mut self) -> Result<Holdings> {
        Survey::take(self)?.record(self)
    }
}

impl Survey {
    /// Reads only the files whose stamps have changed.
    pub fn take(state: &State) -> Result<Self> {
        let (root, index, ledger) = (state.root(), &state.index, &state.ledger.files);
        let is_present: Vec<AtomicBool> = index.places().map(|_| AtomicBool::new(false)).collect();
        let mut stamped = HashMap::with_capacity(is_present.len());
        stamped.extend(index.places().filter_map(|place| Some((index.stamp(place)?, place))));
        let is_suspect = |found: &Found| {
            let unchanged = Stamp::of(found).and_then(|stamp| stamped.get(&stamp).copied());
            match unchanged.or_else(|| index.find(&found.path)) {
                Some(place) => {
                    is_present[place].store(true, Relaxed);
                    unchanged.is_none()
                }
                None => ledger.contains_key(&found.path) || !is_litter(&root, found),
            }
        };
        let suspects = walk(&root, &|found| match found.usual_step() {
            Step::Keep if !is_suspect(found) => Step::Skip,
            step => step,
        })?;
        let read = |found: Found| Ok((Fingerprint::of_path(&root.join(&found.path))?, found));
        let suspects: Vec<(Fingerprint, Found)> = suspects.into_par_iter().map(read).collect::<Result<_>>()?;

        let mut held: Holdings = ledger.keys().map(|path| (path.clone(), state.pristine(path))).collect();
        let missing = index.places().filter(|place| !is_present[*place].load(Relaxed));
        held.extend(missing.map(|place| (index.path(place).to_owned(), None)));
        let mut touched = Vec::new();
        for (print, found) in suspects {
            if state.pristine(&found.path).as_ref() == Some(&print) {
                touched.push(found);
            } else {
                held.insert(found.path, Some(print));
            }
        }
        Ok(Self { held, touched })
    }

    /// Notes the new stamps, and returns what is on disk.
    pub fn record(self, state: &mut State) -> Result<Holdings> {
        state.stamp(&self.touched);
        if self.touched.len() > STALE_STAMPS {
            state.save_index()?;
        }
        Ok(self.held)
    }
}
