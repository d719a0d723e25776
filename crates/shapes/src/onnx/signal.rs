//! Fourier transforms and recurrent layers.

use tensorhold_model::Dim;

use crate::rules::window::{Padding, Window};
use crate::rules::{Known, Outputs, check, one};
use crate::{Context, Fact};

pub fn dft(cx: &Context) -> Outputs {
    let mut dims = cx.dims(0)?.to_vec();
    let axis = match cx.optional(2) {
        Some(_) => cx.number(2)?,
        None => cx.int("axis").unwrap_or(if cx.opset() < 20 { 1 } else { -2 }),
    };
    let axis = check::axis(axis, dims.len())?;
    let length = cx.optional(1).map(|_| cx.size(1)).transpose()?;
    let (length, parts) = match (cx.flag("onesided"), cx.flag("inverse")) {
        (true, true) => (length.unwrap_or_else(|| (&dims[axis] - 1) * 2), 1),
        (true, false) => (length.as_ref().unwrap_or(&dims[axis]).div_floor(2) + 1, 2),
        (false, _) => (length.unwrap_or_else(|| dims[axis].clone()), 2),
    };
    dims[axis] = length;
    *dims.last_mut().known()? = parts.into();
    one(dims)
}

pub fn stft(cx: &Context) -> Outputs {
    let ([batch, samples], _) = check::leading(cx.dims(0)?)?;
    let frame = match (cx.optional(2), cx.optional(3)) {
        (Some(_), None) => cx.ranked::<1>(2)?[0].clone(),
        (Some(_), Some(_)) => check::merge(&cx.ranked::<1>(2)?[0], &cx.size(3)?)?,
        (None, Some(_)) => cx.size(3)?,
        (None, None) => samples.clone(),
    };
    let frames = match cx.size(1)?.as_i64() {
        Some(step) => Window::new(&frame, step, 1, Padding::Explicit(0, 0))?.count(samples)?,
        None => Dim::unknown(),
    };
    let bins = if cx.int("onesided") == Some(0) { frame } else { frame.div_floor(2) + 1 };
    one([batch.clone(), frames, bins, 2.into()])
}

pub fn recurrent(cx: &Context) -> Outputs {
    let [outer, inner, _] = cx.ranked(0)?;
    let directions = Dim::from(if cx.text("direction") == Some("bidirectional") { 2 } else { 1 });
    let hidden = match cx.int("hidden_size") {
        Some(size) => size.into(),
        None => cx.ranked::<3>(2)?[2].clone(),
    };
    let (all, last): (Fact, Fact) = if cx.flag("layout") {
        (
            [outer.clone(), inner, directions.clone(), hidden.clone()].into(),
            [outer, directions, hidden].into(),
        )
    } else {
        (
            [outer, directions.clone(), inner.clone(), hidden.clone()].into(),
            [directions, inner, hidden].into(),
        )
    };
    Ok(vec![all, last.clone(), last])
}

pub fn causal_conv(cx: &Context) -> Outputs {
    let ([batch, channels, _], [_, _, kernel]) = (cx.ranked(0)?, cx.ranked(1)?);
    Ok(vec![
        cx.shape(0)?.clone().into(),
        [batch, channels, (kernel - 1) * cx.int("dilation").unwrap_or(1)].into(),
    ])
}
