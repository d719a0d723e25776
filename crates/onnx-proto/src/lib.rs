//! The ONNX protobuf messages, up to IR version 14, as [`prost`] structs.
//!
//! Use this crate to decode, edit and encode a model. To get at its weights or its graph,
//! `tensorhold-onnx` is faster and checks what it reads.
//!
//! Decoding from [`Bytes`] shares each tensor's `raw_data` with the input; decoding from `&[u8]`
//! copies it. Fields that the schema lacks are dropped.
//!
//! ```
//! use tensorhold_onnx_proto::tensor_proto::DataType;
//! use tensorhold_onnx_proto::{Bytes, GraphProto, Message, ModelProto, TensorProto};
//!
//! let bias = TensorProto {
//!     name: Some("bias".into()),
//!     dims: vec![1],
//!     data_type: Some(DataType::Float.into()),
//!     raw_data: Some(Bytes::copy_from_slice(&0.5f32.to_le_bytes())),
//!     ..Default::default()
//! };
//! let graph = GraphProto { initializer: vec![bias], ..Default::default() };
//! let file = ModelProto { graph: Some(graph), ..Default::default() }.encode_to_vec();
//!
//! let mut model = ModelProto::decode(Bytes::from(file))?;
//! model.producer_name = Some("my-tool".into());
//! let edited = ModelProto::decode(&model.encode_to_vec()[..])?;
//! assert_eq!(edited.producer_name(), "my-tool");
//! assert_eq!(edited.graph.unwrap().initializer[0].name(), "bias");
//! # Ok::<(), tensorhold_onnx_proto::DecodeError>(())
//! ```

mod bindings {
    include!("generated/bindings.rs");
}

/// Each field's number, for code that walks the wire format itself.
///
/// ```
/// use tensorhold_onnx_proto::fields;
///
/// assert_eq!(fields::tensor_proto::RAW_DATA, 9);
/// assert_eq!(fields::type_proto::tensor::ELEM_TYPE, 1);
/// ```
pub mod fields {
    include!("generated/fields.rs");
}

pub use bindings::*;
pub use prost::bytes::Bytes;
pub use prost::{DecodeError, Message};
