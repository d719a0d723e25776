//! The rule of the formats in which no two tensors share bytes.

use std::ops::Range;

use crate::{Error, Result};

/// Fails, naming both, if the bytes of two named tensors overlap.
///
/// ```
/// use tensorhold_tensor::check_disjoint;
///
/// assert!(check_disjoint([("b", 4..8), ("a", 0..4)]).is_ok());
/// assert!(check_disjoint([("b", 3..8), ("a", 0..4)]).is_err());
/// ```
pub fn check_disjoint<'a>(places: impl IntoIterator<Item = (&'a str, Range<u64>)>) -> Result<()> {
    let mut places: Vec<_> = places.into_iter().filter(|(_, place)| !place.is_empty()).collect();
    places.sort_by_key(|(_, place)| place.start);
    match places.windows(2).find(|pair| pair[1].1.start < pair[0].1.end) {
        Some([(first, _), (second, _)]) => {
            Err(Error::malformed(format_args!("its offsets overlap those of \"{first}\""))
                .in_tensor(second))
        }
        _ => Ok(()),
    }
}
