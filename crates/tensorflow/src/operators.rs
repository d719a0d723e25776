//! The order of operators' outputs. A function's body calls an output by its name, and a
//! [`Graph`](tensorhold_model::Graph) by its place.

use foldhash::HashMap;
use tensorhold_tensor::Result;
use tensorhold_wire::{Span, Wire};

use crate::document::Document;
use crate::fields::meta_graph_def::meta_info_def;
use crate::fields::op_def::arg_def;
use crate::fields::{function_def, op_def, op_list};
use crate::message;

/// TensorFlow's operators of several outputs, written by `scripts/list_tensorflow_outputs.py`.
const STANDARD: &str = include_str!("generated/outputs.txt");

/// An output argument.
pub(crate) struct Output {
    pub name: String,
    /// If it is a list, the attribute that tells its length; else empty.
    pub length: String,
}

/// The outputs of the standard operators, and of those that the file defines.
pub(crate) fn outputs(
    wire: &mut Wire,
    document: &Document,
) -> Result<HashMap<String, Vec<Output>>> {
    let mut operators: HashMap<_, _> = STANDARD.lines().filter_map(standard).collect();
    let list = wire.last(document.info, meta_info_def::STRIPPED_OP_LIST)?;
    let mut definitions = message::all(wire, list, op_list::OP)?;
    for &function in &document.functions {
        definitions.push(wire.last(function, function_def::SIGNATURE)?);
    }
    for definition in definitions {
        let arguments = message::all(wire, definition, op_def::OUTPUT_ARG)?;
        let outputs = arguments.into_iter().map(|it| defined(wire, it)).collect::<Result<_>>()?;
        operators.insert(message::text(wire, definition, op_def::NAME)?, outputs);
    }
    Ok(operators)
}

/// A line is the operator and then its outputs, a list as `name*attribute`.
fn standard(line: &str) -> Option<(String, Vec<Output>)> {
    let (operator, outputs) = line.split_once(' ').filter(|_| !line.starts_with('#'))?;
    let output = |word: &str| {
        let (name, length) = word.split_once('*').unwrap_or((word, ""));
        Output { name: name.into(), length: length.into() }
    };
    Some((operator.into(), outputs.split(' ').map(output).collect()))
}

fn defined(wire: &mut Wire, argument: Span) -> Result<Output> {
    Ok(Output {
        name: message::text(wire, argument, arg_def::NAME)?,
        length: message::text(wire, argument, arg_def::NUMBER_ATTR)?
            + &message::text(wire, argument, arg_def::TYPE_LIST_ATTR)?,
    })
}
