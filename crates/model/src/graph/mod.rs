//! A computation graph that knows no file format.

mod attribute;
mod builder;
mod node;
mod types;
mod value;
mod wiring;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use attribute::Attribute;
pub use builder::{GraphBuilder, NodeBuilder};
pub use node::Node;
use tensorhold_tensor::Tensor;
pub use types::Type;
pub use value::Value;
use wiring::Wiring;

/// The family of operators that a graph uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// ONNX's. The standard domain is the empty string.
    Onnx,
    /// TensorFlow's. Values are named `node:index`.
    TensorFlow,
}

/// The version of each operator domain.
pub type Opsets = Arc<[(String, i64)]>;

/// A function that a model defines, and that its nodes call as an operator.
#[derive(Debug)]
pub struct Function {
    /// The operator type that calls it.
    pub name: String,
    /// The operator domain that calls it.
    pub domain: String,
    /// Tells functions of one name apart.
    pub overload: String,
    /// The value of each attribute that a caller may leave out.
    pub defaults: Vec<(String, Attribute)>,
    /// What it computes.
    pub body: Graph,
}

/// Nodes and the named values between them, as the file has them: a graph need not be sorted,
/// complete or free of cycles.
///
/// It is a few flat tables, which [`Node`] and [`Value`] are views of. Names are matched to
/// values when the first [`Value`] is asked for.
///
/// ```
/// use tensorhold_model::{Attribute, Dialect, GraphBuilder};
///
/// let mut builder = GraphBuilder::new(Dialect::Onnx, [(String::new(), 17)].into());
/// builder.input("x");
/// builder.node("Softmax").input("x").output("y").attribute("axis", Attribute::Int(-1));
/// builder.output("y");
/// let graph = builder.finish()?;
///
/// let softmax = graph.value("y").and_then(|y| y.producer()).unwrap();
/// assert_eq!(softmax.op_type(), "Softmax");
/// assert_eq!(softmax.attribute("axis").and_then(Attribute::as_int), Some(-1));
/// assert_eq!(graph.value("x").unwrap().uses().collect::<Vec<_>>(), [softmax]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub struct Graph {
    /// Every name, end to end.
    text: String,
    tables: Tables,
    wiring: OnceLock<Wiring>,
}

struct Tables {
    dialect: Dialect,
    opsets: Opsets,
    name: Span,
    nodes: Vec<NodeRow>,
    node_inputs: Vec<Span>,
    node_outputs: Vec<Span>,
    node_controls: Vec<Span>,
    attributes: Vec<(Span, Attribute)>,
    inputs: Vec<Span>,
    outputs: Vec<Span>,
    declared: Vec<(Span, Type)>,
    initializers: Vec<(Span, Tensor)>,
    functions: Vec<Function>,
    defaults_are_replaceable: bool,
}

/// A name's place in the text.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

/// A node. Its part of each list starts where the row says, and ends where the next node's starts.
#[derive(Default)]
struct NodeRow {
    name: Span,
    op_type: Span,
    domain: Span,
    overload: Span,
    first_input: u32,
    first_output: u32,
    first_control: u32,
    first_attribute: u32,
}

impl Graph {
    /// The name that the file gives it.
    pub fn name(&self) -> &str {
        self.text(self.tables.name)
    }

    /// The family of its operators.
    pub fn dialect(&self) -> Dialect {
        self.tables.dialect
    }

    /// The version of each operator domain. TensorFlow's producer version is that of the empty domain.
    pub fn opsets(&self) -> &Opsets {
        &self.tables.opsets
    }

    /// The version of one operator domain.
    pub fn opset(&self, domain: &str) -> Option<i64> {
        self.opsets().iter().find(|(name, _)| name == domain).map(|&(_, version)| version)
    }

    /// The nodes, in the file's order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> + DoubleEndedIterator + Clone {
        (0..self.tables.nodes.len()).map(|index| Node::new(self, index))
    }

    /// The node with this [index](Node::index).
    ///
    /// # Panics
    ///
    /// If there are not that many nodes.
    pub fn node(&self, index: usize) -> Node<'_> {
        assert!(index < self.tables.nodes.len(), "the graph has no node {index}");
        Node::new(self, index)
    }

    /// Every value that the graph names, by [index](Value::index). A subgraph's include those
    /// that it takes from outer graphs.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value<'_>> + DoubleEndedIterator + Clone {
        (0..self.wiring().values.len()).map(|index| Value::new(self, index as u32))
    }

    /// The value of this name.
    pub fn value(&self, name: &str) -> Option<Value<'_>> {
        self.wiring().find(self, name).map(|index| Value::new(self, index))
    }

    /// The graph's inputs. In ONNX, one may also have an [initializer](Value::initializer).
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Value<'_>> + Clone {
        self.wiring().inputs.iter().map(|&index| Value::new(self, index))
    }

    /// Whether an input's initializer is only a default, which a caller may replace, and not a constant.
    pub fn defaults_are_replaceable(&self) -> bool {
        self.tables.defaults_are_replaceable
    }

    /// The graph's outputs.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Value<'_>> + Clone {
        self.wiring().outputs.iter().map(|&index| Value::new(self, index))
    }

    /// The tensors that no node produces, by the names of their values.
    pub fn initializers(&self) -> impl ExactSizeIterator<Item = (&str, &Tensor)> + Clone {
        self.tables.initializers.iter().map(|(name, tensor)| (self.text(*name), tensor))
    }

    /// The functions that the model defines. Only its main graph has any.
    pub fn functions(&self) -> &[Function] {
        &self.tables.functions
    }

    #[inline]
    fn text(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    #[inline]
    fn wiring(&self) -> &Wiring {
        self.wiring.get_or_init(|| Wiring::new(self))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({:?}, {} nodes)", self.name(), self.tables.nodes.len())
    }
}
