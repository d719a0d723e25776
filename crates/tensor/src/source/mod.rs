//! Where bytes come from.

mod crc;
mod file;
mod folder;
mod input;
mod local;
mod near;
mod placeholder;
mod reader;
mod region;
mod runs;
mod stretch;
mod window;

pub use crc::Crc;
pub use folder::{Entry, Folder, normalize_path};
pub use input::{Input, Options};
pub use local::LocalFolder;
pub use placeholder::Placeholder;
pub use reader::RegionReader;
pub use region::Region;
pub use runs::{MergedRuns, merged_runs};
pub(crate) use stretch::{Stretch, for_each_in_stretches};
pub use window::Window;

use std::ops::Range;

use crate::Result;

/// Runs that lie closer than this are cheaper to read together, with what lies between them.
const NEAR: u64 = 4 << 10;

/// Bytes that are not in memory, but can be read or computed by position.
///
/// ```
/// use tensorhold_tensor::{ByteSource, Region, Result};
///
/// struct Counting;
///
/// impl ByteSource for Counting {
///     fn size(&self) -> u64 {
///         256
///     }
///
///     fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
///         out.iter_mut().zip(offset..).for_each(|(byte, value)| *byte = value as u8);
///         Ok(())
///     }
/// }
///
/// let region = Region::new("counting", Counting);
/// assert_eq!(region.slice(10, 3)?.to_bytes()?, [10, 11, 12][..]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub trait ByteSource: Send + Sync + 'static {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Fills `out` from `offset` on. The range is in bounds and not empty.
    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()>;

    /// Every read that the source gets starts at a multiple of this, and ends at one or at the
    /// source's end.
    fn unit(&self) -> usize {
        1
    }

    /// Whether it is decoded from its start on, so that threads gain nothing by sharing it.
    fn is_stream(&self) -> bool {
        false
    }

    /// Whether each read is a request to another machine, so that reads should be few and long.
    fn is_distant(&self) -> bool {
        false
    }

    /// Does `work`, which reads most of `range` on this thread, from front to back. A distant source
    /// can serve all those reads from one request.
    fn read_through(&self, _range: Range<u64>, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        work()
    }

    /// Fills `out` with the `run_len` bytes at each of `starts`, one after another.
    fn read_runs(&self, starts: &[u64], run_len: usize, out: &mut [u8]) -> Result<()> {
        let mut window = Vec::new();
        for mut runs in merged_runs(starts, run_len, NEAR, out) {
            self.read_at(runs.start(), runs.buffer(&mut window))?;
            runs.scatter(&window);
        }
        Ok(())
    }
}
