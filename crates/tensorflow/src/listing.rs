//! Finding a graph's constants and variables without decoding the rest.

use tensorhold_model::ModelBuilder;
use tensorhold_tensor::{DType, Error, Result, Tensor};
use tensorhold_wire::{Span, Wire};

use crate::document::Document;
use crate::fields::{attr_value, function_def, graph_def, node_def, op_def};
use crate::{message, tensor, types};

/// For each listed tensor, where its message starts and its index in the model; sorted.
pub(crate) type Listed = Vec<(u64, usize)>;

/// Lists the `Const` nodes of the graph and of its functions.
pub(crate) fn constants(document: &Document, model: &mut ModelBuilder) -> Result<Listed> {
    let (wire, mut listed) = (&mut Wire::new(&document.binary)?, Listed::new());
    let mut bodies = vec![(String::new(), document.graph, graph_def::NODE)];
    for &function in &document.functions {
        let signature = wire.last(function, function_def::SIGNATURE)?;
        let name = message::text(wire, signature, op_def::NAME)?;
        bodies.push((name + "/", function, function_def::NODE_DEF));
    }
    for (prefix, body, number) in bodies {
        each_node(wire, body, number, &["Const"], |wire, name, node| {
            let value = attribute(wire, node, "value")?;
            let stored = wire.last(value, attr_value::TENSOR)?;
            let index = model.tensor(&format!("{prefix}{name}"), tensor::read(wire, stored))?;
            listed.push((stored.start, index));
            Ok(())
        })?;
    }
    listed.sort_unstable();
    Ok(listed)
}

/// Lists the graph's variables as unreadable, when the checkpoint with their values is not there.
pub(crate) fn lost_variables(
    document: &Document,
    cause: &Error,
    model: &mut ModelBuilder,
) -> Result<()> {
    let wire = &mut Wire::new(&document.binary)?;
    let variables = ["VarHandleOp", "Variable", "VariableV2"];
    each_node(wire, document.graph, graph_def::NODE, &variables, |wire, name, node| {
        let (dtype, shape) = (attribute(wire, node, "dtype")?, attribute(wire, node, "shape")?);
        let dtype = types::dtype(message::int(wire, dtype, attr_value::TYPE)?);
        let shape = wire.last(shape, attr_value::SHAPE)?;
        let shape = types::known_shape(wire, shape).unwrap_or_else(|_| vec![0]);
        let lost = Tensor::unreadable(dtype.unwrap_or(DType::Unknown), &shape, cause.clone());
        model.tensor(name, Ok(lost)).map(drop)
    })
}

/// The place of a node's attribute's value; empty if it has none.
pub(crate) fn attribute(wire: &mut Wire, node: Span, name: &str) -> Result<Span> {
    message::lookup(wire, node, node_def::ATTR, name)
}

/// Visits the name and the message of each node in the field `number` that is one of `ops`.
fn each_node(
    wire: &mut Wire,
    mut body: Span,
    number: u32,
    ops: &[&str],
    mut visit: impl FnMut(&mut Wire, &str, Span) -> Result<()>,
) -> Result<()> {
    while let Some(field) = wire.next(&mut body)? {
        if field.number == number {
            let node = field.span()?;
            let op = wire.last(node, node_def::OP)?;
            let op = wire.bytes(op)?;
            if ops.iter().any(|wanted| wanted.as_bytes() == op) {
                let name = message::text(wire, node, node_def::NAME)?;
                visit(wire, &name, node)?;
            }
        }
    }
    Ok(())
}
