//! Broadcasting, and operators that work element by element.

use std::borrow::Cow;

use tensorhold_model::Dim;
use tensorhold_tensor::DType;

use super::{Outputs, index, one};
use crate::element::{Binary, Element, Unary};
use crate::solver::Solver;
use crate::{Context, Fact, Fault, Shape};

/// NumPy's broadcast of two lists of dimensions.
pub fn broadcast_dims(a: &[Dim], b: &[Dim], solver: &Solver) -> Result<Vec<Dim>, Fault> {
    let rank = a.len().max(b.len());
    let at = |axis: usize| match (
        (axis + a.len()).checked_sub(rank),
        (axis + b.len()).checked_sub(rank),
    ) {
        (Some(i), Some(j)) => solver.broadcast(&a[i], &b[j]),
        (Some(_), None) => Ok(a[axis].clone()),
        (None, _) => Ok(b[axis].clone()),
    };
    (0..rank).map(at).collect()
}

pub fn broadcast(a: &Shape, b: &Shape, solver: &Solver) -> Result<Shape, Fault> {
    let absorbs = |large: &[Dim], small: &[Dim]| {
        large.len() >= small.len()
            && small.iter().rev().zip(large.iter().rev()).all(|(s, l)| *s == 1 || s == l)
    };
    match (a.dims(), b.dims()) {
        (_, Some([])) => Ok(a.clone()),
        (Some([]), _) => Ok(b.clone()),
        (Some(left), Some(right)) if absorbs(left, right) => Ok(a.clone()),
        (Some(left), Some(right)) if absorbs(right, left) => Ok(b.clone()),
        (Some(left), Some(right)) => broadcast_dims(left, right, solver).map(Shape::from),
        _ => Ok(Shape::unranked()),
    }
}

/// The broadcast of the inputs at these positions.
pub fn broadcast_of(
    cx: &Context,
    positions: impl IntoIterator<Item = usize>,
) -> Result<Shape, Fault> {
    let mut shapes = positions.into_iter().map(|position| cx.shape(position));
    let first = shapes.next().unwrap_or(Err(Fault::MissingInput(0)))?;
    shapes.try_fold(first.clone(), |all, shape| broadcast(&all, shape?, cx.solver()))
}

/// An operator of two inputs whose values are not followed.
pub fn broadcasting(cx: &Context) -> Outputs {
    one(broadcast_of(cx, 0..cx.input_count().max(1))?)
}

/// The elements of a small tensor, repeated to fill `shape`.
fn spread<'f>(fact: &'f Fact, shape: &Shape, count: usize) -> Option<Cow<'f, [Element]>> {
    match fact.values() {
        None => Some(vec![Element::Unknown; count].into()),
        Some(values) if values.len() == count => Some(values.into()),
        Some(values) => {
            let (own, wanted) = (fact.shape.extents()?, shape.extents()?);
            let own = [vec![1; wanted.len().checked_sub(own.len())?], own].concat();
            index::select(values, &own, &wanted, |axis, position| position % own[axis].max(1))
                .map(Cow::from)
        }
    }
}

/// `fact` broadcast to a shape that holds it.
pub fn broadcast_to(fact: &Fact, shape: Shape) -> Fact {
    Fact::from(shape.clone()).with_values(|count| {
        fact.values().and_then(|_| spread(fact, &shape, count)).map(Cow::into_owned)
    })
}

/// Rounds a result as its type would, and drops one that the type cannot hold.
pub fn narrowed(value: Element, dtype: Option<DType>, solver: &Solver) -> Element {
    match (&value, dtype) {
        (Element::Integer(_), Some(DType::I64 | DType::F32 | DType::F64) | None) => value,
        _ => value.cast(dtype, solver),
    }
}

/// Folds the inputs, of which there may be any number, with `operation`.
pub fn fold(cx: &Context, operation: Binary) -> Outputs {
    let mut result = cx.input(0)?.clone();
    let dtype = result.dtype;
    for position in 1..cx.input_count() {
        let (left, right) = (&result, cx.input(position)?);
        if let (Some(a), Some(b), false) = (dtype, right.dtype, operation == Binary::Pow) {
            crate::error::ensure!(a == b, "inputs must have one type, but have {a} and {b}");
        }
        let shape = broadcast(&left.shape, &right.shape, cx.solver())?;
        result = Fact::from(shape.clone()).with_values(|count| {
            // One known side can decide only a logical operation.
            match operation {
                Binary::And | Binary::Or => left.values().or(right.values())?,
                _ => left.values().and(right.values())?,
            };
            let (left, right) = (spread(left, &shape, count)?, spread(right, &shape, count)?);
            let results =
                left.iter().zip(right.iter()).map(|(a, b)| a.binary(operation, b, cx.solver()));
            Some(results.map(|value| narrowed(value, dtype, cx.solver())).collect())
        });
    }
    one(result)
}

/// An operator of exactly two inputs.
pub fn binary(cx: &Context, operation: Binary) -> Outputs {
    cx.input(1)?;
    fold(cx, operation)
}

pub fn map_values(fact: &Fact, change: impl FnMut(&Element) -> Element) -> Fact {
    Fact::from(fact.shape.clone())
        .with_values(|_| Some(fact.values()?.iter().map(change).collect()))
}

pub fn unary(cx: &Context, operation: Unary) -> Outputs {
    let input = cx.input(0)?;
    one(map_values(input, |value| {
        narrowed(value.unary(operation, cx.solver()), input.dtype, cx.solver())
    }))
}

pub fn cast(cx: &Context, to: Option<DType>) -> Outputs {
    one(map_values(cx.input(0)?, |value| value.cast(to, cx.solver())))
}

/// Picks from inputs 1 and 2 by the condition in input 0.
pub fn choose(cx: &Context) -> Outputs {
    let shape = broadcast_of(cx, 0..3)?;
    let inputs = [cx.input(0)?, cx.input(1)?, cx.input(2)?];
    one(Fact::from(shape.clone()).with_values(|count| {
        inputs[1].values().or(inputs[2].values())?;
        let [condition, yes, no] = inputs.map(|input| spread(input, &shape, count));
        let (condition, yes, no) = (condition?, yes?, no?);
        let pick = |i: usize| match condition[i].to_bool() {
            Some(false) => no[i].clone(),
            None if yes[i] != no[i] => Element::Unknown,
            _ => yes[i].clone(),
        };
        Some((0..count).map(pick).collect())
    }))
}
