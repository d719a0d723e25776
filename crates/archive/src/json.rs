//! The small JSON files that describe a model's other files.

use serde::de::DeserializeOwned;
use tensorhold_tensor::{Error, Limits, Placeholder, Region, Result};

/// Parses a JSON file that is within [`Limits::max_header_bytes`].
///
/// ```
/// let sizes: Vec<u32> = tensorhold_archive::read_json(&b"[2, 3]".to_vec().into(), &Default::default())?;
/// assert_eq!(sizes, [2, 3]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn read_json<T: DeserializeOwned>(file: &Region, limits: &Limits) -> Result<T> {
    Placeholder::refuse(file)?;
    limits.check_header("a JSON file", file.len())?;
    serde_json::from_slice(without_bom(&file.to_bytes()?))
        .map_err(|error| Error::malformed(format_args!("the JSON is not as expected: {error}")))
}

pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}
