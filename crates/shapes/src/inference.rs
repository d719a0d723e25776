//! The result of inference.

use std::borrow::Cow;

use foldhash::HashMap;
use tensorhold_model::{Dim, Graph, Node, Value};

use crate::{Fact, NodeError};

/// What was inferred of one graph. [`infer`](crate::infer) makes it, and the crate's overview has an example.
///
/// Its methods take nodes and values of the graph that it was made from.
#[derive(Clone, Debug, Default)]
pub struct Inference {
    pub(crate) facts: Vec<Fact>,
    /// All outputs of each TensorFlow node that has more, or fewer, than the graph lists.
    pub(crate) true_outputs: HashMap<usize, Vec<Fact>>,
    /// By node and attribute, in the order of the nodes.
    pub(crate) subgraphs: Vec<(usize, String, Inference)>,
    pub(crate) errors: Vec<NodeError>,
}

impl Inference {
    /// What is known of a value.
    pub fn fact(&self, value: Value<'_>) -> &Fact {
        self.facts.get(value.index()).unwrap_or(const { &Fact::UNKNOWN })
    }

    /// The name and facts of each output of a node. For TensorFlow that includes those that nothing uses.
    pub fn outputs<'g>(&self, node: Node<'g>) -> impl Iterator<Item = (Cow<'g, str>, &Fact)> {
        let counted = self.true_outputs.get(&node.index());
        let listed = node
            .outputs()
            .flatten()
            .filter(move |value| counted.is_none() && value.producer() == Some(node));
        let named = move |(index, fact)| (format!("{}:{index}", node.name()).into(), fact);
        listed
            .map(|value| (value.name().into(), self.fact(value)))
            .chain(counted.into_iter().flatten().enumerate().map(named))
    }

    /// The name and facts of every value: inputs and initializers, then the outputs of each node.
    pub fn values<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = (Cow<'g, str>, &Fact)> {
        let given = graph.values().filter(|value| value.producer().is_none());
        given
            .map(|value| (value.name().into(), self.fact(value)))
            .chain(graph.nodes().flat_map(|node| self.outputs(node)))
    }

    /// What was inferred of the subgraph in this attribute of a node, if the node's rule entered it.
    pub fn subgraph(&self, node: Node<'_>, attribute: &str) -> Option<&Inference> {
        let later =
            &self.subgraphs[self.subgraphs.partition_point(|(index, ..)| *index < node.index())..];
        let mut own = later.iter().take_while(|(index, ..)| *index == node.index());
        own.find(|(_, name, _)| name == attribute).map(|(.., inference)| inference)
    }

    /// The faults that were found. The main graph's include those of its subgraphs and functions.
    pub fn errors(&self) -> &[NodeError] {
        &self.errors
    }

    /// Whether inference lost track at this node: its inputs are all resolved, and an output is not.
    pub fn lost_track_at(&self, node: Node<'_>) -> bool {
        self.outputs(node).any(|(_, fact)| !fact.is_resolved())
            && node
                .inputs()
                .flatten()
                .map(|input| self.fact(input))
                .all(|input| input.is_resolved() && !input.holds_unknown_size())
    }

    /// Numbers the unknowns from 1, in order of appearance.
    pub(crate) fn renumber_unknowns(&mut self) {
        let mut numbers: HashMap<u64, u32> = HashMap::default();
        let mut renumbered: HashMap<Dim, Dim> = HashMap::default();
        let mut number_of = |id| {
            let next = numbers.len() as u32 + 1;
            *numbers.entry(id).or_insert(next)
        };
        self.map_unknowns(&mut |dim| {
            renumbered
                .entry(dim.clone())
                .or_insert_with(|| dim.renumber_unknowns(&mut number_of))
                .clone()
        });
    }

    fn map_unknowns(&mut self, change: &mut dyn FnMut(&Dim) -> Dim) {
        let mut counted: Vec<_> = self.true_outputs.iter_mut().collect();
        counted.sort_unstable_by_key(|(node, _)| **node);
        for fact in self.facts.iter_mut().chain(counted.into_iter().flat_map(|(_, facts)| facts)) {
            fact.map_unknowns(change);
        }
        self.subgraphs.iter_mut().for_each(|(.., inner)| inner.map_unknowns(change));
        for shape in self.errors.iter_mut().flat_map(|error| &mut error.inputs).flatten() {
            *shape = shape.map(&mut *change);
        }
    }
}
