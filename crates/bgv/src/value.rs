//! What a property can hold.

use std::borrow::Cow;

/// A property's value, for an [`Adaptor`](crate::Adaptor) with graphs `G` and objects `O`.
///
/// ```
/// use tensorhold_bgv::{Constant, Value};
///
/// let names: Value<(), ()> = Value::Constants(vec!["x".into(), Constant::Null]);
/// assert_ne!(names, "x".into());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Value<G, O> {
    /// Something that goes through the constant pool.
    Constant(Constant<O>),
    /// True or false.
    Bool(bool),
    /// A 32-bit integer.
    Int(i32),
    /// A 64-bit integer.
    Long(i64),
    /// A 32-bit float.
    Float(f32),
    /// A 64-bit float.
    Double(f64),
    /// An array of integers. Ideal Graph Visualizer takes up to 65,536.
    Ints(Vec<i32>),
    /// An array of floats. Ideal Graph Visualizer takes up to 32,768.
    Doubles(Vec<f64>),
    /// An array of constants.
    Constants(Vec<Constant<O>>),
    /// A nested graph. Ideal Graph Visualizer takes one only among a node's properties.
    Graph(G),
}

/// A value that is written once and then referred to, for as long as the pool keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant<O> {
    /// Nothing.
    Null,
    /// Text. Seafoam refuses a NUL in it.
    Text(Cow<'static, str>),
    /// A class.
    Class(Class),
    /// One of an enum's values.
    Enum(EnumValue),
    /// A method.
    Method(Box<Method>),
    /// A field.
    Field(Box<Field>),
    /// A method's signature.
    Signature(Signature),
    /// A place in source code.
    Position(Box<Position>),
    /// Something of the caller's, which the adaptor says is a node, a node class or neither.
    Object(O),
}

impl<O> From<&'static str> for Constant<O> {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl<O> From<String> for Constant<O> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<G, O, C: Into<Constant<O>>> From<C> for Value<G, O> {
    fn from(constant: C) -> Self {
        Self::Constant(constant.into())
    }
}

/// A class or an enum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    /// Its name, with its package.
    pub name: String,
    /// The names of its values, if it is an enum.
    pub values: Option<Vec<String>>,
}

impl Class {
    /// A class that is no enum.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), values: None }
    }
}

/// One of an enum's values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EnumValue {
    /// The enum.
    pub class: Class,
    /// The value's place among the enum's.
    pub ordinal: usize,
}

/// The types that a method takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The names of the parameters' types.
    pub parameters: Vec<String>,
    /// The name of the result's type.
    pub result: String,
}

/// A method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    /// The class that declares it.
    pub class: Class,
    /// Its name.
    pub name: String,
    /// Its types.
    pub signature: Signature,
    /// Java's modifier bits.
    pub modifiers: i32,
    /// Its bytecode.
    pub code: Option<Vec<u8>>,
}

/// A field of a class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The class that declares it.
    pub class: Class,
    /// Its name.
    pub name: String,
    /// The name of its type.
    pub type_name: String,
    /// Java's modifier bits.
    pub modifiers: i32,
}

/// A place in a method, with the place that it was called from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The method.
    pub method: Method,
    /// The index into its bytecode.
    pub bci: i32,
    /// Where that is in source files. Versions 4 and 5 keep only the first one's file and line.
    pub locations: Vec<Location>,
    /// Where the method was called.
    pub caller: Option<Box<Position>>,
    /// What stands for the position up to version 3.
    pub text: String,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file's name or URI.
    pub file: String,
    /// The file's language.
    pub language: String,
    /// The line.
    pub line: i32,
    /// The offset of the first character, or -1.
    pub start: i32,
    /// The offset past the last character, or -1.
    pub end: i32,
}
