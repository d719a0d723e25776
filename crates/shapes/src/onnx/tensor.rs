//! Operators that make tensors or move their elements.

use tensorhold_model::{Attribute, Dim};
use tensorhold_tensor::DType;

use crate::element::Element;
use crate::error::ensure;
use crate::rules::index::{self, EarlyStart, Span};
use crate::rules::reshape::{self, Zero};
use crate::rules::{Known, Outputs, check, elementwise, generate, layout, one};
use crate::shape::{product, size};
use crate::{Context, Fact, Fault, Shape};

pub fn constant(cx: &Context) -> Outputs {
    let real = |value: &f32| Element::Real((*value).into());
    let mut given = cx
        .node
        .attributes()
        .filter(|(name, _)| name.contains("value"))
        .filter_map(|(name, _)| cx.attribute(name));
    let (fact, dtype) = match given.next() {
        Some(Attribute::Tensor(tensor)) => return one(Fact::of_tensor(tensor)),
        Some(Attribute::Int(value)) => (Fact::of_scalar(*value), DType::I64),
        Some(Attribute::Ints(values)) => (Fact::of_vector(values.iter().copied()), DType::I64),
        Some(Attribute::Float(value)) => (Fact::of_scalar(real(value)), DType::F32),
        Some(Attribute::Floats(values)) => (Fact::of_vector(values.iter().map(real)), DType::F32),
        Some(Attribute::Bytes(_)) => (Shape::scalar().into(), DType::String),
        Some(Attribute::Strings(values)) => ([size(values.len())].into(), DType::String),
        _ => return Err(Fault::MissingAttribute("value".into())),
    };
    one(fact.typed(Some(dtype)))
}

/// What `ConstantOfShape` fills with.
pub fn filler(cx: &Context) -> Fact {
    let given = cx.attribute("value").and_then(Attribute::as_tensor);
    given.map_or_else(
        || Fact::of_scalar(Element::Real(0.0)).typed(Some(DType::F32)),
        Fact::of_tensor,
    )
}

pub fn constant_of_shape(cx: &Context) -> Outputs {
    one(generate::fill(cx.sizes(0)?, filler(cx).only_value()))
}

pub fn shape_attribute(cx: &Context) -> Outputs {
    one(cx.required("shape", Context::ints)?.iter().map(|&size| size.into()).collect::<Shape>())
}

pub fn shape(cx: &Context) -> Outputs {
    let Some(dims) = cx.shape(0)?.dims() else { return one(Shape::unknown(1)) };
    let rank = dims.len() as i64;
    let bound = |name, default| {
        cx.int(name).map_or(default, |at| if at < 0 { at + rank } else { at }).clamp(0, rank)
            as usize
    };
    one(Fact::of_vector(
        dims.get(bound("start", 0)..bound("end", rank)).unwrap_or_default().iter().cloned(),
    ))
}

pub fn reshape(cx: &Context) -> Outputs {
    let zero = if cx.flag("allowzero") { Zero::IsEmpty } else { Zero::CopiesInput };
    one(reshape::reshape(cx.input(0)?, cx.symbolic_list("shape", 1)?, zero, cx.solver())?)
}

pub fn flatten(cx: &Context) -> Outputs {
    let Some(dims) = cx.shape(0)?.dims() else { return one(Shape::unknown(2)) };
    let axis = cx.int("axis").unwrap_or(1);
    let (outer, inner) = dims.split_at(if axis == dims.len() as i64 {
        dims.len()
    } else {
        check::axis(axis, dims.len())?
    });
    one(cx.input(0)?.reshaped([product(outer), product(inner)]))
}

pub fn squeeze(cx: &Context) -> Outputs {
    let (data, axes) = (cx.input(0)?, cx.list("axes", 1)?);
    let result =
        reshape::squeeze(data, axes.as_deref().filter(|axes| !axes.is_empty()), cx.solver())?;
    // Runtimes differ on whether an empty list means every axis of size 1, or none.
    let disputed = axes.is_some_and(|axes| axes.is_empty()) && result.shape != data.shape;
    if disputed { Err(Fault::Undecided) } else { one(result) }
}

pub fn unsqueeze(cx: &Context) -> Outputs {
    let missing = || {
        if cx.opset() < 13 {
            Fault::MissingAttribute("axes".into())
        } else {
            Fault::MissingInput(1)
        }
    };
    one(reshape::unsqueeze(cx.input(0)?, &cx.list("axes", 1)?.ok_or_else(missing)?)?)
}

pub fn transpose(cx: &Context) -> Outputs {
    one(match cx.ints("perm") {
        Some(permutation) => layout::transpose(cx.input(0)?, permutation)?,
        None => layout::transpose(
            cx.input(0)?,
            &(0..cx.dims(0)?.len() as i64).rev().collect::<Vec<_>>(),
        )?,
    })
}

pub fn concat(cx: &Context) -> Outputs {
    let axis =
        cx.required("axis", |cx, name| cx.int(name).or_else(|| (cx.opset() < 4).then_some(1)))?;
    let mut parts = cx.inputs(0..cx.input_count())?;
    // onnxruntime lets a part with no elements have any sizes on its other axes.
    let adds_nothing = |part: &Fact| layout::length_of(part, axis).is_ok_and(|length| *length == 0);
    if !parts.iter().all(|part| adds_nothing(part)) {
        parts.retain(|part| !adds_nothing(part));
    }
    one(layout::concat(&parts, axis)?)
}

pub fn split(cx: &Context) -> Outputs {
    let (data, axis, count) = (cx.input(0)?, cx.int("axis").unwrap_or(0), cx.output_count());
    let length = layout::length_of(data, axis)?;
    ensure!(count > 0, "there must be an output");
    let sizes = if cx.ints("split").is_some() || cx.optional(1).is_some() {
        let sizes = cx.symbolic_list("split", 1).unwrap_or_else(|_| vec![None; count]);
        sizes.into_iter().map(|size| size.unwrap_or_else(Dim::unknown)).collect()
    } else if cx.opset() < 18 {
        vec![check::divide(length, size(count))?; count]
    } else {
        let most = length.div_ceil(size(count));
        let last = length - &most * size(count - 1);
        std::iter::repeat_n(most, count - 1).chain([last]).collect::<Vec<_>>()
    };
    check::length("the list of sizes", sizes.len(), count)?;
    layout::split(data, axis, sizes)
}

pub fn slice(cx: &Context) -> Outputs {
    let (data, dims) = (cx.input(0)?, cx.dims(0)?);
    let spans = match slice_spans(cx, dims) {
        Err(Fault::Undecided) => return one(Shape::unknown(dims.len())),
        spans => spans?,
    };
    one(index::slice(data, &spans))
}

fn slice_spans(cx: &Context, dims: &[Dim]) -> Result<Vec<Span>, Fault> {
    let (starts, ends) = (cx.symbolic_list("starts", 1)?, cx.symbolic_list("ends", 2)?);
    let axes = cx.list("axes", 3)?.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps =
        if cx.optional(4).is_some() { cx.integers(4)? } else { vec![Some(1.into()); axes.len()] };
    for (what, found) in [("starts", starts.len()), ("ends", ends.len()), ("steps", steps.len())] {
        check::length(what, found, axes.len())?;
    }
    let mut spans: Vec<Span> = dims.iter().map(Span::whole).collect();
    for (entry, axis) in check::axes(&axes, dims.len())?.into_iter().enumerate() {
        spans[axis] =
            match (&starts[entry], &ends[entry], steps[entry].as_ref().and_then(Dim::as_i64)) {
                // To onnxruntime, though not to the specification, this end means "to the first entry".
                (_, Some(end), Some(..0)) if *end == i64::MAX || *end == i64::from(i32::MAX) => {
                    Span::unknown()
                }
                (Some(start), Some(end), Some(step)) => {
                    Span::new(&dims[axis], [start, end], step, EarlyStart::Clamps, cx.solver())?
                }
                _ => Span::unknown(),
            };
    }
    Ok(spans)
}

pub fn expand(cx: &Context) -> Outputs {
    let data = cx.input(0)?;
    one(elementwise::broadcast_to(
        data,
        elementwise::broadcast(&data.shape, &cx.sizes(1)?.into(), cx.solver())?,
    ))
}

/// The first `Tile` took a count and an axis.
pub fn tile_one_axis(cx: &Context) -> Outputs {
    with_axis(cx, cx.number(2)?, |length| Ok(length * cx.size(1)?))
}

pub fn pad(cx: &Context) -> Outputs {
    let (data, dims) = (cx.input(0)?, cx.dims(0)?);
    let name = if cx.ints("paddings").is_some() { "paddings" } else { "pads" };
    let (amounts, axes) = match (cx.symbolic_list(name, 1), cx.list("axes", 3)) {
        (Err(Fault::Undecided), _) | (_, Err(Fault::Undecided)) => {
            return one(Shape::unknown(dims.len()));
        }
        (amounts, axes) => (amounts?, axes?),
    };
    let axes =
        axes.map_or_else(|| Ok((0..dims.len()).collect()), |axes| check::axes(&axes, dims.len()))?;
    check::length(name, amounts.len(), 2 * axes.len())?;
    let (before, after) = amounts.split_at(axes.len());
    let pairs = before.iter().zip(after).map(|(before, after)| [before.clone(), after.clone()]);
    one(Fact::from(layout::pad(dims, axes.into_iter().zip(pairs))).with_values(|count| {
        let is_constant = dims.len() == 1
            && cx.text("mode").is_none_or(|mode| mode == "constant")
            && cx.opset() >= 11;
        let filler = cx
            .optional(2)
            .map_or(Element::from(0).cast(data.dtype, cx.solver()), |it| it.only_value().clone());
        Some(layout::pad_vector(
            data.values().filter(|_| is_constant)?,
            before.first()?.as_ref()?.as_i64()?,
            count,
            &filler,
        ))
    }))
}

pub fn gather(cx: &Context) -> Outputs {
    one(index::gather(cx.input(0)?, cx.input(1)?, cx.int("axis").unwrap_or(0), 0, cx.solver())?)
}

pub fn gather_nd(cx: &Context) -> Outputs {
    one(index::gather_nd(cx.dims(0)?, cx.dims(1)?, cx.int("batch_dims").unwrap_or(0))?)
}

/// Exporters assign to an entry of a list of sizes this way.
pub fn scatter_nd(cx: &Context) -> Outputs {
    let (data, indices, updates) = (cx.input(0)?, cx.input(1)?, cx.input(2)?);
    one(Fact::from(data.shape.clone()).with_values(|count| {
        let assigns = data.shape.rank() == Some(1)
            && cx.text("reduction").is_none_or(|reduction| reduction == "none");
        let (indices, updates) = (indices.values().filter(|_| assigns)?, updates.elements()?);
        let mut values = data.elements()?.to_vec();
        for (index, update) in indices.iter().zip(updates.iter()) {
            values[check::axis(index.to_i64()?, count).ok()?] = update.clone();
        }
        (indices.len() == updates.len()).then_some(values)
    }))
}

/// Input 0 with another size on one axis: the attribute `axis`, or else `default`.
pub fn with_axis(
    cx: &Context,
    default: i64,
    resize: impl FnOnce(&Dim) -> Result<Dim, Fault>,
) -> Outputs {
    let mut dims = cx.dims(0)?.to_vec();
    let axis = check::axis(cx.int("axis").unwrap_or(default), dims.len())?;
    dims[axis] = resize(&dims[axis])?;
    one(dims)
}

/// `length` entries along the attribute `axis`, or without it of the flattened input.
pub fn along_axis_or_flat(cx: &Context, length: Dim) -> Outputs {
    if cx.int("axis").is_some() { with_axis(cx, 0, |_| Ok(length)) } else { one([length]) }
}

pub fn unique(cx: &Context) -> Outputs {
    let distinct = Dim::unknown();
    let all = match cx.int("axis") {
        Some(axis) => layout::length_of(cx.input(0)?, axis)?.clone(),
        None => cx.shape(0)?.dims().map_or_else(Dim::unknown, product),
    };
    let mut outputs = along_axis_or_flat(cx, distinct.clone())?;
    outputs.extend([distinct.clone(), all, distinct].map(|length| Fact::from([length])));
    Ok(outputs)
}

pub fn non_zero(cx: &Context) -> Outputs {
    let input = cx.input(0)?;
    let count = || {
        input.values()?.iter().map(|value| value.to_bool().map(usize::from)).sum::<Option<usize>>()
    };
    // Runtimes differ on whether a scalar has no index or one.
    one([input.shape.rank().filter(|&rank| rank > 0), count()]
        .map(|known| known.map_or_else(Dim::unknown, size)))
}

pub fn pack(cx: &Context) -> Outputs {
    let (group, bits) = match cx.int("bits") {
        Some(_) => (1, cx.count("bits")?),
        None => {
            let group = cx.count("group_size")?;
            let codes = cx.count("radix")?.checked_pow(group.try_into().ok().known()?).known()?;
            (group, (codes - 1).checked_ilog2().known()?.saturating_add(1).into())
        }
    };
    let word = if cx.dtype("output_type") == Some(DType::U32) { 32 } else { 8 };
    with_axis(cx, -1, |length| Ok((length.div_ceil(group) * bits).div_ceil(word)))
}
