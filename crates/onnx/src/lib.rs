//! Reads ONNX models where they lie: weights in every encoding, external data, metadata, and the graph.
//!
//! [`read`] gives a [`Model`](tensorhold_model::Model), as every tensorhold reader does; its
//! [details](tensorhold_model::Model::details) are an [`OnnxMetadata`]. [`OnnxReader`] is a
//! plainer interface to the same reader, for the main graph's initializers alone.
//!
//! ```
//! use tensorhold_onnx_proto::{GraphProto, Message, ModelProto, TensorProto};
//! use tensorhold_tensor::{Input, Options};
//!
//! let bias = TensorProto {
//!     name: Some("bias".into()),
//!     dims: vec![2],
//!     data_type: Some(1),
//!     float_data: vec![0.5, 1.5],
//!     ..Default::default()
//! };
//! let graph = GraphProto { initializer: vec![bias], ..Default::default() };
//! let file = ModelProto { graph: Some(graph), ..Default::default() }.encode_to_vec();
//!
//! // For a file on disk: `Input::open("model.onnx", &Options::default())?`.
//! let model = tensorhold_onnx::read(&Input::from_region(file, &Options::default()))?;
//! assert_eq!(model.tensor("bias")?.to_f32()?, [0.5, 1.5]);
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod data_type;
mod external;
mod header;
mod listing;
mod lower;
mod plain;
mod read;
mod tensor;
mod types;

pub use data_type::OnnxDataType;
pub use header::OnnxMetadata;
pub use plain::{OnnxReader, OnnxTensor, f16_to_f32};
pub use read::read;
