//! From `AttrValue` to [`Attribute`].

use tensorhold_model::{Attribute, Model, Type};
use tensorhold_tensor::{DType, Result, Tensor};
use tensorhold_wire::{Encoding, Span, Wire};

use crate::fields::{attr_value, name_attr_list};
use crate::listing::Listed;
use crate::{message, tensor, types};

pub(crate) struct Attributes<'a> {
    pub model: &'a Model,
    pub listed: &'a Listed,
}

impl Attributes<'_> {
    /// The value, unless it has none.
    pub fn read(&self, wire: &mut Wire, mut message: Span) -> Result<Option<Attribute>> {
        use attr_value::*;
        let mut value = None;
        while let Some(field) = wire.next(&mut message)? {
            value = Some(match field.number {
                LIST => self.list(wire, field.span()?)?,
                S => Attribute::Bytes(wire.bytes(field.span()?)?.into()),
                I | B => Attribute::Int(field.int()?),
                F => Attribute::Float(field.float()?),
                TYPE => Attribute::Type(of_dtype(field.int()?).into()),
                SHAPE => Attribute::Type(of_shape(wire, field.span()?)?.into()),
                TENSOR => Attribute::Tensor(self.tensor(wire, field.span()?).into()),
                PLACEHOLDER => Attribute::Reference(wire.text(field.span()?)?.into()),
                FUNC => Attribute::Functions(vec![function_name(wire, field.span()?)?]),
                _ => continue,
            });
        }
        Ok(value)
    }

    fn list(&self, wire: &mut Wire, mut message: Span) -> Result<Attribute> {
        use attr_value::list_value::*;
        let (mut ints, mut floats, mut strings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut types, mut tensors, mut functions) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(field) = wire.next(&mut message)? {
            match field.number {
                S => strings.push(wire.bytes(field.span()?)?.to_vec()),
                I | B => wire.each_number(&field, Encoding::Varint, |it| ints.push(it as i64))?,
                F => wire.each_number(&field, Encoding::Fixed32, |bits| {
                    floats.push(f32::from_bits(bits as u32))
                })?,
                TYPE => wire
                    .each_number(&field, Encoding::Varint, |it| types.push(of_dtype(it as i64)))?,
                SHAPE => types.push(of_shape(wire, field.span()?)?),
                TENSOR => tensors.push(self.tensor(wire, field.span()?)),
                FUNC => functions.push(function_name(wire, field.span()?)?),
                _ => {}
            }
        }
        Ok(match () {
            _ if !floats.is_empty() => Attribute::Floats(floats),
            _ if !strings.is_empty() => Attribute::Strings(strings),
            _ if !types.is_empty() => Attribute::Types(types),
            _ if !tensors.is_empty() => Attribute::Tensors(tensors),
            _ if !functions.is_empty() => Attribute::Functions(functions),
            _ => Attribute::Ints(ints.into()),
        })
    }

    /// The model's own tensor if this one is listed, so that its errors have its name.
    fn tensor(&self, wire: &mut Wire, stored: Span) -> Tensor {
        let found = self.listed.binary_search_by_key(&stored.start, |&(offset, _)| offset);
        match found.ok().and_then(|at| self.model.tensor_at(self.listed[at].1)) {
            Some(tensor) => tensor.clone(),
            None => tensor::read(wire, stored)
                .unwrap_or_else(|error| Tensor::unreadable(DType::Unknown, &[0], error)),
        }
    }
}

pub(crate) fn of_dtype(number: i64) -> Type {
    Type::Tensor { dtype: types::dtype(number).ok(), shape: None }
}

fn of_shape(wire: &mut Wire, shape: Span) -> Result<Type> {
    Ok(Type::Tensor { dtype: None, shape: types::partial_shape(wire, shape)? })
}

fn function_name(wire: &mut Wire, mention: Span) -> Result<String> {
    message::text(wire, mention, name_attr_list::NAME)
}
