//! Reads TensorFlow's files in place: frozen graphs (`.pb` and `.pbtxt`), SavedModel folders, and
//! checkpoints with their shards, slices and `.meta` graphs.
//!
//! The tensors are the graph's `Const` nodes and the checkpoint's keys. A checkpoint's tensor is
//! compared with its checksum when any part of it is first read.
//!
//! ```
//! use tensorhold_tensor::{Input, Options};
//!
//! let text = r#"
//!     node {
//!       name: "bias"  op: "Const"
//!       attr { key: "value" value { tensor {
//!         dtype: DT_FLOAT  tensor_shape { dim { size: 3 } }  float_val: [1, 2]
//!       } } }
//!     }
//!     node { name: "y"  op: "Relu"  input: "bias" }
//! "#;
//! let input = Input::from_region(text.as_bytes().to_vec(), &Options::default());
//! let model = tensorhold_tensorflow::read(&input)?;
//!
//! // TensorFlow repeats the last value.
//! assert_eq!(model.tensor("bias")?.to_f32()?, [1.0, 2.0, 2.0]);
//! let graph = model.graph()?.unwrap();
//! assert_eq!(graph.outputs().next().unwrap().name(), "y:0");
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod attribute;
mod bundle;
mod document;
mod listing;
mod lower;
mod message;
mod operators;
mod read;
mod tensor;
mod text;
mod types;

#[allow(dead_code, reason = "it has a constant for every field")]
mod fields {
    include!("generated/fields.rs");
}

pub use read::read;
