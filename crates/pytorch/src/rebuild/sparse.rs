//! Sparse tensors: by coordinates (COO), or with one axis compressed (CSR, CSC, BSR, BSC).

use tensorhold_tensor::{DType, Duplicates, Error, Region, Result, Tensor, element_count};

use super::{Rebuilder, bad};
use crate::pickle::Value;

impl Rebuilder<'_> {
    pub(super) fn sparse(&self, layout: Value, parts: Value, depth: usize) -> Result<Tensor> {
        let pickle = self.pickle;
        let layout =
            pickle.call(layout).and_then(|(_, arguments)| pickle.raw_text(*arguments.first()?));
        let layout =
            layout.and_then(|name| name.strip_prefix(b"torch.sparse_")).unwrap_or_default();
        let shape = |size| pickle.counts(size).ok_or_else(|| bad("shape"));
        let part = |value| self.sparse_part(value, depth);
        match (layout, pickle.sequence(parts)) {
            (b"coo", Some(&[coordinates, values, size, ..])) => {
                let coordinates =
                    part(coordinates)?.permute(&[1, 0]).map_err(|_| bad("sparse indices"))?;
                Tensor::sparse(&shape(size)?, coordinates, part(values)?, Duplicates::Add)
            }
            (
                &[kind @ (b'c' | b'b'), b's', axis @ (b'r' | b'c')],
                Some(&[starts, others, values, size]),
            ) => {
                let (starts, others, values) = (part(starts)?, part(others)?, part(values)?);
                Compressed { starts, others, by_rows: axis == b'r' }.expand(
                    values,
                    kind == b'b',
                    &shape(size)?,
                )
            }
            _ => Ok(self.unreadable(Value::None, Value::None, "its sparse layout is not known")),
        }
    }

    /// Reading goes through every index and value, however small the dense tensor, and a broadcast
    /// view could claim any number of them.
    fn sparse_part(&self, value: Value, depth: usize) -> Result<Tensor> {
        let (part, ratio) = (self.value(value, depth)?.tensor, self.limits.max_expansion_ratio);
        let total = self.sparse_bytes.get().saturating_add(part.byte_len());
        if total > self.file_len.saturating_mul(ratio) {
            let what = "the expansion of the sparse indices and values";
            return Err(Error::limit(what, ratio, "max_expansion_ratio"));
        }
        self.sparse_bytes.set(total);
        Ok(part)
    }
}

/// The indices of a batch of compressed matrices. A line is a row or a column, of elements or of blocks.
struct Compressed {
    /// `[batch…, lines + 1]`: where each line's entries start.
    starts: Tensor,
    /// `[batch…, entries]`: each entry's place in its line.
    others: Tensor,
    by_rows: bool,
}

impl Compressed {
    /// `shape` is `[batch…, rows, columns, dense…]`, and `values` is
    /// `[batch…, entries, block rows, block columns, dense…]`, less the block's axes if there are no blocks.
    fn expand(self, values: Tensor, has_blocks: bool, shape: &[usize]) -> Result<Tensor> {
        element_count(shape)?;
        let (grid, block, dense) =
            self.fit(&values, has_blocks, shape).ok_or_else(|| bad("sparse indices"))?;
        let count = self.others.len();
        let values = values.reshape(&[count, block[0], block[1], dense])?;
        let positions = Region::lazy(Tensor::bytes_needed(DType::U64, &[count])?, move || {
            Ok(Tensor::from_vec(&[count], self.positions(grid)?)?.region().clone())
        });
        let positions = Tensor::dense(DType::U64, &[count], positions)?;
        let blocks = [grid[0], grid[1], grid[2], block[0], block[1], dense];
        Tensor::sparse(&blocks, positions, values, Duplicates::Add)?
            .permute(&[0, 1, 3, 2, 4, 5])?
            .reshape(shape)
    }

    /// If all the shapes agree: the number of matrices and their rows and columns of blocks, the
    /// size of a block, and the elements in each of its cells.
    fn fit(
        &self,
        values: &Tensor,
        has_blocks: bool,
        shape: &[usize],
    ) -> Option<([usize; 3], [usize; 2], usize)> {
        let (_, batch) = self.others.shape().split_last()?;
        let (&[rows, columns], dense) = shape.strip_prefix(batch)?.split_first_chunk()?;
        let block = match values.shape().strip_prefix(self.others.shape())?.strip_suffix(dense)? {
            [] if !has_blocks => [1, 1],
            &[height @ (1..), width @ (1..)] if has_blocks => [height, width],
            _ => return None,
        };
        let grid = [batch.iter().product(), rows / block[0], columns / block[1]];
        let lines = if self.by_rows { grid[1] } else { grid[2] };
        let fits = rows % block[0] == 0
            && columns % block[1] == 0
            && self.starts.shape().strip_prefix(batch)? == [lines + 1];
        fits.then_some((grid, block, dense.iter().product()))
    }

    /// Each entry's row-major position in the grid.
    fn positions(&self, [matrices, rows, columns]: [usize; 3]) -> Result<Vec<u64>> {
        let (lines, line_len) = if self.by_rows { (rows, columns) } else { (columns, rows) };
        let (starts, mut places) = (self.starts.to_vec::<u64>()?, self.others.to_vec::<u64>()?);
        let entries = places.len().checked_div(matrices).unwrap_or(0);
        let damaged = || Error::malformed("the sparse indices are out of order or out of range");
        for (matrix, starts) in starts.chunks_exact(lines + 1).enumerate() {
            if starts[0] != 0 || starts[lines] != entries as u64 || !starts.is_sorted() {
                return Err(damaged());
            }
            for (line, bounds) in starts.windows(2).enumerate() {
                for place in &mut places[matrix * entries..][bounds[0] as usize..bounds[1] as usize]
                {
                    let other = usize::try_from(*place)
                        .ok()
                        .filter(|&at| at < line_len)
                        .ok_or_else(damaged)?;
                    let (row, column) = if self.by_rows { (line, other) } else { (other, line) };
                    *place = ((matrix * rows + row) * columns + column) as u64;
                }
            }
        }
        Ok(places)
    }
}
