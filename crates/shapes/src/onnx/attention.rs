//! Attention, in the standard domain and in onnxruntime's.

use tensorhold_model::Dim;

use crate::rules::{Known, Outputs, check, one};
use crate::{Context, Fact, Fault};

/// A query, key or value, split into heads.
#[derive(Clone)]
struct Heads {
    batch: Dim,
    count: Dim,
    length: Dim,
    width: Dim,
}

impl Heads {
    /// From `[batch, heads, length, width]`, or from `[batch, length, heads*width]` and an attribute's head count.
    fn of(cx: &Context, position: usize, count: &str) -> Result<Heads, Fault> {
        if cx.dims(position)?.len() == 4 {
            let [batch, count, length, width] = cx.ranked(position)?;
            return Ok(Heads { batch, count, length, width });
        }
        let ([batch, length, hidden], count) = (cx.ranked(position)?, cx.count(count)?);
        Ok(Heads { batch, count: count.into(), length, width: check::divide(&hidden, count)? })
    }

    /// From `[batch, length, heads, parts, width]`.
    fn of_packed(cx: &Context, position: usize) -> Result<Heads, Fault> {
        let [batch, length, count, _, width] = cx.ranked(position)?;
        Ok(Heads { batch, count, length, width })
    }

    /// After the cache at `position`, if there is one.
    fn after(self, cx: &Context, position: usize) -> Result<Heads, Fault> {
        let Some(cache) = cx.optional(position) else { return Ok(self) };
        let [_, _, past, _] = check::rank(&cache.shape)?;
        Ok(Heads { length: past + self.length, ..self })
    }

    fn with_width(&self, width: &Dim) -> Heads {
        Heads { width: width.clone(), ..self.clone() }
    }

    fn split(self) -> Fact {
        [self.batch, self.count, self.length, self.width].into()
    }

    fn joined(self) -> Fact {
        [self.batch, self.length, self.count * self.width].into()
    }
}

/// The output, the two caches and the scores.
fn attend(query: &Heads, key: Heads, value: Heads, arrange: fn(Heads) -> Fact) -> Outputs {
    let scores = query.with_width(&key.length).split();
    Ok(vec![arrange(query.with_width(&value.width)), key.split(), value.split(), scores])
}

pub fn standard(cx: &Context) -> Outputs {
    let query = Heads::of(cx, 0, "q_num_heads")?;
    let (key, value) = (Heads::of(cx, 1, "kv_num_heads")?, Heads::of(cx, 2, "kv_num_heads")?);
    check::merge(&query.width, &key.width)?;
    let arrange = if cx.dims(0)?.len() == 4 { Heads::split } else { Heads::joined };
    attend(&query, key.after(cx, 4)?, value.after(cx, 5)?, arrange)
}

pub fn flex(cx: &Context) -> Outputs {
    let ([batch, heads, length, _], [_, _, _, width]) = (cx.ranked(0)?, cx.ranked(2)?);
    one([batch, heads, length, width])
}

pub fn linear(cx: &Context) -> Outputs {
    let own_heads = cx.flag("v_num_heads");
    let query = Heads::of(cx, 0, "q_num_heads")?;
    let value = Heads::of(cx, 2, if own_heads { "v_num_heads" } else { "kv_num_heads" })?;
    let output = if own_heads { value.clone() } else { query.with_width(&value.width) };
    let state =
        [query.batch.clone(), value.count.clone(), query.width.clone(), value.width.clone()];
    Ok(vec![
        output.joined(),
        state.into(),
        [query.batch, query.length, value.count, query.width, value.width].into(),
    ])
}

pub fn multi_head(cx: &Context) -> Outputs {
    let read = |position| {
        if cx.dims(position)?.len() == 5 {
            Heads::of_packed(cx, position)
        } else {
            Heads::of(cx, position, "num_heads")
        }
    };
    let query = read(0)?;
    let key = if cx.optional(1).is_some() { read(1)? } else { query.clone() };
    let value = if cx.optional(2).is_some() { read(2)? } else { key.clone() };
    let mut outputs = attend(&query, key.after(cx, 6)?, value.after(cx, 7)?, Heads::joined)?;
    let is_already_split = cx.optional(6).is_some() && cx.dims(1).is_ok_and(|dims| dims.len() == 4);
    if cx.optional(8).is_some() || is_already_split {
        // The cache is then a buffer, or holds all the keys already, and its growth is the runtime's affair.
        outputs.truncate(1);
    }
    Ok(outputs)
}

pub fn group_query(cx: &Context) -> Outputs {
    let ([batch, length, hidden], heads, kv_heads) =
        (cx.ranked(0)?, cx.count("num_heads")?, cx.count("kv_num_heads")?);
    let packed_heads = Dim::from(kv_heads) * if cx.optional(1).is_some() { 0 } else { 2 } + heads;
    let query =
        Heads { batch, count: heads.into(), length, width: check::divide(&hidden, packed_heads)? };
    let total = cx.size(6)?;
    let cache = |position| match cx.optional(position) {
        _ if cx.flag("sliding_window_cache") => Ok(Fact::UNKNOWN),
        None => {
            Ok(Heads { count: kv_heads.into(), length: total.clone(), ..query.clone() }.split())
        }
        // A cache that is longer than the sequence is a buffer, and keeps its size.
        Some(past) => {
            let [_, _, past, width] = check::rank(&past.shape)?;
            Ok::<_, Fault>(
                [query.batch.clone(), kv_heads.into(), cx.solver().max(&past, &total), width]
                    .into(),
            )
        }
    };
    Ok(vec![query.clone().joined(), cache(3)?, cache(4)?, query.with_width(&total).split()])
}

/// onnxruntime's `Attention`, which projects its input itself. Its cache is the input at `past`.
pub fn projecting(cx: &Context, past: usize) -> Outputs {
    let ([batch, length, _], heads) = (cx.ranked(0)?, cx.count("num_heads")?);
    let hidden = match cx.ints("qkv_hidden_sizes").filter(|sizes| !sizes.is_empty()) {
        Some(sizes) => Dim::from(*sizes.get(2).known()?),
        None => cx.ranked::<2>(1)?[1].div_floor(3),
    };
    let present = match cx.optional(past) {
        Some(cache) if cx.flag("past_present_share_buffer") => cache.shape.clone(),
        Some(cache) => {
            let [pair, batch, heads, past, width] = check::rank(&cache.shape)?;
            [pair, batch, heads, past + &length, width].into()
        }
        None => {
            [2.into(), batch.clone(), heads.into(), length.clone(), hidden.div_floor(heads)].into()
        }
    };
    Ok(vec![[batch, length, hidden].into(), present.into()])
}
