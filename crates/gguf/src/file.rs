//! One GGUF file: a whole model, or one part of a split one.

use tensorhold_model::MetaValue;
use tensorhold_tensor::{
    DType, Error, Limits, Placeholder, Region, Result, ResultExt, Tensor, check_disjoint,
    checked_shape,
};

use crate::cursor::Cursor;
use crate::metadata::Values;
use crate::types;

const DEFAULT_ALIGNMENT: u64 = 32;
/// A name's length, a rank, a type and an offset.
const SMALLEST_ENTRY: u64 = 8 + 4 + 4 + 8;

pub(crate) struct GgufFile {
    pub version: u32,
    pub metadata: Vec<(String, MetaValue)>,
    pub tensors: Vec<(String, Result<Tensor>)>,
}

/// A row of the tensor table.
struct Entry {
    name: String,
    /// Outermost first.
    dims: Vec<u64>,
    kind: u32,
    offset: u64,
}

impl GgufFile {
    pub fn read(file: &Region, limits: &Limits) -> Result<Self> {
        let (mut cursor, version) = start(file)?;
        let (tensor_count, key_count) = (cursor.u64()?, cursor.u64()?);
        let mut this = Self { version, metadata: Vec::new(), tensors: Vec::new() };
        let mut values = Values { limits, count: 0 };
        for _ in 0..key_count {
            let key = cursor.text()?;
            let value = values.read(&mut cursor).in_member(&key)?;
            this.metadata.push((key, value));
        }

        cursor.check_room(tensor_count, SMALLEST_ENTRY)?;
        limits.check_tensors(tensor_count as usize)?;
        let entries =
            (0..tensor_count).map(|_| Entry::read(&mut cursor)).collect::<Result<Vec<_>>>()?;
        let data_start = cursor.position.next_multiple_of(this.alignment()?);
        let tensors: Vec<_> = entries
            .iter()
            .map(|entry| entry.tensor(file, data_start, cursor.is_big_endian))
            .collect();
        let places = entries.iter().zip(&tensors).filter_map(|(entry, tensor)| {
            Some((
                entry.name.as_str(),
                entry.offset..entry.offset + tensor.as_ref().ok()?.byte_len(),
            ))
        });
        check_disjoint(places)?;
        this.tensors = entries.into_iter().map(|entry| entry.name).zip(tensors).collect();
        Ok(this)
    }

    pub fn get(&self, key: &str) -> Option<&MetaValue> {
        self.metadata.iter().find_map(|(name, value)| (name == key).then_some(value))
    }

    fn alignment(&self) -> Result<u64> {
        let Some(value) = self.get("general.alignment") else { return Ok(DEFAULT_ALIGNMENT) };
        let alignment = value
            .as_i64()
            .and_then(|value| u32::try_from(value).ok())
            .filter(|value| value.is_power_of_two());
        alignment
            .map(u64::from)
            .ok_or_else(|| Error::malformed("general.alignment is not a power of two"))
    }
}

/// A cursor past the signature and the version, which also tells the byte order.
fn start(file: &Region) -> Result<(Cursor, u32)> {
    let mut cursor = Cursor::new(file, false)?;
    if !matches!(cursor.number(), Ok([b'G', b'G', b'U', b'F'])) {
        Placeholder::refuse(file)?;
        return Err(Error::malformed("it does not start with GGUF's signature"));
    }
    let stored = cursor.u32()?;
    cursor.is_big_endian = stored & 0xffff == 0;
    match if cursor.is_big_endian { stored.swap_bytes() } else { stored } {
        version @ (2 | 3) => Ok((cursor, version)),
        version => Err(Error::unsupported(format_args!(
            "GGUF version {version} is not read; versions 2 and 3 are"
        ))),
    }
}

impl Entry {
    fn read(cursor: &mut Cursor) -> Result<Self> {
        let (name, rank) = (cursor.text()?, cursor.u32()?);
        cursor.check_room(rank.into(), 8).in_tensor(&name)?;
        let mut dims = (0..rank).map(|_| cursor.u64()).collect::<Result<Vec<_>>>()?;
        dims.reverse();
        Ok(Self { name, dims, kind: cursor.u32()?, offset: cursor.u64()? })
    }

    fn tensor(&self, file: &Region, data_start: u64, is_big_endian: bool) -> Result<Tensor> {
        let shape = checked_shape(&self.dims)?;
        let Some(dtype) = types::dtype(self.kind) else {
            let cause = Error::unsupported(format_args!("the block type {} is unknown", self.kind));
            return Ok(Tensor::unreadable(DType::Unknown, &shape, cause));
        };
        let data = match Tensor::bytes_needed(dtype, &shape)? {
            0 => file.head(0),
            size => file.slice(data_start.saturating_add(self.offset), size)?,
        };
        let stored = Tensor::dense(dtype, &shape, data)?;
        Ok(match is_big_endian {
            true => stored
                .byte_swapped()
                .unwrap_or_else(|cause| Tensor::unreadable(dtype, &shape, cause)),
            false => stored,
        })
    }
}
