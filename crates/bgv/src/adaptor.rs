//! How the writer sees the caller's graph.

use std::borrow::Cow;
use std::hash::Hash;

use crate::{EnumValue, Value};

/// A key and its value.
pub type Property<A> = (Cow<'static, str>, Value<<A as Adaptor>::Graph, <A as Adaptor>::Object>);

/// Properties in the order to write them, with no key twice.
pub type Properties<A> = Vec<Property<A>>;

/// Answers the writer's questions about a graph. The [crate] docs have an example.
///
/// The writer classifies an object once for each use, and asks for what a pool entry holds only
/// when it defines the entry.
#[allow(unused_variables, reason = "the names document the defaults' parameters")]
pub trait Adaptor {
    /// A graph, or a handle to one.
    type Graph;
    /// A node, or a handle to one.
    type Node;
    /// What nodes with the same name template and ports share.
    type NodeClass: Clone + Eq + Hash;
    /// What a property can hold as a [`Constant::Object`](crate::Constant::Object); `()` if nothing.
    type Object: Clone + Eq + Hash;

    /// The nodes of a graph.
    fn nodes(&self, graph: &Self::Graph) -> impl ExactSizeIterator<Item = Self::Node>;

    /// The blocks of a graph.
    fn blocks(&self, graph: &Self::Graph) -> Vec<Block> {
        Vec::new()
    }

    /// A node's id: 0 or more, and unique in its graph.
    fn node_id(&self, node: &Self::Node) -> i32;

    /// A node's class.
    fn class_for_node(&self, node: &Self::Node) -> Self::NodeClass;

    /// A node's properties. Seafoam's caption is the one named `label`.
    fn properties(&self, node: &Self::Node) -> Properties<Self>;

    /// The ids on one of a node's input ports: exactly one item, unless the port is a list.
    fn inputs(&self, node: &Self::Node, port: usize) -> Vec<Option<i32>>;

    /// The ids on one of a node's successor ports.
    fn successors(&self, node: &Self::Node, port: usize) -> Vec<Option<i32>> {
        Vec::new()
    }

    /// Whether the node is another's successor.
    fn has_predecessor(&self, node: &Self::Node) -> bool {
        false
    }

    /// The name and the ports of a class.
    fn node_type(&self, class: &Self::NodeClass) -> NodeType;

    /// Ideal Graph Visualizer's caption for a class's nodes, in which `{p#key}` is a property
    /// and `{i#port}` the ids on a port. If it is empty, the class's name serves.
    fn name_template(&self, class: &Self::NodeClass) -> String {
        String::new()
    }

    /// The node that an object is, if it is one. It is written as its text up to version 3, as
    /// its class in version 4, and with its id from version 5.
    fn node(&self, object: &Self::Object) -> Option<Self::Node> {
        None
    }

    /// The node class that an object is, if it is one.
    fn node_class(&self, object: &Self::Object) -> Option<Self::NodeClass> {
        None
    }

    /// What stands for an object that the format has no other way to hold.
    fn text(&self, object: &Self::Object) -> String {
        String::new()
    }
}

/// The name and the ports of a node class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeType {
    /// The class's name, with its package.
    pub name: String,
    /// The ports for data, whose edges point at producers.
    pub inputs: Vec<Port>,
    /// The ports for control, whose edges point at what runs next.
    pub successors: Vec<Port>,
}

/// Where edges attach to a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Whether it takes any number of edges, and not exactly one.
    pub is_list: bool,
    /// For an input, the kind of its edges.
    pub kind: Option<EnumValue>,
}

impl Port {
    /// A port for one edge.
    pub fn single(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_list: false, kind: None }
    }

    /// A port for any number of edges.
    pub fn list(name: impl Into<String>) -> Self {
        Self { is_list: true, ..Self::single(name) }
    }

    /// The same port, with edges of this kind.
    pub fn of_kind(self, kind: EnumValue) -> Self {
        Self { kind: Some(kind), ..self }
    }
}

/// A basic block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its id.
    pub id: i32,
    /// The ids of its nodes.
    pub nodes: Vec<i32>,
    /// The ids of the blocks that follow it.
    pub successors: Vec<i32>,
}
