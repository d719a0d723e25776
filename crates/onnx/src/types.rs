//! `TypeProto`: the types that a graph declares.

use tensorhold_model::{Dim, Type};
use tensorhold_onnx_proto::fields::tensor_shape_proto::{self, dimension};
use tensorhold_onnx_proto::fields::type_proto;
use tensorhold_tensor::{DType, Limits, Result};
use tensorhold_wire::{Field, Span, Wire};

use crate::OnnxDataType;

pub(crate) fn read_type(
    wire: &mut Wire,
    mut message: Span,
    limits: &Limits,
    depth: usize,
) -> Result<Type> {
    limits.check_depth("types", depth)?;
    let inner = |wire: &mut Wire, outer: Span, field: u32| {
        let message = wire.last(outer, field)?;
        read_type(wire, message, limits, depth + 1).map(Box::new)
    };
    let mut found = Type::Unknown;
    while let Some(field) = wire.next(&mut message)? {
        found = match field.number {
            // The two have the same fields.
            type_proto::TENSOR_TYPE | type_proto::SPARSE_TENSOR_TYPE => {
                tensor_type(wire, field.span()?)?
            }
            type_proto::SEQUENCE_TYPE => {
                Type::Sequence(inner(wire, field.span()?, type_proto::sequence::ELEM_TYPE)?)
            }
            type_proto::OPTIONAL_TYPE => {
                Type::Optional(inner(wire, field.span()?, type_proto::optional::ELEM_TYPE)?)
            }
            type_proto::MAP_TYPE => {
                let value = inner(wire, field.span()?, type_proto::map::VALUE_TYPE)?;
                Type::Map { key: key_type(wire, field.span()?)?, value }
            }
            _ => continue,
        };
    }
    Ok(found)
}

fn dtype(field: &Field) -> Result<Option<DType>> {
    Ok(Some(OnnxDataType::from_i32(field.int()? as i32).dtype())
        .filter(|&dtype| dtype != DType::Unknown))
}

fn key_type(wire: &mut Wire, mut message: Span) -> Result<Option<DType>> {
    while let Some(field) = wire.next(&mut message)? {
        if field.number == type_proto::map::KEY_TYPE {
            return dtype(&field);
        }
    }
    Ok(None)
}

fn tensor_type(wire: &mut Wire, mut message: Span) -> Result<Type> {
    let (mut element, mut shape) = (None, None);
    while let Some(field) = wire.next(&mut message)? {
        match field.number {
            type_proto::tensor::ELEM_TYPE => element = dtype(&field)?,
            type_proto::tensor::SHAPE => {
                let (dims, mut message) = (shape.get_or_insert_with(Vec::new), field.span()?);
                while let Some(field) = wire.next(&mut message)? {
                    if field.number == tensor_shape_proto::DIM {
                        dims.push(dim(wire, field.span()?)?);
                    }
                }
            }
            _ => {}
        }
    }
    Ok(Type::Tensor { dtype: element, shape })
}

/// Exporters also write an unknown size as -1, or as a name that says nothing.
fn dim(wire: &mut Wire, mut message: Span) -> Result<Option<Dim>> {
    let mut dim = None;
    while let Some(field) = wire.next(&mut message)? {
        dim = match field.number {
            dimension::DIM_VALUE => Some(field.int()?).filter(|&size| size >= 0).map(Dim::from),
            dimension::DIM_PARAM => match &*wire.text(field.span()?)? {
                "" | "?" | "-1" | "None" => None,
                name => Some(Dim::symbol(name)),
            },
            _ => continue,
        };
    }
    Ok(dim)
}
