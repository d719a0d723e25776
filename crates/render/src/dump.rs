//! A model's whole graph as BGV.

use std::borrow::Cow;
use std::io::Write;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use tensorhold_bgv::{self as bgv, Adaptor, Group, NodeType, Port, Properties, Version, Writer};
use tensorhold_model::{Attribute, Dialect, Graph, Model, Node, Value};
use tensorhold_shapes::{Inference, infer};
use tensorhold_tensor::{Error, Result};

use crate::{ports, text};

/// Seafoam reads a count as signed, so no list may be longer.
const LONGEST_LIST: usize = 32_000;
/// An operator with more inputs than this has them in a list.
const MOST_PORTS: usize = 16;
const LONGEST_TEXT: usize = 4096;

/// Writes a model's graphs for Ideal Graph Visualizer and Seafoam, with nothing folded: the main
/// graph first, and then each function.
///
/// An operator's id is its index in its graph, and its class is `onnx.Conv`, say. Inputs, weights
/// and outputs are further nodes, and a subgraph is nested in its node's property.
///
/// ```
/// use tensorhold_model::{Dialect, Format, GraphBuilder, ModelBuilder};
/// use tensorhold_render::bgv::Version;
///
/// let mut model = ModelBuilder::in_memory(Format::Onnx);
/// model.graph(|_| GraphBuilder::new(Dialect::Onnx, [].into()).finish());
/// let mut dump = Vec::new();
/// tensorhold_render::write_bgv(&model.finish(), Version::default(), &mut dump)?;
/// assert!(dump.starts_with(b"BIGV\x07"));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn write_bgv(model: &Model, version: Version, out: impl Write) -> Result<()> {
    let no_graph = || Error::invalid_request("the model has only tensors, and BGV needs a graph");
    let main = model.graph()?.ok_or_else(|| no_graph().in_file(model.input().name()))?;
    let functions = main.functions().iter().map(|function| (&*function.name, &function.body));
    let graphs: Vec<_> = [("main", main)].into_iter().chain(functions).collect();
    let inferences: Vec<_> = graphs.iter().map(|(_, graph)| infer(graph)).collect();
    let unknown = Inference::default();

    let write = || {
        let mut writer = Writer::new(out, Models { unknown: &unknown }, version)?;
        let name = clean(model.input().file_name());
        let format = ("format".into(), model.format().name().into());
        writer.begin_group(&Group::new(&name, &name), &[format])?;
        for (id, ((name, graph), inference)) in (0..).zip(graphs.iter().zip(&inferences)) {
            // In version 1, what precedes a colon in a title must be a number.
            let title = clean(name).replace(':', "_");
            writer.graph(id, "%s", &[title.into()], &Body::new(graph, inference), &[])?;
        }
        writer.finish().map(drop)
    };
    write().map_err(|error| match error {
        bgv::Error::Io(error) => error.into(),
        other => Error::unsupported(other),
    })
}

fn clean(text: &str) -> String {
    text::shown(text, LONGEST_TEXT)
}

/// A graph, with an id for each of its parts: its nodes, the values that no node produces, and its outputs.
struct Body<'a> {
    graph: &'a Graph,
    inference: &'a Inference,
    given: Vec<(Value<'a>, &'static str)>,
    outputs: Vec<Value<'a>>,
    /// By value, the id of the part that it comes from.
    sources: Vec<i32>,
    /// For control inputs.
    by_name: HashMap<&'a str, i32>,
}

impl<'a> Body<'a> {
    fn new(graph: &'a Graph, inference: &'a Inference) -> Rc<Self> {
        let inputs: HashSet<_> = graph.inputs().map(Value::index).collect();
        let mut given = Vec::new();
        let source = |value: Value<'a>| {
            value.producer().map(Node::index).unwrap_or_else(|| {
                given.push(match value.initializer() {
                    Some(_) => (value, "Weight"),
                    None if inputs.contains(&value.index()) => (value, "Input"),
                    None => (value, "Outer"),
                });
                graph.nodes().len() + given.len() - 1
            }) as i32
        };
        let sources = graph.values().map(source).collect();
        let named = graph.nodes().rev().filter(|_| graph.dialect() == Dialect::TensorFlow);
        let by_name = named.map(|node| (node.name(), node.index() as i32)).collect();
        Rc::new(Self {
            graph,
            inference,
            given,
            outputs: graph.outputs().collect(),
            sources,
            by_name,
        })
    }

    fn part(self: &Rc<Self>, id: usize) -> Part<'a> {
        let source = |value: Value<'_>| self.sources[value.index()];
        let (what, inputs, others) = match id.checked_sub(self.graph.nodes().len()) {
            None => {
                let node = self.graph.node(id);
                let controls = node.control_inputs().map(|name| self.by_name.get(name).copied());
                let others = controls.chain(node.captured().into_iter().map(|it| Some(source(it))));
                (
                    What::Operator(node),
                    node.inputs().map(|it| it.map(source)).collect(),
                    others.collect(),
                )
            }
            Some(index) if index < self.given.len() => {
                (What::Value(self.given[index].0, self.given[index].1), Vec::new(), Vec::new())
            }
            Some(index) => {
                let value = self.outputs[index - self.given.len()];
                (What::Value(value, "Output"), vec![Some(source(value))], Vec::new())
            }
        };
        Part { body: self.clone(), id: id as i32, what, inputs, others }
    }
}

struct Part<'a> {
    body: Rc<Body<'a>>,
    id: i32,
    what: What<'a>,
    inputs: Vec<Option<i32>>,
    /// TensorFlow's control inputs, or the values that ONNX subgraphs take from outside.
    others: Vec<Option<i32>>,
}

#[derive(Clone, Copy)]
enum What<'a> {
    Operator(Node<'a>),
    Value(Value<'a>, &'static str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Class<'a> {
    package: &'a str,
    name: &'a str,
    single_ports: usize,
    input_lists: usize,
    other_lists: usize,
}

struct Models<'a> {
    unknown: &'a Inference,
}

impl<'a> Adaptor for Models<'a> {
    type Graph = Rc<Body<'a>>;
    type Node = Part<'a>;
    type NodeClass = Class<'a>;
    type Object = ();

    fn nodes(&self, body: &Self::Graph) -> impl ExactSizeIterator<Item = Part<'a>> {
        (0..body.graph.nodes().len() + body.given.len() + body.outputs.len())
            .map(|id| body.part(id))
    }

    fn node_id(&self, part: &Part<'a>) -> i32 {
        part.id
    }

    fn class_for_node(&self, part: &Part<'a>) -> Class<'a> {
        let (package, name) = match part.what {
            What::Operator(node) => match (node.domain(), node.graph().dialect()) {
                ("", Dialect::Onnx) => ("onnx", node.op_type()),
                ("", Dialect::TensorFlow) => ("tensorflow", node.op_type()),
                (domain, _) => (domain, node.op_type()),
            },
            What::Value(_, role) => ("graph", role),
        };
        let (single_ports, input_lists) = match part.inputs.len() {
            count @ ..=MOST_PORTS if name != "Concat" => (count, 0),
            count => (0, count.div_ceil(LONGEST_LIST)),
        };
        let other_lists = part.others.len().div_ceil(LONGEST_LIST);
        Class { package, name, single_ports, input_lists, other_lists }
    }

    fn node_type(&self, class: &Class<'a>) -> NodeType {
        let is_tensorflow = class.package == "tensorflow";
        let numbered =
            |name: &str, index| if index == 0 { name.into() } else { format!("{name}{index}") };
        let names = match class.name {
            "Slice" if is_tensorflow => &["data", "begin", "size"],
            op => ports::input_names(op),
        };
        let single = |at| {
            Port::single(
                names.get(at).map_or_else(|| numbered("input", at), |&it: &&str| it.into()),
            )
        };
        let lists = |name, count| (0..count).map(move |index| Port::list(numbered(name, index)));
        let inputs = (0..class.single_ports)
            .map(single)
            .chain(lists("inputs", class.input_lists))
            .chain(lists(if is_tensorflow { "control" } else { "captured" }, class.other_lists));
        let name = format!("{}.{}", clean(class.package), clean(class.name));
        NodeType { name, inputs: inputs.collect(), successors: Vec::new() }
    }

    fn name_template(&self, _: &Class<'a>) -> String {
        "{p#label}".into()
    }

    fn inputs(&self, part: &Part<'a>, port: usize) -> Vec<Option<i32>> {
        let width = if self.class_for_node(part).single_ports > 0 { 1 } else { LONGEST_LIST };
        let mut ports = part.inputs.chunks(width).chain(part.others.chunks(LONGEST_LIST));
        ports.nth(port).unwrap_or_default().to_vec()
    }

    fn properties(&self, part: &Part<'a>) -> Properties<Self> {
        let (label, name, result) = match part.what {
            What::Operator(node) => {
                (clean(node.op_type()), node.name(), node.outputs().flatten().next())
            }
            What::Value(value, role) => {
                (format!("{role} {}", clean(value.name())), value.name(), Some(value))
            }
        };
        let mut properties: Properties<Self> =
            vec![("label".into(), label.into()), ("name".into(), clean(name).into())];
        let inference = part.body.inference;
        if let Some(fact) = result.map(|value| inference.fact(value)) {
            properties.push(("type".into(), clean(&fact.to_string()).into()));
            properties.extend(fact.dtype().map(|dtype| ("dtype".into(), dtype.name().into())));
            properties.extend(
                fact.shape()
                    .rank()
                    .map(|_| ("shape".into(), clean(&fact.shape().to_string()).into())),
            );
        }
        let What::Operator(node) = part.what else { return properties };

        let output = |value: Value<'_>| {
            clean(&format!("{}: {}", value.name(), inference.fact(value))).into()
        };
        properties.push((
            "outputs".into(),
            bgv::Value::Constants(node.outputs().flatten().map(output).collect()),
        ));
        let mut taken: HashSet<Cow<'static, str>> = HashSet::default();
        for (index, (name, value)) in node.attributes().enumerate().take(LONGEST_LIST) {
            let mut key: Cow<'static, str> = match name {
                "label" | "name" | "type" | "dtype" | "shape" | "outputs" => {
                    format!("attribute_{name}").into()
                }
                _ => clean(name).into(),
            };
            while node.attributes().len() > 1 && !taken.insert(key.clone()) {
                key = format!("{key}#{index}").into();
            }
            let nested =
                |graph| Body::new(graph, inference.subgraph(node, name).unwrap_or(self.unknown));
            match value {
                Attribute::Graph(graph) => properties.push((key, bgv::Value::Graph(nested(graph)))),
                Attribute::Graphs(graphs) => {
                    for (at, graph) in graphs.iter().enumerate() {
                        let key = Cow::from(format!("{key}[{at}]#{index}"));
                        taken.insert(key.clone());
                        properties.push((key, bgv::Value::Graph(Body::new(graph, self.unknown))));
                    }
                }
                plain => properties.push((key, plain_value(plain))),
            }
        }
        properties
    }
}

fn plain_value<G>(attribute: &Attribute) -> bgv::Value<G, ()> {
    let as_text = || clean(&text::attribute(attribute)).into();
    match attribute {
        Attribute::Int(number) => {
            i32::try_from(*number).map_or(bgv::Value::Long(*number), bgv::Value::Int)
        }
        Attribute::Float(number) => bgv::Value::Float(*number),
        Attribute::Ints(numbers) if numbers.len() <= LONGEST_LIST => {
            let narrow: Result<_, _> =
                numbers.iter().map(|&number| i32::try_from(number)).collect();
            narrow.map_or_else(|_| as_text(), bgv::Value::Ints)
        }
        Attribute::Floats(numbers) if numbers.len() <= LONGEST_LIST => {
            bgv::Value::Doubles(numbers.iter().map(|&number| number.into()).collect())
        }
        _ => as_text(),
    }
}
