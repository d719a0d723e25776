//! The protobuf formats, which have no signature and are told by their structure.

use tensorhold_model::Format;
use tensorhold_tensor::{ErrorKind, Region, Result};
use tensorhold_wire::{Field, Span, Wire};

/// A model's own fields come within this many, however many properties or nodes follow.
const MOST_FIELDS: usize = 100_000;

/// Field 1 is ONNX's IR version, a SavedModel's schema version, or a GraphDef's first node.
const FIRST: u32 = 1;
/// Field 2 is ONNX's producer name, a SavedModel's meta graphs, or a GraphDef's library.
const SECOND: u32 = 2;
const GRAPH_DEF_VERSIONS: u32 = 4;
const ONNX_GRAPH: u32 = 7;

pub(crate) fn identify(file: &Region, hint: Option<Format>) -> Result<Option<Format>> {
    let mut wire = Wire::new(file)?;
    let mut message = wire.whole();
    let (mut version, mut only_second_follows, mut is_cut) = (None, true, false);
    for _ in 0..MOST_FIELDS {
        let field = match wire.next(&mut message) {
            Ok(Some(field)) => field,
            Ok(None) => break,
            Err(error) => match error.kind() {
                ErrorKind::Truncated { .. } => {
                    is_cut = true;
                    break;
                }
                // The reader can say where a model that began well goes wrong.
                ErrorKind::Malformed(_) => {
                    return Ok(hint.filter(|&hint| hint == Format::Onnx && version.is_some()));
                }
                _ => return Err(error),
            },
        };
        match (field.number, field.int()) {
            (FIRST, Ok(number)) => version = Some(number),
            (FIRST, Err(_)) => {
                let is_graph = is_node(&mut wire, &field) || is_graph_next(&mut wire, message);
                return Ok(is_graph.then_some(Format::TensorFlow));
            }
            // A bare ONNX tensor has its element type here.
            (SECOND, Ok(_)) => return Ok(None),
            (ONNX_GRAPH, Err(_)) if field.span().is_ok() => return Ok(Some(Format::Onnx)),
            (SECOND, Err(_)) => {}
            (GRAPH_DEF_VERSIONS, Err(_))
                if version.is_none() && hint == Some(Format::TensorFlow) =>
            {
                return Ok(hint);
            }
            _ => only_second_follows = false,
        }
    }
    let first_bytes = file.head(3).to_bytes()?;
    Ok(match version {
        Some(1) if only_second_follows && first_bytes.ends_with(b"\x12") => {
            Some(Format::TensorFlow)
        }
        Some(1..=64) => Some(Format::Onnx),
        // The field that is cut off is the graph, or the first node.
        None if is_cut && first_bytes.starts_with(b"\x3a") => {
            hint.filter(|&hint| hint == Format::Onnx)
        }
        None if is_cut && first_bytes.starts_with(b"\x0a") => {
            hint.filter(|&hint| hint == Format::TensorFlow)
        }
        _ => None,
    })
}

/// Whether a GraphDef comes next, as it does in a checkpoint's `.meta` file.
fn is_graph_next(wire: &mut Wire, mut rest: Span) -> bool {
    let graph = wire.next(&mut rest).ok().flatten().filter(|field| field.number == SECOND);
    let first = graph.and_then(|graph| wire.next(&mut graph.span().ok()?).ok()?);
    first.is_some_and(|first| is_node(wire, &first))
}

/// Whether the field is a TensorFlow node: a message of texts and messages, with an operator's name.
fn is_node(wire: &mut Wire, field: &Field) -> bool {
    const OP: u32 = 2;
    let op = field.span().and_then(|node| wire.last(node, OP));
    op.is_ok_and(|op| {
        op.len() < 256
            && wire.bytes(op).is_ok_and(|op| !op.is_empty() && op.iter().all(u8::is_ascii_graphic))
    })
}
