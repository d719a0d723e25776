//! Operators that make a tensor out of sizes.

use tensorhold_model::Dim;

use super::{Known, Outputs, check, elementwise, one};
use crate::element::{Binary, Element, Unary};
use crate::error::ensure;
use crate::shape::{product, size};
use crate::{Context, Fact, Shape};

/// The dimensions of `shape` as a vector.
pub fn shape_of(shape: &Shape) -> Fact {
    shape
        .dims()
        .map_or_else(|| Shape::unknown(1).into(), |dims| Fact::of_vector(dims.iter().cloned()))
}

pub fn element_count(cx: &Context) -> Outputs {
    one(Fact::of_scalar(cx.shape(0)?.dims().map(product)))
}

pub fn rank(cx: &Context) -> Outputs {
    one(Fact::of_scalar(cx.shape(0)?.rank().map(size)))
}

/// The shape that input 0 spells.
pub fn spelled_shape(cx: &Context) -> Outputs {
    one(cx.sizes(0)?)
}

pub fn fill(shape: impl Into<Shape>, value: &Element) -> Fact {
    Fact::from(shape.into()).with_values(|count| Some(vec![value.clone(); count]))
}

/// Inputs 0 to 2 are a start, a limit and a step.
pub fn range(cx: &Context) -> Outputs {
    let [start, limit, step] = [cx.input(0)?, cx.input(1)?, cx.input(2)?].map(Fact::only_value);
    ensure!(step.to_f64() != Some(0.0), "the step of a range must not be 0");
    let (solver, dtype) = (cx.solver(), cx.input(0)?.dtype);
    let steps = match (start.to_dim(), limit.to_dim(), step.to_dim()) {
        (Some(start), Some(limit), Some(step)) if solver.is_non_negative(&step) => {
            Some((limit - start).div_ceil(step))
        }
        (Some(start), Some(limit), Some(step)) if solver.at_most(&step, &0.into()) => {
            Some((start - limit).div_ceil(step * -1))
        }
        (Some(_), Some(_), Some(_)) => None,
        _ => {
            let span = limit.binary(Binary::Sub, start, solver);
            let count = |span: &Element| span.binary(Binary::Div, step, solver);
            let narrow = |value| elementwise::narrowed(value, dtype, solver);
            // Runtimes differ in the precision that they divide in, so both must agree.
            let [wide, narrow] = [count(&span), narrow(count(&narrow(span.clone())))]
                .map(|steps| steps.unary(Unary::Ceil, solver).to_dim());
            wide.filter(|wide| narrow.is_none_or(|narrow| narrow == *wide))
        }
    };
    let count = steps.map_or_else(Dim::unknown, |steps| solver.max(&steps, &0.into()));
    one(Fact::from([count]).with_values(|count| {
        let (first, step) = (start.to_dim()?, step.to_dim()?);
        Some(
            (0..count)
                .map(|index| Element::from(&first + &step * size(index)).cast(dtype, solver))
                .collect(),
        )
    }))
}

/// Input 0 holds indices, and input 1 the number of classes.
pub fn one_hot(cx: &Context) -> Outputs {
    let mut dims = cx.dims(0)?.to_vec();
    let axis = check::axis(cx.int("axis").unwrap_or(-1), dims.len() + 1)?;
    let depth = cx.input(1)?.only_value().cast(Some(tensorhold_tensor::DType::I64), cx.solver());
    dims.insert(axis, depth.to_dim().unwrap_or_else(Dim::unknown));
    one(dims)
}

/// The `k` largest entries along `axis`, and their indices.
pub fn top_k(cx: &Context, axis: i64, k: Dim) -> Outputs {
    let mut dims = cx.shape(0)?.dims().known()?.to_vec();
    let axis = check::axis(axis, dims.len())?;
    ensure!(
        !(&dims[axis] + 1).is_at_most(&k),
        "k is {k}, but the axis has only {} entries",
        dims[axis]
    );
    dims[axis] = k;
    Ok(vec![dims.into(); 2])
}
