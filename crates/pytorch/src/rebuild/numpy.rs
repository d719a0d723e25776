//! NumPy's arrays and scalars, which lie in the pickle itself.

use tensorhold_tensor::{Class, DType, Error, Result, Tensor};

use super::{Rebuilt, bad};
use crate::budget::Budget;
use crate::pickle::{Global, Pickle, Value};

struct Array {
    dtype: Value,
    shape: Value,
    data: Value,
    /// For a masked array: which elements are to be ignored.
    mask: Option<Value>,
    is_fortran: bool,
    /// For an array that is contiguous in some other order: which stored axis each axis is.
    axes: Option<Value>,
}

impl Array {
    fn parse(pickle: &Pickle, value: Value) -> Option<Self> {
        let (function, arguments) = numpy_call(pickle, value)?;
        match (function, arguments, pickle.sequence(pickle.object(value)?.state)) {
            (
                "_reconstruct" | "_mareconstruct",
                _,
                Some(&[_, shape, dtype, is_fortran, data, ref rest @ ..]),
            ) => {
                let mask = rest.first().copied().filter(|_| function == "_mareconstruct");
                let is_fortran = matches!(is_fortran, Value::Bool(true) | Value::Int(1));
                Some(Self { dtype, shape, data, mask, is_fortran, axes: None })
            }
            ("_frombuffer", &[data, dtype, shape, order, ref axes @ ..], _) => {
                let axes = axes.first().copied().filter(|_| pickle.is_text(order, "K"));
                Some(Self {
                    dtype,
                    shape,
                    data,
                    mask: None,
                    is_fortran: pickle.is_text(order, "F"),
                    axes,
                })
            }
            _ => None,
        }
    }

    fn holds_objects(&self, pickle: &Pickle) -> bool {
        matches!(self.data, Value::Object(_)) && pickle.sequence(self.data).is_some()
    }
}

fn numpy_call(pickle: &Pickle, value: Value) -> Option<(&str, &[Value])> {
    let (Global { module, name }, arguments) = pickle.call(value)?;
    (module == "numpy" || module.starts_with("numpy.")).then_some((name, arguments))
}

pub(super) fn is_array(pickle: &Pickle, value: Value) -> bool {
    Array::parse(pickle, value).is_some_and(|array| !array.holds_objects(pickle))
}

/// The list of an array's elements, if they are Python objects.
pub(crate) fn object_array_items(pickle: &Pickle, value: Value) -> Option<Value> {
    Array::parse(pickle, value).filter(|array| array.holds_objects(pickle)).map(|array| array.data)
}

pub(super) fn array(pickle: &Pickle, value: Value, budget: &Budget) -> Result<Rebuilt> {
    let array = Array::parse(pickle, value).ok_or_else(|| bad("array"))?;
    let mut shape = pickle.counts(array.shape).ok_or_else(|| bad("shape"))?;
    let axes = match array.axes {
        Some(axes) => pickle.counts(axes).ok_or_else(|| bad("order of axes"))?,
        None if array.is_fortran => {
            shape.reverse();
            (0..shape.len()).rev().collect()
        }
        None => (0..shape.len()).collect(),
    };
    let values = elements(pickle, array.dtype, &shape, array.data, budget)?;
    let mut rebuilt = Rebuilt::from(values.permute(&axes)?);
    if let Some(mask) = array.mask.filter(|_| values.dtype() != DType::Unknown) {
        let mask = dense(pickle, DType::Bool, &shape, mask, budget)?;
        rebuilt.companions.push(("mask", mask.permute(&axes)?));
    }
    Ok(rebuilt)
}

/// A NumPy number as the Python number of the same value.
pub(crate) fn numpy_scalar(pickle: &Pickle, value: Value, budget: &Budget) -> Option<Value> {
    let ("scalar", &[dtype, data]) = numpy_call(pickle, value)? else { return None };
    let scalar = elements(pickle, dtype, &[], data, budget).ok()?;
    Some(match scalar.dtype().class() {
        Class::Bool => Value::Bool(scalar.to_bytes().ok()?[0] != 0),
        Class::Signed | Class::Unsigned => Value::Int(scalar.to_vec().ok()?[0]),
        Class::Float => Value::Float(scalar.to_f64().ok()?[0].to_bits()),
        _ => return None,
    })
}

fn elements(
    pickle: &Pickle,
    dtype: Value,
    shape: &[usize],
    data: Value,
    budget: &Budget,
) -> Result<Tensor> {
    let code =
        numpy_call(pickle, dtype).and_then(|(_, arguments)| pickle.raw_text(*arguments.first()?));
    let code =
        code.map(|code| String::from_utf8_lossy(&code[..code.len().min(16)])).unwrap_or_default();
    let Some(element) = DType::from_numpy_code(&code) else {
        let cause = Error::unsupported(format_args!(
            "a pickled NumPy array of the type \"{code}\" is not read"
        ));
        return Ok(Tensor::unreadable(DType::Unknown, shape, cause));
    };
    let stored = dense(pickle, element, shape, data, budget)?;
    match pickle.object(dtype).and_then(|dtype| pickle.sequence(dtype.state)) {
        Some(&[_, order, ..]) if pickle.is_text(order, ">") => stored.byte_swapped(),
        _ => Ok(stored),
    }
}

fn dense(
    pickle: &Pickle,
    dtype: DType,
    shape: &[usize],
    data: Value,
    budget: &Budget,
) -> Result<Tensor> {
    let bytes = pickle.bytes(data).ok_or_else(|| bad("data"))?;
    budget.charge(bytes.len())?;
    Tensor::dense(dtype, shape, bytes.into())
}
