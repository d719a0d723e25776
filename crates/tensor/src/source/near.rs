//! Local copies of distant bytes that are to be read more than once.

use std::env;
use std::io::{self, Write};

use super::{Options, Region, Stretch};
use crate::{Error, ErrorKind, Result};

/// Fewer bytes than this are not worth a file, and a distant source is likely to have them cached.
const LEAST: u64 = 128 << 10;
const STEP: u64 = 1 << 20;

impl Region {
    /// Whether `len` bytes out of this region are worth a [local copy](Self::copied_near).
    pub(crate) fn is_worth_a_copy(&self, len: u64) -> bool {
        len >= LEAST && self.is_distant()
    }

    /// The same bytes, all of which the first read fetches into a file with no name.
    pub(crate) fn copied_near(self) -> Region {
        Region::lazy(self.len(), move || self.fetch_to_file())
    }

    fn fetch_to_file(&self) -> Result<Region> {
        let (mut file, mut scratch) = (tempfile::tempfile().map_err(no_room)?, Vec::new());
        let mut copy = || {
            (0..self.len()).step_by(STEP as usize).try_for_each(|start| {
                let bytes =
                    self.view(start, STEP.min(self.len() - start) as usize, &mut scratch)?;
                file.write_all(bytes).map_err(no_room)
            })
        };
        match self.stretch(0..self.len()) {
            Some(Stretch { source, range }) => source.read_through(range, &mut copy)?,
            None => copy()?,
        }
        // No one else can reach the file, so it is always safe to map.
        Region::from_file(self.name(), file, &Options::default())
    }
}

fn no_room(cause: io::Error) -> Error {
    let folder = env::temp_dir();
    let text = format!("the temporary folder {} cannot be written: {cause}", folder.display());
    ErrorKind::Transfer(text).into()
}
