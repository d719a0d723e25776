//! Loading a pickle from a region, where nothing says how long it is.

use tensorhold_tensor::{Error, Limits, Region, Result};

use super::Pickle;
use super::machine::PickleError;

const FIRST_READ: u64 = 256 << 10;
/// Loaded values are larger than the opcodes that describe them.
const MEMORY_PER_HEADER_BYTE: u64 = 2;

impl Pickle {
    /// The pickle that starts at `offset`.
    pub fn read(file: &Region, offset: u64, limits: &Limits) -> Result<Pickle> {
        let rest = file.slice(offset, file.len().saturating_sub(offset))?;
        let most = limits.max_header_bytes;
        let memory =
            usize::try_from(most.saturating_mul(MEMORY_PER_HEADER_BYTE)).unwrap_or(usize::MAX);
        let mut len = if rest.as_slice().is_some() { most } else { FIRST_READ.min(most) };
        loop {
            match Pickle::load(&rest.head(len).to_bytes()?, memory) {
                Ok(pickle) => return Ok(pickle),
                Err(PickleError::CutShort) if len >= rest.len() => {
                    return Err(Error::malformed(PickleError::CutShort));
                }
                Err(PickleError::CutShort) if len < most => len = len.saturating_mul(4).min(most),
                Err(PickleError::CutShort | PickleError::TooLarge) => {
                    return Err(Error::limit("the pickle's size", most, "max_header_bytes"));
                }
                Err(error @ PickleError::Unsupported(_)) => return Err(Error::unsupported(error)),
                Err(error @ PickleError::Malformed { .. }) => return Err(Error::malformed(error)),
            }
        }
    }
}
