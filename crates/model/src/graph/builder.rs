//! How a reader puts a graph together.

use std::sync::OnceLock;

use tensorhold_tensor::{Error, Result, Room, Tensor};

use super::{Attribute, Dialect, Function, Graph, NodeRow, Opsets, Span, Tables, Type};

/// Puts a [`Graph`] together; that has an example. Names are bytes, and what is not UTF-8 in them becomes U+FFFD.
pub struct GraphBuilder {
    text: Text,
    tables: Tables,
}

/// Fills in the node that [`GraphBuilder::node`] has added.
pub struct NodeBuilder<'a> {
    graph: &'a mut GraphBuilder,
    index: usize,
}

struct Text(Vec<u8>);

impl Text {
    #[inline(always)]
    fn add(&mut self, name: &[u8]) -> Span {
        let start = self.0.len() as u32;
        self.0.extend_from_slice(name);
        Span { start, end: self.0.len() as u32 }
    }

    /// Names are checked here, all at once, since checking each short one costs more than copying it.
    fn into_string<'a>(self, names: impl Iterator<Item = &'a mut Span>) -> Result<String> {
        if self.0.is_ascii() {
            return String::from_utf8(self.0).map_err(Error::malformed);
        }
        let mut text = String::with_capacity(self.0.len());
        for name in names {
            let start = text.len() as u32;
            text += &String::from_utf8_lossy(&self.0[name.start as usize..name.end as usize]);
            *name = Span { start, end: text.len() as u32 };
        }
        Ok(text)
    }
}

impl GraphBuilder {
    /// Starts a graph with no nodes.
    pub fn new(dialect: Dialect, opsets: Opsets) -> Self {
        let tables = Tables {
            dialect,
            opsets,
            name: Span::default(),
            nodes: Vec::new(),
            node_inputs: Vec::new(),
            node_outputs: Vec::new(),
            node_controls: Vec::new(),
            attributes: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            declared: Vec::new(),
            initializers: Vec::new(),
            functions: Vec::new(),
            defaults_are_replaceable: false,
        };
        Self { text: Text(Vec::new()), tables }
    }

    /// Makes room for this many nodes of the usual kind.
    pub fn reserve(&mut self, nodes: usize) -> Room {
        const USUAL_NAME_BYTES: usize = 40;
        // Room for more would use up a capped address space, perhaps for nodes that are empty.
        let nodes = nodes.min(1 << 20);
        let mut room = Room::default();
        room.reserve(&mut self.text.0, nodes * USUAL_NAME_BYTES);
        room.reserve(&mut self.tables.nodes, nodes);
        room.reserve(&mut self.tables.node_inputs, nodes + nodes / 4);
        room.reserve(&mut self.tables.node_outputs, nodes);
        room.reserve(&mut self.tables.attributes, nodes / 2);
        room
    }

    /// Names the graph.
    pub fn name(&mut self, name: impl AsRef<[u8]>) {
        self.tables.name = self.text.add(name.as_ref());
    }

    /// Adds an input.
    pub fn input(&mut self, name: impl AsRef<[u8]>) {
        self.tables.inputs.push(self.text.add(name.as_ref()));
    }

    /// Adds an output.
    pub fn output(&mut self, name: impl AsRef<[u8]>) {
        self.tables.outputs.push(self.text.add(name.as_ref()));
    }

    /// Declares a value's type. The first declaration counts.
    pub fn declare(&mut self, name: impl AsRef<[u8]>, declared: Type) {
        self.tables.declared.push((self.text.add(name.as_ref()), declared));
    }

    /// Says that a value is this tensor.
    pub fn initializer(&mut self, name: impl AsRef<[u8]>, tensor: Tensor) {
        self.tables.initializers.push((self.text.add(name.as_ref()), tensor));
    }

    /// Says whether an input's initializer is only a default. Unless this is called, it is a constant.
    pub fn defaults_are_replaceable(&mut self, replaceable: bool) {
        self.tables.defaults_are_replaceable = replaceable;
    }

    /// Adds a function.
    pub fn function(&mut self, function: Function) {
        self.tables.functions.push(function);
    }

    /// Adds a node of this operator.
    #[inline]
    pub fn node(&mut self, op_type: impl AsRef<[u8]>) -> NodeBuilder<'_> {
        let tables = &mut self.tables;
        tables.nodes.push(NodeRow {
            op_type: self.text.add(op_type.as_ref()),
            first_input: tables.node_inputs.len() as u32,
            first_output: tables.node_outputs.len() as u32,
            first_control: tables.node_controls.len() as u32,
            first_attribute: tables.attributes.len() as u32,
            ..NodeRow::default()
        });
        NodeBuilder { index: tables.nodes.len() - 1, graph: self }
    }

    /// The graph, unless its names take more than 1.3 GiB.
    pub fn finish(mut self) -> Result<Graph> {
        let Tables { nodes, node_inputs, node_outputs, node_controls, attributes, .. } =
            &self.tables;
        let rows = nodes.len()
            + node_inputs.len()
            + node_outputs.len()
            + node_controls.len()
            + attributes.len();
        // A byte that is not UTF-8 becomes three.
        if u32::try_from(3 * self.text.0.len() + rows).is_err() {
            return Err(Error::unsupported("the names in the graph exceed the limit of 1.3 GiB"));
        }
        let text = self.text.into_string(self.tables.names())?;
        Ok(Graph { text, tables: self.tables, wiring: OnceLock::new() })
    }
}

impl Tables {
    fn names(&mut self) -> impl Iterator<Item = &mut Span> {
        let nodes = self
            .nodes
            .iter_mut()
            .flat_map(|it| [&mut it.name, &mut it.op_type, &mut it.domain, &mut it.overload]);
        let lists = [
            &mut self.node_inputs,
            &mut self.node_outputs,
            &mut self.node_controls,
            &mut self.inputs,
            &mut self.outputs,
        ];
        (nodes.chain(lists.into_iter().flatten()).chain([&mut self.name]))
            .chain(self.attributes.iter_mut().map(|(name, _)| name))
            .chain(self.declared.iter_mut().map(|(name, _)| name))
            .chain(self.initializers.iter_mut().map(|(name, _)| name))
    }
}

impl NodeBuilder<'_> {
    /// Names the node.
    #[inline]
    pub fn name(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.set(name.as_ref(), |row| &mut row.name)
    }

    /// Changes the operator.
    #[inline]
    pub fn op_type(&mut self, op_type: impl AsRef<[u8]>) -> &mut Self {
        self.set(op_type.as_ref(), |row| &mut row.op_type)
    }

    /// Sets the operator's domain.
    pub fn domain(&mut self, domain: impl AsRef<[u8]>) -> &mut Self {
        self.set(domain.as_ref(), |row| &mut row.domain)
    }

    /// Says which of the functions of one name it calls.
    pub fn overload(&mut self, overload: impl AsRef<[u8]>) -> &mut Self {
        self.set(overload.as_ref(), |row| &mut row.overload)
    }

    /// Adds an input; an empty name leaves an optional one out.
    #[inline]
    pub fn input(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.graph.tables.node_inputs.push(self.graph.text.add(name.as_ref()));
        self
    }

    /// Adds an output; an empty name leaves an optional one out.
    #[inline]
    pub fn output(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.graph.tables.node_outputs.push(self.graph.text.add(name.as_ref()));
        self
    }

    /// Adds a node that must run first.
    pub fn control_input(&mut self, node: impl AsRef<[u8]>) -> &mut Self {
        self.graph.tables.node_controls.push(self.graph.text.add(node.as_ref()));
        self
    }

    /// Adds an attribute.
    #[inline(always)]
    pub fn attribute(&mut self, name: impl AsRef<[u8]>, value: Attribute) -> &mut Self {
        self.graph.tables.attributes.push((self.graph.text.add(name.as_ref()), value));
        self
    }

    #[inline]
    fn set(&mut self, text: &[u8], field: fn(&mut NodeRow) -> &mut Span) -> &mut Self {
        *field(&mut self.graph.tables.nodes[self.index]) = self.graph.text.add(text);
        self
    }
}
