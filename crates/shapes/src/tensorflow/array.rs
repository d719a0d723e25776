//! Operators that hold tensors or move their elements. Axes and sizes are inputs here, not attributes.

use std::ops::Range;

use tensorhold_model::{Attribute, Dim};

use crate::element::Binary;
use crate::error::ensure;
use crate::join::Join;
use crate::rules::index::{self, Span};
use crate::rules::{Known, Outputs, check, layout, one, reduce, reshape};
use crate::shape::{extent, size};
use crate::{Context, Fact, Fault, Shape};

/// More outputs than this are taken for a mistake.
const MAX_PARTS: i64 = 1 << 16;

pub fn shape_attribute(cx: &Context, name: &str) -> Shape {
    match cx.attribute(name) {
        Some(Attribute::Type(declared)) => cx.declared(declared).shape,
        _ => Shape::unranked(),
    }
}

/// Up to version 21, a graph wrote an unknown shape as `[]`.
pub fn placeholder(cx: &Context) -> Outputs {
    let shape = shape_attribute(cx, "shape");
    let is_ambiguous = matches!(cx.node.op_type(), "Placeholder" | "Variable") && cx.opset() <= 21;
    one(if is_ambiguous && shape.rank() == Some(0) { Shape::unranked() } else { shape })
}

/// The variable behind the handle that is input 0.
pub fn variable(cx: &Context) -> Result<Fact, Fault> {
    let (mut holder, mut handle) = (cx, cx.node.input(0).ok_or(Fault::MissingInput(0))?);
    while handle.producer().is_none() {
        let position = holder.node.graph().inputs().position(|input| input == handle).known()?;
        holder = holder.scope.call.known()?.0;
        handle = holder.node.input(position).known()?;
    }
    match handle
        .producer()
        .filter(|node| node.op_type() == "VarHandleOp")
        .and_then(|node| node.attribute("shape"))
    {
        Some(Attribute::Type(declared)) => Ok(cx.declared(declared)),
        _ => Err(Fault::Undecided),
    }
}

pub fn read_variable(cx: &Context) -> Outputs {
    one(variable(cx)?)
}

pub fn merge(cx: &Context) -> Outputs {
    let (first, mut join) = (cx.input(0)?.clone(), Join::default());
    let any = cx
        .inputs(1..cx.input_count())?
        .into_iter()
        .fold(first, |all, input| join.facts(&all, input));
    Ok(vec![any, Shape::scalar().into()])
}

pub fn reduce(cx: &Context, operation: Option<Binary>) -> Outputs {
    let keep = cx.flag("keep_dims");
    match cx.numbers(1) {
        Err(Fault::Undecided) => {
            let count = cx.input(1)?.elements().map(|axes| axes.len());
            one(reduce::reduce_unknown_axes(cx.dims(0)?, count, keep)?)
        }
        axes => one(reduce::reduce(cx.input(0)?, Some(&axes?), keep, operation, cx.solver())?),
    }
}

pub fn transpose(cx: &Context) -> Outputs {
    match cx.numbers(1) {
        Err(Fault::Undecided) => one(Shape::unknown(cx.dims(0)?.len())),
        permutation => one(layout::transpose(cx.input(0)?, &permutation?)?),
    }
}

pub fn concat(cx: &Context, axis: usize, parts: Range<usize>) -> Outputs {
    one(layout::concat(&cx.inputs(parts)?, cx.number(axis)?)?)
}

/// `count` outputs, which are unknown if `split` cannot tell them.
fn in_parts(cx: &Context, count: &str, split: impl FnOnce(usize) -> Outputs) -> Outputs {
    let count = cx.required(count, Context::int)?;
    ensure!((0..=MAX_PARTS).contains(&count), "cannot make {count} outputs");
    cx.spend(count as usize)?;
    match split(count as usize) {
        Err(Fault::Undecided) => Ok(vec![Fact::UNKNOWN; count as usize]),
        outputs => outputs,
    }
}

pub fn unpack(cx: &Context) -> Outputs {
    let axis = cx.int("axis").unwrap_or(0);
    in_parts(cx, "num", |count| {
        let parts = layout::split(cx.input(0)?, axis, vec![1.into(); count])?;
        parts.iter().map(|part| reshape::squeeze(part, Some(&[axis]), cx.solver())).collect()
    })
}

pub fn split(cx: &Context) -> Outputs {
    in_parts(cx, "num_split", |count| {
        let (axis, data) = (cx.number(0)?, cx.input(1)?);
        layout::split(
            data,
            axis,
            vec![check::divide(layout::length_of(data, axis)?, size(count))?; count],
        )
    })
}

/// One size may be -1, for the rest.
pub fn split_sizes(cx: &Context) -> Outputs {
    in_parts(cx, "num_split", |count| {
        let (data, axis, mut sizes) = (cx.input(0)?, cx.number(2)?, cx.integers(1)?);
        check::length("size_splits", sizes.len(), count)?;
        if let Some(rest) = sizes.iter().position(|size| *size == Some((-1).into())) {
            let others =
                sizes.iter().try_fold(Dim::from(1), |sum, size| Some(sum + size.as_ref()?));
            let length = layout::length_of(data, axis)?;
            sizes[rest] = others.map(|others| length - others);
        }
        layout::split(
            data,
            axis,
            sizes.into_iter().map(|size| size.unwrap_or_else(Dim::unknown)).collect(),
        )
    })
}

/// A size of -1 runs to the end. Nothing is clamped.
pub fn slice(cx: &Context) -> Outputs {
    let (data, sizes) = (cx.input(0)?, cx.integers(2)?);
    let begins = cx.integers(1).unwrap_or_else(|_| vec![None; sizes.len()]);
    check::length("begin", begins.len(), sizes.len())?;
    let span = |((length, begin), size): ((&Dim, Option<Dim>), Option<Dim>)| {
        let rest = begin.as_ref().map(|begin| length - begin);
        let count = if size == Some((-1).into()) {
            rest.clone()
        } else {
            size.filter(|size| size.as_i64().is_some() || cx.solver().is_non_negative(size))
        };
        let count = count.unwrap_or_else(Dim::unknown);
        ensure!(
            rest.is_none_or(|rest| !(rest + 1).is_at_most(&count)),
            "a slice of {count} runs past the end of size {length}"
        );
        Ok(Span { first: begin.and_then(|begin| begin.as_i64()), step: 1, count })
    };
    let dims = check::of_rank(&data.shape, sizes.len())?;
    one(index::slice(
        data,
        &dims.iter().zip(begins).zip(sizes).map(span).collect::<Result<Vec<_>, _>>()?,
    ))
}

/// The amounts before and after each axis, from a matrix of two columns.
pub fn pairs(cx: &Context, position: usize) -> Result<Vec<[Option<Dim>; 2]>, Fault> {
    Ok(cx.integers(position)?.as_chunks().0.to_vec())
}

pub fn pad(cx: &Context) -> Outputs {
    let [rank, _] = cx.ranked(1)?;
    let amounts = pairs(cx, 1)?;
    check::length("paddings", amounts.len(), extent(&rank).known()?)?;
    one(layout::pad(&check::of_rank(cx.shape(0)?, amounts.len())?, amounts.into_iter().enumerate()))
}

pub fn gather(cx: &Context, data: &Fact, axis: i64) -> Outputs {
    let batch = match cx.int("batch_dims").unwrap_or(0) {
        negative @ ..0 => check::axis(negative, cx.dims(1)?.len())?,
        batch => batch as usize,
    };
    one(index::gather(data, cx.input(1)?, axis, batch, cx.solver())?)
}
