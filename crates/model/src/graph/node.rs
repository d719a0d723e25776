//! One operator in a graph.

use std::fmt;
use std::ops::Range;

use super::{Attribute, Graph, NodeRow, Span, Value};

/// One operator in a [`Graph`], which has an example.
#[derive(Clone, Copy)]
pub struct Node<'g> {
    graph: &'g Graph,
    index: usize,
}

impl<'g> Node<'g> {
    pub(super) fn new(graph: &'g Graph, index: usize) -> Self {
        Self { graph, index }
    }

    /// The graph that it is in.
    pub fn graph(self) -> &'g Graph {
        self.graph
    }

    /// Its place among the graph's nodes.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its name, which may be empty.
    #[inline]
    pub fn name(self) -> &'g str {
        self.graph.text(self.row().name)
    }

    /// The operator, such as `MatMul`.
    #[inline]
    pub fn op_type(self) -> &'g str {
        self.graph.text(self.row().op_type)
    }

    /// The operator's domain; empty for the standard one.
    #[inline]
    pub fn domain(self) -> &'g str {
        self.graph.text(self.row().domain)
    }

    /// Which of the functions of this operator's name it calls; usually empty.
    pub fn overload(self) -> &'g str {
        self.graph.text(self.row().overload)
    }

    /// Its inputs; `None` for an optional one that is left out.
    #[inline]
    pub fn inputs(self) -> impl ExactSizeIterator<Item = Option<Value<'g>>> + Clone {
        self.values(&self.graph.wiring().node_inputs, |row| row.first_input)
    }

    /// Its outputs; `None` for an optional one that is left out.
    ///
    /// A TensorFlow file does not say how many outputs a node has, so they are listed up to the
    /// last that is used.
    #[inline]
    pub fn outputs(self) -> impl ExactSizeIterator<Item = Option<Value<'g>>> + Clone {
        self.values(&self.graph.wiring().node_outputs, |row| row.first_output)
    }

    /// One input, if it is there.
    pub fn input(self, index: usize) -> Option<Value<'g>> {
        self.inputs().nth(index)?
    }

    /// One output, if it is there.
    pub fn output(self, index: usize) -> Option<Value<'g>> {
        self.outputs().nth(index)?
    }

    /// The names of its inputs; empty for one that is left out.
    pub fn input_names(self) -> impl ExactSizeIterator<Item = &'g str> + Clone {
        self.names(&self.graph.tables.node_inputs, |row| row.first_input)
    }

    /// The names of its outputs; empty for one that is left out.
    pub fn output_names(self) -> impl ExactSizeIterator<Item = &'g str> + Clone {
        self.names(&self.graph.tables.node_outputs, |row| row.first_output)
    }

    /// The names of the nodes that must run before it, though it takes no value from them.
    pub fn control_inputs(self) -> impl ExactSizeIterator<Item = &'g str> + Clone {
        self.names(&self.graph.tables.node_controls, |row| row.first_control)
    }

    /// Its attributes with their names, in the file's order.
    #[inline]
    pub fn attributes(self) -> impl ExactSizeIterator<Item = (&'g str, &'g Attribute)> + Clone {
        let all = &self.graph.tables.attributes;
        all[self.part(all.len(), |row| row.first_attribute)]
            .iter()
            .map(|(name, value)| (self.graph.text(*name), value))
    }

    /// The attribute of this name.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'g Attribute> {
        self.attributes().find_map(|(key, value)| (key == name).then_some(value))
    }

    /// The values of its own graph that its subgraphs use, at any depth, each once.
    pub fn captured(self) -> Vec<Value<'g>> {
        let names = self.subgraphs().flat_map(free_names);
        let mut values: Vec<_> = names.filter_map(|name| self.graph.value(name)).collect();
        values.sort_by_key(|value| value.index());
        values.dedup();
        values
    }

    /// The graphs in its attributes.
    pub fn subgraphs(self) -> impl Iterator<Item = &'g Graph> {
        self.attributes().flat_map(|(_, value)| value.graphs())
    }

    #[inline]
    fn row(self) -> &'g NodeRow {
        &self.graph.tables.nodes[self.index]
    }

    /// This node's part of a list of `len` items.
    #[inline]
    fn part(self, len: usize, first: fn(&NodeRow) -> u32) -> Range<usize> {
        first(self.row()) as usize
            ..self.graph.tables.nodes.get(self.index + 1).map_or(len, |next| first(next) as usize)
    }

    fn names(
        self,
        all: &'g [Span],
        first: fn(&NodeRow) -> u32,
    ) -> impl ExactSizeIterator<Item = &'g str> + Clone {
        all[self.part(all.len(), first)].iter().map(|&name| self.graph.text(name))
    }

    #[inline]
    fn values(
        self,
        all: &'g [Option<u32>],
        first: fn(&NodeRow) -> u32,
    ) -> impl ExactSizeIterator<Item = Option<Value<'g>>> + Clone {
        all[self.part(all.len(), first)]
            .iter()
            .map(|index| index.map(|index| Value::new(self.graph, index)))
    }
}

/// The names that a graph takes from outside.
fn free_names(graph: &Graph) -> Vec<&str> {
    let inputs: foldhash::HashSet<_> = graph.inputs().map(Value::index).collect();
    let is_own = |value: Value| {
        value.producer().is_some()
            || value.initializer().is_some()
            || inputs.contains(&value.index())
    };
    let inner = graph.nodes().flat_map(Node::subgraphs).flat_map(free_names);
    let names = graph.values().map(Value::name).chain(inner);
    names.filter(|name| !graph.value(name).is_some_and(is_own)).collect()
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.graph, other.graph) && self.index == other.index
    }
}

impl Eq for Node<'_> {}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Node({}, {}, {:?})", self.index, self.op_type(), self.name())
    }
}
