//! Writes BGV, the binary graph format of Graal, which Ideal Graph Visualizer and Seafoam open.
//!
//! A [`Writer`] streams to any [`Write`](std::io::Write), and sees your graph through an [`Adaptor`].
//!
//! ```
//! use tensorhold_bgv::{Adaptor, Group, NodeType, Port, Properties, Version, Writer};
//!
//! /// A graph is a number of nodes, each of which takes the one before it.
//! struct Chain;
//!
//! impl Adaptor for Chain {
//!     type Graph = i32;
//!     type Node = i32;
//!     type NodeClass = ();
//!     type Object = ();
//!
//!     fn nodes(&self, count: &i32) -> impl ExactSizeIterator<Item = i32> {
//!         0..*count
//!     }
//!     fn node_id(&self, node: &i32) -> i32 {
//!         *node
//!     }
//!     fn class_for_node(&self, _: &i32) {}
//!     fn node_type(&self, _: &()) -> NodeType {
//!         NodeType { name: "chain.Link".into(), inputs: vec![Port::single("before")], successors: vec![] }
//!     }
//!     fn inputs(&self, node: &i32, _port: usize) -> Vec<Option<i32>> {
//!         vec![(*node > 0).then(|| node - 1)]
//!     }
//!     fn properties(&self, node: &i32) -> Properties<Self> {
//!         vec![("label".into(), format!("link {node}").into())]
//!     }
//! }
//!
//! let mut writer = Writer::new(Vec::new(), Chain, Version::default())?;
//! writer.begin_group(&Group::new("chains", "c"), &[])?;
//! writer.graph(0, "a chain of %s", &["three".into()], &3, &[])?;
//! assert!(writer.finish()?.starts_with(b"BIGV\x07\x00"));
//! # Ok::<(), tensorhold_bgv::Error>(())
//! ```

mod adaptor;
mod encoder;
mod entries;
mod error;
mod pool;
mod value;
mod version;
mod writer;

pub use adaptor::{Adaptor, Block, NodeType, Port, Properties, Property};
pub use error::{Error, Result};
pub use value::{Class, Constant, EnumValue, Field, Location, Method, Position, Signature, Value};
pub use version::Version;
pub use writer::{Group, Writer};
