//! Draws a model as SVG or DOT, folded so that a person can read it, or dumps its whole graph as
//! BGV. No tensor's data is needed, and no outside program.
//!
//! ```
//! use tensorhold_model::{Dialect, Format, GraphBuilder, ModelBuilder};
//! use tensorhold_render::{Diagram, View};
//!
//! let mut model = ModelBuilder::in_memory(Format::Onnx);
//! model.graph(|_| {
//!     let mut graph = GraphBuilder::new(Dialect::Onnx, [(String::new(), 17)].into());
//!     graph.input("x");
//!     graph.node("Relu").name("/block/Relu").input("x").output("y");
//!     graph.output("y");
//!     graph.finish()
//! });
//!
//! let mut svg = Vec::new();
//! Diagram::new(&model.finish(), &View::new())?.write_svg(&mut svg)?;
//! assert!(String::from_utf8_lossy(&svg).contains(">Relu<"));
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```
//!
//! A model becomes a flow of steps, without its constants and shape arithmetic. The steps are
//! folded into a tree of modules, and a [`View`] says which of those the [`Diagram`] shows open.

mod caption;
mod diagram;
mod dot;
mod dump;
mod family;
mod flow;
mod fold;
mod layout;
mod order;
mod ports;
mod svg;
mod text;
mod view;

pub use diagram::Diagram;
pub use dump::write_bgv;
pub use tensorhold_bgv as bgv;
pub use view::View;
