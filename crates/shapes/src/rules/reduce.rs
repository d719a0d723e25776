//! Reductions.

use tensorhold_model::Dim;

use super::{Known, check, elementwise};
use crate::element::{Binary, Element};
use crate::solver::Solver;
use crate::{Fact, Fault, Shape};

/// Reduces `axes`, or all with `None`. With an `operation`, a small tensor is folded to one value.
pub fn reduce(
    data: &Fact,
    axes: Option<&[i64]>,
    keep: bool,
    operation: Option<Binary>,
    solver: &Solver,
) -> Result<Fact, Fault> {
    if axes.is_none() && !keep && data.shape.rank().is_none() {
        return Ok(Shape::scalar().into());
    }
    let dims = data.shape.dims().known()?;
    let mut reduced = vec![axes.is_none(); dims.len()];
    for &axis in axes.unwrap_or_default() {
        reduced[check::axis(axis, dims.len())?] = true;
    }
    let kept = dims.iter().zip(reduced).filter_map(|(dim, reduced)| {
        if reduced { keep.then(|| 1.into()) } else { Some(dim.clone()) }
    });
    Ok(Fact::from(kept.collect::<Vec<_>>()).with_values(|_| {
        let operation = operation?;
        let step = |all: Element, value: Element| {
            elementwise::narrowed(all.binary(operation, &value, solver), data.dtype, solver)
        };
        let of_nothing =
            || (operation == Binary::Mul).then(|| Element::from(1).cast(data.dtype, solver));
        Some(vec![data.elements()?.iter().cloned().reduce(step).or_else(of_nothing)?])
    }))
}

/// Reduces `count` distinct axes, not known which.
pub fn reduce_unknown_axes(dims: &[Dim], count: Option<usize>, keep: bool) -> Result<Shape, Fault> {
    if keep {
        return Ok(dims
            .iter()
            .map(|dim| if *dim == 1 { dim.clone() } else { Dim::unknown() })
            .collect());
    }
    // A longer list may name one axis twice.
    Ok(Shape::unknown(dims.len().checked_sub(count.filter(|&count| count == 1).known()?).known()?))
}
