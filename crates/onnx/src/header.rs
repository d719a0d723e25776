//! The fields at the top of a `ModelProto`.

use tensorhold_onnx_proto::fields::{
    model_proto, operator_set_id_proto, string_string_entry_proto,
};
use tensorhold_tensor::Result;
use tensorhold_wire::{Span, Wire};

/// What an ONNX model says about itself. Text that is not UTF-8 has U+FFFD in its place.
///
/// See [`OnnxReader`](crate::OnnxReader) for an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OnnxMetadata {
    /// The version of the file format.
    pub ir_version: i64,
    /// The program that wrote the file.
    pub producer_name: String,
    /// That program's version.
    pub producer_version: String,
    /// The model's namespace.
    pub domain: String,
    /// The model's own version.
    pub model_version: i64,
    /// A description.
    pub doc_string: String,
    /// The version of each operator domain. The standard domain is the empty string.
    pub opsets: Vec<(String, i64)>,
    /// Any other text, by key.
    pub properties: Vec<(String, String)>,
}

/// The metadata, and the places of everything larger.
#[derive(Default)]
pub(crate) struct Header {
    pub metadata: OnnxMetadata,
    /// Protobuf merges a message that occurs several times, so the graph may be in parts.
    pub graph: Vec<Span>,
    pub functions: Vec<Span>,
    pub has_training_info: bool,
}

impl Header {
    pub fn read(wire: &mut Wire) -> Result<Self> {
        let (mut header, mut message) = (Self::default(), wire.whole());
        let metadata = &mut header.metadata;
        while let Some(field) = wire.next(&mut message)? {
            match field.number {
                model_proto::IR_VERSION => metadata.ir_version = field.int()?,
                model_proto::PRODUCER_NAME => {
                    metadata.producer_name = wire.text(field.span()?)?.into()
                }
                model_proto::PRODUCER_VERSION => {
                    metadata.producer_version = wire.text(field.span()?)?.into()
                }
                model_proto::DOMAIN => metadata.domain = wire.text(field.span()?)?.into(),
                model_proto::MODEL_VERSION => metadata.model_version = field.int()?,
                model_proto::DOC_STRING => metadata.doc_string = wire.text(field.span()?)?.into(),
                model_proto::OPSET_IMPORT => metadata.opsets.push(opset(wire, field.span()?)?),
                model_proto::METADATA_PROPS => {
                    metadata.properties.push(entry(wire, field.span()?)?)
                }
                model_proto::GRAPH => header.graph.push(field.span()?),
                model_proto::FUNCTIONS => header.functions.push(field.span()?),
                model_proto::TRAINING_INFO => header.has_training_info = true,
                _ => {}
            }
        }
        Ok(header)
    }
}

/// An `OperatorSetIdProto`.
pub(crate) fn opset(wire: &mut Wire, mut message: Span) -> Result<(String, i64)> {
    let (mut domain, mut version) = (String::new(), 0);
    while let Some(field) = wire.next(&mut message)? {
        match field.number {
            operator_set_id_proto::DOMAIN => {
                domain = String::from_utf8_lossy(plain_domain(wire.bytes(field.span()?)?)).into()
            }
            operator_set_id_proto::VERSION => version = field.int()?,
            _ => {}
        }
    }
    Ok((domain, version))
}

/// The standard domain has two spellings.
pub(crate) fn plain_domain(domain: &[u8]) -> &[u8] {
    if domain == b"ai.onnx" { b"" } else { domain }
}

/// A `StringStringEntryProto`.
pub(crate) fn entry(wire: &mut Wire, mut message: Span) -> Result<(String, String)> {
    let (mut key, mut value) = (String::new(), String::new());
    while let Some(field) = wire.next(&mut message)? {
        match field.number {
            string_string_entry_proto::KEY => key = wire.text(field.span()?)?.into(),
            string_string_entry_proto::VALUE => value = wire.text(field.span()?)?.into(),
            _ => {}
        }
    }
    Ok((key, value))
}
