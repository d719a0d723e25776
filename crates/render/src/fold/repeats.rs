//! Finding runs of identical layers among siblings.

use super::sections::{last_uses, passing};
use super::{Folder, Item, Kind};

/// The most siblings that one layer may consist of.
const LONGEST_LAYER: usize = 256;
/// A shorter run is easier to read in full.
const FEWEST_STEPS: usize = 6;

/// `count` layers of `length` items each.
#[derive(Clone, Copy)]
struct Run {
    length: usize,
    count: usize,
}

const SINGLE: Run = Run { length: 1, count: 1 };

impl Run {
    fn items(self) -> usize {
        self.length * self.count
    }
}

struct Siblings<'a> {
    items: &'a [Item],
    signatures: Vec<u64>,
    needs: Vec<Vec<usize>>,
    passing: Vec<isize>,
    /// For each item, the last that takes from it and is near enough to be in the next layer.
    reach: Vec<usize>,
    is_outline: bool,
}

impl Siblings<'_> {
    /// All the items as runs, most of them [`SINGLE`].
    fn runs(&self) -> Vec<Run> {
        let (mut runs, mut start) = (Vec::new(), 0);
        while start < self.items.len() {
            let run = self.longest_run(start);
            let shift = self.best_shift(start, run);
            // A small repeat inside the first layer must not hide the run of whole layers.
            let is_outdone = run.items() < LONGEST_LAYER
                && (start + 1..start + run.items())
                    .any(|at| self.longest_run(at).items() > 2 * run.items());
            let (singles, run) = if is_outdone { (0, SINGLE) } else { (shift, run) };
            runs.extend(std::iter::repeat_n(SINGLE, singles).chain([run]));
            start += singles + run.items();
        }
        runs
    }

    fn longest_run(&self, start: usize) -> Run {
        let (rest, mut best) = (&self.signatures[start..], SINGLE);
        let mut reach = 0;
        for length in 1..=LONGEST_LAYER.min(rest.len() / 2) {
            reach = reach.max(self.reach[start + length - 1]);
            if rest[length] != rest[0] || reach < start + length && !self.is_outline {
                continue;
            }
            let run = Run { length, count: self.count(start, length) };
            let steps = || {
                run.count * self.items[start..][..length].iter().map(|it| it.size).sum::<usize>()
            };
            if run.count > 1 && run.items() > best.items() && steps() >= FEWEST_STEPS {
                best = run;
            }
            if best.items() >= 2 * LONGEST_LAYER {
                break;
            }
        }
        best
    }

    /// A run may go on into part of another layer. Then it starts where the fewest values pass between layers.
    fn best_shift(&self, start: usize, run: Run) -> usize {
        let (own, after) = (&self.signatures[start..], &self.signatures[start + run.items()..]);
        let spare = own.iter().zip(after).take(run.length - 1).take_while(|(a, b)| a == b).count();
        let shifts = (0..=spare)
            .filter(|shift| *shift == 0 || self.count(start + shift, run.length) >= run.count);
        shifts
            .min_by_key(|shift| (self.passing[start + shift + run.length], spare - shift))
            .unwrap_or(0)
    }

    /// How many layers of this length are alike from `start` on, each taking from the one before.
    fn count(&self, start: usize, length: usize) -> usize {
        let wiring = |first: usize| {
            let inner = move |at: usize| {
                let offsets =
                    self.needs[first + at].iter().filter_map(move |need| need.checked_sub(first));
                offsets.filter(move |&offset| offset < length).map(move |offset| (at, offset))
            };
            let mut links: Vec<_> = (0..length).flat_map(inner).collect();
            links.sort_unstable();
            links.dedup();
            links
        };
        // Branches side by side, such as the projections of attention, are no layers.
        let follows = |at: usize| match self.is_outline {
            true => self.items[at].label.ends_with(|it: char| it.is_ascii_digit()),
            false => self.needs[at..at + length]
                .iter()
                .flatten()
                .any(|it| (at - length..at).contains(it)),
        };
        let is_alike = |&at: &usize| {
            self.signatures.get(at..at + length) == Some(&self.signatures[start..start + length])
                && follows(at)
                && wiring(at) == wiring(start)
        };
        1 + (start + length..).step_by(length).take_while(is_alike).count()
    }
}

impl Folder<'_, '_> {
    pub(super) fn repeats(&mut self, items: Vec<Item>) -> Vec<Item> {
        let (needs, is_outline) = (self.needs(&items), self.flow.is_outline);
        let signatures = items.iter().map(|item| item.signature).collect();
        let (passing, reach) = (passing(&needs), last_uses(&needs, 2 * LONGEST_LAYER));
        let runs = Siblings { items: &items, signatures, passing, reach, needs, is_outline }.runs();
        let mut items = items.into_iter();
        let fold = |Run { length, count }| match count {
            1 => items.next(),
            _ => Some(
                self.repeat((0..count).map(|_| items.by_ref().take(length).collect()).collect()),
            ),
        };
        runs.into_iter().filter_map(fold).collect()
    }

    fn repeat(&mut self, mut layers: Vec<Vec<Item>>) -> Item {
        let steps_of = |layer: &[Item], with_later| -> Vec<usize> {
            layer.iter().flat_map(|item| item.steps(with_later)).collect()
        };
        let later_steps = layers[1..].iter().flat_map(|layer| steps_of(layer, true)).collect();
        let steps: Vec<_> = layers.iter().map(|layer| steps_of(layer, false)).collect();
        self.with_places(&steps, |this| {
            for (layer, own) in steps.iter().enumerate() {
                for (&step, &twin) in own.iter().zip(&steps[0]) {
                    let mut links = std::mem::take(&mut this.flow.steps[step].inputs);
                    links.retain(|link| this.place(link.from).is_none_or(|from| from + layer == 0));
                    this.flow.steps[twin].inputs.extend(links);
                }
            }
        });
        for own in &steps[1..] {
            own.iter().zip(&steps[0]).for_each(|(&step, &twin)| self.twins[step] = twin);
        }

        let kind = Kind::Repeat { count: layers.len(), later_steps };
        let label = match (&layers[0][..], &layers[layers.len() - 1][..]) {
            ([first], [last]) if !first.label.is_empty() => range(&first.label, &last.label),
            _ => String::new(),
        };
        let first = layers.swap_remove(0);
        let children = match <[Item; 1]>::try_from(first) {
            Ok([module @ Item { kind: Kind::Module, .. }]) => module.children,
            Ok(only) => only.into(),
            Err(several) => self.sections(several),
        };
        Item::group(label, kind, children)
    }
}

/// `layer.0–5`, from `layer.0` and `layer.5`.
fn range(first: &str, last: &str) -> String {
    let stem = first.trim_end_matches(|it: char| it.is_ascii_digit());
    match last.strip_prefix(stem) {
        Some(number) if stem != first && number.parse::<u64>().is_ok() => {
            format!("{first}–{number}")
        }
        _ => format!("{first} … {last}"),
    }
}
