//! Types under 8 bits, to and from a byte for each element.

use crate::{ByteSource, DType, Error, Region, Result, Tensor, kernels};

impl Tensor {
    /// A tensor of a type under 8 bits, whose codes are the low bits of this `u8` tensor's elements.
    ///
    /// ```
    /// use tensorhold_tensor::{DType, Tensor};
    ///
    /// let nibbles = Tensor::from_vec(&[3], vec![0x01_u8, 0xff, 0x07])?.packed(DType::I4)?;
    /// assert_eq!(nibbles.to_bytes()?, [0xf1, 0x07][..]);
    /// assert_eq!(nibbles.to_vec::<i8>()?, [1, -1, 7]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn packed(&self, dtype: DType) -> Result<Self> {
        if self.dtype() != DType::U8 || dtype.packed_bits().is_none() {
            return Err(self.locate(Error::invalid_request(format_args!(
                "{} cannot be packed as {dtype}",
                self.dtype()
            ))));
        }
        Ok(self.computed(dtype, Packed { codes: self.region().clone(), dtype }))
    }

    /// The codes of a type under 8 bits, as `u8`.
    pub(crate) fn unpacked(&self) -> Self {
        self.computed(
            DType::U8,
            Unpacked { packed: self.region().clone(), dtype: self.dtype(), count: self.len() },
        )
    }
}

struct Packed {
    codes: Region,
    dtype: DType,
}

impl ByteSource for Packed {
    fn size(&self) -> u64 {
        self.dtype.size_of(self.codes.len() as usize) as u64
    }

    fn unit(&self) -> usize {
        self.dtype.block_bytes()
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let first = offset / self.unit() as u64 * self.dtype.block_len() as u64;
        let count = (out.len().div_ceil(self.unit()) * self.dtype.block_len())
            .min((self.codes.len() - first) as usize);
        kernels::pack(self.dtype, self.codes.view(first, count, &mut Vec::new())?, out);
        Ok(())
    }
}

struct Unpacked {
    packed: Region,
    dtype: DType,
    count: usize,
}

impl ByteSource for Unpacked {
    fn size(&self) -> u64 {
        self.count as u64
    }

    fn unit(&self) -> usize {
        self.dtype.block_len()
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let (start, len) = (self.dtype.size_of(offset as usize), self.dtype.size_of(out.len()));
        kernels::unpack(self.dtype, self.packed.view(start as u64, len, &mut Vec::new())?, out);
        Ok(())
    }
}
