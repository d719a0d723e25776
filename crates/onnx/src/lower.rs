//! From `GraphProto` to [`Graph`].

use smallvec::SmallVec;
use tensorhold_model::{Attribute, Dialect, Function, Graph, GraphBuilder, Model, Opsets};
use tensorhold_onnx_proto::attribute_proto::AttributeType;
use tensorhold_onnx_proto::fields::{
    attribute_proto, function_proto, graph_proto, node_proto, value_info_proto,
};
use tensorhold_tensor::{DType, Limits, Result, Tensor};
use tensorhold_wire::{Encoding, Field, Span, Wire};

use crate::header::{Header, opset, plain_domain};
use crate::listing::Listed;
use crate::tensor::{Stored, Tensors};
use crate::types::read_type;

pub(crate) fn lower(model: &Model, header: &Header, listed: &Listed) -> Result<Graph> {
    let input = model.input();
    let opsets = match &header.metadata.opsets[..] {
        // Before IR version 3 there was only one.
        [] if header.metadata.ir_version < 3 => [(String::new(), 1)].into(),
        opsets => Opsets::from(opsets),
    };
    let (wire, tensors) = (Wire::new(input.require_file()?)?, Tensors::new(input));
    let mut lowering = Lowering {
        model,
        listed,
        limits: input.limits(),
        wire,
        tensors,
        opsets,
        nodes: 0,
        depth: 0,
    };
    let mut graph = GraphBuilder::new(Dialect::Onnx, lowering.opsets.clone());
    input.limits().check_nodes(listed.nodes)?;
    let room = graph.reserve(listed.nodes);
    room.fault_in_during(input.options().threads, || lowering.graph(&header.graph, &mut graph))?;
    graph.defaults_are_replaceable(header.metadata.ir_version >= 4);
    let model_opsets = lowering.opsets.clone();
    for &function in &header.functions {
        graph.function(lowering.function(function, &model_opsets)?);
    }
    graph.finish()
}

struct Lowering<'a> {
    model: &'a Model,
    listed: &'a Listed,
    limits: &'a Limits,
    wire: Wire,
    tensors: Tensors<'a>,
    /// Those of the graph or function that is being read.
    opsets: Opsets,
    nodes: usize,
    depth: usize,
}

impl Lowering<'_> {
    fn graph(&mut self, parts: &[Span], graph: &mut GraphBuilder) -> Result<()> {
        for &(mut message) in parts {
            while let Some(field) = self.wire.next(&mut message)? {
                match field.number {
                    graph_proto::NODE => self.node(field.span()?, graph)?,
                    graph_proto::NAME => graph.name(self.bytes(&field)?),
                    graph_proto::INITIALIZER => {
                        self.initializer(Stored::Dense(field.span()?), graph)?
                    }
                    graph_proto::SPARSE_INITIALIZER => {
                        self.initializer(Stored::Sparse(field.span()?), graph)?
                    }
                    graph_proto::INPUT | graph_proto::OUTPUT | graph_proto::VALUE_INFO => {
                        let name = self.declare(field.span()?, graph)?;
                        match field.number {
                            graph_proto::INPUT => graph.input(self.wire.bytes(name)?),
                            graph_proto::OUTPUT => graph.output(self.wire.bytes(name)?),
                            _ => {}
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn subgraph(&mut self, message: Span) -> Result<Graph> {
        self.depth += 1;
        self.limits.check_depth("subgraphs", self.depth)?;
        let mut graph = GraphBuilder::new(Dialect::Onnx, self.opsets.clone());
        self.graph(&[message], &mut graph)?;
        self.depth -= 1;
        graph.finish()
    }

    fn function(&mut self, function: Span, model_opsets: &Opsets) -> Result<Function> {
        let (mut message, mut opsets) = (function, Vec::new());
        while let Some(field) = self.wire.next(&mut message)? {
            if field.number == function_proto::OPSET_IMPORT {
                opsets.push(opset(&mut self.wire, field.span()?)?);
            }
        }
        self.opsets = if opsets.is_empty() { model_opsets.clone() } else { opsets.into() };
        let mut body = GraphBuilder::new(Dialect::Onnx, self.opsets.clone());
        let (mut name, mut domain, mut overload, mut defaults) =
            (String::new(), String::new(), String::new(), Vec::new());
        let mut message = function;
        while let Some(field) = self.wire.next(&mut message)? {
            match field.number {
                function_proto::NAME => name = self.wire.text(field.span()?)?.into(),
                function_proto::DOMAIN => {
                    domain = String::from_utf8_lossy(plain_domain(self.bytes(&field)?)).into()
                }
                function_proto::OVERLOAD => overload = self.wire.text(field.span()?)?.into(),
                function_proto::INPUT => body.input(self.bytes(&field)?),
                function_proto::OUTPUT => body.output(self.bytes(&field)?),
                function_proto::NODE => self.node(field.span()?, &mut body)?,
                function_proto::VALUE_INFO => drop(self.declare(field.span()?, &mut body)?),
                function_proto::ATTRIBUTE_PROTO => {
                    if let (name, Some(value)) = self.attribute(field.span()?)? {
                        defaults.push((self.wire.text(name)?.into(), value));
                    }
                }
                _ => {}
            }
        }
        body.name(&name);
        Ok(Function { name, domain, overload, defaults, body: body.finish()? })
    }

    fn node(&mut self, mut message: Span, graph: &mut GraphBuilder) -> Result<()> {
        self.nodes += 1;
        self.limits.check_nodes(self.nodes)?;
        let mut node = graph.node("");
        while let Some(field) = self.wire.next(&mut message)? {
            match field.number {
                node_proto::INPUT => node.input(self.bytes(&field)?),
                node_proto::OUTPUT => node.output(self.bytes(&field)?),
                node_proto::NAME => node.name(self.bytes(&field)?),
                node_proto::OP_TYPE => node.op_type(self.bytes(&field)?),
                node_proto::DOMAIN => node.domain(plain_domain(self.bytes(&field)?)),
                node_proto::OVERLOAD => node.overload(self.bytes(&field)?),
                node_proto::ATTRIBUTE => match self.attribute(field.span()?)? {
                    (name, Some(value)) => node.attribute(self.wire.bytes(name)?, value),
                    (_, None) => continue,
                },
                _ => continue,
            };
        }
        Ok(())
    }

    /// The place of an attribute's name, and its value unless it has none.
    fn attribute(&mut self, mut message: Span) -> Result<(Span, Option<Attribute>)> {
        use attribute_proto::*;
        let (mut name, mut declared) = (Span::default(), AttributeType::Undefined);
        let mut value = Slot { value: None };
        while let Some(field) = self.wire.next(&mut message)? {
            match field.number {
                NAME => name = field.span()?,
                TYPE => {
                    declared = AttributeType::try_from(field.int()? as i32)
                        .unwrap_or(AttributeType::Undefined)
                }
                DOC_STRING => {}
                REF_ATTR_NAME if !field.span()?.is_empty() => {
                    value.value = Some(Attribute::Reference(self.wire.text(field.span()?)?.into()));
                }
                _ => self.attribute_value(&field, &mut value)?,
            }
        }
        Ok((name, value.or_default(declared)))
    }

    fn attribute_value(&mut self, field: &Field, slot: &mut Slot) -> Result<()> {
        use attribute_proto::*;
        /// The list that the attribute is so far, or a new one.
        macro_rules! list {
            ($variant:ident) => {{
                if !matches!(slot.value, Some(Attribute::$variant(_))) {
                    slot.value = Some(Attribute::$variant(Default::default()));
                }
                let Some(Attribute::$variant(list)) = &mut slot.value else {
                    unreachable!("it was just made so")
                };
                list
            }};
        }
        match field.number {
            I => slot.offer(Attribute::Int(field.int()?)),
            F => slot.offer(Attribute::Float(field.float()?)),
            S => slot.offer(Attribute::Bytes(SmallVec::from(self.bytes(field)?))),
            T => slot.offer(Attribute::Tensor(self.tensor(Stored::Dense(field.span()?)).into())),
            SPARSE_TENSOR => {
                slot.offer(Attribute::Tensor(self.tensor(Stored::Sparse(field.span()?)).into()))
            }
            G => slot.offer(Attribute::Graph(self.subgraph(field.span()?)?.into())),
            TP => slot.offer(Attribute::Type(
                read_type(&mut self.wire, field.span()?, self.limits, 0)?.into(),
            )),
            INTS => {
                let ints = list!(Ints);
                self.wire.each_number(field, Encoding::Varint, |value| ints.push(value as i64))?;
            }
            FLOATS => {
                let floats = list!(Floats);
                self.wire.each_number(field, Encoding::Fixed32, |bits| {
                    floats.push(f32::from_bits(bits as u32))
                })?;
            }
            STRINGS => list!(Strings).push(self.bytes(field)?.to_vec()),
            TENSORS => list!(Tensors).push(self.tensor(Stored::Dense(field.span()?))),
            SPARSE_TENSORS => list!(Tensors).push(self.tensor(Stored::Sparse(field.span()?))),
            GRAPHS => list!(Graphs).push(self.subgraph(field.span()?)?),
            TYPE_PROTOS => {
                list!(Types).push(read_type(&mut self.wire, field.span()?, self.limits, 0)?)
            }
            _ => {}
        }
        Ok(())
    }

    /// Records the type in a `ValueInfoProto`, and gives the place of its name.
    fn declare(&mut self, mut message: Span, graph: &mut GraphBuilder) -> Result<Span> {
        let (mut name, mut declared) = (Span::default(), None);
        while let Some(field) = self.wire.next(&mut message)? {
            match field.number {
                value_info_proto::NAME => name = field.span()?,
                value_info_proto::TYPE => {
                    declared = Some(read_type(&mut self.wire, field.span()?, self.limits, 0)?)
                }
                _ => {}
            }
        }
        if let Some(declared) = declared {
            graph.declare(self.wire.bytes(name)?, declared);
        }
        Ok(name)
    }

    fn initializer(&mut self, stored: Stored, graph: &mut GraphBuilder) -> Result<()> {
        let (name, tensor) = (stored.name(&mut self.wire)?, self.tensor(stored));
        graph.initializer(self.wire.bytes(name)?, tensor);
        Ok(())
    }

    /// The model's own tensor if this one is listed, so that both have one name and share what they have read.
    fn tensor(&mut self, stored: Stored) -> Tensor {
        let found =
            self.listed.tensors.binary_search_by_key(&stored.span().start, |&(offset, _)| offset);
        match found.ok().and_then(|at| self.model.tensor_at(self.listed.tensors[at].1)) {
            Some(tensor) => tensor.clone(),
            None => self
                .tensors
                .read(&mut self.wire, stored)
                .unwrap_or_else(|error| Tensor::unreadable(DType::Unknown, &[0], error)),
        }
    }

    #[inline(always)]
    fn bytes(&mut self, field: &Field) -> Result<&[u8]> {
        self.wire.bytes(field.span()?)
    }
}

/// An attribute's value so far. Some writers leave out a value that is zero, and others write
/// zeros for the kinds that the attribute is not.
struct Slot {
    value: Option<Attribute>,
}

impl Slot {
    #[inline]
    fn offer(&mut self, value: Attribute) {
        if self.value.is_none() || !is_zero(&value) {
            self.value = Some(value);
        }
    }

    #[inline]
    fn or_default(self, declared: AttributeType) -> Option<Attribute> {
        if self.value.as_ref().is_some_and(|value| !is_zero(value)) {
            return self.value;
        }
        Some(match declared {
            AttributeType::Int => Attribute::Int(0),
            AttributeType::Float => Attribute::Float(0.0),
            AttributeType::String => Attribute::Bytes(SmallVec::new()),
            AttributeType::Ints => Attribute::Ints(SmallVec::new()),
            AttributeType::Floats => Attribute::Floats(Vec::new()),
            AttributeType::Strings => Attribute::Strings(Vec::new()),
            _ => return self.value,
        })
    }
}

#[inline]
fn is_zero(value: &Attribute) -> bool {
    match value {
        Attribute::Int(value) => *value == 0,
        Attribute::Float(value) => value.to_bits() == 0,
        Attribute::Bytes(bytes) => bytes.is_empty(),
        _ => false,
    }
}
