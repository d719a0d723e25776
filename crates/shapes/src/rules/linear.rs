//! Matrix products and Einstein sums.

use std::collections::BTreeMap;

use tensorhold_model::Dim;

use super::elementwise::broadcast_dims;
use super::{Outputs, check, one};
use crate::error::ensure;
use crate::solver::Solver;
use crate::{Context, Fault};

/// NumPy's `matmul`, after swapping the last two axes of each operand that is `transposed`.
pub fn matmul(
    a: &[Dim],
    b: &[Dim],
    transposed: [bool; 2],
    solver: &Solver,
) -> Result<Vec<Dim>, Fault> {
    /// The batch axes, the axis that stays if there is one, and the axis that is summed.
    fn parts(dims: &[Dim], sums_last: bool) -> Result<(&[Dim], Option<&Dim>, &Dim), Fault> {
        match dims {
            [batch @ .., rows, columns] if sums_last => Ok((batch, Some(rows), columns)),
            [batch @ .., rows, columns] => Ok((batch, Some(columns), rows)),
            _ => check::trailing(dims).map(|(batch, [summed])| (batch, None, summed)),
        }
    }
    let (left_batch, rows, left_inner) = parts(a, !transposed[0])?;
    let (right_batch, columns, right_inner) = parts(b, transposed[1])?;
    check::merge(left_inner, right_inner)?;
    let mut dims = broadcast_dims(left_batch, right_batch, solver)?;
    dims.extend(rows.into_iter().chain(columns).cloned());
    Ok(dims)
}

/// The product of the inputs at two positions, transposed as two attributes say.
pub fn batched(cx: &Context, [a, b]: [usize; 2], flags: [&str; 2]) -> Outputs {
    cx.input(b)?;
    one(matmul(cx.dims(a)?, cx.dims(b)?, flags.map(|name| cx.flag(name)), cx.solver())?)
}

/// As [`batched`], for operands that must be matrices.
pub fn matrices(cx: &Context, [a, b]: [usize; 2], flags: [&str; 2]) -> Result<Vec<Dim>, Fault> {
    matmul(&cx.ranked::<2>(a)?, &cx.ranked::<2>(b)?, flags.map(|name| cx.flag(name)), cx.solver())
}

/// The labels before and after an ellipsis, and whether there is one.
fn labels(term: &str) -> Result<(&[u8], &[u8], bool), Fault> {
    let (before, after, ellipsis) =
        term.split_once("...").map_or((term, "", false), |(a, b)| (a, b, true));
    ensure!(
        before.bytes().chain(after.bytes()).all(|c| c.is_ascii_alphabetic()),
        "{term:?} is not a term of an equation"
    );
    Ok((before.as_bytes(), after.as_bytes(), ellipsis))
}

pub fn einsum(cx: &Context) -> Outputs {
    let equation = cx
        .text("equation")
        .ok_or_else(|| Fault::MissingAttribute("equation".into()))?
        .replace(' ', "");
    let (operands, result) =
        equation.split_once("->").map_or((&*equation, None), |(left, right)| (left, Some(right)));
    check::length("the equation", operands.split(',').count(), cx.input_count())?;
    let mut seen: BTreeMap<u8, (Dim, usize)> = BTreeMap::new();
    let mut batch = Vec::new();
    for (position, term) in operands.split(',').enumerate() {
        let (before, after, ellipsis) = labels(term)?;
        let named = before.len() + after.len();
        let dims = if ellipsis {
            cx.dims(position)?.to_vec()
        } else {
            check::of_rank(cx.shape(position)?, named)?
        };
        ensure!(dims.len() >= named, "{term:?} names more axes than input {position} has");
        let middle = before.len()..dims.len() - after.len();
        batch = broadcast_dims(&batch, &dims[middle.clone()], cx.solver())?;
        for (&label, dim) in before.iter().zip(&dims).chain(after.iter().zip(&dims[middle.end..])) {
            let (known, uses) = seen.entry(label).or_insert((dim.clone(), 0));
            (*known, *uses) = (cx.solver().broadcast(known, dim)?, *uses + 1);
        }
    }
    let Some(result) = result else {
        batch.extend(seen.into_values().filter(|(_, uses)| *uses == 1).map(|(dim, _)| dim));
        return one(batch);
    };
    let (before, after, ellipsis) = labels(result)?;
    let size_of = |label: &u8| {
        let missing =
            || Fault::Contradiction(format!("no operand has the label {:?}", char::from(*label)));
        seen.get(label).map(|(dim, _)| dim.clone()).ok_or_else(missing)
    };
    let middle = batch.into_iter().filter(|_| ellipsis).map(Ok);
    one(before
        .iter()
        .map(size_of)
        .chain(middle)
        .chain(after.iter().map(size_of))
        .collect::<Result<Vec<_>, _>>()?)
}
