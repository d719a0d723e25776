//! The settings of a node.

use smallvec::SmallVec;
use tensorhold_tensor::Tensor;

use super::{Graph, Type};

/// The value of one of a node's attributes.
///
/// TensorFlow's booleans are [`Int`](Self::Int), and its element types and shapes are
/// [`Type`](Self::Type) with only that part known.
///
/// ```
/// use tensorhold_model::Attribute;
///
/// let strides = Attribute::Ints(vec![2, 2].into());
/// assert_eq!(strides.as_ints(), Some(&[2, 2][..]));
/// assert_eq!(strides.as_int(), None);
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Attribute {
    /// An integer.
    Int(i64),
    /// A number.
    Float(f32),
    /// Text, or any other bytes.
    Bytes(SmallVec<u8, 16>),
    /// A tensor.
    Tensor(Box<Tensor>),
    /// A subgraph.
    Graph(Box<Graph>),
    /// A type.
    Type(Box<Type>),
    /// A list of integers. TensorFlow's empty list, which has no type, is this too.
    Ints(SmallVec<i64, 4>),
    /// A list of numbers.
    Floats(Vec<f32>),
    /// A list of byte strings.
    Strings(Vec<Vec<u8>>),
    /// A list of tensors.
    Tensors(Vec<Tensor>),
    /// A list of subgraphs.
    Graphs(Vec<Graph>),
    /// A list of types.
    Types(Vec<Type>),
    /// The names of one or more of the model's functions.
    Functions(Vec<String>),
    /// In a function's body: the caller's attribute of this name.
    Reference(String),
}

impl Attribute {
    /// The integer, if it is one.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value) = *self { Some(value) } else { None }
    }

    /// The number, if it is one.
    pub fn as_float(&self) -> Option<f32> {
        if let Self::Float(value) = *self { Some(value) } else { None }
    }

    /// The text, if it is bytes that are UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Bytes(bytes) = self { str::from_utf8(bytes).ok() } else { None }
    }

    /// The integers, if it is a list of them.
    pub fn as_ints(&self) -> Option<&[i64]> {
        if let Self::Ints(values) = self { Some(values) } else { None }
    }

    /// The tensor, if it is one.
    pub fn as_tensor(&self) -> Option<&Tensor> {
        if let Self::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    /// The subgraphs that it holds: one, several, or for any other kind none.
    pub fn graphs(&self) -> &[Graph] {
        match self {
            Self::Graph(graph) => std::slice::from_ref(graph),
            Self::Graphs(graphs) => graphs,
            _ => &[],
        }
    }
}
