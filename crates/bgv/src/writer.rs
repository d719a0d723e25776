//! The records of a dump: groups, graphs and properties.

use std::io::{BufWriter, Write};

use crate::entries::Entries;
use crate::{Adaptor, Constant, Error, Method, Port, Property, Result, Value, Version};

const BEGIN_GROUP: u8 = 0;
const GRAPH: u8 = 1;
const END_GROUP: u8 = 2;
const DOCUMENT: u8 = 3;

const POOLED: u8 = 0;
const INT: u8 = 1;
const LONG: u8 = 2;
const DOUBLE: u8 = 3;
const FLOAT: u8 = 4;
const TRUE: u8 = 5;
const FALSE: u8 = 6;
const ARRAY: u8 = 7;
const NESTED_GRAPH: u8 = 8;

/// A folder of graphs and further groups.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// The name that Seafoam shows.
    pub short_name: String,
    /// The method that its graphs come from.
    pub method: Option<Method>,
    /// An index into that method's bytecode.
    pub bci: i32,
}

impl Group {
    /// A group that comes from no method.
    pub fn new(name: impl Into<String>, short_name: impl Into<String>) -> Self {
        Self { name: name.into(), short_name: short_name.into(), method: None, bci: 0 }
    }
}

/// Writes one dump, through a buffer of its own. The [crate] docs have an example.
pub struct Writer<A: Adaptor, W: Write> {
    adaptor: A,
    stream: Entries<A, BufWriter<W>>,
    open_groups: usize,
}

impl<A: Adaptor, W: Write> Writer<A, W> {
    /// Starts a dump.
    pub fn new(out: W, adaptor: A, version: Version) -> Result<Self> {
        let mut stream = Entries::new(BufWriter::with_capacity(64 << 10, out), version);
        stream.out.bytes(b"BIGV")?;
        stream.out.bytes(&[version.major, version.minor])?;
        Ok(Self { adaptor, stream, open_groups: 0 })
    }

    /// Writes properties of the whole document, outside any group. This takes version 7.
    pub fn document(&mut self, properties: &[Property<A>]) -> Result<()> {
        self.stream.version.require(7, "document properties")?;
        if self.open_groups > 0 {
            return Err(Error::Invalid("document properties cannot be inside a group".into()));
        }
        self.stream.out.byte(DOCUMENT)?;
        self.stream.properties(&self.adaptor, properties)
    }

    /// Opens a group, inside any that is open.
    pub fn begin_group(&mut self, group: &Group, properties: &[Property<A>]) -> Result<()> {
        self.open_groups += 1;
        self.stream.out.byte(BEGIN_GROUP)?;
        self.stream.text(&group.name)?;
        self.stream.text(&group.short_name)?;
        match &group.method {
            Some(method) => self.stream.method(method)?,
            None => self.stream.null()?,
        }
        self.stream.out.int(group.bci)?;
        self.stream.properties(&self.adaptor, properties)
    }

    /// Closes the innermost group.
    pub fn end_group(&mut self) -> Result<()> {
        let outer = self.open_groups.checked_sub(1);
        self.open_groups = outer.ok_or_else(|| Error::Invalid("no group is open".into()))?;
        self.stream.out.byte(END_GROUP)
    }

    /// Writes a graph. Ideal Graph Visualizer needs it to be in a group.
    ///
    /// Its title is `format` with an argument in place of each `%s` or `%d`. Pass text that may
    /// hold a `%` as an argument.
    pub fn graph(
        &mut self,
        id: i32,
        format: &str,
        arguments: &[Value<A::Graph, A::Object>],
        graph: &A::Graph,
        properties: &[Property<A>],
    ) -> Result<()> {
        if self.stream.version.major < 3 {
            let title = self.title(format, arguments)?;
            self.stream.out.byte(GRAPH)?;
            self.stream.text(&format!("{title} [{id}]"))?;
        } else {
            self.stream.out.byte(GRAPH)?;
            self.stream.out.int(id)?;
            self.stream.out.sized(format)?;
            self.stream.out.count(arguments.len(), "arguments")?;
            arguments.iter().try_for_each(|it| self.stream.value(&self.adaptor, it))?;
        }
        self.stream.body(&self.adaptor, graph, properties)
    }

    /// Closes any open groups, flushes, and gives the output back.
    pub fn finish(mut self) -> Result<W> {
        (0..self.open_groups).try_for_each(|_| self.end_group())?;
        self.stream.out.0.flush()?;
        Ok(self.stream.out.0.into_inner().map_err(|error| error.into_error())?)
    }

    /// Before version 3 the writer fills the arguments in.
    fn title(&self, format: &str, arguments: &[Value<A::Graph, A::Object>]) -> Result<String> {
        if arguments.is_empty() {
            return Ok(format.into());
        }
        let (mut title, mut rest, mut arguments) = (String::new(), format, arguments.iter());
        while let Some((before, after)) = rest.split_once('%') {
            let misfit =
                || Error::Invalid(format!("the title {format:?} does not fit its arguments"));
            let (letter, after) = after.split_at_checked(1).ok_or_else(misfit)?;
            title += before;
            title += &match letter {
                "%" => "%".into(),
                "s" | "d" => self.argument(arguments.next().ok_or_else(misfit)?)?,
                _ => return Err(misfit()),
            };
            rest = after;
        }
        Ok(title + rest)
    }

    fn argument(&self, argument: &Value<A::Graph, A::Object>) -> Result<String> {
        Ok(match argument {
            Value::Constant(Constant::Text(text)) => text.to_string(),
            Value::Constant(Constant::Object(object)) => self.adaptor.text(object),
            Value::Constant(Constant::Null) => "null".into(),
            Value::Bool(value) => value.to_string(),
            Value::Int(value) => value.to_string(),
            Value::Long(value) => value.to_string(),
            Value::Float(value) => format!("{value:?}"),
            Value::Double(value) => format!("{value:?}"),
            _ => {
                let (feature, version) = ("a title argument that has no text", self.stream.version);
                return Err(Error::Unsupported { feature, version, since: 3 });
            }
        })
    }
}

impl<A: Adaptor, W: Write> Entries<A, W> {
    fn body(&mut self, adaptor: &A, graph: &A::Graph, properties: &[Property<A>]) -> Result<()> {
        self.properties(adaptor, properties)?;
        let nodes = adaptor.nodes(graph);
        let (announced, mut found) = (nodes.len(), 0);
        self.out.count(announced, "nodes")?;
        for node in nodes {
            self.node(adaptor, &node)?;
            found += 1;
        }
        if found != announced {
            return Err(Error::Invalid(format!("a graph of {announced} nodes gave {found}")));
        }
        let blocks = adaptor.blocks(graph);
        self.out.count(blocks.len(), "blocks")?;
        blocks.iter().try_for_each(|block| {
            self.out.int(block.id)?;
            self.out.ints(&block.nodes)?;
            self.out.ints(&block.successors)
        })
    }

    fn node(&mut self, adaptor: &A, node: &A::Node) -> Result<()> {
        match adaptor.node_id(node) {
            id @ 0.. => self.out.int(id)?,
            id => return Err(Error::Invalid(format!("the node id {id} is negative"))),
        }
        let node_type = self.node_class(adaptor, &adaptor.class_for_node(node))?;
        self.out.byte(adaptor.has_predecessor(node).into())?;
        self.properties(adaptor, &adaptor.properties(node))?;
        for (index, port) in node_type.inputs.iter().enumerate() {
            self.edges(port, adaptor.inputs(node, index))?;
        }
        for (index, port) in node_type.successors.iter().enumerate() {
            self.edges(port, adaptor.successors(node, index))?;
        }
        Ok(())
    }

    fn edges(&mut self, port: &Port, ids: Vec<Option<i32>>) -> Result<()> {
        if port.is_list {
            self.out.short_count(ids.len(), "edges on a port")?;
        } else if ids.len() != 1 {
            let (name, count) = (&port.name, ids.len());
            return Err(Error::Invalid(format!(
                "the single port {name:?} was given {count} edges"
            )));
        }
        ids.into_iter().try_for_each(|id| self.out.int(id.unwrap_or(-1)))
    }

    fn properties(&mut self, adaptor: &A, properties: &[Property<A>]) -> Result<()> {
        if properties.len() < usize::from(u16::MAX) {
            self.out.short(properties.len() as u16)?;
        } else {
            self.version.require(8, "more than 65534 properties")?;
            self.out.short(u16::MAX)?;
            self.out.count(properties.len(), "properties")?;
        }
        properties.iter().try_for_each(|(key, value)| {
            self.text(key)?;
            self.value(adaptor, value)
        })
    }

    fn value(&mut self, adaptor: &A, value: &Value<A::Graph, A::Object>) -> Result<()> {
        self.out.bytes(match value {
            Value::Constant(_) => &[POOLED],
            Value::Bool(true) => &[TRUE],
            Value::Bool(false) => &[FALSE],
            Value::Int(_) => &[INT],
            Value::Long(_) => &[LONG],
            Value::Float(_) => &[FLOAT],
            Value::Double(_) => &[DOUBLE],
            Value::Ints(_) => &[ARRAY, INT],
            Value::Doubles(_) => &[ARRAY, DOUBLE],
            Value::Constants(_) => &[ARRAY, POOLED],
            Value::Graph(_) => &[NESTED_GRAPH],
        })?;
        match value {
            Value::Constant(constant) => self.constant(adaptor, constant),
            Value::Bool(_) => Ok(()),
            Value::Int(number) => self.out.int(*number),
            Value::Long(number) => self.out.bytes(&number.to_be_bytes()),
            Value::Float(number) => self.out.bytes(&number.to_be_bytes()),
            Value::Double(number) => self.out.bytes(&number.to_be_bytes()),
            Value::Ints(numbers) => self.out.ints(numbers),
            Value::Doubles(numbers) => {
                self.out.count(numbers.len(), "floats in an array")?;
                numbers.iter().try_for_each(|number| self.out.bytes(&number.to_be_bytes()))
            }
            Value::Constants(constants) => {
                self.out.count(constants.len(), "constants in an array")?;
                constants.iter().try_for_each(|constant| self.constant(adaptor, constant))
            }
            Value::Graph(graph) => self.body(adaptor, graph, &[]),
        }
    }
}
