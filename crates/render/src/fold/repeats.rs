//! Finding runs of identical layers among siblings.

use super::{Folder, Item, Kind};

/// The most siblings that one layer may consist of.
const LONGEST_LAYER: usize = 256;
/// A shorter run is easier to read in full.
const FEWEST_STEPS: usize = 6;

impl Folder<'_, '_> {
    pub(super) fn repeats(&mut self, items: Vec<Item>) -> Vec<Item> {
        let signatures: Vec<_> = items.iter().map(|item| item.signature).collect();
        let needs = self.needs(&items);
        let mut runs = Vec::new();
        let mut start = 0;
        while start < items.len() {
            let run = self.run_at(start, &items, &signatures, &needs);
            // A small repeat inside the first layer must not hide the run of whole layers.
            let covered = |(length, count)| length * count;
            let later = (start + 1..start + covered(run)).take(LONGEST_LAYER);
            let is_outdone =
                |at| covered(self.run_at(at, &items, &signatures, &needs)) > 2 * covered(run);
            let run = if covered(run) < LONGEST_LAYER && { later }.any(is_outdone) {
                (1, 1)
            } else {
                run
            };
            start += covered(run);
            runs.push(run);
        }
        let mut items = items.into_iter();
        let fold = |(length, count)| {
            let mut layers: Vec<Vec<_>> =
                (0..count).map(|_| items.by_ref().take(length).collect()).collect();
            if count == 1 { layers.pop()?.pop() } else { Some(self.repeat(layers)) }
        };
        runs.into_iter().filter_map(fold).collect()
    }

    /// The length and the number of the layers in the longest run from `start`; else `(1, 1)`.
    fn run_at(
        &self,
        start: usize,
        items: &[Item],
        signatures: &[u64],
        needs: &[Vec<usize>],
    ) -> (usize, usize) {
        let (rest, mut best) = (&signatures[start..], (1, 1));
        for length in 1..=LONGEST_LAYER.min(rest.len() / 2) {
            if rest[length] != rest[0] {
                continue;
            }
            // Branches side by side, such as the projections of attention, are no layers.
            let follows = |at: usize| match self.flow.is_outline {
                true => items[at].label.ends_with(|it: char| it.is_ascii_digit()),
                false => {
                    needs[at..at + length].iter().flatten().any(|it| (at - length..at).contains(it))
                }
            };
            let later = rest.chunks_exact(length).enumerate().skip(1);
            let count = 1 + later
                .take_while(|&(layer, it)| it == &rest[..length] && follows(start + layer * length))
                .count();
            let steps = || count * items[start..][..length].iter().map(|it| it.size).sum::<usize>();
            if count > 1 && length * count > best.0 * best.1 && steps() >= FEWEST_STEPS {
                best = (length, count);
            }
            if best.0 * best.1 >= 2 * LONGEST_LAYER {
                break;
            }
        }
        best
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
