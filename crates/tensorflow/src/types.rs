//! TensorFlow's element types and shapes.

use tensorhold_model::Dim;
use tensorhold_tensor::{DType, Error, Region, Result, Tensor, checked_shape, element_count};
use tensorhold_wire::{Span, Wire};

use crate::fields::tensor_shape_proto;
use crate::message;
use crate::text::schema::DATA_TYPE;

/// What is added to a type's number to make its `_REF` form.
const REFERENCE: i64 = 100;

/// The element type of a `DataType`, or why its elements cannot be read.
pub(crate) fn dtype(number: i64) -> Result<DType> {
    let plain = if number > REFERENCE { number - REFERENCE } else { number };
    let name = DATA_TYPE.name(plain);
    Ok(match name.unwrap_or_default() {
        "DT_FLOAT" => DType::F32,
        "DT_DOUBLE" => DType::F64,
        "DT_HALF" => DType::F16,
        "DT_BFLOAT16" => DType::BF16,
        "DT_BOOL" => DType::Bool,
        "DT_STRING" => DType::String,
        "DT_INT8" | "DT_QINT8" => DType::I8,
        "DT_INT16" | "DT_QINT16" => DType::I16,
        "DT_INT32" | "DT_QINT32" => DType::I32,
        "DT_INT64" => DType::I64,
        "DT_UINT8" | "DT_QUINT8" => DType::U8,
        "DT_UINT16" | "DT_QUINT16" => DType::U16,
        "DT_UINT32" => DType::U32,
        "DT_UINT64" => DType::U64,
        "DT_COMPLEX64" => DType::C64,
        "DT_COMPLEX128" => DType::C128,
        "DT_FLOAT8_E5M2" => DType::F8E5M2,
        "DT_FLOAT8_E5M2FNUZ" => DType::F8E5M2FNUZ,
        "DT_FLOAT8_E4M3FN" => DType::F8E4M3FN,
        "DT_FLOAT8_E4M3FNUZ" => DType::F8E4M3FNUZ,
        "DT_FLOAT4_E2M1FN" => DType::F4E2M1,
        "DT_INT4" => DType::I4,
        "DT_UINT4" => DType::U4,
        "DT_INT2" => DType::I2,
        "DT_UINT2" => DType::U2,
        _ => {
            let name = name.map_or_else(|| number.to_string(), str::to_owned);
            return Err(Error::unsupported(format_args!(
                "the element type {name} is not supported"
            )));
        }
    })
}

/// The type that elements are stored as: those under 8 bits take a byte each.
pub(crate) fn stored_as(dtype: DType) -> DType {
    if dtype.block_len() > 1 { DType::U8 } else { dtype }
}

/// A tensor of fixed-size elements, from the bytes that TensorFlow keeps it in.
pub(crate) fn dense(dtype: DType, shape: &[usize], bytes: Region) -> Result<Tensor> {
    let stored = Tensor::dense(stored_as(dtype), shape, bytes)?;
    if stored.dtype() == dtype { Ok(stored) } else { stored.packed(dtype) }
}

/// The number of elements, as files count.
pub(crate) fn count(shape: &[usize]) -> Result<u64> {
    Ok(element_count(shape)? as u64)
}

/// The sizes in a `TensorShapeProto`, unless the rank is unknown.
fn sizes(wire: &mut Wire, mut shape: Span) -> Result<Option<Vec<i64>>> {
    let mut sizes = Vec::new();
    while let Some(field) = wire.next(&mut shape)? {
        match field.number {
            tensor_shape_proto::DIM => {
                sizes.push(message::int(wire, field.span()?, tensor_shape_proto::dim::SIZE)?)
            }
            tensor_shape_proto::UNKNOWN_RANK if field.int()? != 0 => return Ok(None),
            _ => {}
        }
    }
    Ok(Some(sizes))
}

/// The shape of a stored tensor, which must be fully known.
pub(crate) fn known_shape(wire: &mut Wire, shape: Span) -> Result<Vec<usize>> {
    checked_shape(&sizes(wire, shape)?.ok_or_else(|| Error::malformed("its rank is unknown"))?)
}

/// The shape of a value in a graph.
pub(crate) fn partial_shape(wire: &mut Wire, shape: Span) -> Result<Option<Vec<Option<Dim>>>> {
    let dim = |size: i64| (size >= 0).then(|| Dim::from(size));
    Ok(sizes(wire, shape)?.map(|sizes| sizes.into_iter().map(dim).collect()))
}
