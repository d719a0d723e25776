//! The words in a box and in its tooltip.

use foldhash::HashMap;
use tensorhold_model::Attribute;

use crate::family::Family;
use crate::flow::{Flow, Role, Step, Weight, shared_scope};
use crate::fold::{Item, Kind};
use crate::text::{self, DETAIL, LINE, counted, shown};

const MOST_WEIGHTS: usize = 6;
const MOST_DETAILS: usize = 32;
const MOST_OPERATORS: usize = 3;

/// All of its text has been through [`shown`].
pub(crate) struct Caption {
    pub title: String,
    /// How many times the box repeats, if more than once.
    pub count: Option<usize>,
    pub lines: Vec<String>,
    pub tooltip: String,
    pub family: Family,
}

impl Caption {
    pub fn of(item: &Item, flow: &Flow<'_>, is_open: bool) -> Self {
        match item.kind {
            Kind::Step(step) => Self::of_step(&flow.steps[step], &item.label, flow),
            _ => Self::of_group(item, flow, is_open),
        }
    }

    fn of_step(step: &Step<'_>, label: &str, flow: &Flow<'_>) -> Self {
        let label = if step.is_neighbour || label.is_empty() && flow.is_unfolded {
            &step.name
        } else {
            label
        };
        let (title, subtitle) = match step.role {
            Role::Operator => (step.op(), label.into()),
            Role::Input => (&*step.name, "input".into()),
            Role::Output => (&*step.name, "output".into()),
            Role::Tensors => {
                let sizes = step.weights.iter().map(|&weight| flow.weights[weight].len());
                let size = counted(sizes.fold(0, u64::saturating_add), "parameter");
                (if label.is_empty() { "tensors" } else { label }, size)
            }
        };
        let weights = step.weights.iter().map(|&weight| &flow.weights[weight]);
        let mut lines: Vec<_> =
            (!subtitle.is_empty()).then(|| shown(&subtitle, LINE)).into_iter().collect();
        let row = |weight: &Weight| {
            let name = if step.role == Role::Tensors {
                last_part(weight.name)
            } else {
                short_name(weight, step)
            };
            format!("{}: {}", shown(name, LINE / 2), shown(&weight.type_text(), LINE))
        };
        lines.extend(some_of(weights.clone().map(row), MOST_WEIGHTS));
        if let Some(Attribute::Ints(strides)) = step.node.and_then(|node| node.attribute("strides"))
            && let Some(stride) = strides.iter().max().filter(|&&stride| stride > 1)
        {
            lines.push(format!("stride {stride}"));
        }

        let mut details = vec![shown(title, DETAIL), shown(&step.name, DETAIL)];
        details.dedup();
        let pair =
            |name: &str, value: &str| format!("{}: {}", shown(name, DETAIL), shown(value, DETAIL));
        if let Some(node) = step.node {
            let settings =
                node.attributes().map(|(name, value)| pair(name, &text::attribute(value)));
            details.extend(some_of(settings, MOST_DETAILS));
        }
        details.extend(some_of(weights.map(|it| pair(it.name, &it.type_text())), MOST_DETAILS));
        let inputs = step
            .inputs
            .iter()
            .map(|link| pair("takes", link.label.as_deref().unwrap_or("its turn")));
        details.extend(some_of(inputs, MOST_WEIGHTS));

        let (count, tooltip) = (Some(step.count).filter(|&count| count > 1), details.join("\n"));
        Self { title: shown(title, LINE), count, lines, tooltip, family: step.family() }
    }

    fn of_group(item: &Item, flow: &Flow<'_>, is_open: bool) -> Self {
        let count = if let Kind::Repeat { count, .. } = item.kind { Some(count) } else { None };
        let indices = match count {
            Some(_) => item.children.iter().flat_map(|child| child.steps(true)).collect(),
            None => item.steps(true),
        };
        let steps: Vec<_> = indices.iter().map(|&step| &flow.steps[step]).collect();
        let operators = operators(&steps);

        let mut sizes = Vec::new();
        match steps[0].role {
            Role::Operator => sizes.push(counted(steps.len() as u64, "operator")),
            Role::Input | Role::Output => sizes.push(counted(steps.len() as u64, "value")),
            Role::Tensors => {}
        }
        let parameters = flow.parameters(indices.iter().copied());
        sizes.extend((parameters > 0).then(|| counted(parameters, "parameter")));
        let sizes = sizes.join(" · ") + if count.is_some() { " each" } else { "" };

        let title = match &*item.label {
            "" => invented_title(item, flow),
            label => label.into(),
        };
        let mut details =
            vec![shown(&title, DETAIL), shown(common_scope(&steps), DETAIL), sizes.clone()];
        details.retain(|line| !line.is_empty());
        details.extend(some_of(operators.iter().cloned(), MOST_DETAILS));
        let mut lines = vec![sizes];
        if !is_open && !operators.is_empty() {
            let more = if operators.len() > MOST_OPERATORS { ", …" } else { "" };
            lines.push(operators[..operators.len().min(MOST_OPERATORS)].join(", ") + more);
        }
        let family = family(&item.label, &steps);
        Self { title: shown(&title, LINE), count, lines, tooltip: details.join("\n"), family }
    }
}

/// The first `most` lines, and a count of any others.
fn some_of(mut lines: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let mut some: Vec<_> = lines.by_ref().take(most).collect();
    some.extend((lines.len() > 0).then(|| format!("and {} more", lines.len())));
    some
}

fn last_part(name: &str) -> &str {
    name.rsplit(['.', '/']).next().unwrap_or(name)
}

/// Exporters call many weights something like `onnx::MatMul_787`, which says nothing.
fn short_name<'g>(weight: &Weight<'g>, step: &Step<'_>) -> &'g str {
    let name = last_part(weight.name);
    let is_telling =
        name.len() < LINE && !name.contains(|it: char| it.is_ascii_digit() || it.is_uppercase());
    match name {
        _ if is_telling && !name.is_empty() && name != "resource" => name,
        _ if weight.len() == 1 => "constant",
        _ if weight.shape.len() == 1
            && matches!(step.op(), "Conv" | "ConvTranspose" | "Gemm")
            && step.weights.len() == 2 =>
        {
            "bias"
        }
        _ => "weight",
    }
}

/// Such as `4 MatMul`, the most telling first.
fn operators(steps: &[&Step<'_>]) -> Vec<String> {
    let mut counts = HashMap::<_, (Family, usize)>::default();
    for step in steps.iter().filter(|step| step.role == Role::Operator) {
        counts.entry(step.op()).or_insert_with(|| (step.family(), 0)).1 += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(op, weight)| (std::cmp::Reverse(weight), op));
    let text = |(op, (_, count))| match count {
        1 => shown(op, LINE / 2),
        _ => format!("{count} {}", shown(op, LINE / 2)),
    };
    counts.into_iter().map(text).collect()
}

fn family(label: &str, steps: &[&Step<'_>]) -> Family {
    let strongest = steps.iter().map(|step| step.family()).max().unwrap_or(Family::Other);
    match Family::of_module(last_part(label.trim_end_matches(|it: char| !it.is_alphabetic()))) {
        Some(Family::Attention) => Family::Attention,
        Some(Family::Normalization) if strongest < Family::Convolution => Family::Normalization,
        _ => strongest,
    }
}

/// The modules that all the steps are in, which is what `--focus` takes.
fn common_scope<'a>(steps: &[&'a Step<'_>]) -> &'a str {
    let scope = steps.iter().fold(&*steps[0].scope, |scope, step| shared_scope(scope, &step.scope));
    scope.trim_end_matches('/')
}

/// For a group that is no module: its first and last parts, by their modules' or weights' names
/// or else by their operators.
fn invented_title(item: &Item, flow: &Flow<'_>) -> String {
    let steps: Vec<_> = item.steps(true).into_iter().map(|step| &flow.steps[step]).collect();
    let skipped = common_scope(&steps).len();
    let module_of = |step: &&Step<'_>| {
        let own = step.scope[skipped..].trim_start_matches('/').split('/').next();
        let weights = step.weights.iter().map(|&weight| flow.weights[weight].name);
        let stem = || weights.rev().find_map(|name| Some(name.rsplit_once('.')?.0));
        own.filter(|own| !own.is_empty())
            .or_else(|| stem().filter(|_| skipped == 0))
            .map(str::to_owned)
    };
    let name_of = |step: &Step<'_>| {
        if step.role == Role::Operator { step.op().into() } else { step.name.clone() }
    };
    let ends = steps.iter().find_map(module_of).zip(steps.iter().rev().find_map(module_of));
    match (ends, &item.kind) {
        (None, Kind::Repeat { .. }) => "repeated block".into(),
        (Some((first, last)), Kind::Repeat { .. }) if first == last => first,
        (Some((first, last)), _) => format!("{first} … {last}"),
        (None, _) => match [steps[0], steps[steps.len() - 1]].map(name_of) {
            [first, last] if first == last => format!("{first} and others"),
            [first, last] => format!("{first} … {last}"),
        },
    }
}
