//! The types that a file declares for its values.

use std::fmt;

use tensorhold_tensor::DType;

use crate::Dim;

/// The type of a value, as far as it is known.
///
/// ```
/// use tensorhold_model::{Dim, Type};
/// use tensorhold_tensor::DType;
///
/// let shape = vec![Some(Dim::symbol("batch")), None, Some(Dim::from(3))];
/// let image = Type::Tensor { dtype: Some(DType::F32), shape: Some(shape) };
/// assert_eq!(image.to_string(), "f32 [batch, ?, 3]");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A tensor, dense or sparse.
    Tensor {
        /// The element type, if it is known.
        dtype: Option<DType>,
        /// The dimensions, if the rank is known; each may be unknown.
        shape: Option<Vec<Option<Dim>>>,
    },
    /// Any number of values of one type.
    Sequence(Box<Type>),
    /// A value that may be absent.
    Optional(Box<Type>),
    /// Values by key.
    Map {
        /// The type of the keys, if it is known.
        key: Option<DType>,
        /// The type of the values.
        value: Box<Type>,
    },
    /// Something else, such as an opaque handle, or nothing that the file says.
    Unknown,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |dtype: &Option<DType>| dtype.map_or("?", DType::name);
        match self {
            Self::Tensor { dtype, shape: None } => write!(f, "{} [...]", name(dtype)),
            Self::Tensor { dtype, shape: Some(shape) } => {
                let dims: Vec<_> = shape
                    .iter()
                    .map(|dim| dim.as_ref().map_or("?".into(), Dim::to_string))
                    .collect();
                write!(f, "{} [{}]", name(dtype), dims.join(", "))
            }
            Self::Sequence(item) => write!(f, "sequence of {item}"),
            Self::Optional(item) => write!(f, "optional {item}"),
            Self::Map { key, value } => write!(f, "map from {} to {value}", name(key)),
            Self::Unknown => f.write_str("?"),
        }
    }
}
