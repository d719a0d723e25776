//! What flows between nodes.

use std::fmt;

use tensorhold_tensor::Tensor;

use super::wiring::ValueRow;
use super::{Graph, Node, Type};

/// A named value in a [`Graph`], which has an example.
#[derive(Clone, Copy)]
pub struct Value<'g> {
    graph: &'g Graph,
    index: u32,
}

impl<'g> Value<'g> {
    pub(super) fn new(graph: &'g Graph, index: u32) -> Self {
        Self { graph, index }
    }

    /// Its place among the graph's [values](Graph::values), for keeping facts about them in a vector.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// Its name.
    pub fn name(self) -> &'g str {
        self.graph.text(self.row().name)
    }

    /// The node that computes it: none for an input, an initializer, or a value of an outer graph.
    /// If the file has several, this is the first.
    #[inline]
    pub fn producer(self) -> Option<Node<'g>> {
        self.row().producer.map(|index| Node::new(self.graph, index as usize))
    }

    /// The nodes of this graph that take it, once for each such input. Uses inside subgraphs are not among them.
    pub fn uses(self) -> impl ExactSizeIterator<Item = Node<'g>> + Clone {
        self.graph
            .wiring()
            .uses(self.graph, self.index())
            .iter()
            .map(|&index| Node::new(self.graph, index as usize))
    }

    /// The tensor that it is, if it is an initializer.
    #[inline]
    pub fn initializer(self) -> Option<&'g Tensor> {
        self.row().initializer.map(|index| &self.graph.tables.initializers[index as usize].1)
    }

    /// The type that the file declares for it.
    #[inline]
    pub fn declared_type(self) -> Option<&'g Type> {
        self.row().declared.map(|index| &self.graph.tables.declared[index as usize].1)
    }

    #[inline]
    fn row(self) -> &'g ValueRow {
        &self.graph.wiring().values[self.index()]
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.graph, other.graph) && self.index == other.index
    }
}

impl Eq for Value<'_> {}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({:?})", self.name())
    }
}
