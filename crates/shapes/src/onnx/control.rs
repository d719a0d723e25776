//! Branches and loops.

use tensorhold_model::Dim;
use tensorhold_tensor::DType;

use crate::element::Element;
use crate::engine::Runs;
use crate::error::ensure;
use crate::join::Join;
use crate::rules::{Outputs, check};
use crate::{Container, Context, Fact, Fault, Shape};

/// After so many rounds, a loop's variables are taken to be anything.
const MAX_ROUNDS: usize = 8;

pub fn branch(cx: &Context) -> Outputs {
    let condition = cx.input(0)?.only_value().to_bool();
    let undecided = if cx.engine.inputs.are_given() { Runs::Never } else { Runs::Maybe };
    let infer = |name, taken_if| {
        let runs = condition
            .map_or(undecided, |truth| if truth == taken_if { Runs::Always } else { Runs::Never });
        let outputs = cx.subgraph(name, Vec::new(), runs)?;
        check::length(&format!("the outputs of `{name}`"), outputs.len(), cx.output_count())?;
        Ok::<_, Fault>(outputs)
    };
    let (yes, no) = (infer("then_branch", true)?, infer("else_branch", false)?);
    Ok(match condition {
        Some(truth) => {
            if truth {
                yes
            } else {
                no
            }
        }
        None => yes.iter().zip(&no).map(|(yes, no)| Join::default().facts(yes, no)).collect(),
    })
}

/// Infers `body` until its variables, which start as `state`, cover every iteration. They come after the
/// inputs `before`, and ahead of those `after`. Gives the variables before and after an iteration,
/// and the body's further outputs.
fn settle(
    cx: &Context,
    before: &[Fact],
    mut state: Vec<Fact>,
    after: &[Fact],
    runs: Runs,
) -> Result<[Vec<Fact>; 3], Fault> {
    let mut join = Join::default();
    for round in 1.. {
        let mut next = cx.subgraph("body", [before, &state, after].concat(), runs)?;
        ensure!(next.len() >= state.len(), "the body must have at least {} outputs", state.len());
        let further = next.split_off(state.len());
        let widened: Vec<Fact> =
            state.iter().zip(&next).map(|(now, next)| join.facts(now, next)).collect();
        if widened == state || round > MAX_ROUNDS {
            // An unknown of the body stands for one iteration's size, and no longer for a variable's.
            return Ok([state, next, further.iter().map(Fact::refreshed).collect()]);
        }
        state = if round < MAX_ROUNDS { widened } else { vec![Fact::UNKNOWN; state.len()] };
    }
    Err(Fault::Undecided)
}

/// `fact` with one more axis.
fn stacked(fact: &Fact, axis: i64, length: &Dim) -> Result<Fact, Fault> {
    let Some(mut dims) = fact.shape.dims().map(<[Dim]>::to_vec) else {
        return Ok(fact.reshaped(Shape::unranked()));
    };
    dims.insert(check::axis(axis, dims.len() + 1)?, length.clone());
    Ok(Fact::tensor(fact.dtype, dims))
}

/// One entry of `fact` along `axis`, and how many there are.
fn unstacked(fact: &Fact, axis: i64) -> Result<(Fact, Dim), Fault> {
    let Some(mut dims) = fact.shape.dims().map(<[Dim]>::to_vec) else {
        return Ok((fact.clone(), Dim::unknown()));
    };
    let length = dims.remove(check::axis(axis, dims.len())?);
    Ok((Fact::tensor(fact.dtype, dims), length))
}

/// A variable at the end of a loop, from its first value and its values before and after any iteration.
/// A size that grows by the same amount each time is worked out.
fn extrapolated([first, before, after]: [&Fact; 3], iterations: &Dim) -> Option<Fact> {
    let last = |first: &Dim, before: &Dim, after: &Dim| match after - before {
        step if step.is_resolved() => first + step * iterations,
        _ => before.clone(),
    };
    if let Some(Container::Sequence { item, length, .. }) = before.container() {
        let length_of = |fact: &Fact| match fact.container()? {
            Container::Sequence { length, .. } => Some(length.clone()),
            _ => None,
        };
        let length = last(&length_of(first)?, length, &length_of(after)?);
        return Some(Container::Sequence { item: item.clone(), length, items: None }.into());
    }
    let sizes = first.shape.dims()?.iter().zip(before.shape.dims()?).zip(after.shape.dims()?);
    Some(before.reshaped(
        sizes.map(|((first, before), after)| last(first, before, after)).collect::<Shape>(),
    ))
}

pub fn repeat(cx: &Context) -> Outputs {
    let limit = cx
        .optional(0)
        .and_then(|limit| limit.only_value().to_dim())
        .map(|limit| cx.solver().max(&limit, &0.into()));
    let go_on =
        cx.optional(1).cloned().unwrap_or_else(|| Fact::of_scalar(true).typed(Some(DType::Bool)));
    let never = limit == Some(0.into()) || go_on.only_value().to_bool() == Some(false);
    let first: Vec<Fact> =
        [go_on].into_iter().chain(cx.inputs(2..cx.input_count())?.into_iter().cloned()).collect();
    let counter = Fact::of_scalar(Element::Unknown).typed(Some(DType::I64));
    let [state, next, collected] =
        settle(cx, &[counter], first.clone(), &[], if never { Runs::Never } else { Runs::Maybe })?;
    // onnxruntime heeds the body's condition even where the specification says to ignore it.
    let runs_to_limit = state[0].only_value().to_bool() == Some(true);
    let iterations =
        if never { 0.into() } else { limit.filter(|_| runs_to_limit).unwrap_or_else(Dim::unknown) };
    let last = |index: usize| {
        extrapolated([&first[index], &state[index], &next[index]], &iterations)
            .unwrap_or_else(|| state[index].clone())
    };
    let mut outputs: Vec<Fact> = (1..state.len()).map(last).collect();
    for each in &collected {
        // With no iteration to look at, runtimes make up the other sizes.
        let each = if never { each.reshaped(Shape::unranked()) } else { each.clone() };
        outputs.push(stacked(&each, 0, &iterations)?);
    }
    Ok(outputs)
}

pub fn scan(cx: &Context) -> Outputs {
    if cx.opset() >= 9 {
        return scan_over(cx, cx.inputs(0..cx.input_count())?.into_iter().cloned().collect());
    }
    // The first `Scan` takes lengths first, and has a batch axis on everything.
    let batched = cx.inputs(1..cx.input_count())?.into_iter().map(|input| unstacked(input, 0));
    let (inputs, batches): (Vec<Fact>, Vec<Dim>) = batched.collect::<Result<_, _>>()?;
    let batch = batches.iter().try_fold(Dim::unknown(), |all, batch| check::merge(&all, batch))?;
    scan_over(cx, inputs)?.iter().map(|output| stacked(output, 0, &batch)).collect()
}

fn scan_over(cx: &Context, mut state: Vec<Fact>) -> Outputs {
    let count = cx.count("num_scan_inputs")? as usize;
    ensure!(
        count <= state.len(),
        "num_scan_inputs is {count}, but there are {} inputs",
        state.len()
    );
    let axis =
        |name, index: usize| cx.ints(name).and_then(|axes| axes.get(index).copied()).unwrap_or(0);
    let (mut entries, mut steps) = (Vec::new(), None);
    for (index, input) in state.split_off(state.len() - count).iter().enumerate() {
        let (entry, length) = unstacked(input, axis("scan_input_axes", index))?;
        steps = Some(check::merge(steps.as_ref().unwrap_or(&length), &length)?);
        entries.push(entry);
    }
    let steps = steps.unwrap_or_else(Dim::unknown);
    let [mut outputs, _, collected] = settle(cx, &[], state, &entries, Runs::Maybe)?;
    for (index, each) in collected.iter().enumerate() {
        outputs.push(stacked(each, axis("scan_output_axes", index), &steps)?);
    }
    Ok(outputs)
}
