//! Local copies of distant bytes that are to be read more than once.

use std::io::Write;

use super::{Options, Region, Stretch};
use crate::{Result, ResultExt};

/// Fewer bytes than this are not worth a file, and a distant source is likely to have them cached.
const LEAST: u64 = 128 << 10;
const STEP: u64 = 1 << 20;

impl Region {
    /// The same bytes. If they are distant, the first read fetches them all into a file with no name.
    pub(crate) fn brought_near(&self) -> Region {
        if self.len() < LEAST || !self.is_distant() {
            return self.clone();
        }
        let distant = self.clone();
        Region::lazy(self.len(), move || distant.fetch_to_file())
    }

    fn fetch_to_file(&self) -> Result<Region> {
        const PLACE: &str = "a temporary file";
        let (mut file, mut scratch) = (tempfile::tempfile().in_member(PLACE)?, Vec::new());
        let mut copy = || {
            (0..self.len()).step_by(STEP as usize).try_for_each(|start| {
                let bytes =
                    self.view(start, STEP.min(self.len() - start) as usize, &mut scratch)?;
                file.write_all(bytes).in_member(PLACE)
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
