//! Operators that move elements: joining, splitting, permuting, repeating and padding.

use tensorhold_model::Dim;

use super::index::{self, Span};
use super::{Known, Outputs, check, one, reshape};
use crate::element::Element;
use crate::error::ensure;
use crate::shape::{extent, size};
use crate::{Context, Fact, Fault, Shape};

pub fn concat(parts: &[&Fact], axis: i64) -> Result<Fact, Fault> {
    ensure!(!parts.is_empty(), "there is nothing to concatenate");
    let rank = parts.iter().find_map(|part| part.shape.rank()).known()?;
    let axis = check::axis(axis, rank)?;
    let mut dims = check::of_rank(&parts[0].shape, rank)?;
    for part in &parts[1..] {
        for (position, dim) in check::of_rank(&part.shape, rank)?.iter().enumerate() {
            dims[position] = if position == axis {
                &dims[axis] + dim
            } else {
                check::merge(&dims[position], dim)?
            };
        }
    }
    let rows =
        dims[..axis].iter().map(extent).try_fold(1usize, |rows, extent| rows.checked_mul(extent?));
    Ok(Fact::from(dims).with_values(|count| {
        parts.iter().find_map(|part| part.values())?;
        let (rows, mut joined) = (rows?, Vec::with_capacity(count));
        for row in 0..rows {
            for part in parts {
                let values = part.elements()?;
                let width = values.len() / rows;
                joined.extend_from_slice(&values[row * width..][..width]);
            }
        }
        Some(joined)
    }))
}

/// Joins tensors of one shape along a new axis.
pub fn stack(parts: &[&Fact], axis: i64) -> Result<Fact, Fault> {
    let shape = parts
        .iter()
        .try_fold(Shape::unranked(), |all, part| check::merge_shapes(&all, &part.shape))?;
    let widened =
        parts.iter().map(|part| reshape::unsqueeze(&part.reshaped(shape.clone()), &[axis]));
    concat(&widened.collect::<Result<Vec<_>, _>>()?.iter().collect::<Vec<_>>(), axis)
}

/// Cuts `axis` into parts of these sizes, which must add up to it.
pub fn split(data: &Fact, axis: i64, sizes: Vec<Dim>) -> Outputs {
    let dims = data.shape.dims().known()?;
    let axis = check::axis(axis, dims.len())?;
    let mut spans: Vec<Span> = dims.iter().map(Span::whole).collect();
    let mut offset = Dim::from(0);
    let parts = sizes.into_iter().map(|count| {
        spans[axis] = Span { first: offset.as_i64(), step: 1, count };
        offset = &offset + &spans[axis].count;
        index::slice(data, &spans).typed(data.dtype)
    });
    let parts = parts.collect();
    ensure!(
        !offset.differs_from(&dims[axis]),
        "the parts add up to {offset}, but the axis has {}",
        dims[axis]
    );
    Ok(parts)
}

/// The size of `axis`.
pub fn length_of(data: &Fact, axis: i64) -> Result<&Dim, Fault> {
    let dims = data.shape.dims().known()?;
    Ok(&dims[check::axis(axis, dims.len())?])
}

pub fn transpose(data: &Fact, permutation: &[i64]) -> Result<Fact, Fault> {
    let dims = check::of_rank(&data.shape, permutation.len())?;
    let order = check::axes(permutation, dims.len())?;
    Ok(Fact::from(order.iter().map(|&axis| dims[axis].clone()).collect::<Shape>()).with_values(
        |count| {
            let (values, extents) = (data.values()?, data.shape.extents()?);
            let element = |mut index: usize| {
                let mut offset = 0;
                for &axis in order.iter().rev() {
                    offset += index % extents[axis] * extents[axis + 1..].iter().product::<usize>();
                    index /= extents[axis];
                }
                values[offset].clone()
            };
            Some((0..count).map(element).collect())
        },
    ))
}

/// Repeats input 0 as often as input 1 says for each axis.
pub fn tile(cx: &Context) -> Outputs {
    let data = cx.input(0)?;
    let repeats = match cx.sizes(1) {
        Err(Fault::Undecided) => return one(Shape::unknown(cx.dims(0)?.len())),
        repeats => repeats?,
    };
    let shape: Shape = check::of_rank(&data.shape, repeats.len())?
        .iter()
        .zip(repeats)
        .map(|(dim, n)| dim * n)
        .collect();
    one(Fact::from(shape.clone()).with_values(|_| {
        let (values, own) = (data.values()?, data.shape.extents()?);
        index::select(values, &own, &shape.extents()?, |axis, position| position % own[axis].max(1))
    }))
}

/// Adds entries before and after each of `axes`. A negative amount crops, and `None` is not known.
pub fn pad(data: &[Dim], amounts: impl IntoIterator<Item = (usize, [Option<Dim>; 2])>) -> Vec<Dim> {
    let mut dims = data.to_vec();
    for (axis, [before, after]) in amounts {
        dims[axis] = before
            .zip(after)
            .map_or_else(Dim::unknown, |(before, after)| &dims[axis] + (before + after));
    }
    dims
}

/// The values of a padded vector, as exporters make when they extend a list of sizes.
pub fn pad_vector(values: &[Element], before: i64, count: usize, filler: &Element) -> Vec<Element> {
    let at = |index: usize| values.get(usize::try_from((size(index) - before).as_i64()?).ok()?);
    (0..count).map(|index| at(index).unwrap_or(filler).clone()).collect()
}

/// Moves blocks of `block` by `block` pixels into the channels, or out of them.
pub fn move_blocks(
    [channels, height, width]: [&mut Dim; 3],
    block: i64,
    to_depth: bool,
) -> Result<(), Fault> {
    let area = Dim::from(check::positive("the block size", block)?) * block;
    if to_depth {
        (*channels, *height, *width) =
            (&*channels * area, check::divide(height, block)?, check::divide(width, block)?);
    } else {
        (*channels, *height, *width) =
            (check::divide(channels, area)?, &*height * block, &*width * block);
    }
    Ok(())
}
