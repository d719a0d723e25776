//! From `TensorProto` to [`Tensor`].

use tensorhold_tensor::{ByteSource, Class, DType, Error, Region, Result, Tensor, Window};
use tensorhold_wire::{Encoding, Numbers, Span, Wire};

use crate::fields::tensor_proto::*;
use crate::{message, types};

/// The numbers of a longer message are found and counted only when they are read.
const SMALL: u64 = 4 << 10;
const LONGEST_VARINT: u64 = 10;

pub(crate) fn read(wire: &mut Wire, tensor: Span) -> Result<Tensor> {
    let (mut number, mut shape, mut content) = (0, Span::default(), Span::default());
    let mut rest = tensor;
    while let Some(field) = wire.next(&mut rest)? {
        match field.number {
            DTYPE => number = field.int()?,
            TENSOR_SHAPE => shape = field.span()?,
            TENSOR_CONTENT => content = field.span()?,
            _ => {}
        }
    }
    let shape = types::known_shape(wire, shape)?;
    match types::dtype(number) {
        Err(error) => Ok(Tensor::unreadable(DType::Unknown, &shape, error)),
        Ok(DType::String) if content.is_empty() => listed_strings(wire, tensor, &shape),
        Ok(DType::String) => {
            let strings = JoinedStrings::read(wire.region(content)?, &shape, 0)?;
            Tensor::strings(&shape, strings.into_canonical(|_| Ok(())))
        }
        Ok(dtype) if content.is_empty() => {
            let size = Tensor::bytes_needed(types::stored_as(dtype), &shape)?;
            let bytes = if tensor.len() <= SMALL {
                typed_values(wire, tensor, dtype, size)?
            } else {
                let file = wire.region(wire.whole())?;
                Region::lazy(size, move || {
                    typed_values(&mut Wire::new(&file)?, tensor, dtype, size)
                })
            };
            types::dense(dtype, &shape, bytes)
        }
        Ok(dtype) => types::dense(dtype, &shape, wire.region(content)?),
    }
}

/// `size` bytes of elements, from the field for their type.
fn typed_values(wire: &mut Wire, tensor: Span, dtype: DType, size: u64) -> Result<Region> {
    let stored = types::stored_as(dtype);
    let given = if dtype.class() == Class::Float && stored.block_bytes() == 1 {
        let bytes = wire.last(tensor, FLOAT8_VAL)?;
        wire.region(bytes)?
    } else {
        let (field, encoding) = match dtype {
            DType::F32 => (FLOAT_VAL, Encoding::Fixed32),
            DType::C64 => (SCOMPLEX_VAL, Encoding::Fixed32),
            DType::F64 => (DOUBLE_VAL, Encoding::Fixed64),
            DType::C128 => (DCOMPLEX_VAL, Encoding::Fixed64),
            DType::F16 | DType::BF16 => (HALF_VAL, Encoding::Varint),
            DType::Bool => (BOOL_VAL, Encoding::Varint),
            DType::I64 => (INT64_VAL, Encoding::Varint),
            DType::U32 => (UINT32_VAL, Encoding::Varint),
            DType::U64 => (UINT64_VAL, Encoding::Varint),
            _ => (INT_VAL, Encoding::Varint),
        };
        let numbers = Numbers::find(wire, tensor, field, encoding)?;
        let (count, width) = (numbers.count(wire)?, stored.component().block_bytes());
        numbers.into_region(wire, count, width, |_| tensorhold_tensor::ErrorKind::Changed.into())?
    };
    let mut last = vec![0; stored.block_bytes()];
    let given = given.head(given.len() - given.len() % last.len() as u64);
    if (1..size).contains(&given.len()) {
        given.read_at(given.len() - last.len() as u64, &mut last)?;
    }
    Ok(padded(given, last, size))
}

fn listed_strings(wire: &mut Wire, tensor: Span, shape: &[usize]) -> Result<Tensor> {
    let (mut given, mut last, mut missing) = (Vec::new(), vec![0; 8], types::count(shape)?);
    for string in message::all(wire, tensor, STRING_VAL)?.into_iter().take(missing as usize) {
        last.clear();
        last.extend(string.len().to_le_bytes());
        last.extend_from_slice(wire.bytes(string)?);
        given.extend_from_slice(&last);
        missing -= 1;
    }
    let size = missing
        .checked_mul(last.len() as u64)
        .and_then(|padding| padding.checked_add(given.len() as u64))
        .ok_or_else(|| Error::malformed(format_args!("the size of {shape:?} strings overflows")))?;
    Tensor::strings(shape, padded(given.into(), last, size))
}

/// The first `size` bytes of `given` followed by `last` without end.
fn padded(given: Region, last: Vec<u8>, size: u64) -> Region {
    if given.len() >= size {
        given.head(size)
    } else {
        Region::new("", Padded { given, last, size })
    }
}

struct Padded {
    given: Region,
    last: Vec<u8>,
    size: u64,
}

impl ByteSource for Padded {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let given_left = self.given.len().saturating_sub(offset).min(out.len() as u64);
        let (head, padding) = out.split_at_mut(given_left as usize);
        self.given.read_at(offset.min(self.given.len()), head)?;

        let phase = (offset.saturating_sub(self.given.len()) % self.last.len() as u64) as usize;
        let once = self.last[phase..].iter().chain(&self.last[..phase]);
        padding.iter_mut().zip(once).for_each(|(byte, value)| *byte = *value);
        let mut filled = self.last.len();
        while filled < padding.len() {
            padding.copy_within(..filled.min(padding.len() - filled), filled);
            filled *= 2;
        }
        Ok(())
    }
}

/// Strings stored as all their lengths, in varints, and then all their bytes.
pub(crate) struct JoinedStrings {
    pub lengths: Vec<u64>,
    /// What follows the lengths.
    pub rest: Region,
    /// How many bytes lie between the lengths and the first string.
    gap: u64,
}

impl JoinedStrings {
    /// Reads only the lengths.
    pub fn read(stored: Region, shape: &[usize], gap: u64) -> Result<Self> {
        let misfit = || {
            Error::malformed(format_args!(
                "the lengths of {shape:?} strings do not fit their {} bytes",
                stored.len()
            ))
        };
        let (mut window, mut lengths, mut at) = (Window::new(&stored)?, Vec::new(), 0);
        for _ in 0..types::count(shape)? {
            let mut bytes = window.bytes(at, LONGEST_VARINT.min(stored.len() - at))?;
            let before = bytes.len();
            lengths.push(prost::encoding::decode_varint(&mut bytes).map_err(|_| misfit())?);
            at += (before - bytes.len()) as u64;
        }
        let rest = stored.slice(at, stored.len() - at)?;
        if lengths.iter().try_fold(gap, |sum, &len| sum.checked_add(len)) != Some(rest.len()) {
            return Err(misfit());
        }
        Ok(Self { lengths, rest, gap })
    }

    /// The canonical bytes, which are put together on the first read if `check` passes.
    pub fn into_canonical(
        self,
        check: impl Fn(&Self) -> Result<()> + Send + Sync + 'static,
    ) -> Region {
        let size = self.lengths.len() as u64 * 8 + self.rest.len() - self.gap;
        Region::lazy(size, move || {
            check(&self)?;
            let (mut window, mut at) = (Window::new(&self.rest)?, self.gap);
            let mut canonical = Vec::with_capacity(size as usize);
            for &len in &self.lengths {
                canonical.extend(len.to_le_bytes());
                canonical.extend_from_slice(window.bytes(at, len)?);
                at += len;
            }
            Ok(canonical.into())
        })
    }
}
