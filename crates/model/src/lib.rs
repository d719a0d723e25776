//! What every reader produces and every tool consumes: a [`Model`] of named tensors with its
//! metadata and assets, and a [`Graph`] that knows no file format.
//!
//! ```
//! use tensorhold_model::{Format, ModelBuilder};
//! use tensorhold_tensor::Tensor;
//!
//! let mut builder = ModelBuilder::in_memory(Format::Safetensors);
//! builder.tensor("fc.bias", Tensor::from_vec(&[2], vec![0.5_f32, 1.5]))?;
//! let model = builder.finish();
//!
//! assert_eq!(model.tensor("fc.bias")?.to_f32()?, [0.5, 1.5]);
//! let typo = model.tensor("fc.bais").unwrap_err();
//! assert!(typo.to_string().contains(r#"did you mean "fc.bias"?"#));
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod asset;
mod builder;
mod dim;
mod format;
mod graph;
mod metadata;
mod model;
mod names;

pub use asset::Asset;
pub use builder::ModelBuilder;
pub use dim::{Dim, ParseDimError, Variable};
pub use format::Format;
pub use graph::{
    Attribute, Dialect, Function, Graph, GraphBuilder, Node, NodeBuilder, Opsets, Type, Value,
};
pub use metadata::{MetaList, MetaValue, Metadata};
pub use model::{F32Tensors, Model, load_f32};
pub use names::near_names;
