//! `StridedSlice`: Python's indexing, spelled with masks.

use tensorhold_model::Dim;

use crate::Context;
use crate::error::ensure;
use crate::rules::index::{self, EarlyStart, Span};
use crate::rules::{Outputs, check, one};

pub fn rule(cx: &Context) -> Outputs {
    let (data, dims) = (cx.input(0)?, cx.dims(0)?);
    let (begins, ends, strides) = (cx.integers(1)?, cx.integers(2)?, cx.integers(3)?);
    check::length("end", ends.len(), begins.len())?;
    check::length("strides", strides.len(), begins.len())?;
    let has = |mask: &str, entry: usize| entry < 63 && cx.int(mask).unwrap_or(0) >> entry & 1 == 1;
    let entries = 0..begins.len();
    ensure!(
        entries.clone().filter(|&entry| has("ellipsis_mask", entry)).count() <= 1,
        "there is more than one ellipsis"
    );
    let indexed = entries
        .clone()
        .filter(|&entry| !has("ellipsis_mask", entry) && !has("new_axis_mask", entry))
        .count();
    ensure!(indexed <= dims.len(), "{indexed} axes are indexed, but the rank is {}", dims.len());

    let mut spans: Vec<Span> = dims.iter().map(Span::whole).collect();
    let (mut shape, mut axis) = (Vec::new(), 0);
    for entry in entries {
        if has("ellipsis_mask", entry) {
            let skipped = &dims[axis..][..dims.len() - indexed];
            shape.extend_from_slice(skipped);
            axis += skipped.len();
            continue;
        }
        if has("new_axis_mask", entry) {
            shape.push(1.into());
            continue;
        }
        let length = &dims[axis];
        if has("shrink_axis_mask", entry) {
            let index = begins[entry].as_ref().and_then(Dim::as_i64);
            index.map(|index| index::require_entry(index, length, cx.solver())).transpose()?;
            let first = index
                .and_then(|index| if index < 0 { (length + index).as_i64() } else { Some(index) });
            spans[axis] = Span { first, step: 1, count: 1.into() };
        } else {
            let step = strides[entry].as_ref().and_then(Dim::as_i64);
            let [from, to] = if step > Some(0) { [0, i64::MAX] } else { [i64::MAX, i64::MIN] };
            let bound = |mask, given: &Option<Dim>, open: i64| {
                if has(mask, entry) { Some(open.into()) } else { given.clone() }
            };
            spans[axis] = match (
                bound("begin_mask", &begins[entry], from),
                bound("end_mask", &ends[entry], to),
                step,
            ) {
                (Some(begin), Some(end), Some(step)) => {
                    Span::new(length, [&begin, &end], step, EarlyStart::IsEmpty, cx.solver())?
                }
                _ => Span::unknown(),
            };
            shape.push(spans[axis].count.clone());
        }
        axis += 1;
    }
    shape.extend_from_slice(&dims[axis..]);
    one(index::slice(data, &spans).reshaped(shape))
}
