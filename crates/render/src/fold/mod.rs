//! Folding steps into a tree: modules by name scope, runs of identical layers, and sections of
//! whatever is still too long to read.

mod repeats;
mod scopes;
mod sections;

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use tensorhold_model::Attribute;

use crate::family::Family;
use crate::flow::{Flow, Role};
use crate::order::along_the_trunk;
use crate::text;

/// More inputs, outputs or neighbours than this share a box.
const MOST_LOOSE: usize = 8;

/// A step, or a group of items.
pub(crate) struct Item {
    /// The module's name within its parent. It is empty for what is no module.
    pub label: String,
    pub kind: Kind,
    pub children: Vec<Item>,
    /// Items with the same signature have the same operators, settings and weight shapes.
    signature: u64,
    /// How many steps it stands for.
    pub size: usize,
}

pub(crate) enum Kind {
    Step(usize),
    Module,
    /// Consecutive items that share a box only to save room.
    Section,
    /// Layers that are alike. The children are the first layer's.
    Repeat {
        count: usize,
        later_steps: Vec<usize>,
    },
}

pub(crate) struct Tree {
    pub roots: Vec<Item>,
    /// For each step, itself or the step that stands for it in the first layer of a repeat.
    twins: Vec<usize>,
}

impl Item {
    fn group(label: String, kind: Kind, children: Vec<Item>) -> Self {
        let (count, later) = match &kind {
            Kind::Repeat { count, later_steps } => (*count, later_steps.len()),
            _ => (1, 0),
        };
        let signatures: Vec<_> = children.iter().map(|child| child.signature).collect();
        let size = later + children.iter().map(|child| child.size).sum::<usize>();
        Self {
            label,
            kind,
            children,
            signature: FixedState::default().hash_one((count, signatures)),
            size,
        }
    }

    /// How many of its steps are layers, as a convolution is and an addition is not.
    pub fn layers(&self, flow: &Flow<'_>) -> usize {
        self.steps(false)
            .into_iter()
            .filter(|&step| flow.steps[step].family() >= Family::Embedding)
            .count()
    }

    /// Its steps in order, without or with those of the later layers of repeats.
    pub fn steps(&self, with_later: bool) -> Vec<usize> {
        let mut steps = Vec::new();
        self.collect(with_later, &mut steps);
        steps
    }

    fn collect(&self, with_later: bool, steps: &mut Vec<usize>) {
        self.children.iter().for_each(|child| child.collect(with_later, steps));
        match &self.kind {
            Kind::Step(step) => steps.push(*step),
            Kind::Repeat { later_steps, .. } if with_later => steps.extend(later_steps),
            _ => {}
        }
    }
}

impl Tree {
    /// Every step on its own.
    pub fn flat(flow: &Flow<'_>) -> Self {
        let steps = 0..flow.steps.len();
        Self { roots: steps.clone().map(|step| leaf(step, 0)).collect(), twins: steps.collect() }
    }

    /// Folds a flow. The links of later layers move to the first, or go.
    pub fn fold(flow: &mut Flow<'_>) -> Self {
        let mut folder = Folder {
            twins: (0..flow.steps.len()).collect(),
            places: vec![None; flow.steps.len()],
            flow,
        };
        let mut parts: [Vec<usize>; 5] = Default::default();
        for (index, step) in folder.flow.steps.iter().enumerate() {
            let part = match (step.role, step.is_neighbour) {
                (Role::Input, _) => 0,
                (Role::Output, _) => 4,
                (_, true) if step.inputs.is_empty() => 1,
                (_, true) => 3,
                _ => 2,
            };
            parts[part].push(index);
        }
        let [inputs, before, body, after, outputs] = parts;
        let mut roots = folder.loose(inputs, "inputs");
        roots.extend(folder.loose(before, "before"));
        roots.extend(folder.children(body, 0));
        roots.extend(folder.loose(after, "after"));
        roots.extend(folder.loose(outputs, "outputs"));
        Self { roots, twins: folder.twins }
    }

    /// The step that is drawn in place of this one.
    pub fn drawn(&self, step: usize) -> usize {
        first_twin(&self.twins, step)
    }
}

fn first_twin(twins: &[usize], mut step: usize) -> usize {
    while twins[step] != step {
        step = twins[step];
    }
    step
}

fn leaf(step: usize, signature: u64) -> Item {
    Item { label: String::new(), kind: Kind::Step(step), children: Vec::new(), signature, size: 1 }
}

struct Folder<'a, 'g> {
    flow: &'a mut Flow<'g>,
    twins: Vec<usize>,
    /// Scratch space: for the steps that are being looked at, the sibling that each is in.
    places: Vec<Option<usize>>,
}

impl Folder<'_, '_> {
    fn loose(&mut self, steps: Vec<usize>, label: &str) -> Vec<Item> {
        let items: Vec<_> = steps.into_iter().map(|step| leaf(step, 0)).collect();
        if items.len() <= MOST_LOOSE {
            return items;
        }
        vec![Item::group(label.into(), Kind::Module, self.sections(items))]
    }

    /// The items for steps whose scopes agree in their first `offset` bytes.
    fn children(&mut self, steps: Vec<usize>, offset: usize) -> Vec<Item> {
        let parts = self.parts(steps, offset);
        let item = |(name, steps): (String, Vec<usize>)| match name.len() {
            0 => leaf(steps[0], self.signature(steps[0])),
            len => {
                let children = self.children(steps, offset + len + 1);
                self.module(name, children)
            }
        };
        let items = parts.into_iter().map(item).collect();
        let items = self.in_order(items);
        let items = self.repeats(items);
        self.sections(items)
    }

    /// A module of one child is that child, under both names.
    fn module(&self, name: String, mut children: Vec<Item>) -> Item {
        let is_named_or_plain =
            |it: &Item| !it.label.is_empty() || !matches!(it.kind, Kind::Repeat { .. });
        let is_alone = children.len() == 1;
        let Some(mut only) = children.pop_if(|it| is_alone && is_named_or_plain(it)) else {
            return Item::group(name, Kind::Module, children);
        };
        // torch calls the items of a list `layer1/layer1.0`.
        let repeats_name = only.label.strip_prefix(&name).is_some_and(|it| it.starts_with('.'));
        only.label = match &*only.label {
            "" => name,
            _ if repeats_name => only.label,
            inner => format!("{name}{}{inner}", if self.flow.is_outline { '.' } else { '/' }),
        };
        only
    }

    fn in_order(&mut self, items: Vec<Item>) -> Vec<Item> {
        let order = along_the_trunk(&mut self.needs(&items));
        let mut items: Vec<_> = items.into_iter().map(Some).collect();
        order.into_iter().filter_map(|index| items[index].take()).collect()
    }

    /// For each item, the others among them that it takes values from.
    fn needs(&mut self, items: &[Item]) -> Vec<Vec<usize>> {
        self.needs_of(&items.iter().map(|item| item.steps(false)).collect::<Vec<_>>())
    }

    /// The same for lists of steps. A link from a later step closes a loop, and is left out.
    fn needs_of(&mut self, steps: &[Vec<usize>]) -> Vec<Vec<usize>> {
        self.with_places(steps, |this| {
            let needs = steps.iter().enumerate().map(|(index, steps)| {
                let earlier = |&step: &usize| {
                    this.flow.steps[step].inputs.iter().filter(move |it| it.from < step)
                };
                let links = steps.iter().flat_map(earlier);
                let sources = links.filter_map(|link| this.place(link.from));
                let mut needs: Vec<_> = sources.filter(|&source| source != index).collect();
                needs.dedup();
                needs
            });
            needs.collect()
        })
    }

    /// Runs `work` while [`place`](Self::place) tells which of these lists a step is in.
    fn with_places<T>(&mut self, lists: &[Vec<usize>], work: impl FnOnce(&mut Self) -> T) -> T {
        for (index, steps) in lists.iter().enumerate() {
            steps.iter().for_each(|&step| self.places[step] = Some(index));
        }
        let result = work(self);
        lists.iter().flatten().for_each(|&step| self.places[step] = None);
        result
    }

    fn place(&self, step: usize) -> Option<usize> {
        self.places[first_twin(&self.twins, step)]
    }

    fn signature(&self, step: usize) -> u64 {
        let (step, mut hasher) = (&self.flow.steps[step], FixedState::default().build_hasher());
        (step.op(), step.inputs.len()).hash(&mut hasher);
        if self.flow.is_outline {
            step.scope.rsplit('/').nth(1).map(text::without_numbers).hash(&mut hasher);
        }
        for weight in step.weights.iter().map(|&weight| &self.flow.weights[weight]) {
            (weight.dtype, &weight.shape).hash(&mut hasher);
        }
        // In any order, and without TensorFlow's own notes.
        let settings = step.node.into_iter().flat_map(|node| node.attributes());
        let settings =
            settings.filter(|(name, _)| !name.starts_with('_')).map(|(name, value)| match value {
                Attribute::Int(number) => FixedState::default().hash_one((name, number)),
                Attribute::Ints(numbers) => FixedState::default().hash_one((name, numbers)),
                _ => FixedState::default().hash_one((name, text::attribute(value))),
            });
        settings.fold(hasher.finish(), u64::wrapping_add)
    }
}
