//! A tensor in another float type, converted as it is read.

use std::marker::PhantomData;

use half::{bf16, f16};

use crate::{ByteSource, DType, Element, ErrorKind, Result, Tensor, kernels};

/// What a [cast](Tensor::cast) does with a finite value that is too large for its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overflow {
    /// Fail with [`ErrorKind::OutOfRange`].
    #[default]
    Refuse,
    /// Give the largest finite value of the same sign.
    Saturate,
    /// Give infinity, as IEEE 754 does.
    Infinity,
}

impl Tensor {
    /// This real-valued tensor as `f16`, `bf16`, `f32` or `f64`, rounded to nearest even on reading.
    ///
    /// ```
    /// use tensorhold_tensor::{DType, Overflow, Tensor};
    ///
    /// let large = Tensor::from_vec(&[1], vec![1e6_f32])?;
    /// assert_eq!(large.cast(DType::F16, Overflow::Saturate)?.to_f32()?, [65504.0]);
    /// assert!(large.cast(DType::F16, Overflow::Refuse)?.to_f32().is_err());
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn cast(&self, to: DType, overflow: Overflow) -> Result<Self> {
        match to {
            _ if to == self.dtype() => Ok(self.clone()),
            DType::F16 => self.cast_to::<f16>(overflow),
            DType::BF16 => self.cast_to::<bf16>(overflow),
            DType::F32 => self.cast_to::<f32>(overflow),
            DType::F64 => self.cast_to::<f64>(overflow),
            _ => Err(self.locate(ErrorKind::NotConvertible { from: self.dtype(), to }.into())),
        }
    }

    fn cast_to<T: Float>(&self, overflow: Overflow) -> Result<Self> {
        self.check_read::<T>(0, 0)?;
        Self::bytes_needed(T::DTYPE, self.shape()).map_err(|error| self.locate(error))?;
        let can_overflow =
            T::DTYPE == DType::F16 || self.dtype() == DType::F64 || T::DTYPE == DType::BF16;
        let overflow = if can_overflow { overflow } else { Overflow::Infinity };
        Ok(self.computed(T::DTYPE, Cast { tensor: self.clone(), overflow, to: PhantomData::<T> }))
    }
}

trait Float: Element {
    /// The lowest and the highest finite value.
    const RANGE: [Self; 2];
    fn is_infinite(self) -> bool;
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Float for $type {
            const RANGE: [Self; 2] = [Self::MIN, Self::MAX];

            #[inline(always)]
            fn is_infinite(self) -> bool {
                self.is_infinite()
            }
        }
    )*};
}

floats!(f16, bf16, f32, f64);

struct Cast<T> {
    tensor: Tensor,
    overflow: Overflow,
    to: PhantomData<T>,
}

impl<T: Float> Cast<T> {
    fn read(&self, start: usize, out: &mut [T]) -> Result<()> {
        self.tensor.decode(start, out)?;
        if self.overflow == Overflow::Infinity || !kernels::any(out, T::is_infinite) {
            return Ok(());
        }
        let mut exact = vec![0.0_f64; out.len()];
        self.tensor.decode(start, &mut exact)?;
        for (rounded, value) in
            out.iter_mut().zip(exact).filter(|(it, value)| it.is_infinite() && value.is_finite())
        {
            if self.overflow == Overflow::Refuse {
                return Err(ErrorKind::OutOfRange { value, to: T::DTYPE }.into());
            }
            *rounded = T::RANGE[usize::from(value > 0.0)];
        }
        Ok(())
    }
}

impl<T: Float> ByteSource for Cast<T> {
    fn size(&self) -> u64 {
        (self.tensor.len() * size_of::<T>()) as u64
    }

    fn unit(&self) -> usize {
        size_of::<T>()
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        /// Small enough that the check for overflow finds the values in the cache.
        const STEP: usize = 1 << 17;
        let mut aligned = Vec::new();
        for (index, bytes) in out.chunks_mut(STEP * size_of::<T>()).enumerate() {
            let start = offset as usize / size_of::<T>() + index * STEP;
            if let Ok(values) = bytemuck::try_cast_slice_mut(bytes) {
                self.read(start, values)?;
            } else {
                aligned.resize(bytes.len() / size_of::<T>(), T::zeroed());
                self.read(start, &mut aligned)?;
                bytes.copy_from_slice(bytemuck::cast_slice(&aligned));
            }
        }
        Ok(())
    }
}
