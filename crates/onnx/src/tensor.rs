//! `TensorProto` and `SparseTensorProto`: where a tensor's bytes are.

use smallvec::SmallVec;
use tensorhold_onnx_proto::fields::{sparse_tensor_proto, tensor_proto};
use tensorhold_onnx_proto::tensor_proto::DataLocation;
use tensorhold_tensor::{
    DType, Duplicates, Error, ErrorKind, Input, Result, Tensor, checked_shape, element_count,
};
use tensorhold_wire::{Encoding, Numbers, Span, Wire};

use crate::OnnxDataType;
use crate::external::{self, DataFiles};

/// The message that holds a tensor.
#[derive(Clone, Copy)]
pub(crate) enum Stored {
    Dense(Span),
    Sparse(Span),
}

impl Stored {
    pub fn span(self) -> Span {
        let (Self::Dense(span) | Self::Sparse(span)) = self;
        span
    }

    /// The place of the tensor's own name. A sparse tensor goes by that of its values.
    pub fn name(self, wire: &mut Wire) -> Result<Span> {
        let dense = match self {
            Self::Dense(message) => message,
            Self::Sparse(message) => wire.last(message, sparse_tensor_proto::VALUES)?,
        };
        wire.last(dense, tensor_proto::NAME)
    }
}

/// Reads the tensors of one model.
pub(crate) struct Tensors<'a> {
    data_files: DataFiles<'a>,
    /// How many tensors had their bytes in field 13.
    misplaced: usize,
}

/// The fields of a `TensorProto`, but for the typed data.
#[derive(Default)]
struct Fields {
    dims: SmallVec<i64, 4>,
    data_type: i32,
    raw_data: Option<Span>,
    external_data: SmallVec<Span, 4>,
    is_external: bool,
    has_typed_data: bool,
    has_segment: bool,
}

impl<'a> Tensors<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { data_files: DataFiles::new(input), misplaced: 0 }
    }

    pub fn warning(&self) -> Option<String> {
        let count = self.misplaced;
        (count > 0).then(|| format!("the bytes of {count} tensor(s) are in field 13, which the standard gives to external_data"))
    }

    pub fn read(&mut self, wire: &mut Wire, stored: Stored) -> Result<Tensor> {
        match stored {
            Stored::Dense(message) => self.dense(wire, message),
            Stored::Sparse(message) => self.sparse(wire, message),
        }
    }

    fn dense(&mut self, wire: &mut Wire, message: Span) -> Result<Tensor> {
        let fields = Fields::read(wire, message)?;
        let (dtype, shape) =
            (OnnxDataType::from_i32(fields.data_type).dtype(), checked_shape(&fields.dims)?);
        let unsupported =
            |cause: String| Ok(Tensor::unreadable(dtype, &shape, Error::unsupported(cause)));
        match fields {
            _ if dtype == DType::Unknown => {
                unsupported(format!("the data type {} is unknown", fields.data_type))
            }
            Fields { has_segment: true, .. } => {
                unsupported("it is one segment of a larger tensor".into())
            }
            _ if dtype == DType::String => strings(wire, message, &shape),
            Fields { is_external: true, .. } => {
                self.data_files.tensor(wire, &fields.external_data, dtype, &shape)
            }
            Fields { raw_data: Some(data), .. } => Tensor::dense(dtype, &shape, wire.region(data)?),
            Fields { has_typed_data: false, .. }
                if !fields.external_data.is_empty() && !shape.contains(&0) =>
            {
                self.misplaced(wire, &fields.external_data, dtype, &shape)
            }
            _ => typed(wire, message, dtype, &shape),
        }
    }

    /// Some writers take field 13 for `raw_data`.
    fn misplaced(
        &mut self,
        wire: &mut Wire,
        entries: &[Span],
        dtype: DType,
        shape: &[usize],
    ) -> Result<Tensor> {
        match *entries {
            [data] if !external::is_entry(wire, data) => {
                self.misplaced += 1;
                Tensor::dense(dtype, shape, wire.region(data)?)
            }
            _ => Err(Error::malformed(
                "it has external_data, but no data and no data_location that says it is external",
            )),
        }
    }

    fn sparse(&mut self, wire: &mut Wire, mut message: Span) -> Result<Tensor> {
        let (mut values, mut indices, mut dims) = (None, None, Vec::new());
        while let Some(field) = wire.next(&mut message)? {
            match field.number {
                sparse_tensor_proto::VALUES => values = Some(field.span()?),
                sparse_tensor_proto::INDICES => indices = Some(field.span()?),
                sparse_tensor_proto::DIMS => {
                    wire.each_number(&field, Encoding::Varint, |dim| dims.push(dim as i64))?
                }
                _ => {}
            }
        }
        let values = self.dense(
            wire,
            values.ok_or_else(|| Error::malformed("a sparse tensor has no values"))?,
        )?;
        let indices = match indices {
            Some(indices) if !values.is_empty() => self.dense(wire, indices)?,
            _ => Tensor::from_vec::<i64>(&[0], Vec::new())?,
        };
        let shape = checked_shape(&dims)?;
        if values.dtype() == DType::String {
            return Ok(Tensor::unreadable(
                DType::String,
                &shape,
                Error::unsupported("sparse strings are not read"),
            ));
        }
        Tensor::sparse(&shape, indices, values, Duplicates::Refuse)
    }
}

impl Fields {
    fn read(wire: &mut Wire, mut message: Span) -> Result<Self> {
        use tensor_proto::*;
        let mut fields = Self::default();
        while let Some(field) = wire.next(&mut message)? {
            match field.number {
                DIMS => {
                    wire.each_number(&field, Encoding::Varint, |dim| fields.dims.push(dim as i64))?
                }
                DATA_TYPE => fields.data_type = field.int()? as i32,
                RAW_DATA => fields.raw_data = Some(field.span()?),
                EXTERNAL_DATA => fields.external_data.push(field.span()?),
                DATA_LOCATION => fields.is_external = field.int()? == DataLocation::External as i64,
                SEGMENT => fields.has_segment = true,
                FLOAT_DATA | INT32_DATA | STRING_DATA | INT64_DATA | DOUBLE_DATA | UINT64_DATA => {
                    fields.has_typed_data = true
                }
                _ => {}
            }
        }
        Ok(fields)
    }
}

/// A tensor in the repeated field of its type.
fn typed(wire: &mut Wire, message: Span, dtype: DType, shape: &[usize]) -> Result<Tensor> {
    let (field, encoding) = match dtype.component() {
        DType::F32 => (tensor_proto::FLOAT_DATA, Encoding::Fixed32),
        DType::F64 => (tensor_proto::DOUBLE_DATA, Encoding::Fixed64),
        DType::I64 => (tensor_proto::INT64_DATA, Encoding::Varint),
        DType::U32 | DType::U64 => (tensor_proto::UINT64_DATA, Encoding::Varint),
        _ => (tensor_proto::INT32_DATA, Encoding::Varint),
    };
    // An entry is one 6-bit code, but a whole packed byte of a narrower type.
    let is_code = dtype.packed_bits() == Some(6);
    let width = if is_code { 1 } else { dtype.component().block_bytes() };
    let needed = if is_code {
        element_count(shape)? as u64
    } else {
        Tensor::bytes_needed(dtype, shape)? / width as u64
    };
    let owned_shape = shape.to_vec();
    let mismatch = move |found| {
        ErrorKind::SizeMismatch { dtype, shape: owned_shape.clone(), unit: "values", needed, found }
            .into()
    };
    let data = Numbers::find(wire, message, field, encoding)?
        .into_region(wire, needed, width, mismatch)?;
    if is_code {
        Tensor::dense(DType::U8, shape, data)?.packed(dtype)
    } else {
        Tensor::dense(dtype, shape, data)
    }
}

fn strings(wire: &mut Wire, mut message: Span, shape: &[usize]) -> Result<Tensor> {
    let mut strings = Vec::new();
    while let Some(field) = wire.next(&mut message)? {
        if field.number == tensor_proto::STRING_DATA {
            strings.push(wire.bytes(field.span()?)?.to_vec());
        }
    }
    Tensor::from_strings(shape, strings)
}
