//! Operators that keep the elements and their order.

use tensorhold_model::{Dim, Variable};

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
    let leftover = target.contains(&Some((-1).into()));
    for (axis, entry) in target.iter_mut().enumerate() {
        let Some(dim) = entry else { continue };
        match dim.as_i64() {
            Some(-1) => *entry = None,
            Some(0) if zero == Zero::CopiesInput => {
                ensure!(
                    input.is_none_or(|dims| axis < dims.len()),
                    "the target's 0 on axis {axis} has no axis to copy"
                );
                *entry = input.map(|dims| dims[axis].clone());
            }
            Some(number) => ensure!(number >= 0, "the target shape has the size {number}"),
            None if !means_a_size(dim, input.unwrap_or_default(), zero, leftover, solver) => {
                *entry = None
            }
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
        // Beside an empty axis, -1 could be any size. But a 0 that copies another size empties nothing.
        for (axis, entry) in target.iter().enumerate() {
            if let (Some(dim), Some(input)) = (entry, input)
                && input.get(axis).is_none_or(|copied| copied == dim)
            {
                solver.assume_at_least(dim, 1);
            }
        }
    }
    let dims =
        target.into_iter().map(|entry| entry.or_else(|| rest.take()).unwrap_or_else(Dim::unknown));
    Ok(data.reshaped(dims.collect::<crate::Shape>()))
}

/// Whether a computed entry of a target can be taken for a size, though 0 and -1 have other meanings there.
fn means_a_size(entry: &Dim, input: &[Dim], zero: Zero, leftover: bool, solver: &Solver) -> bool {
    if entry.as_symbol().is_some() || input.contains(entry) {
        return true;
    }
    let is_non_negative = solver.is_non_negative(entry);
    if !entry.is_resolved() || is_non_negative && zero == Zero::IsEmpty {
        return is_non_negative;
    }
    let without_empty_inputs = || {
        entry.substitute(|variable| match variable {
            Variable::Symbol(name) => Some(Dim::symbol(name) + 1),
            Variable::Unknown(_) => None,
        })
    };
    // With no -1 to make up for it, a size that is copied by mistake spoils the number of elements.
    let regroups_input = || {
        let own: Vec<Variable> = input.iter().flat_map(Dim::variables).collect();
        entry.variables().iter().all(|variable| own.contains(variable))
    };
    let is_factor_of_input = || {
        let count = product(input);
        count.checked_div_floor(entry).is_some_and(|rest| rest * entry == count)
    };
    solver.at_most(&1.into(), entry)
        || is_non_negative && !leftover && regroups_input()
        || without_empty_inputs().is_some_and(|entry| Dim::from(1).is_at_most(&entry))
        || is_factor_of_input()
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
