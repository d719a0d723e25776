//! Lazy tensors over byte regions, and every kernel that converts their elements.
//!
//! A [`Region`] is a range of bytes in a map, a file, memory or any other [`ByteSource`]. A
//! [`Tensor`] gives a region a [`DType`] and a shape. Making a tensor or a view of one reads
//! nothing; `as_*` methods borrow or decline, and `read_*` and `to_*` methods read.
//!
//! ```
//! use tensorhold_tensor::{DType, Region, Tensor};
//!
//! // Four bf16 values: 1, 2, 3, 4.
//! let bytes = Region::from(vec![0x80, 0x3f, 0x00, 0x40, 0x40, 0x40, 0x80, 0x40]);
//! let matrix = Tensor::dense(DType::BF16, &[2, 2], bytes)?;
//!
//! assert_eq!(matrix.to_f32()?, [1.0, 2.0, 3.0, 4.0]);
//! assert_eq!(matrix.rows(1..2)?.to_f32()?, [3.0, 4.0]);
//! assert_eq!(matrix.permute(&[1, 0])?.to_f32()?, [1.0, 3.0, 2.0, 4.0]);
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

#[cfg(target_endian = "big")]
compile_error!(
    "tensorhold lends little-endian file bytes as numbers, so it needs a little-endian machine"
);

mod dtype;
mod element;
mod error;
mod kernels;
mod layout;
mod limits;
mod load;
mod overlap;
mod pages;
mod source;
mod tensor;
mod text;
mod threads;
mod write;

pub use bytes::Bytes;
pub use dtype::{Class, DType};
pub use element::Element;
pub use error::{Error, ErrorKind, Result, ResultExt};
pub use half::{bf16, f16};
pub use kernels::HalfWidener;
pub use layout::{Chunk, Duplicates, Overflow};
pub use limits::Limits;
pub use load::{decode_bytes, load_all};
pub use overlap::check_disjoint;
pub use pages::Room;
pub use source::{
    ByteSource, Crc, Entry, Folder, Input, LocalFolder, MergedRuns, Options, Placeholder, Region,
    RegionReader, Window, merged_runs, normalize_path,
};
pub use tensor::{MAX_RANK, StridedSlice, Tensor, checked_shape, element_count, row_major_strides};
pub use text::{is_printable, printable};
pub use threads::Threads;
pub use write::{Progress, write_tensors};
