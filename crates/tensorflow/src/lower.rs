//! From `GraphDef` to [`Graph`].

use foldhash::HashMap;
use tensorhold_model::{Attribute, Dialect, Function, Graph, GraphBuilder, Model, Opsets, Type};
use tensorhold_tensor::{Limits, Result};
use tensorhold_wire::{Span, Wire};

use crate::attribute::{Attributes, of_dtype};
use crate::document::Document;
use crate::fields::op_def::arg_def;
use crate::fields::{function_def, graph_def, node_def, op_def};
use crate::listing::Listed;
use crate::message;
use crate::operators::{self, Output};

/// Up to this producer version, a placeholder's shape `[]` means that it is unknown.
const LAST_WITHOUT_SCALARS: i64 = 21;
/// What a value costs in a graph beside its name.
const VALUE_BYTES: u64 = 32;

pub(crate) fn lower(model: &Model, document: &Document, listed: &Listed) -> Result<Graph> {
    let mut lowering = Lowering {
        wire: Wire::new(&document.binary)?,
        attributes: Attributes { model, listed },
        limits: model.input().limits(),
        opsets: [(String::new(), document.producer)].into(),
        operators: HashMap::default(),
        nodes: 0,
        later_output_bytes: 0,
    };
    let mut graph = lowering.main_graph(document)?;
    if !document.functions.is_empty() {
        lowering.operators = operators::outputs(&mut lowering.wire, document)?;
    }
    for &function in &document.functions {
        graph.function(lowering.function(function)?);
    }
    graph.finish()
}

struct Lowering<'a> {
    wire: Wire,
    attributes: Attributes<'a>,
    limits: &'a Limits,
    opsets: Opsets,
    operators: HashMap<String, Vec<Output>>,
    nodes: usize,
    later_output_bytes: u64,
}

/// A node whose inputs are still as the file spells them.
#[derive(Default)]
struct Node {
    name: String,
    op: String,
    inputs: Vec<String>,
    attributes: Vec<(String, Attribute)>,
}

/// Gives values their `node:index` names, and learns how many outputs each node has.
struct Naming<'a> {
    nodes: &'a [Node],
    by_name: HashMap<&'a str, usize>,
    operators: &'a HashMap<String, Vec<Output>>,
    /// For a node whose outputs have been called by name, the place of each.
    places: HashMap<usize, HashMap<&'a str, u64>>,
    /// For each node, the last output that is used, if anything mentions the node.
    last_used: Vec<Option<u64>>,
}

impl Lowering<'_> {
    fn main_graph(&mut self, document: &Document) -> Result<GraphBuilder> {
        let mut graph = GraphBuilder::new(Dialect::TensorFlow, self.opsets.clone());
        let nodes = self.read_nodes(document.graph, graph_def::NODE)?;
        for node in nodes.iter().filter(|it| matches!(&*it.op, "Placeholder" | "PlaceholderV2")) {
            let value = format!("{}:0", node.name);
            graph.declare(&value, node.placeholder_type(document.producer));
            graph.input(value);
        }
        let default = document.signatures.iter().find(|it| it.name == "serving_default");
        let signatures = default.map_or(&document.signatures[..], std::slice::from_ref);
        let served = signatures.iter().flat_map(|signature| &signature.outputs);
        let mut outputs: Vec<_> = served.map(|(_, value)| value.clone()).collect();
        // A sparse or ragged output has no one name.
        outputs.retain(|value| !value.is_empty());
        outputs.sort();
        outputs.dedup();
        self.add_nodes(nodes, (!outputs.is_empty()).then_some(outputs), &mut graph)?;
        Ok(graph)
    }

    fn function(&mut self, function: Span) -> Result<Function> {
        let mut body = GraphBuilder::new(Dialect::TensorFlow, self.opsets.clone());
        let wire = &mut self.wire;
        let signature = wire.last(function, function_def::SIGNATURE)?;
        let name = message::text(wire, signature, op_def::NAME)?;
        body.name(&name);
        for argument in message::all(wire, signature, op_def::INPUT_ARG)? {
            let value = message::text(wire, argument, arg_def::NAME)? + ":0";
            body.declare(&value, of_dtype(message::int(wire, argument, arg_def::TYPE)?));
            body.input(value);
        }
        let mut returned: HashMap<_, _> =
            message::map(wire, function, function_def::RET)?.into_iter().collect();
        let mut outputs = Vec::new();
        for argument in message::all(wire, signature, op_def::OUTPUT_ARG)? {
            let output = message::text(wire, argument, arg_def::NAME)?;
            outputs.push(match returned.remove(&output) {
                Some(value) => wire.text(value)?.into_owned(),
                None => output,
            });
        }
        let nodes = self.read_nodes(function, function_def::NODE_DEF)?;
        self.add_nodes(nodes, Some(outputs), &mut body)?;
        let (domain, overload, defaults) = Default::default();
        Ok(Function { name, domain, overload, defaults, body: body.finish()? })
    }

    fn read_nodes(&mut self, mut body: Span, number: u32) -> Result<Vec<Node>> {
        let mut messages = Vec::new();
        while let Some(field) = self.wire.next(&mut body)? {
            if field.number == number {
                self.nodes += 1;
                self.limits.check_nodes(self.nodes)?;
                messages.push(field.span()?);
            }
        }
        messages.into_iter().map(|message| self.read_node(message)).collect()
    }

    fn read_node(&mut self, mut message: Span) -> Result<Node> {
        let (wire, mut node) = (&mut self.wire, Node::default());
        while let Some(field) = wire.next(&mut message)? {
            match field.number {
                node_def::NAME => node.name = wire.text(field.span()?)?.into(),
                node_def::OP => node.op = wire.text(field.span()?)?.into(),
                node_def::INPUT => node.inputs.push(wire.text(field.span()?)?.into()),
                node_def::ATTR => {
                    let (name, value) = message::entry(wire, field.span()?)?;
                    if let Some(value) = self.attributes.read(wire, value)? {
                        node.attributes.push((wire.text(name)?.into(), value));
                    }
                }
                _ => {}
            }
        }
        // They are a map, which writers put in any order and whose last entry for a key counts.
        node.attributes.reverse();
        node.attributes.sort_by(|a, b| a.0.cmp(&b.0));
        node.attributes.dedup_by(|a, b| a.0 == b.0);
        node.attributes.shrink_to_fit();
        Ok(node)
    }

    /// Adds the nodes and the graph's outputs: those given, or else the results that nothing uses.
    fn add_nodes(
        &mut self,
        mut nodes: Vec<Node>,
        outputs: Option<Vec<String>>,
        graph: &mut GraphBuilder,
    ) -> Result<()> {
        let mut inputs: Vec<_> =
            nodes.iter_mut().map(|node| std::mem::take(&mut node.inputs)).collect();
        // Many small nodes can each call an operator of many outputs.
        let defined = nodes.iter().filter_map(|node| self.operators.get(&node.op));
        let defined: u64 = defined.map(|outputs| outputs.len().saturating_sub(1) as u64).sum();
        self.count_outputs(defined, 0)?;
        let mut naming = Naming::new(&nodes, &self.operators);
        inputs.iter_mut().flatten().for_each(|input| *input = naming.value(input));
        outputs.iter().flatten().for_each(|output| graph.output(naming.value(output)));
        let last_used = naming.last_used;

        for ((node, inputs), last_used) in nodes.into_iter().zip(inputs).zip(last_used) {
            // One short input can name the billionth output.
            let later_outputs = last_used.unwrap_or(0);
            self.count_outputs(later_outputs, node.name.len())?;
            if outputs.is_none() && last_used.is_none() && node.has_result() {
                graph.output(format!("{}:0", node.name));
            }
            let mut added = graph.node(&node.op);
            added.name(&node.name);
            for input in inputs {
                match input.strip_prefix('^') {
                    Some(control) => added.control_input(control),
                    None => added.input(input),
                };
            }
            for index in 0..=later_outputs {
                added.output(format!("{}:{index}", node.name));
            }
            for (name, value) in node.attributes {
                added.attribute(name, value);
            }
        }
        Ok(())
    }

    /// Keeps the limit on outputs after nodes' first, which take no room in the file.
    fn count_outputs(&mut self, count: u64, name_len: usize) -> Result<()> {
        let bytes = count.saturating_mul(name_len as u64 + VALUE_BYTES);
        self.later_output_bytes = self.later_output_bytes.saturating_add(bytes);
        self.limits.check_header("a list of node outputs", self.later_output_bytes)
    }
}

impl Node {
    fn attribute(&self, name: &str) -> Option<&Attribute> {
        let at = self.attributes.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok()?;
        Some(&self.attributes[at].1)
    }

    fn placeholder_type(&self, producer: i64) -> Type {
        let part = |name| match self.attribute(name) {
            Some(Attribute::Type(declared)) => match &**declared {
                Type::Tensor { dtype, shape } => (*dtype, shape.clone()),
                _ => (None, None),
            },
            _ => (None, None),
        };
        let has_scalars = producer > LAST_WITHOUT_SCALARS || self.op != "Placeholder";
        let shape = part("shape").1.filter(|shape| has_scalars || !shape.is_empty());
        Type::Tensor { dtype: part("dtype").0, shape }
    }

    /// Whether it computes something, and is not a source or there only for its effect.
    fn has_result(&self) -> bool {
        const OTHERS: [&str; 9] = [
            "Assert",
            "Assign",
            "Const",
            "NoOp",
            "Placeholder",
            "Save",
            "Var",
            "IsVariable",
            "InitializeTable",
        ];
        !OTHERS.iter().any(|start| self.op.starts_with(start))
    }

    /// How many values an output argument stands for.
    fn length_of(&self, output: &Output) -> u64 {
        match self.attribute(&output.length) {
            _ if output.length.is_empty() => 1,
            Some(Attribute::Int(count)) => u64::try_from(*count).unwrap_or(0),
            Some(Attribute::Types(types)) => types.len() as u64,
            _ => 0,
        }
    }
}

impl<'a> Naming<'a> {
    fn new(nodes: &'a [Node], operators: &'a HashMap<String, Vec<Output>>) -> Self {
        let by_name = nodes.iter().enumerate().rev().map(|(at, it)| (&*it.name, at)).collect();
        let (places, last_used) = (HashMap::default(), vec![None; nodes.len()]);
        Self { nodes, by_name, operators, places, last_used }
    }

    /// The name of the value that an input means. A control input stays as it is.
    fn value(&mut self, input: &str) -> String {
        if let Some(control) = input.strip_prefix('^') {
            self.mention(control, 0);
            return input.to_owned();
        }
        let numbered = input.rsplit_once(':').and_then(|(it, at)| Some((it, at.parse().ok()?)));
        let (mut node, mut index) = numbered.unwrap_or((input, 0_u64));
        if !self.by_name.contains_key(node)
            && let Some((name, output)) = node.rsplit_once(':')
            && let Some(&at) = self.by_name.get(name)
        {
            (node, index) = (name, index.saturating_add(self.place(at, output)));
        }
        self.mention(node, index);
        format!("{node}:{index}")
    }

    fn mention(&mut self, node: &str, output: u64) {
        if let Some(&at) = self.by_name.get(node) {
            self.last_used[at] = self.last_used[at].max(Some(output));
        }
    }

    /// The index of the first value of a node's output argument.
    fn place(&mut self, at: usize, output: &str) -> u64 {
        let node = &self.nodes[at];
        let Some(outputs @ [_, _, ..]) = self.operators.get(&node.op).map(Vec::as_slice) else {
            return 0;
        };
        let places = self.places.entry(at).or_insert_with(|| {
            let starts = outputs.iter().scan(0_u64, |next, output| {
                let start = *next;
                *next = start.saturating_add(node.length_of(output));
                Some((output.name.as_str(), start))
            });
            starts.collect()
        });
        places.get(output).copied().unwrap_or(0)
    }
}
