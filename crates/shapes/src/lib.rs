//! Symbolic shape inference for ONNX and TensorFlow graphs.
//!
//! [`infer`] gives each value a type and a shape, with formulas such as `past + seq` where the inputs have
//! named dimensions. It runs nothing and reads no large tensor. It follows the shape arithmetic that
//! exporters put in graphs, and leaves unknown what it cannot be sure of.
//!
//! ```
//! use tensorhold_model::{Attribute, Dialect, Dim, GraphBuilder, Type};
//! use tensorhold_tensor::DType;
//!
//! let mut builder = GraphBuilder::new(Dialect::Onnx, [(String::new(), 17)].into());
//! builder.input("x");
//! let shape = vec![Some(Dim::symbol("batch")), Some(Dim::symbol("seq")), Some(384.into())];
//! builder.declare("x", Type::Tensor { dtype: Some(DType::F32), shape: Some(shape) });
//! builder.node("Flatten").input("x").output("rows").attribute("axis", Attribute::Int(2));
//! let graph = builder.finish()?;
//!
//! let inference = tensorhold_shapes::infer(&graph);
//! assert!(inference.errors().is_empty());
//! assert_eq!(inference.fact(graph.value("rows").unwrap()).to_string(), "f32[batch*seq, 384]");
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```
//!
//! [`Options`] fixes sizes and adds rules for custom operators. [`Operator`] tries one rule on its own.

mod context;
mod element;
mod engine;
mod error;
mod fact;
mod inference;
mod join;
mod notation;
mod onnx;
mod options;
mod rules;
mod shape;
mod solver;
mod tensorflow;

pub use context::Context;
pub use error::{Fault, NodeError, OptionError};
pub use fact::{Container, Fact};
pub use inference::Inference;
pub use notation::{NotationError, Operator};
pub use options::{Options, infer};
pub use shape::Shape;
