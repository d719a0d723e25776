//! Rules that both operator tables use, and the form of a table's row.

pub mod check;
pub mod elementwise;
pub mod generate;
pub mod index;
pub mod layout;
pub mod linear;
pub mod reduce;
pub mod reshape;
pub mod window;

use tensorhold_tensor::DType;

use crate::{Context, Fact, Fault};

/// The facts of a node's outputs. Those that are left out at the end are unknown.
pub type Outputs = Result<Vec<Fact>, Fault>;

/// Where an output's element type comes from. It is known even when the shape rule gives up.
#[derive(Clone, Copy)]
pub enum Typing {
    /// That of the input at this position.
    Input(usize),
    Is(DType),
    /// That which the attribute names, or the default.
    Named(&'static str, &'static Typing),
    By(fn(&Context) -> Option<DType>),
    /// Only the rule can tell.
    Unknown,
}

impl Typing {
    pub fn resolve(&self, cx: &Context) -> Option<DType> {
        match self {
            Typing::Input(position) => cx.optional(*position)?.dtype,
            Typing::Is(dtype) => Some(*dtype),
            Typing::Named(name, default)
                if cx.attribute(name).is_none() || cx.int(name) == Some(0) =>
            {
                default.resolve(cx)
            }
            Typing::Named(name, _) => cx.dtype(name),
            Typing::By(rule) => rule(cx),
            Typing::Unknown => None,
        }
    }
}

/// A row of an operator table: the type of each output, the last of which repeats, and the shape rule.
pub type Row = (&'static [Typing], fn(&Context) -> Outputs);

pub const SAME: &[Typing] = &[Typing::Input(0)];
pub const SECOND: &[Typing] = &[Typing::Input(1)];
pub const THIRD: &[Typing] = &[Typing::Input(2)];
pub const BOOL: &[Typing] = &[Typing::Is(DType::Bool)];
pub const I32: &[Typing] = &[Typing::Is(DType::I32)];
pub const I64: &[Typing] = &[Typing::Is(DType::I64)];
pub const F32: &[Typing] = &[Typing::Is(DType::F32)];
pub const STRING: &[Typing] = &[Typing::Is(DType::String)];
pub const BY_RULE: &[Typing] = &[Typing::Unknown];

pub fn one(output: impl Into<Fact>) -> Outputs {
    Ok(vec![output.into()])
}

/// The first output is the first input, values and all.
pub fn identity(cx: &Context) -> Outputs {
    one(cx.input(0)?.clone())
}

/// Every output has the shape of the first input.
pub fn same_shape(cx: &Context) -> Outputs {
    Ok(vec![cx.shape(0)?.clone().into(); cx.output_count()])
}

/// Turns "not known" into the fault that leaves a node's outputs unknown.
pub trait Known<T> {
    fn known(self) -> Result<T, Fault>;
}

impl<T> Known<T> for Option<T> {
    fn known(self) -> Result<T, Fault> {
        self.ok_or(Fault::Undecided)
    }
}
