//! What can be wrong with a graph.

use std::fmt;

use crate::shape::Shape;

/// Why a rule gives no shapes for a node.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The inputs or attributes break a rule of the operator, which the text states.
    #[error("{0}")]
    Contradiction(String),
    /// The required input at this position is omitted.
    #[error("input {0} is missing")]
    MissingInput(usize),
    /// This required attribute is absent, or of another kind.
    #[error("attribute `{0}` is missing")]
    MissingAttribute(String),
    /// Nothing defines the value of this name.
    #[error("nothing defines the value {0:?}")]
    Undefined(String),
    /// The node depends on its own output, through the value of this name.
    #[error("the value {0:?} is part of a cycle")]
    Cycle(String),
    /// Functions and subgraphs nest too deeply or expand too far.
    #[error("{0}")]
    OverLimit(&'static str),
    /// Too little is known of the inputs. This is never reported: the outputs stay unknown.
    #[error("too little is known of the inputs")]
    Undecided,
}

/// A fault, and the node that has it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub struct NodeError {
    /// The node's name, or `<operator>_<index>` if it has none, after those of the nodes that contain it.
    pub node: String,
    /// The node's operator.
    pub op_type: String,
    /// The shapes of its inputs, with `None` for an omitted one.
    pub inputs: Vec<Option<Shape>>,
    /// What is wrong.
    pub fault: Fault,
}

impl fmt::Display for NodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {:?} ({})", self.node, self.op_type.escape_debug())?;
        for (position, input) in self.inputs.iter().enumerate() {
            f.write_str(if position == 0 { " with inputs " } else { ", " })?;
            match input {
                Some(shape) => shape.fmt(f)?,
                None => f.write_str("none")?,
            }
        }
        write!(f, ": {}", self.fault)
    }
}

/// A size or an input shape that was asked for, and that does not fit the graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// No input has a dimension of this name.
    #[error("the graph has no dimension {name:?}; it has {known:?}")]
    NoSuchDim {
        /// The name asked for.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// The graph has no input of this name.
    #[error("the graph has no input {name:?}; it has {known:?}")]
    NoSuchInput {
        /// The name asked for.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// One dimension was given two sizes.
    #[error("dimension {name:?} cannot be both {first} and {second}")]
    Conflict {
        /// The dimension's name.
        name: String,
        /// One size.
        first: String,
        /// The other.
        second: String,
    },
}

/// Returns a contradiction with this text unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($text:tt)+) => {
        if !$condition {
            return Err($crate::error::Fault::Contradiction(format!($($text)+)));
        }
    };
}

pub(crate) use ensure;
