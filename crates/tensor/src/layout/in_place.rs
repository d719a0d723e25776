//! Tensors whose stored bytes need a small change in each element.

use crate::{ByteSource, Class, DType, Error, Region, Result, Tensor, kernels};

impl Tensor {
    /// The tensor that these bytes are when they are big-endian. Each half of a complex number is swapped alone.
    ///
    /// ```
    /// use tensorhold_tensor::{DType, Tensor};
    ///
    /// let stored = Tensor::dense(DType::U16, &[1], vec![1, 0].into())?;
    /// assert_eq!(stored.byte_swapped()?.to_vec::<u16>()?, [256]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn byte_swapped(&self) -> Result<Self> {
        match self.dtype() {
            dtype if dtype.class() == Class::Quantized => self.cannot_be("big-endian"),
            dtype if dtype.block_len() > 1 || dtype.block_bytes() <= 1 => Ok(self.clone()),
            _ => Ok(self.changed(kernels::swap_bytes)),
        }
    }

    /// The tensor with the sign of each element changed.
    pub fn negated(&self) -> Result<Self> {
        use DType::*;
        match self.dtype().component() {
            F16 | BF16 | F32 | F64 | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 => {
                Ok(self.changed(kernels::negate))
            }
            _ => self.cannot_be("negated"),
        }
    }

    /// The complex conjugate. A real tensor is its own.
    pub fn conjugated(&self) -> Self {
        if self.dtype().class() == Class::Complex {
            self.changed(kernels::conjugate)
        } else {
            self.clone()
        }
    }

    fn changed(&self, change: fn(DType, &mut [u8])) -> Self {
        self.computed(
            self.dtype(),
            Changed { stored: self.region().clone(), dtype: self.dtype(), change },
        )
    }

    fn cannot_be(&self, what: &str) -> Result<Self> {
        Err(self
            .locate(Error::unsupported(format_args!("{} tensors cannot be {what}", self.dtype()))))
    }
}

struct Changed {
    stored: Region,
    dtype: DType,
    change: fn(DType, &mut [u8]),
}

impl ByteSource for Changed {
    fn size(&self) -> u64 {
        self.stored.len()
    }

    fn unit(&self) -> usize {
        self.dtype.block_bytes()
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        self.stored.read_at(offset, out)?;
        (self.change)(self.dtype, out);
        Ok(())
    }
}
