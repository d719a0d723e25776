//! Convolution and pooling.

use tensorhold_model::Dim;

use crate::rules::window::{Padding, Window};
use crate::rules::{Outputs, check, one};
use crate::{Context, Fault};

/// A list with one entry for each of `count` places, or `default` for all.
fn per_axis(cx: &Context, name: &str, count: usize, default: i64) -> Result<Vec<i64>, Fault> {
    let Some(list) = cx.ints(name).filter(|list| !list.is_empty()) else {
        return Ok(vec![default; count]);
    };
    check::length(name, list.len(), count)?;
    Ok(list.to_vec())
}

/// The window on each spatial axis. `kernel_shape` comes first; without it, the kernel is that of the weights.
fn windows(cx: &Context, rank: usize, weights: Option<&[Dim]>) -> Result<Vec<Window>, Fault> {
    let kernel: Vec<Dim> = match weights {
        Some(weights) if cx.ints("kernel_shape").is_none() => weights.to_vec(),
        _ => cx.required("kernel_shape", Context::ints)?.iter().map(|&size| size.into()).collect(),
    };
    check::length("the kernel's shape", kernel.len(), rank)?;
    let (strides, dilations) =
        (per_axis(cx, "strides", rank, 1)?, per_axis(cx, "dilations", rank, 1)?);
    let pads = per_axis(cx, "pads", 2 * rank, 0)?;
    let window = |axis: usize| {
        let padding = match cx.text("auto_pad") {
            Some("SAME_UPPER" | "SAME_LOWER") => Padding::Same,
            Some("VALID") => Padding::Explicit(0, 0),
            _ => Padding::Explicit(pads[axis], pads[axis + rank]),
        };
        Window::new(&kernel[axis], strides[axis], dilations[axis], padding)
    };
    (0..rank).map(window).collect()
}

/// The dimensions of the input and the weights, which have one rank, so that either tells it.
fn operands(cx: &Context, weights: usize) -> Result<[Vec<Dim>; 2], Fault> {
    let rank = cx.dims(0).or_else(|_| cx.dims(weights))?.len();
    Ok([check::of_rank(cx.shape(0)?, rank)?, check::of_rank(cx.shape(weights)?, rank)?])
}

pub fn conv(cx: &Context, weights: usize) -> Outputs {
    let [input, weights] = operands(cx, weights)?;
    let (([batch, channels], lengths), ([maps, per_group], kernel)) =
        (check::leading(&input)?, check::leading(&weights)?);
    check::merge(channels, &(per_group * cx.int("group").unwrap_or(1)))?;
    let mut dims = vec![batch.clone(), maps.clone()];
    for (window, length) in windows(cx, lengths.len(), Some(kernel))?.iter().zip(lengths) {
        let count = window.count(length)?;
        crate::error::ensure!(
            count != 0 || *length == 0,
            "the kernel does not fit in size {length}"
        );
        cx.solver().assume_at_least(&count, 1);
        dims.push(count);
    }
    one(dims)
}

pub fn conv_transpose(cx: &Context) -> Outputs {
    let [input, weights] = operands(cx, 1)?;
    let (([batch, channels], lengths), ([taken, per_group], kernel)) =
        (check::leading(&input)?, check::leading(&weights)?);
    check::merge(channels, taken)?;
    let mut dims = vec![batch.clone(), per_group * cx.int("group").unwrap_or(1)];
    if let Some(given) = cx.ints("output_shape").filter(|given| !given.is_empty()) {
        // Some writers include the batch and the channels.
        let spatial = if given.len() == input.len() { &given[2..] } else { given };
        check::length("output_shape", spatial.len(), lengths.len())?;
        dims.extend(spatial.iter().map(|&size| Dim::from(size)));
    } else {
        let extra = per_axis(cx, "output_padding", lengths.len(), 0)?;
        let windows = windows(cx, lengths.len(), Some(kernel))?;
        dims.extend(
            (0..lengths.len()).map(|axis| windows[axis].transposed(&lengths[axis], extra[axis])),
        );
    }
    one(dims)
}

/// The axes that windows slide along.
fn spatial_axes(cx: &Context, dims: &[Dim]) -> Result<std::ops::Range<usize>, Fault> {
    check::leading::<2>(dims)?;
    Ok(if cx.flag("channels_last") { 1..dims.len() - 1 } else { 2..dims.len() })
}

pub fn pool(cx: &Context) -> Outputs {
    let mut dims =
        check::of_rank(cx.shape(0)?, cx.required("kernel_shape", Context::ints)?.len() + 2)?;
    let axes = spatial_axes(cx, &dims)?;
    let is_dilated = cx.ints("dilations").unwrap_or_default().iter().any(|&dilation| dilation != 1);
    let is_same = cx.text("auto_pad").is_some_and(|padding| padding.starts_with("SAME"));
    for (window, length) in windows(cx, axes.len(), None)?.iter().zip(&mut dims[axes]) {
        let rounded_up = || window.count_rounding_up(length, cx.solver());
        // onnxruntime rounds toward zero, which is upward for a window that does not fit.
        let count = if cx.flag("ceil_mode") {
            rounded_up()?
        } else {
            window.count(length).or_else(|_| rounded_up())?
        };
        // In these two cases onnxruntime departs from the specification.
        let disputed = (is_same && is_dilated) || (count == 0 && window.exceeds(length));
        *length = if disputed { Dim::unknown() } else { count };
    }
    Ok(vec![dims.into(); cx.output_count()])
}

pub fn global_pool(cx: &Context) -> Outputs {
    let mut dims = cx.dims(0)?.to_vec();
    let axes = spatial_axes(cx, &dims)?;
    dims[axes].fill(1.into());
    one(dims)
}

pub fn unpool(cx: &Context) -> Outputs {
    if cx.optional(2).is_some() {
        return one(cx.sizes(2)?);
    }
    let (outer, lengths) = check::leading::<2>(cx.dims(0)?)?;
    let windows = windows(cx, lengths.len(), None)?;
    let grown = windows.iter().zip(lengths).map(|(window, length)| window.transposed(length, 0));
    one(outer.iter().cloned().chain(grown).collect::<Vec<_>>())
}
