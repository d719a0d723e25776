//! Sorting steps into the modules that their scopes name.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Folder;
use crate::flow::DEEPEST_SCOPE;
use crate::order::post_order;

/// A module's name and steps; or no name, and one step.
pub(super) type Part = (String, Vec<usize>);

impl Folder<'_, '_> {
    /// The parts of a module whose steps' scopes agree in their first `offset` bytes.
    ///
    /// A module that is called several times, as a shared layer is, would feed itself through
    /// its siblings. Its own parts take its place, so that the picture still flows one way.
    pub(super) fn parts(&mut self, steps: Vec<usize>, offset: usize) -> Vec<Part> {
        let mut parts = self.split((String::new(), steps), offset);
        for _ in 0..DEEPEST_SCOPE {
            let is_tangled = self.tangled(&parts);
            if !is_tangled.contains(&true) {
                break;
            }
            let opened =
                |(part, is_tangled)| if is_tangled { self.split(part, offset) } else { vec![part] };
            parts = parts.into_iter().zip(is_tangled).flat_map(opened).collect();
        }
        parts
    }

    /// Splits a module by the next part of its steps' scopes.
    fn split(&self, (module, steps): Part, offset: usize) -> Vec<Part> {
        let start = if module.is_empty() { 0 } else { module.len() + 1 };
        let (mut parts, mut by_name) = (Vec::<Part>::new(), HashMap::default());
        for step in steps {
            let scope = &self.flow.steps[step].scope[offset..];
            match scope[start..].find('/').map(|end| &scope[..start + end]) {
                Some(name) => {
                    let part = *by_name.entry(name).or_insert_with(|| {
                        parts.push((name.into(), Vec::new()));
                        parts.len() - 1
                    });
                    parts[part].1.push(step);
                }
                None => parts.push((String::new(), vec![step])),
            }
        }
        parts
    }

    /// Marks a module in each cycle that only the grouping makes.
    fn tangled(&mut self, parts: &[Part]) -> Vec<bool> {
        let (size, mut is_tangled) = (|part: usize| parts[part].1.len(), vec![false; parts.len()]);
        if (0..parts.len()).all(|part| size(part) == 1) {
            return is_tangled;
        }
        let needs =
            self.needs_of(&parts.iter().map(|(_, steps)| steps.clone()).collect::<Vec<_>>());
        let mut largest_first: Vec<_> = (0..parts.len()).collect();
        largest_first.sort_by_key(|&part| Reverse(size(part)));
        let mut is_done = vec![false; parts.len()];
        for part in post_order(&needs, largest_first.into_iter()) {
            for &need in needs[part].iter().filter(|&&need| !is_done[need]) {
                let larger = if size(need) >= size(part) { need } else { part };
                is_tangled[larger] = size(larger) > 1;
            }
            is_done[part] = true;
        }
        is_tangled
    }
}
