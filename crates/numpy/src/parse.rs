//! Reading the header of a `.npy` file.

use tensorhold_tensor::{Error, Region, Result, checked_shape};

use crate::header::MAGIC;

/// NumPy itself refuses a header past 10,000 bytes, unless it is told to trust the file.
const LONGEST: u64 = 1 << 20;

pub(crate) struct Header {
    /// A type string such as `<f4`; `None` for a record type, which is a list.
    pub descr: Option<String>,
    pub is_fortran_order: bool,
    pub shape: Vec<usize>,
    /// Where the data starts.
    pub len: u64,
}

impl Header {
    pub fn read(file: &Region) -> Result<Self> {
        // Nearly every header is this long or less, so a compressed one is inflated only once.
        let head = file.head(256).to_bytes()?;
        let (start, text_len) = match head.strip_prefix(MAGIC) {
            Some(&[1, _, a, b, ..]) => (10, u32::from_le_bytes([a, b, 0, 0])),
            Some(&[2 | 3, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d])),
            Some(&[version @ (0 | 4..), ..]) => {
                return Err(Error::unsupported(format_args!(".npy version {version} is not read")));
            }
            Some(_) => return Err(Error::truncated(12, file.len())),
            None => {
                return Err(Error::malformed(
                    "it does not start with the signature of a .npy file",
                ));
            }
        };
        let len = start as u64 + u64::from(text_len);
        let whole = file.slice(0, len)?;
        if len > LONGEST {
            return Err(Error::unsupported(format_args!(
                "a header of {len} bytes exceeds the limit of {LONGEST}"
            )));
        }
        let bytes =
            if len <= head.len() as u64 { head.slice(..len as usize) } else { whole.to_bytes()? };
        let text = String::from_utf8_lossy(&bytes[start..]);
        let (descr, is_fortran_order, dims) =
            fields(&text).ok_or_else(|| Error::malformed("the header is not valid"))?;
        Ok(Self {
            descr: descr.map(String::from),
            is_fortran_order,
            shape: checked_shape(&dims)?,
            len,
        })
    }
}

/// The three values of the header's Python dict. A parser for all literals would recurse on a
/// record type's brackets, and take far longer than reading a small array does.
fn fields(text: &str) -> Option<(Option<&str>, bool, Vec<i64>)> {
    const QUOTES: [char; 2] = ['\'', '"'];
    let value = |key: &str| {
        let after_key =
            |(at, _)| text[at + key.len()..].strip_prefix(QUOTES)?.trim_start().strip_prefix(':');
        Some(text.match_indices(key).find_map(after_key)?.trim_start())
    };
    let descr = value("descr")?.strip_prefix(QUOTES).and_then(|rest| rest.split(QUOTES).next());
    let is_fortran_order = match value("fortran_order")? {
        order if order.starts_with("True") => true,
        order => order.strip_prefix("False").map(|_| false)?,
    };
    let dims =
        value("shape")?.strip_prefix('(')?.split_once(')')?.0.split_terminator(',').map(str::trim);
    // Python 2 wrote an `L` after a long integer.
    let dims = dims
        .filter(|dim| !dim.is_empty())
        .map(|dim| dim.trim_end_matches('L').parse().ok())
        .collect::<Option<_>>()?;
    Some((descr, is_fortran_order, dims))
}
