//! Matching a graph's names to values.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{Graph, Span};

/// The value behind each name in the graph's tables.
#[derive(Default)]
pub(super) struct Wiring {
    pub values: Vec<ValueRow>,
    pub node_inputs: Vec<Option<u32>>,
    pub node_outputs: Vec<Option<u32>>,
    pub inputs: Vec<u32>,
    pub outputs: Vec<u32>,
    by_name: HashTable<u32>,
    hasher: RandomState,
    uses: OnceLock<Uses>,
}

#[derive(Default)]
pub(super) struct ValueRow {
    pub name: Span,
    pub producer: Option<u32>,
    pub initializer: Option<u32>,
    pub declared: Option<u32>,
}

/// The nodes that use each value, end to end.
struct Uses {
    starts: Vec<u32>,
    nodes: Vec<u32>,
}

impl Wiring {
    pub fn new(graph: &Graph) -> Self {
        let tables = &graph.tables;
        let expected = tables.node_outputs.len() + tables.inputs.len() + tables.initializers.len();
        let mut this = Self {
            values: Vec::with_capacity(expected),
            node_inputs: Vec::with_capacity(tables.node_inputs.len()),
            node_outputs: Vec::with_capacity(tables.node_outputs.len()),
            by_name: HashTable::with_capacity(expected),
            ..Self::default()
        };
        this.inputs = tables.inputs.iter().map(|&name| this.intern(graph, name)).collect();
        for (index, &(name, _)) in (0..).zip(&tables.initializers) {
            this.row(graph, name).initializer.get_or_insert(index);
        }
        // Node by node: most inputs are then recent outputs, which are still in the cache.
        let (mut inputs, mut outputs) = (tables.node_inputs.iter(), tables.node_outputs.iter());
        for node in graph.nodes() {
            for &name in inputs.by_ref().take(node.input_names().len()) {
                let value = this.intern_unless_empty(graph, name);
                this.node_inputs.push(value);
            }
            for &name in outputs.by_ref().take(node.output_names().len()) {
                let value = this.intern_unless_empty(graph, name);
                value.map(|value| {
                    this.values[value as usize].producer.get_or_insert(node.index() as u32)
                });
                this.node_outputs.push(value);
            }
        }
        this.outputs = tables.outputs.iter().map(|&name| this.intern(graph, name)).collect();
        for (index, &(name, _)) in (0..).zip(&tables.declared) {
            if let Some(value) = this.find(graph, graph.text(name)) {
                this.values[value as usize].declared.get_or_insert(index);
            }
        }
        this
    }

    pub fn find(&self, graph: &Graph, name: &str) -> Option<u32> {
        self.by_name
            .find(self.hasher.hash_one(name), |&index| {
                graph.text(self.values[index as usize].name) == name
            })
            .copied()
    }

    pub fn uses(&self, graph: &Graph, value: usize) -> &[u32] {
        let Uses { starts, nodes } = self.uses.get_or_init(|| Uses::new(graph));
        &nodes[starts[value] as usize..starts[value + 1] as usize]
    }

    fn intern(&mut self, graph: &Graph, name: Span) -> u32 {
        let (values, text) = (&self.values, graph.text(name));
        let text_of = |index: &u32| graph.text(values[*index as usize].name);
        let entry = self.by_name.entry(
            self.hasher.hash_one(text),
            |it| text_of(it) == text,
            |it| self.hasher.hash_one(text_of(it)),
        );
        let index = *entry.or_insert(values.len() as u32).get();
        if index as usize == values.len() {
            self.values.push(ValueRow { name, ..ValueRow::default() });
        }
        index
    }

    fn intern_unless_empty(&mut self, graph: &Graph, name: Span) -> Option<u32> {
        (name.start != name.end).then(|| self.intern(graph, name))
    }

    fn row(&mut self, graph: &Graph, name: Span) -> &mut ValueRow {
        let index = self.intern(graph, name);
        &mut self.values[index as usize]
    }
}

impl Uses {
    fn new(graph: &Graph) -> Self {
        let uses = || {
            graph.nodes().flat_map(|node| {
                node.inputs().flatten().map(move |value| (value.index(), node.index()))
            })
        };
        // Counted two places on, so that filling moves each start into its own place.
        let mut starts = vec![0_u32; graph.values().len() + 2];
        uses().for_each(|(value, _)| starts[value + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut nodes = vec![0; starts[starts.len() - 1] as usize];
        for (value, node) in uses() {
            nodes[starts[value + 1] as usize] = node as u32;
            starts[value + 1] += 1;
        }
        Self { starts, nodes }
    }
}
