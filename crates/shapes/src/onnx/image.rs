//! Resizing and sampling images.

use tensorhold_model::{Attribute, Dim};
use tensorhold_tensor::DType;

use crate::element::{Binary, Element};
use crate::error::ensure;
use crate::rules::{Known, Outputs, check, layout, one};
use crate::shape::product;
use crate::{Context, Fact, Fault};

/// Input 0 with new sizes on the axes that the attribute `axes` names, or on all.
fn on_axes(cx: &Context, resize: impl FnOnce(&[Dim]) -> Result<Vec<Dim>, Fault>) -> Outputs {
    let mut dims = cx.dims(0)?.to_vec();
    let axes = cx
        .ints("axes")
        .map_or_else(|| Ok((0..dims.len()).collect()), |axes| check::axes(axes, dims.len()))?;
    let resized = match resize(&axes.iter().map(|&axis| dims[axis].clone()).collect::<Vec<_>>()) {
        Err(Fault::Undecided) => axes.iter().map(|_| Dim::unknown()).collect(),
        resized => resized?,
    };
    check::length("the list of sizes", resized.len(), axes.len())?;
    axes.into_iter().zip(resized).for_each(|(axis, size)| dims[axis] = size);
    one(dims)
}

pub fn resize(cx: &Context) -> Outputs {
    let is_empty =
        |input: &Fact| input.shape.dims().is_some_and(|dims| dims.iter().any(|dim| *dim == 0));
    if cx.optional(3).is_none_or(is_empty) {
        return on_axes(cx, |lengths| scaled(cx, lengths));
    }
    match cx.text("keep_aspect_ratio_policy") {
        Some("not_larger") => on_axes(cx, |lengths| in_proportion(cx, lengths, f32::min)),
        Some("not_smaller") => on_axes(cx, |lengths| in_proportion(cx, lengths, f32::max)),
        _ if cx.shape(0)?.rank().is_none() && cx.ints("axes").is_none() => one(cx.sizes(3)?),
        _ => on_axes(cx, |_| cx.sizes(3)),
    }
}

/// Scales were two attributes, then one, then input 1, and from opset 11 are input 2.
fn scales(cx: &Context) -> Result<Vec<Element>, Fault> {
    let float = |name| cx.attribute(name).and_then(Attribute::as_float);
    let listed = match (cx.attribute("scales"), float("height_scale").zip(float("width_scale"))) {
        (Some(Attribute::Floats(scales)), _) => scales.clone(),
        (_, Some((height, width))) => vec![1.0, 1.0, height, width],
        _ => {
            return Ok(cx
                .input(if cx.input_count() == 2 { 1 } else { 2 })?
                .elements()
                .known()?
                .to_vec());
        }
    };
    Ok(listed.into_iter().map(|scale| Element::Real(scale.into())).collect())
}

fn scaled(cx: &Context, lengths: &[Dim]) -> Result<Vec<Dim>, Fault> {
    let (scales, solver) = (scales(cx)?, cx.solver());
    check::length("scales", scales.len(), lengths.len())?;
    // The specification scales the region of interest, and runtimes the whole axis.
    if cx.text("coordinate_transformation_mode") == Some("tf_crop_and_resize") {
        return Err(Fault::Undecided);
    }
    let apply = |(length, scale): (&Dim, &Element)| {
        ensure!(scale.to_f64().is_none_or(|scale| scale > 0.0), "scales must be positive");
        if scale.to_i64() == Some(1) {
            return Ok(length.clone());
        }
        let product = Element::real(length.clone())
            .binary(Binary::Mul, scale, solver)
            .cast(Some(DType::F32), solver);
        Ok(product.cast(Some(DType::I64), solver).to_dim().unwrap_or_else(Dim::unknown))
    };
    lengths.iter().zip(&scales).map(apply).collect()
}

/// Scales all axes alike, by the ratio of wanted to present size that `pick` prefers.
fn in_proportion(
    cx: &Context,
    lengths: &[Dim],
    pick: fn(f32, f32) -> f32,
) -> Result<Vec<Dim>, Fault> {
    let lengths: Vec<i64> = lengths
        .iter()
        .map(|length| length.as_i64().filter(|&n| n > 0))
        .collect::<Option<_>>()
        .known()?;
    let ratios = cx
        .numbers(3)?
        .into_iter()
        .zip(&lengths)
        .map(|(wanted, &length)| wanted as f32 / length as f32);
    let scale = ratios.reduce(pick).known()?;
    Ok(lengths.iter().map(|&length| Dim::from((scale * length as f32).round() as i64)).collect())
}

pub fn center_crop_pad(cx: &Context) -> Outputs {
    on_axes(cx, |_| cx.sizes(1))
}

pub fn move_blocks(cx: &Context, to_depth: bool) -> Outputs {
    let [batch, mut channels, mut height, mut width] = cx.ranked(0)?;
    layout::move_blocks(
        [&mut channels, &mut height, &mut width],
        cx.count("blocksize")?,
        to_depth,
    )?;
    one([batch, channels, height, width])
}

pub fn affine_grid(cx: &Context) -> Outputs {
    let sizes = cx.sizes(1)?;
    let ([batch, _], lengths) = check::leading(&sizes)?;
    one([std::slice::from_ref(batch), lengths, &[crate::shape::size(lengths.len())]].concat())
}

pub fn grid_sample(cx: &Context) -> Outputs {
    let grid = cx.dims(1)?;
    let input = check::of_rank(cx.shape(0)?, grid.len())?;
    let (outer, _) = check::leading::<2>(&input)?;
    one([outer, &grid[1..grid.len() - 1]].concat())
}

pub fn columns_to_image(cx: &Context) -> Outputs {
    let [batch, columns, _] = cx.ranked(0)?;
    one([vec![batch, check::divide(&columns, product(&cx.sizes(2)?))?], cx.sizes(1)?].concat())
}

/// One patch of this size for each region in input 1.
pub fn regions(cx: &Context, patch: &[i64]) -> Outputs {
    let ([_, channels, _, _], [regions, _]) = (cx.ranked(0)?, cx.ranked(1)?);
    one([regions, channels]
        .into_iter()
        .chain(patch.iter().map(|&size| size.into()))
        .collect::<Vec<_>>())
}
