//! Requirements on ranks, axes and sizes. Their texts are TensorFlow's where it has one.

use tensorhold_model::Dim;

use crate::error::{Fault, ensure};
use crate::shape::Shape;
use crate::solver::clearer;

/// The position of an axis that may count from the end.
pub fn axis(axis: i64, rank: usize) -> Result<usize, Fault> {
    let position = if axis < 0 { axis + rank as i64 } else { axis };
    ensure!((0..rank as i64).contains(&position), "axis {axis} is out of range for rank {rank}");
    Ok(position as usize)
}

/// The positions of distinct axes.
pub fn axes(axes: &[i64], rank: usize) -> Result<Vec<usize>, Fault> {
    if axes.len() > tensorhold_tensor::MAX_RANK {
        return Err(Fault::Undecided);
    }
    let mut positions = Vec::new();
    for &each in axes {
        let position = axis(each, rank)?;
        ensure!(!positions.contains(&position), "axis {each} is named twice");
        positions.push(position);
    }
    Ok(positions)
}

/// The dimensions of a shape that must have rank `N`; new unknowns if its rank is unknown.
pub fn rank<const N: usize>(shape: &Shape) -> Result<[Dim; N], Fault> {
    let dims = of_rank(shape, N)?;
    Ok(std::array::from_fn(|axis| dims[axis].clone()))
}

pub fn of_rank(shape: &Shape, rank: usize) -> Result<Vec<Dim>, Fault> {
    let Some(dims) = shape.dims() else { return Ok((0..rank).map(|_| Dim::unknown()).collect()) };
    ensure!(dims.len() == rank, "Shape must be rank {rank} but is rank {}", dims.len());
    Ok(dims.to_vec())
}

/// The leading dimensions and the last `N`.
pub fn trailing<const N: usize>(dims: &[Dim]) -> Result<(&[Dim], &[Dim; N]), Fault> {
    dims.split_last_chunk().ok_or_else(|| too_few_axes(N, dims))
}

/// The first `N` dimensions and the rest.
pub fn leading<const N: usize>(dims: &[Dim]) -> Result<(&[Dim; N], &[Dim]), Fault> {
    dims.split_first_chunk().ok_or_else(|| too_few_axes(N, dims))
}

fn too_few_axes(least: usize, dims: &[Dim]) -> Fault {
    Fault::Contradiction(format!("Shape must be at least rank {least} but is rank {}", dims.len()))
}

/// The size of two dimensions that must be equal.
pub fn merge(a: &Dim, b: &Dim) -> Result<Dim, Fault> {
    ensure!(a == b || !a.differs_from(b), "Dimensions must be equal, but are {a} and {b}");
    Ok(clearer(a, b).clone())
}

/// The shape of two values that must have the same.
pub fn merge_shapes(a: &Shape, b: &Shape) -> Result<Shape, Fault> {
    match a.dims() {
        None => Ok(b.clone()),
        Some(_) if b.rank().is_none() || a == b => Ok(a.clone()),
        Some(dims) => dims.iter().zip(&of_rank(b, dims.len())?).map(|(a, b)| merge(a, b)).collect(),
    }
}

/// A number that must be 1 or more.
pub fn positive(what: &str, number: i64) -> Result<i64, Fault> {
    ensure!(number > 0, "{what} must be at least 1 but is {number}");
    Ok(number)
}

/// A list that must have `expected` entries.
pub fn length(what: &str, found: usize, expected: usize) -> Result<(), Fault> {
    ensure!(found == expected, "{what} must have {expected} entries but has {found}");
    Ok(())
}

/// A quotient that must leave no remainder.
pub fn divide(dim: &Dim, parts: impl Into<Dim>) -> Result<Dim, Fault> {
    let parts = parts.into();
    ensure!(
        parts.as_i64().is_none_or(|parts| parts > 0),
        "dimension {dim} cannot be divided by {parts}"
    );
    let uneven = dim.as_i64().zip(parts.as_i64()).is_some_and(|(dim, parts)| dim % parts != 0);
    ensure!(!uneven, "dimension {dim} is not a multiple of {parts}");
    Ok(dim.div_floor(parts))
}
