//! Quantized tensors: integers, with a scale and a zero point for all of them or for each channel.

use tensorhold_tensor::{Result, Tensor};

use super::{Rebuilder, Rebuilt, bad};
use crate::pickle::Value;

impl Rebuilder<'_> {
    pub(super) fn quantized(
        &self,
        integers: Tensor,
        scheme: Value,
        depth: usize,
    ) -> Result<Rebuilt> {
        let (scale, zero_point, axis) = match self.pickle.sequence(scheme) {
            Some(&[_, scale, zero_point]) => (scale, zero_point, None),
            Some(&[_, scales, zero_points, Value::Int(axis)]) => (scales, zero_points, Some(axis)),
            _ => return Err(bad("quantization scheme")),
        };
        let mut companions = vec![
            ("scale", self.parameter(scale, depth)?),
            ("zero_point", self.parameter(zero_point, depth)?),
        ];
        // Channels are nearly always rows. Where they are not, the numbers mean nothing without the axis.
        if let Some(axis) = axis.filter(|&axis| axis != 0) {
            companions.push(("axis", Tensor::from_vec(&[], vec![axis])?));
        }
        Ok(Rebuilt { tensor: integers, companions })
    }

    /// A number, a list of numbers, or a tensor.
    fn parameter(&self, value: Value, depth: usize) -> Result<Tensor> {
        let (numbers, shape) = match (value, self.pickle.sequence(value)) {
            (Value::Int(_) | Value::Float(_), _) => (&[value][..], vec![]),
            (_, Some(numbers)) => (numbers, vec![numbers.len()]),
            _ => return Ok(self.value(value, depth)?.tensor),
        };
        self.budget.charge(size_of_val(numbers))?;
        let integer = |&number| if let Value::Int(integer) = number { Some(integer) } else { None };
        let float = |&number| {
            if let Value::Float(bits) = number { Some(f64::from_bits(bits)) } else { None }
        };
        match numbers.iter().map(integer).collect() {
            Some(integers) => Tensor::from_vec(&shape, integers),
            None => Tensor::from_vec(
                &shape,
                numbers.iter().map(float).collect::<Option<_>>().ok_or_else(|| bad("scale"))?,
            ),
        }
    }
}
