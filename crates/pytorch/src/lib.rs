//! Reads PyTorch checkpoints where they lie, without Python, and runs nothing in them.
//!
//! The pickle is read as data. A class or a function that it asks for is only a name here, so the
//! objects of Lightning, omegaconf or the user's own code need not be known: the tensors inside
//! them are listed by their paths, and their numbers and text become metadata.
//!
//! ```
//! use tensorhold_tensor::{Input, Options};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/training.ckpt");
//! let model = tensorhold_pytorch::read(&Input::open(path, &Options::default())?)?;
//!
//! let weight = model.tensor("state_dict.head.weight")?;
//! assert_eq!(weight.shape(), [3, 2]);
//! assert_eq!(weight.to_f32()?.len(), 6);
//! assert_eq!(model.metadata()["epoch"].as_i64(), Some(3));
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod budget;
mod checkpoint;
mod container;
mod dtype;
mod names;
mod pickle;
mod reader;
mod rebuild;
mod settings;
mod tree;

pub use checkpoint::{Checkpoint, Container};
pub use reader::read;
