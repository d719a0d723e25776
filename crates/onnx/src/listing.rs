//! Finding every tensor of a model, and naming it.

use tensorhold_model::ModelBuilder;
use tensorhold_onnx_proto::fields::{attribute_proto, function_proto, graph_proto, node_proto};
use tensorhold_tensor::{Error, Input, Result};
use tensorhold_wire::{Field, Span, Wire};

use crate::tensor::{Stored, Tensors};

/// What listing has learned that lowering the graph can use.
#[derive(Default)]
pub(crate) struct Listed {
    /// For each tensor, its message's offset and its index in the model; by offset.
    pub tensors: Vec<(u64, usize)>,
    /// How many nodes there are outside of subgraphs.
    pub nodes: usize,
}

pub(crate) struct Listing<'a> {
    input: &'a Input,
    wire: &'a mut Wire,
    model: &'a mut ModelBuilder,
    tensors: Tensors<'a>,
    /// What the names in the current subgraph or function start with.
    prefix: String,
    listed: Listed,
    /// How many attributes of operators other than `Constant` hold a tensor that may be a weight.
    unlisted: usize,
}

/// The parts of a node that name the tensors in its attributes.
#[derive(Default)]
struct Owner {
    index: usize,
    name: Span,
    op_type: Span,
    first_output: Option<Span>,
}

impl<'a> Listing<'a> {
    pub fn new(input: &'a Input, wire: &'a mut Wire, model: &'a mut ModelBuilder) -> Self {
        Self {
            input,
            wire,
            model,
            tensors: Tensors::new(input),
            prefix: String::new(),
            listed: Listed::default(),
            unlisted: 0,
        }
    }

    pub fn finish(mut self) -> Listed {
        if let Some(warning) = self.tensors.warning() {
            self.model.warn(warning);
        }
        if let count @ 1.. = self.unlisted {
            self.model.warn(format_args!(
                "{count} tensor(s) are attributes of operators other than Constant, and are not listed"
            ));
        }
        self.listed.tensors.sort_unstable();
        self.listed
    }

    /// Lists a graph's initializers, and then what its nodes hold.
    pub fn graph(&mut self, parts: &[Span], depth: usize) -> Result<()> {
        self.input.limits().check_depth("subgraphs", depth)?;
        let nodes = self.initializers(parts)?;
        self.nodes(&nodes, graph_proto::NODE, depth)
    }

    /// Lists a graph's initializers, and gives the stretches of the graph that have its nodes.
    pub fn initializers(&mut self, parts: &[Span]) -> Result<Vec<Span>> {
        let mut stretches = Vec::new();
        for &(mut message) in parts {
            let (mut nodes, mut at) = (None, message.start);
            while let Some(field) = self.wire.next(&mut message)? {
                match field.number {
                    graph_proto::NODE => {
                        nodes.get_or_insert(Span { start: at, end: at }).end = message.start
                    }
                    graph_proto::INITIALIZER => self.add(Stored::Dense(field.span()?), None)?,
                    graph_proto::SPARSE_INITIALIZER => {
                        self.add(Stored::Sparse(field.span()?), None)?
                    }
                    _ => {}
                }
                at = message.start;
            }
            stretches.extend(nodes);
        }
        Ok(stretches)
    }

    pub fn function(&mut self, function: Span) -> Result<()> {
        let name = self.wire.last(function, function_proto::NAME)?;
        self.prefix = format!("{}/", self.wire.text(name)?);
        self.nodes(&[function], function_proto::NODE, 0)
    }

    fn nodes(&mut self, parts: &[Span], node_field: u32, depth: usize) -> Result<()> {
        let mut index = 0;
        for &(mut message) in parts {
            while let Some(field) = self.wire.next(&mut message)? {
                if field.number == node_field {
                    self.node(field.span()?, index, depth)?;
                    index += 1;
                }
            }
        }
        self.listed.nodes += if depth == 0 { index } else { 0 };
        Ok(())
    }

    fn node(&mut self, node: Span, index: usize, depth: usize) -> Result<()> {
        let (mut message, mut owner) = (node, None);
        while let Some(field) = self.wire.next(&mut message)? {
            if field.number != node_proto::ATTRIBUTE {
                continue;
            }
            let (attribute, mut name) = (field.span()?, None);
            let mut message = attribute;
            while let Some(field) = self.wire.next(&mut message)? {
                use attribute_proto::{G, GRAPHS, SPARSE_TENSOR, SPARSE_TENSORS, T, TENSORS};
                if matches!(field.number, T | SPARSE_TENSOR | G | GRAPHS | TENSORS | SPARSE_TENSORS)
                {
                    let owner = match &mut owner {
                        Some(owner) => owner,
                        none => none.insert(self.owner(node, index)?),
                    };
                    let name = match name {
                        Some(name) => name,
                        None => *name.insert(self.wire.last(attribute, attribute_proto::NAME)?),
                    };
                    self.attribute_value(owner, name, &field, depth)?;
                }
            }
        }
        Ok(())
    }

    fn owner(&mut self, mut node: Span, index: usize) -> Result<Owner> {
        let mut owner = Owner { index, ..Owner::default() };
        while let Some(field) = self.wire.next(&mut node)? {
            match field.number {
                node_proto::NAME => owner.name = field.span()?,
                node_proto::OP_TYPE => owner.op_type = field.span()?,
                node_proto::OUTPUT => {
                    owner.first_output = owner.first_output.or(Some(field.span()?))
                }
                _ => {}
            }
        }
        Ok(owner)
    }

    fn attribute_value(
        &mut self,
        owner: &Owner,
        attribute: Span,
        value: &Field,
        depth: usize,
    ) -> Result<()> {
        let is_constant = self.wire.bytes(owner.op_type)? == b"Constant";
        match value.number {
            attribute_proto::T if is_constant => {
                self.add(Stored::Dense(value.span()?), owner.first_output)
            }
            attribute_proto::SPARSE_TENSOR if is_constant => {
                self.add(Stored::Sparse(value.span()?), owner.first_output)
            }
            attribute_proto::G | attribute_proto::GRAPHS => {
                let outer = self.prefix.len();
                let mut node = self.part_of_name(owner.name)?;
                if node.is_empty() {
                    node = format!("{}_{}", self.part_of_name(owner.op_type)?, owner.index);
                }
                let attribute = self.part_of_name(attribute)?;
                self.prefix += &format!("{node}/{attribute}/");
                self.graph(&[value.span()?], depth + 1)?;
                self.prefix.truncate(outer);
                Ok(())
            }
            _ => {
                // Its tensor is the one value that it fills with.
                self.unlisted += usize::from(self.wire.bytes(owner.op_type)? != b"ConstantOfShape");
                Ok(())
            }
        }
    }

    /// A name that is repeated for each subgraph of its node, and so must be of a sane length.
    fn part_of_name(&mut self, name: Span) -> Result<String> {
        const LONGEST: u64 = 16 << 10;
        if name.len() > LONGEST {
            return Err(Error::unsupported(format_args!(
                "the name of a subgraph's owner exceeds the limit of {LONGEST} bytes"
            )));
        }
        Ok(self.wire.text(name)?.into())
    }

    fn add(&mut self, stored: Stored, name: Option<Span>) -> Result<()> {
        let name = name.map_or_else(|| stored.name(self.wire), Ok)?;
        let outer = self.prefix.len();
        self.prefix += &self.wire.text(name)?;
        let tensor = self.tensors.read(self.wire, stored);
        self.listed.tensors.push((stored.span().start, self.model.tensor(&self.prefix, tensor)?));
        self.prefix.truncate(outer);
        Ok(())
    }
}
