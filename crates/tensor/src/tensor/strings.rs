//! Tensors of byte strings.

use bytes::{Buf, Bytes};

use super::{Tensor, element_count};
use crate::{DType, Error, ErrorKind, Region, Result};

impl Tensor {
    /// A tensor of these strings, in row-major order.
    ///
    /// ```
    /// let words = tensorhold_tensor::Tensor::from_strings(&[2], ["yes", "no"])?;
    /// assert_eq!(words.to_strings()?, ["yes", "no"]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn from_strings(
        shape: &[usize],
        strings: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Self> {
        let (mut bytes, mut found) = (Vec::new(), 0);
        for string in strings {
            bytes.extend_from_slice(&(string.as_ref().len() as u64).to_le_bytes());
            bytes.extend_from_slice(string.as_ref());
            found += 1;
        }
        let needed = element_count(shape)? as u64;
        if found != needed {
            let (dtype, shape) = (DType::String, shape.to_vec());
            return Err(
                ErrorKind::SizeMismatch { dtype, shape, unit: "values", needed, found }.into()
            );
        }
        Self::strings(shape, bytes.into())
    }

    /// A tensor of strings from its canonical bytes: for each, its length as a `u64` and then its bytes.
    pub fn strings(shape: &[usize], bytes: Region) -> Result<Self> {
        let needed = (element_count(shape)? as u64).saturating_mul(8);
        if bytes.len() < needed {
            return Err(Error::truncated(needed, bytes.len()));
        }
        Ok(Self::unchecked(DType::String, shape, bytes))
    }

    /// The elements of a tensor of strings. They need not be UTF-8.
    pub fn to_strings(&self) -> Result<Vec<Bytes>> {
        self.split_strings().map_err(|error| self.locate(error))
    }

    pub(super) fn split_strings(&self) -> Result<Vec<Bytes>> {
        if self.dtype != DType::String {
            return Err(ErrorKind::NotConvertible { from: self.dtype, to: DType::String }.into());
        }
        let mut rest = self.bytes.to_bytes()?;
        let mut strings = Vec::new();
        let needed = (self.len() as u64).saturating_mul(size_of::<Bytes>() as u64);
        strings.try_reserve_exact(self.len()).map_err(|_| ErrorKind::OutOfMemory(needed))?;
        for _ in 0..self.len() {
            match rest.try_get_u64_le() {
                Ok(len) if len <= rest.len() as u64 => strings.push(rest.split_to(len as usize)),
                _ => return Err(Error::malformed("a string runs past the end of the data")),
            }
        }
        Ok(strings)
    }
}
