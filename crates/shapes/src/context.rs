//! What a rule sees of its node.

use std::cell::RefCell;

use tensorhold_model::{Attribute, Dim, Node, Type};
use tensorhold_tensor::DType;

use crate::element::Element;
use crate::engine::{Engine, Nested, Scope};
use crate::error::ensure;
use crate::rules::{Known, check};
use crate::solver::Solver;
use crate::{Fact, Fault, Shape};

/// A node and what is known of its inputs, as a rule sees them. [`Options`](crate::Options) has an example.
///
/// Methods that need more than is known give [`Fault::Undecided`]. A rule passes that on with `?`, and the
/// node's outputs stay unknown.
pub struct Context<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) scope: &'a Scope<'a>,
    pub(crate) engine: &'a Engine<'a>,
    pub(crate) nested: RefCell<Nested>,
}

impl<'a> Context<'a> {
    /// The node itself.
    pub fn node(&self) -> Node<'a> {
        self.node
    }

    /// The version of the operator's domain. Where the file states none, it is taken to be the latest.
    pub fn opset(&self) -> i64 {
        let domain = self.node.domain();
        self.node
            .graph()
            .opset(domain)
            .or_else(|| self.engine.root.opset(domain))
            .unwrap_or(i64::MAX)
    }

    /// How many inputs the node lists, omitted ones included.
    pub fn input_count(&self) -> usize {
        self.node.inputs().len()
    }

    /// How many outputs the node lists, omitted ones included.
    pub fn output_count(&self) -> usize {
        self.node.outputs().len()
    }

    /// An input that may be omitted.
    pub fn optional(&self, position: usize) -> Option<&'a Fact> {
        self.scope.fact(self.node.input(position)?)
    }

    /// A required input.
    pub fn input(&self, position: usize) -> Result<&'a Fact, Fault> {
        self.optional(position).ok_or(Fault::MissingInput(position))
    }

    /// The shape of a required input.
    pub fn shape(&self, position: usize) -> Result<&'a Shape, Fault> {
        Ok(&self.input(position)?.shape)
    }

    /// The dimensions of a required input.
    pub fn dims(&self, position: usize) -> Result<&'a [Dim], Fault> {
        self.shape(position)?.dims().known()
    }

    /// The dimensions of an input that must have rank `N`. If its rank is unknown, they are new unknowns.
    pub fn ranked<const N: usize>(&self, position: usize) -> Result<[Dim; N], Fault> {
        check::rank(self.shape(position)?)
    }

    /// The elements of a small integer input, with `None` for each that is unknown.
    pub fn integers(&self, position: usize) -> Result<Vec<Option<Dim>>, Fault> {
        self.input(position)?.integers().known()
    }

    /// An attribute. In a function, a reference gives the caller's attribute.
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        match self.node.attribute(name)? {
            Attribute::Reference(outer) => {
                let (caller, function) = self.scope.call?;
                let default = || {
                    function.defaults.iter().find(|(name, _)| name == outer).map(|(_, value)| value)
                };
                caller.attribute(outer).or_else(default)
            }
            attribute => Some(attribute),
        }
    }

    /// An attribute that is an integer.
    pub fn int(&self, name: &str) -> Option<i64> {
        self.attribute(name)?.as_int()
    }

    /// An attribute that is a list of integers.
    pub fn ints(&self, name: &str) -> Option<&'a [i64]> {
        self.attribute(name)?.as_ints()
    }

    /// An attribute that is text.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.attribute(name)?.as_str()
    }

    /// A required attribute, as `read` gives it: `node.required("axis", Context::int)`.
    pub fn required<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Self, &str) -> Option<T>,
    ) -> Result<T, Fault> {
        read(self, name).ok_or_else(|| Fault::MissingAttribute(name.into()))
    }

    pub(crate) fn solver(&self) -> &'a Solver {
        &self.engine.solver
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.int(name).is_some_and(|value| value != 0)
    }

    /// A required attribute that must be 1 or more.
    pub(crate) fn count(&self, name: &str) -> Result<i64, Fault> {
        check::positive(name, self.required(name, Self::int)?)
    }

    /// The element type that an attribute names.
    pub(crate) fn dtype(&self, name: &str) -> Option<DType> {
        match self.attribute(name)? {
            Attribute::Type(declared) => self.declared(declared).dtype,
            other => crate::onnx::dtype_in(other),
        }
    }

    pub(crate) fn declared(&self, declared: &Type) -> Fact {
        self.engine.inputs.fact_of(declared)
    }

    /// The required inputs at these positions.
    pub(crate) fn inputs(
        &self,
        positions: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<&'a Fact>, Fault> {
        positions.into_iter().map(|position| self.input(position)).collect()
    }

    /// The elements of an input, all of which must be known numbers.
    pub(crate) fn numbers(&self, position: usize) -> Result<Vec<i64>, Fault> {
        self.input(position)?
            .elements()
            .known()?
            .iter()
            .map(|value| value.to_i64().known())
            .collect()
    }

    pub(crate) fn number(&self, position: usize) -> Result<i64, Fault> {
        self.input(position)?.only_value().to_i64().known()
    }

    /// The elements of an input that are sizes, with a new unknown for each that is not known.
    pub(crate) fn sizes(&self, position: usize) -> Result<Vec<Dim>, Fault> {
        let elements = self.input(position)?.elements().known()?;
        elements.iter().map(size_in).collect()
    }

    pub(crate) fn size(&self, position: usize) -> Result<Dim, Fault> {
        size_in(self.input(position)?.only_value())
    }

    /// A list that is an attribute in early opsets and an input in later ones, if it is given at all.
    pub(crate) fn list(&self, name: &str, position: usize) -> Result<Option<Vec<i64>>, Fault> {
        match self.ints(name) {
            Some(list) => Ok(Some(list.to_vec())),
            None => self.optional(position).map(|_| self.numbers(position)).transpose(),
        }
    }

    /// As [`Context::list`], for a required list whose entries may be symbolic or unknown.
    pub(crate) fn symbolic_list(
        &self,
        name: &str,
        position: usize,
    ) -> Result<Vec<Option<Dim>>, Fault> {
        match self.ints(name) {
            Some(list) => Ok(list.iter().map(|&number| Some(number.into())).collect()),
            None => self.integers(position),
        }
    }
}

fn size_in(element: &Element) -> Result<Dim, Fault> {
    let size = element.to_dim().unwrap_or_else(Dim::unknown);
    ensure!(
        size.as_i64().is_none_or(|size| size >= 0),
        "a size must not be negative, but is {size}"
    );
    Ok(size)
}
