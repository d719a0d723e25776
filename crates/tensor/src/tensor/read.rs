//! Getting at a tensor's elements.

use std::io::Write;
use std::ops::Range;

use bytes::Bytes;
use half::{bf16, f16};

use super::{Tensor, row_major_strides};
use crate::element::check_converts;
use crate::{Class, Element, Error, Overflow, Result, decode_bytes, load, load_all};

/// The elements that one thread takes at a time: a whole number of blocks of every type.
pub(crate) const PIECE_LEN: usize = 1 << 19;

/// Elements that are borrowed where they lie; made by [`Tensor::as_strided`].
#[derive(Clone, Debug, PartialEq)]
pub struct StridedSlice<'a, T> {
    /// From the tensor's first element to its furthest.
    pub data: &'a [T],
    /// How many elements apart the neighbours along each axis are.
    pub strides: Vec<usize>,
}

impl Tensor {
    /// The canonical bytes, if they lie in memory or in a map just so.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        self.bytes.as_slice()
    }

    /// The elements, if they are of type `T` and lie contiguous and aligned in memory or in a map.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        self.borrow(self.as_bytes()?)
    }

    /// As [`as_slice`](Self::as_slice), for a strided view too.
    ///
    /// ```
    /// let matrix = tensorhold_tensor::Tensor::from_vec(&[2, 3], vec![0.0_f32; 6])?;
    /// let transposed = matrix.permute(&[1, 0])?;
    /// assert!(transposed.as_slice::<f32>().is_none());
    /// assert_eq!(transposed.as_strided::<f32>().unwrap().strides, [1, 3]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn as_strided<T: Element>(&self) -> Option<StridedSlice<'_, T>> {
        let (storage, strides) = match &self.view {
            Some(view) => (&view.storage, view.strides.to_vec()),
            None => (&self.bytes, row_major_strides(&self.shape)),
        };
        Some(StridedSlice { data: self.borrow(storage.as_slice()?)?, strides })
    }

    fn borrow<'a, T: Element>(&self, bytes: &'a [u8]) -> Option<&'a [T]> {
        match bytes {
            _ if self.dtype != T::DTYPE => None,
            [] => Some(&[]),
            _ => bytemuck::try_cast_slice(bytes).ok(),
        }
    }

    /// The canonical bytes: shared if they lie in memory or in a map just so, else put together.
    pub fn to_bytes(&self) -> Result<Bytes> {
        self.bytes.to_bytes().map_err(|error| self.locate(error))
    }

    /// Writes the canonical bytes, a piece at a time.
    pub fn write_to(&self, mut out: impl Write) -> Result<()> {
        const PIECE: u64 = 2 << 20;
        let mut scratch = Vec::new();
        // One read even of no bytes, so that an unreadable tensor never passes for an empty one.
        for start in (0..self.byte_len().max(1)).step_by(PIECE as usize) {
            let piece =
                self.bytes.view(start, PIECE.min(self.byte_len() - start) as usize, &mut scratch);
            out.write_all(piece.map_err(|error| self.locate(error))?)?;
        }
        Ok(())
    }

    /// Fills `out` with the elements from `start` on, in row-major order, converted to `T`.
    ///
    /// Only their bytes are read. A large range is shared among threads.
    pub fn read_into<T: Element>(&self, start: usize, out: &mut [T]) -> Result<()> {
        self.check_read::<T>(start, out.len())?;
        let bytes = size_of_val(out) as u64;
        let pieces = out.chunks_mut(PIECE_LEN).enumerate();
        self.threads().for_each(pieces, bytes, |(index, piece)| {
            self.read_piece(start + index * PIECE_LEN, piece)
        })
    }

    /// The elements in `range`: borrowed if [`as_slice`](Self::as_slice) allows, else read into `scratch`.
    pub fn view<'a, T: Element>(
        &'a self,
        range: Range<usize>,
        scratch: &'a mut Vec<T>,
    ) -> Result<&'a [T]> {
        self.check_read::<T>(range.start, range.len())?;
        if let Some(values) = self.as_slice() {
            return Ok(&values[range.start..][..range.len()]);
        }
        if scratch.len() < range.len() {
            *scratch = load::zeroed(range.len() as u64).map_err(|error| self.locate(error))?;
        }
        self.read_into(range.start, &mut scratch[..range.len()])?;
        Ok(&scratch[..range.len()])
    }

    /// All elements as `T`. See [`Element`] for what converts to what.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        Ok(load_all(&[self])?.swap_remove(0))
    }

    /// As [`to_vec`](Self::to_vec), but a finite value that would become infinite is an error, and
    /// so is an integer that would be rounded.
    ///
    /// ```
    /// use tensorhold_tensor::{Tensor, bf16};
    ///
    /// let positions = Tensor::from_vec(&[2], vec![256_i64, 257])?;
    /// assert_eq!(positions.to_vec_strict::<f32>()?, [256.0, 257.0]);
    /// assert!(positions.to_vec_strict::<bf16>().is_err());
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn to_vec_strict<T: Element>(&self) -> Result<Vec<T>> {
        if !T::DTYPE.is_float() {
            return self.to_vec();
        }
        let values = self.cast(T::DTYPE, Overflow::Refuse)?.to_vec()?;
        // Every float type holds every integer of one byte.
        match self.dtype.class() {
            Class::Signed if self.dtype.block_bytes() > 1 => self.check_exact::<i64, T>(&values)?,
            Class::Unsigned if self.dtype.block_bytes() > 1 => {
                self.check_exact::<u64, T>(&values)?
            }
            _ => (),
        }
        Ok(values)
    }

    fn check_exact<I: Element + Into<i128>, T: Element>(&self, rounded: &[T]) -> Result<()> {
        let mut scratch = Vec::new();
        for (start, piece) in (0..).step_by(PIECE_LEN).zip(rounded.chunks(PIECE_LEN)) {
            let rounded =
                decode_bytes::<f64>(T::DTYPE, &[piece.len()], bytemuck::cast_slice(piece))?;
            let stored = self.view::<I>(start..start + piece.len(), &mut scratch)?;
            let mut pairs = stored.iter().map(|&it| it.into()).zip(rounded);
            if let Some((integer, _)) = pairs.find(|&(integer, float)| integer != float as i128) {
                return Err(self.locate(Error::invalid_request(format_args!(
                    "the integer {integer} has no exact value in {}",
                    T::DTYPE
                ))));
            }
        }
        Ok(())
    }

    /// All elements of a real-valued tensor as `f32`.
    pub fn to_f32(&self) -> Result<Vec<f32>> {
        self.to_vec()
    }

    /// All elements of a real-valued tensor as `f64`.
    pub fn to_f64(&self) -> Result<Vec<f64>> {
        self.to_vec()
    }

    /// All elements of a real-valued tensor as [`f16`](struct@f16).
    pub fn to_f16(&self) -> Result<Vec<f16>> {
        self.to_vec()
    }

    /// All elements of a real-valued tensor as [`bf16`].
    pub fn to_bf16(&self) -> Result<Vec<bf16>> {
        self.to_vec()
    }

    /// Everything that can be known to fail before a read.
    pub(crate) fn check_read<T: Element>(&self, start: usize, len: usize) -> Result<()> {
        let error = if let Some(fault) = self.bytes.fault() {
            fault.clone()
        } else if let Err(error) = check_converts(self.dtype, T::DTYPE) {
            error
        } else if start.checked_add(len).is_none_or(|end| end > self.len()) {
            Error::invalid_request(format_args!(
                "{len} elements from {start} on are past the end, {}",
                self.len()
            ))
        } else {
            return Ok(());
        };
        Err(self.locate(error))
    }

    /// The most elements to ask the source for at once.
    fn piece_len(&self) -> usize {
        if self.bytes.is_distant() { 8 * PIECE_LEN } else { PIECE_LEN }
    }

    /// Reads a checked range on this thread.
    pub(crate) fn read_piece<T: Element>(&self, start: usize, out: &mut [T]) -> Result<()> {
        self.decode(start, out).map_err(|error| self.locate(error))
    }

    /// As [`read_piece`](Self::read_piece), for a layout that is itself part of a named tensor.
    pub(crate) fn decode<T: Element>(&self, mut start: usize, mut out: &mut [T]) -> Result<()> {
        if self.dtype == T::DTYPE {
            return self
                .bytes
                .read_at((start * size_of::<T>()) as u64, bytemuck::cast_slice_mut(out));
        }
        let block = self.dtype.block_len();
        let mut scratch = Vec::new();
        let mut decode_blocks = |start: usize, out: &mut [T]| {
            let (offset, len) = (self.dtype.size_of(start), self.dtype.size_of(out.len()));
            T::decode(self.dtype, self.bytes.view(offset as u64, len, &mut scratch)?, out)
        };
        while !out.is_empty() {
            let skip = start % block;
            let mut done = (out.len() / block * block).min(self.piece_len());
            if skip == 0 && done > 0 {
                decode_blocks(start, &mut out[..done])?;
            } else {
                let mut whole = vec![T::zeroed(); block.min(self.len() - (start - skip))];
                decode_blocks(start - skip, &mut whole)?;
                done = out.len().min(whole.len() - skip);
                out[..done].copy_from_slice(&whole[skip..][..done]);
            }
            start += done;
            out = &mut out[done..];
        }
        Ok(())
    }
}
