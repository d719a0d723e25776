//! Arithmetic, products, reductions and normalisations.

use tensorhold_model::{Attribute, Dim};

use crate::element::Binary;
use crate::rules::{Outputs, check, elementwise, generate, linear, one, reduce, same_shape};
use crate::shape::extent;
use crate::{Context, Fact, Fault, Shape};

/// Before opset 7, `broadcast` stretched only the second input, from any axis.
pub fn arithmetic(cx: &Context, operation: Binary) -> Outputs {
    if cx.flag("broadcast") { same_shape(cx) } else { elementwise::binary(cx, operation) }
}

pub fn clip(cx: &Context) -> Outputs {
    if cx.opset() < 11 {
        return same_shape(cx);
    }
    let limits = [(1, Binary::Max), (2, Binary::Min)]
        .map(|(position, operation)| Some((cx.optional(position)?, operation)));
    one(elementwise::map_values(cx.input(0)?, |value| {
        let limited = |value: crate::element::Element, (limit, operation): &(&Fact, Binary)| {
            value.binary(*operation, limit.only_value(), cx.solver())
        };
        limits.iter().flatten().fold(value.clone(), limited)
    }))
}

/// Keeps the shape, and has an `axis` that must be in it.
pub fn along_axis(cx: &Context) -> Outputs {
    if let (Some(axis), Some(rank)) = (cx.int("axis"), cx.shape(0)?.rank()) {
        check::axis(axis, rank)?;
    }
    same_shape(cx)
}

pub fn batch_normalization(cx: &Context) -> Outputs {
    let mut outputs = vec![Fact::from(cx.shape(3)?.clone()); cx.output_count().max(1)];
    outputs[0] = cx.shape(0)?.clone().into();
    if let (Some([_, channels, ..]), Some([statistics])) =
        (cx.shape(0)?.dims(), cx.shape(3)?.dims())
    {
        check::merge(channels, statistics)?;
    }
    Ok(outputs)
}

pub fn layer_normalization(cx: &Context) -> Outputs {
    let dims = cx.dims(0)?;
    let axis = check::axis(cx.int("axis").unwrap_or(-1), dims.len())?;
    let statistics = || {
        Fact::from(
            (0..dims.len())
                .map(|at| if at < axis { dims[at].clone() } else { 1.into() })
                .collect::<Shape>(),
        )
    };
    let mut outputs = vec![cx.shape(0)?.clone().into()];
    outputs.resize_with(cx.output_count(), statistics);
    Ok(outputs)
}

/// The product of input 0 and the input at `second`.
pub fn matmul(cx: &Context, second: usize) -> Outputs {
    linear::batched(cx, [0, second], ["transA", "transB"])
}

pub fn gemm(cx: &Context) -> Outputs {
    let product = linear::matrices(cx, [0, 1], ["transA", "transB"])?;
    if let Ok(bias) = cx.dims(2) {
        elementwise::broadcast_dims(&product, bias, cx.solver())?;
    }
    one(product)
}

pub fn grouped_matmul(cx: &Context) -> Outputs {
    let ([rows, _], [_, first, second], [_, selections]) =
        (cx.ranked(0)?, cx.ranked(1)?, cx.ranked(2)?);
    one([rows, selections, if cx.flag("transB") { first } else { second }])
}

pub fn reduce(cx: &Context, operation: Option<Binary>) -> Outputs {
    let (data, keep) = (cx.input(0)?, cx.int("keepdims") != Some(0));
    let axes = match cx.list("axes", 1) {
        Err(Fault::Undecided) => {
            let count = cx.dims(1)?.first().and_then(extent);
            return one(reduce::reduce_unknown_axes(cx.dims(0)?, count, keep)?);
        }
        axes => axes?.filter(|axes| !axes.is_empty()),
    };
    if axes.is_none() && cx.flag("noop_with_empty_axes") {
        return same_shape(cx);
    }
    one(reduce::reduce(data, axes.as_deref(), keep, operation, cx.solver())?)
}

pub fn arg_reduce(cx: &Context) -> Outputs {
    let axis = cx.int("axis").unwrap_or(0);
    one(reduce::reduce(
        cx.input(0)?,
        Some(&[axis]),
        cx.int("keepdims") != Some(0),
        None,
        cx.solver(),
    )?)
}

pub fn top_k(cx: &Context) -> Outputs {
    let k = cx.int("k").map_or_else(|| cx.size(1), |k| Ok(Dim::from(k)))?;
    generate::top_k(cx, cx.int("axis").unwrap_or(-1), k)
}

pub fn loss(cx: &Context) -> Outputs {
    let each = cx.attribute("reduction").and_then(Attribute::as_str) == Some("none");
    Ok(vec![
        if each { cx.shape(1)?.clone() } else { Shape::scalar() }.into(),
        cx.shape(0)?.clone().into(),
    ])
}

/// After a rate and a step come the tensors, their gradients and their states; all but the gradients are renewed.
pub fn optimizer_step(cx: &Context, renewed_groups: usize) -> Outputs {
    let group = cx.output_count() / renewed_groups;
    like_inputs(cx, (2..2 + group).chain(2 + 2 * group..cx.input_count()))
}

pub fn like_inputs(cx: &Context, positions: impl Iterator<Item = usize>) -> Outputs {
    Ok(cx
        .inputs(positions)?
        .into_iter()
        .map(|input| Fact::tensor(input.dtype, input.shape.clone()))
        .collect())
}
