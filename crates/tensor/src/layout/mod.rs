//! Layouts other than the dense one. Each is a [`ByteSource`](crate::ByteSource) that computes any
//! range of the canonical bytes, so layouts stack, and everything that reads serves them all.

mod cast;
mod chunked;
mod gather;
mod in_place;
mod packed;
mod sparse;
mod strided;

pub use cast::Overflow;
pub use chunked::Chunk;
pub use sparse::Duplicates;
pub(crate) use strided::{Gathered, Strided};
