//! Sequences and optionals.

use tensorhold_model::{Attribute, Dim};
use tensorhold_tensor::DType;

use crate::engine::Runs;
use crate::error::ensure;
use crate::join::{Join, MAX_ITEMS};
use crate::rules::{Known, Outputs, check, layout, one, reshape};
use crate::shape::{extent, size};
use crate::{Container, Context, Fact, Fault, Shape};

/// The item that stands for all, the length, and the items if they are told apart.
fn parts<'a>(cx: &Context<'a>) -> Result<(&'a Fact, &'a Dim, Option<&'a [Fact]>), Fault> {
    let input = cx.input(0)?;
    ensure!(input.dtype.is_none(), "input 0 must be a sequence, but is a tensor");
    match input.container() {
        Some(Container::Sequence { item, length, items }) => Ok((item, length, items.as_deref())),
        _ => Err(Fault::Undecided),
    }
}

fn unlisted(item: Fact, length: Dim) -> Fact {
    Container::Sequence { item, length, items: None }.into()
}

/// The place that an input gives, or `default` without it, if it is known. `places` are valid.
fn place(
    cx: &Context,
    position: usize,
    default: i64,
    length: usize,
    places: usize,
) -> Result<Option<usize>, Fault> {
    let Some(given) =
        cx.optional(position).map_or(Some(default), |input| input.only_value().to_i64())
    else {
        return Ok(None);
    };
    let place = if given < 0 { given + length as i64 } else { given };
    ensure!(
        (0..places as i64).contains(&place),
        "position {given} is out of range for a sequence of {length}"
    );
    Ok(Some(place as usize))
}

pub fn item_type(cx: &Context) -> Option<DType> {
    parts(cx).ok()?.0.dtype
}

pub fn empty(cx: &Context) -> Outputs {
    let dtype = if cx.attribute("dtype").is_some() { cx.dtype("dtype") } else { Some(DType::F32) };
    one(Fact::sequence(Vec::new(), &Fact::tensor(dtype, Shape::unranked())))
}

pub fn construct(cx: &Context) -> Outputs {
    one(Fact::sequence(
        cx.inputs(0..cx.input_count())?.into_iter().cloned().collect(),
        cx.input(0)?,
    ))
}

pub fn insert(cx: &Context) -> Outputs {
    let ((item, length, items), added) = (parts(cx)?, cx.input(1)?);
    if let Some(items) = items
        && let Some(place) = place(cx, 2, items.len() as i64, items.len(), items.len() + 1)?
    {
        return one(Fact::sequence(
            [&items[..place], std::slice::from_ref(added), &items[place..]].concat(),
            item,
        ));
    }
    one(unlisted(
        if *length == 0 { added.clone() } else { Join::default().facts(item, added) },
        length + 1,
    ))
}

pub fn erase(cx: &Context) -> Outputs {
    let (item, length, items) = parts(cx)?;
    if let Some(items) = items
        && let Some(place) = place(cx, 1, -1, items.len(), items.len())?
    {
        return one(Fact::sequence([&items[..place], &items[place + 1..]].concat(), item));
    }
    one(unlisted(item.clone(), length - 1))
}

pub fn at(cx: &Context) -> Outputs {
    let (item, _, items) = parts(cx)?;
    cx.input(1)?;
    if let Some(items) = items
        && let Some(place) = place(cx, 1, 0, items.len(), items.len())?
    {
        return one(items[place].clone());
    }
    one(item.refreshed())
}

pub fn length(cx: &Context) -> Outputs {
    one(Fact::of_scalar(parts(cx).ok().map(|(_, length, _)| length.clone())))
}

pub fn split(cx: &Context) -> Outputs {
    let (data, axis) = (cx.input(0)?, cx.int("axis").unwrap_or(0));
    let Some(dims) = data.shape.dims() else {
        return one(unlisted(data.reshaped(Shape::unranked()), Dim::unknown()));
    };
    let position = check::axis(axis, dims.len())?;
    let length = &dims[position];
    let piece = |size: Dim| {
        Fact::tensor(data.dtype, [&dims[..position], &[size], &dims[position + 1..]].concat())
    };
    let finish = |piece: Fact| match cx.optional(1).is_none() && cx.int("keepdims") == Some(0) {
        true => reshape::squeeze(&piece, Some(&[axis]), cx.solver()),
        false => Ok(piece),
    };
    let most = match cx.optional(1).map(|sizes| sizes.shape.dims()) {
        None => Dim::from(1),
        Some(Some([])) => cx.size(1)?,
        Some(count) => {
            return one(match cx.sizes(1) {
                Err(Fault::Undecided) => unlisted(
                    piece(Dim::unknown()),
                    count.map_or_else(Dim::unknown, |count| count[0].clone()),
                ),
                sizes => Fact::sequence(layout::split(data, axis, sizes?)?, &piece(Dim::unknown())),
            });
        }
    };
    ensure!(most != 0, "the size of the pieces must not be 0");
    let count = length.div_ceil(&most);
    let Some(count) = extent(&count).filter(|&count| count <= MAX_ITEMS) else {
        return one(unlisted(
            finish(piece(if &count * &most == *length { most } else { Dim::unknown() }))?,
            count,
        ));
    };
    let sizes = (0..count)
        .map(|index| if index + 1 < count { most.clone() } else { length - &most * size(index) });
    let pieces = layout::split(data, axis, sizes.collect())?.into_iter().map(finish);
    one(Fact::sequence(pieces.collect::<Result<_, _>>()?, &finish(piece(most))?))
}

pub fn concat(cx: &Context) -> Outputs {
    let (axis, stacks) = (cx.required("axis", Context::int)?, cx.flag("new_axis"));
    let (item, length, items) = parts(cx)?;
    if let Some(items) = items {
        let items: Vec<&Fact> = items.iter().collect();
        return one(if stacks {
            layout::stack(&items, axis)?
        } else {
            layout::concat(&items, axis)?
        });
    }
    let item = item.refreshed();
    let mut dims = if stacks { reshape::unsqueeze(&item, &[axis])? } else { item }
        .shape
        .dims()
        .known()?
        .to_vec();
    let axis = check::axis(axis, dims.len())?;
    dims[axis] = if dims[axis].is_resolved() { &dims[axis] * length } else { Dim::unknown() };
    one(dims)
}

pub fn map(cx: &Context) -> Outputs {
    let (_, length, _) = parts(cx)?;
    let each = |input: &Fact| match input.container() {
        Some(Container::Sequence { item, .. }) => item.refreshed(),
        _ => input.clone(),
    };
    let outputs = cx.subgraph(
        "body",
        cx.inputs(0..cx.input_count())?.into_iter().map(each).collect(),
        Runs::Maybe,
    )?;
    Ok(outputs.into_iter().map(|item| unlisted(item, length.clone())).collect())
}

pub fn optional(cx: &Context) -> Outputs {
    let content = match (cx.optional(0), cx.attribute("type")) {
        (Some(content), _) => content.clone(),
        (None, Some(Attribute::Type(declared))) => cx.declared(declared),
        _ => return Err(Fault::MissingAttribute("type".into())),
    };
    one(Container::Optional { content, present: Some(cx.optional(0).is_some()) })
}

pub fn has_element(cx: &Context) -> Outputs {
    one(Fact::of_scalar(cx.optional(0).map_or(Some(false), |input| input.as_optional().1)))
}
