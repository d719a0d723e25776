//! Layers, whose channels come last unless `data_format` says otherwise.

use std::ops::Range;

use tensorhold_model::Dim;

use super::array;
use crate::error::ensure;
use crate::rules::window::{Padding, Window};
use crate::rules::{Known, Outputs, check, elementwise, layout, one};
use crate::shape::product;
use crate::{Context, Fact, Fault};

/// The axis of the channels and the spatial axes, for a rank of 2 or more.
fn axes(cx: &Context, rank: usize) -> Result<(usize, Range<usize>), Fault> {
    ensure!(rank >= 2, "Shape must be at least rank 2 but is rank {rank}");
    match cx.text("data_format") {
        Some("NCHW" | "NCDHW") => Ok((1, 2..rank)),
        None | Some("NHWC" | "NDHWC") => Ok((rank - 1, 1..rank - 1)),
        Some(_) => Err(Fault::Undecided),
    }
}

/// Slides a window along each of `axes`, whose size `kernel` gives by the axis.
fn slide(
    cx: &Context,
    dims: &mut [Dim],
    axes: Range<usize>,
    kernel: impl Fn(usize) -> Dim,
) -> Result<(), Fault> {
    let (strides, dilations) = (cx.required("strides", Context::ints)?, cx.ints("dilations"));
    check::length("strides", strides.len(), dims.len())?;
    check::length("dilations", dilations.map_or(dims.len(), <[i64]>::len), dims.len())?;
    for axis in axes {
        let padding = match cx.required("padding", Context::text)? {
            "SAME" => Padding::Same,
            "VALID" => Padding::Explicit(0, 0),
            other => {
                ensure!(other == "EXPLICIT", "{other:?} is not a kind of padding");
                let amounts = cx.required("explicit_paddings", Context::ints)?;
                check::length("explicit_paddings", amounts.len(), 2 * dims.len())?;
                Padding::Explicit(amounts[2 * axis], amounts[2 * axis + 1])
            }
        };
        let window = Window::new(
            &kernel(axis),
            strides[axis],
            dilations.map_or(1, |all| all[axis]),
            padding,
        )?;
        dims[axis] = window.count(&dims[axis])?;
    }
    Ok(())
}

pub fn conv(cx: &Context, rank: usize, depthwise: bool) -> Outputs {
    // Axes before the usual ones are more batch axes.
    let mut all = check::of_rank(cx.shape(0)?, cx.shape(0)?.rank().unwrap_or(rank).max(rank))?;
    let extra = all.len() - rank;
    let (dims, filter) = (&mut all[extra..], check::of_rank(cx.shape(1)?, rank)?);
    let ((channels, spatial), (kernel, [taken, made])) =
        (axes(cx, rank)?, check::trailing(&filter)?);
    dims[channels] = if depthwise {
        check::merge(&dims[channels], taken)? * made
    } else {
        check::divide(&dims[channels], taken)?;
        made.clone()
    };
    slide(cx, dims, spatial.clone(), |axis| kernel[axis - spatial.start].clone())?;
    one(all)
}

/// Input 0 spells the whole shape, or only the height and width.
pub fn conv_transpose(cx: &Context) -> Outputs {
    let (sizes, mut dims) = (cx.sizes(0)?, cx.ranked::<4>(2)?);
    if sizes.len() != 2 {
        return one(sizes);
    }
    let (channels, spatial) = axes(cx, 4)?;
    dims[channels] = cx.ranked::<4>(1)?[2].clone();
    dims[spatial].clone_from_slice(&sizes);
    one(dims)
}

pub fn pool(cx: &Context, rank: usize) -> Outputs {
    let (mut dims, kernel) =
        (check::of_rank(cx.shape(0)?, rank)?, cx.required("ksize", Context::ints)?);
    check::length("ksize", kernel.len(), rank)?;
    slide(cx, &mut dims, 1..rank, |axis| kernel[axis].into())?;
    one(dims)
}

/// Input 0 and its channels, which the vector in input 1 must match.
fn per_channel(cx: &Context) -> Result<(Fact, Dim), Fault> {
    let [length] = cx.ranked(1)?;
    let Some(mut dims) = cx.shape(0)?.dims().map(<[Dim]>::to_vec) else {
        return Ok((Fact::UNKNOWN, length));
    };
    let (axis, _) = axes(cx, dims.len())?;
    let channels = check::merge(&dims[axis], &length)?;
    dims[axis] = channels.clone();
    Ok((dims.into(), channels))
}

pub fn bias_add(cx: &Context) -> Outputs {
    one(per_channel(cx)?.0)
}

pub fn batch_norm(cx: &Context) -> Outputs {
    let (normalized, channels) = per_channel(cx)?;
    Ok([vec![normalized], vec![[channels].into(); 4]].concat())
}

pub fn cross_entropy(cx: &Context) -> Outputs {
    let operand = |position| {
        cx.dims(position).map(<[Dim]>::to_vec).or_else(|_| cx.ranked::<2>(position).map(Vec::from))
    };
    let both = elementwise::broadcast_dims(&operand(0)?, &operand(1)?, cx.solver())?;
    let [batch, classes] = check::rank(&both.into())?;
    Ok(vec![[batch.clone()].into(), [batch, classes].into()])
}

pub fn sparse_cross_entropy(cx: &Context) -> Outputs {
    let ([batch, classes], [labels]) = (cx.ranked(0)?, cx.ranked(1)?);
    let batch = check::merge(&batch, &labels)?;
    Ok(vec![[batch.clone()].into(), [batch, classes].into()])
}

pub fn resize(cx: &Context) -> Outputs {
    let [batch, _, _, channels] = cx.ranked(0)?;
    let sizes = cx.sizes(1).unwrap_or_else(|_| vec![Dim::unknown(), Dim::unknown()]);
    check::length("size", sizes.len(), 2)?;
    one([vec![batch], sizes, vec![channels]].concat())
}

pub fn move_blocks(cx: &Context, to_depth: bool) -> Outputs {
    let (channels, spatial) = axes(cx, 4)?;
    let mut dims = cx.ranked::<4>(0)?;
    let moved = dims.get_disjoint_mut([channels, spatial.start, spatial.start + 1]).ok().known()?;
    layout::move_blocks(moved, cx.count("block_size")?, to_depth)?;
    one(dims)
}

/// Pads and moves blocks into the batch, or moves them out and crops. Dilated convolutions are made of these.
pub fn move_batch(cx: &Context, to_batch: bool) -> Outputs {
    let (mut dims, blocks, margins) = (cx.dims(0)?.to_vec(), cx.sizes(1)?, array::pairs(cx, 2)?);
    check::length("the list of margins", margins.len(), blocks.len())?;
    ensure!(
        blocks.len() < dims.len(),
        "there are {} block sizes for rank {}",
        blocks.len(),
        dims.len()
    );
    dims[0] = if to_batch {
        &dims[0] * product(&blocks)
    } else {
        check::divide(&dims[0], product(&blocks))?
    };
    for ((length, block), [before, after]) in dims[1..].iter_mut().zip(&blocks).zip(margins) {
        *length = match before.zip(after).map(|(before, after)| before + after) {
            Some(margin) if to_batch => check::divide(&(&*length + margin), block)?,
            Some(margin) => &*length * block - margin,
            None => Dim::unknown(),
        };
    }
    one(dims)
}
