//! A zarr (version 2) array: a folder with a JSON header and a file for each chunk.

use serde::Deserialize;
use serde::de::IgnoredAny;
use tensorhold_tensor::{
    Chunk, DType, Error, Folder, Limits, Region, Result, ResultExt, Tensor, element_count,
};

pub(crate) const HEADER_FILE: &str = ".zarray";

#[derive(Deserialize)]
struct Header {
    shape: Vec<usize>,
    chunks: Vec<usize>,
    /// A string, or a list for a structured type.
    dtype: serde_json::Value,
    order: Option<char>,
    compressor: Option<IgnoredAny>,
    filters: Option<Vec<IgnoredAny>>,
    dimension_separator: Option<char>,
}

/// The array in the folder `path`.
pub(crate) fn read(folder: &dyn Folder, path: &str, limits: &Limits) -> Result<Tensor> {
    let header_path = format!("{path}/{HEADER_FILE}");
    let header: Header = crate::reader::read_json(folder, &header_path, limits)?;
    let Header { shape, chunks: chunk_shape, .. } = &header;
    element_count(shape)?;
    if chunk_shape.len() != shape.len() || (chunk_shape.contains(&0) && !shape.contains(&0)) {
        let cause = format_args!("chunks of {chunk_shape:?} do not fit the shape {shape:?}");
        return Err(Error::malformed(cause).in_member(header_path));
    }
    let Some((dtype, is_big_endian)) = header.dtype.as_str().and_then(element_type) else {
        let cause = Error::unsupported(format_args!("the zarr type {} is not read", header.dtype));
        return Ok(Tensor::unreadable(DType::Unknown, shape, cause));
    };
    if header.compressor.is_some()
        || header.filters.as_ref().is_some_and(|filters| !filters.is_empty())
    {
        return Ok(Tensor::unreadable(
            dtype,
            shape,
            Error::unsupported("compressed zarr chunks are not read"),
        ));
    }

    let grid: Vec<usize> =
        shape.iter().zip(chunk_shape).map(|(len, &step)| len.div_ceil(step.max(1))).collect();
    let mut chunks = Vec::new();
    for number in 0..element_count(&grid)? {
        let index = unravel(number, &grid);
        let chunk_path = format!("{path}/{}", header.chunk_name(&index));
        let offsets: Vec<usize> =
            index.iter().zip(chunk_shape).map(|(at, step)| at * step).collect();
        // zarr itself would make up values for an absent chunk.
        let tensor =
            header.chunk(dtype, &offsets, folder.open(&chunk_path)?).in_member(&chunk_path)?;
        chunks.push(Chunk { offsets, tensor });
    }
    let stored = Tensor::chunked(dtype, shape, chunks)?;
    if is_big_endian { stored.byte_swapped() } else { Ok(stored) }
}

impl Header {
    fn chunk_name(&self, index: &[usize]) -> String {
        let parts: Vec<String> = index.iter().map(usize::to_string).collect();
        let separator = self.dimension_separator.unwrap_or('.').to_string();
        if parts.is_empty() { "0".to_owned() } else { parts.join(&separator) }
    }

    /// A chunk at the array's edge is stored whole, and only a part of it counts.
    fn chunk(&self, dtype: DType, offsets: &[usize], bytes: Region) -> Result<Tensor> {
        let mut chunk = if self.order == Some('F') {
            let reversed = Vec::from_iter(self.chunks.iter().rev().copied());
            Tensor::dense(dtype, &reversed, bytes)?
                .permute(&Vec::from_iter((0..reversed.len()).rev()))?
        } else {
            Tensor::dense(dtype, &self.chunks, bytes)?
        };
        for (axis, offset) in offsets.iter().enumerate() {
            let left = self.shape[axis] - offset;
            if left < self.chunks[axis] {
                chunk = chunk.narrow(axis, 0..left)?;
            }
        }
        Ok(chunk)
    }
}

/// NumPy's spelling, such as `<f4`, or Megatron's `bfloat16`; and whether it is big-endian.
fn element_type(spelling: &str) -> Option<(DType, bool)> {
    match spelling.split_at_checked(1)? {
        _ if spelling == "bfloat16" => Some((DType::BF16, false)),
        (order @ ("<" | ">" | "|"), code) => Some((DType::from_numpy_code(code)?, order == ">")),
        _ => None,
    }
}

/// The index of the chunk that has this row-major position in the grid.
fn unravel(mut position: usize, grid: &[usize]) -> Vec<usize> {
    let mut index = vec![0; grid.len()];
    for (at, len) in index.iter_mut().zip(grid).rev() {
        (position, *at) = (position / len, position % len);
    }
    index
}
