//! Operators that keep the elements and their order.

use tensorhold_model::Dim;

use super::{Known, check};
use crate::error::ensure;
use crate::shape::product;
use crate::solver::Solver;
use crate::{Fact, Fault};

/// What a 0 in the target of a reshape stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Zero {
    CopiesInput,
    IsEmpty,
}

/// Reshapes to `target`, in which -1 is whatever is left and `None` is an entry that is not known.
pub fn reshape(
    data: &Fact,
    mut target: Vec<Option<Dim>>,
    zero: Zero,
    solver: &Solver,
) -> Result<Fact, Fault> {
    let input = data.shape.dims();
    ensure!(
        target.iter().flatten().filter(|dim| **dim == -1).count() <= 1,
        "the target shape has more than one -1"
    );
    let mut leftover = false;
    for (axis, entry) in target.iter_mut().enumerate() {
        let Some(dim) = entry else { continue };
        match dim.as_i64() {
            Some(-1) => (*entry, leftover) = (None, true),
            Some(0) if zero == Zero::CopiesInput => {
                ensure!(
                    input.is_none_or(|dims| axis < dims.len()),
                    "the target's 0 on axis {axis} has no axis to copy"
                );
                *entry = input.map(|dims| dims[axis].clone());
            }
            Some(number) => ensure!(number >= 0, "the target shape has the size {number}"),
            None if !dim.is_resolved() && !solver.is_non_negative(dim) => *entry = None,
            None => {}
        }
    }
    let open = target.iter().filter(|entry| entry.is_none()).count();
    let mut rest = None;
    if let (Some(input), 0 | 1) = (input, open) {
        let (have, want) = uncommon(input, target.iter().flatten());
        if open == 0 {
            let both_empty = input.iter().any(|dim| *dim == 0) && target.contains(&Some(0.into()));
            ensure!(
                both_empty || !have.differs_from(&want),
                "cannot reshape {} elements into {}",
                product(input),
                product(target.iter().flatten())
            );
        } else if !target.contains(&Some(0.into())) {
            let uneven = have
                .as_i64()
                .zip(want.as_i64())
                .is_some_and(|(have, want)| have.checked_rem(want).is_some_and(|rest| rest != 0));
            ensure!(
                !uneven,
                "cannot reshape {} elements into a multiple of {}",
                product(input),
                product(target.iter().flatten())
            );
            rest = have.checked_div_floor(&want);
        }
    }
    if leftover && zero == Zero::CopiesInput {
        // Beside an empty axis, -1 could be any size.
        target.iter().flatten().for_each(|dim| solver.assume_at_least(dim, 1));
    }
    let dims =
        target.into_iter().map(|entry| entry.or_else(|| rest.take()).unwrap_or_else(Dim::unknown));
    Ok(data.reshaped(dims.collect::<crate::Shape>()))
}

/// The products of two lists of sizes, less the sizes that are in both.
fn uncommon<'d>(left: &[Dim], right: impl Iterator<Item = &'d Dim>) -> (Dim, Dim) {
    let mut left: Vec<&Dim> = left.iter().collect();
    let unmatched = |dim: &&Dim| {
        left.iter().position(|other| other == dim).map(|at| left.swap_remove(at)).is_none()
    };
    let right = product(right.filter(unmatched));
    (product(left), right)
}

/// Removes `axes`, or with none given every axis of size 1.
pub fn squeeze(data: &Fact, axes: Option<&[i64]>, solver: &Solver) -> Result<Fact, Fault> {
    let dims = data.shape.dims().known()?;
    let mut removed = vec![false; dims.len()];
    match axes {
        Some(axes) => {
            for &axis in axes {
                let axis = check::axis(axis, dims.len())?;
                ensure!(
                    !dims[axis].differs_from(&1.into()),
                    "cannot squeeze axis {axis}, whose size is {}",
                    dims[axis]
                );
                removed[axis] = true;
            }
        }
        None => {
            removed = dims
                .iter()
                .map(|dim| solver.equal(dim, &1.into()))
                .collect::<Option<_>>()
                .known()?
        }
    }
    let kept = dims.iter().zip(removed).filter(|(_, removed)| !removed);
    Ok(data.reshaped(kept.map(|(dim, _)| dim.clone()).collect::<Vec<_>>()))
}

/// Adds axes of size 1 at these positions of the result.
pub fn unsqueeze(data: &Fact, axes: &[i64]) -> Result<Fact, Fault> {
    let mut dims = data.shape.dims().known()?.to_vec();
    let mut positions = check::axes(axes, dims.len() + axes.len())?;
    positions.sort_unstable();
    positions.into_iter().for_each(|position| dims.insert(position, 1.into()));
    Ok(data.reshaped(dims))
}
