//! Cutting a long list of siblings into sections, where the fewest values pass.

use super::{Folder, Item, Kind};

/// The most siblings that an open box shows.
const MOST_SIBLINGS: usize = 24;
/// How many sections a list is cut into, at most, and about how long each is at least.
const SECTIONS: usize = 10;
/// Among modules, this many operators in a row become a section: if none of them is a layer, or
/// the list is crowded.
const SHORTEST_RUN: usize = 3;
const CROWDED: usize = 18;

impl Folder<'_, '_> {
    pub(super) fn sections(&mut self, items: Vec<Item>) -> Vec<Item> {
        let is_loose = |item: &Item| item.children.is_empty() && item.label.is_empty();
        if items.iter().all(|item| item.children.is_empty()) {
            return self.cut(items);
        }
        let is_section = |run: &[Item]| {
            run.len() >= SHORTEST_RUN
                && (items.len() > CROWDED || run.iter().all(|it| it.layers(self.flow) == 0))
        };
        let runs = items.chunk_by(|a, b| is_loose(a) && is_loose(b));
        let runs: Vec<_> = runs.map(|run| (run.len(), is_section(run))).collect();
        let (mut items, mut gathered) = (items.into_iter(), Vec::new());
        for (length, is_section) in runs {
            let run = items.by_ref().take(length);
            if is_section {
                gathered.push(self.section(run.collect()));
            } else {
                gathered.extend(run);
            }
        }
        self.cut(gathered)
    }

    fn section(&mut self, items: Vec<Item>) -> Item {
        Item::group(String::new(), Kind::Section, self.cut(items))
    }

    fn cut(&mut self, items: Vec<Item>) -> Vec<Item> {
        if items.len() <= MOST_SIBLINGS {
            return items;
        }
        let passing = passing(&self.needs(&items));
        let (total, count) = (items.len(), items.len().div_ceil(SECTIONS).min(SECTIONS));
        let reach = (total / count - 2) / 2;
        let cut_near = |even: usize| {
            (even - reach..=even + reach)
                .min_by_key(|&place| (passing[place], place.abs_diff(even)))
        };
        let ends = (1..count).filter_map(|index| cut_near(total * index / count)).chain([total]);
        let (mut items, mut start) = (items.into_iter(), 0);
        let section = |end: usize| {
            let length = end - std::mem::replace(&mut start, end);
            self.section(items.by_ref().take(length).collect())
        };
        ends.map(section).collect()
    }
}

/// For each item, the last that needs it and is no `farther` after it; or else the item itself.
pub(super) fn last_uses(needs: &[Vec<usize>], farther: usize) -> Vec<usize> {
    let mut last_use: Vec<_> = (0..needs.len()).collect();
    for (index, needs) in needs.iter().enumerate() {
        let near = needs.iter().filter(|&&need| index.saturating_sub(need) <= farther);
        near.for_each(|&need| last_use[need] = last_use[need].max(index));
    }
    last_use
}

/// For each place between items, how many of those before it are needed after it.
pub(super) fn passing(needs: &[Vec<usize>]) -> Vec<isize> {
    let last_use = last_uses(needs, usize::MAX);
    let mut passing = vec![0; needs.len() + 1];
    for (index, &last) in last_use.iter().enumerate() {
        passing[index + 1] += 1;
        passing[last + 1] -= 1;
    }
    (1..passing.len()).for_each(|place| passing[place] += passing[place - 1]);
    passing
}
