//! Finding each tensor's partner by its content.

use std::collections::{BTreeMap, HashMap, VecDeque};

use tensorhold_tensor::{Class, Result, Tensor};

use super::fingerprint::{Fingerprint, scrambled};
use super::oriented;
use crate::scan::job;

/// Up to this many pairs of fingerprints are all compared; past it, only those that sort close together.
const MOST_COMPARED: usize = 1 << 18;
const NEIGHBOURS: usize = 4;
/// A round pairs about half of a large group.
const MOST_ROUNDS: usize = 32;

pub(super) struct Found {
    pub a: usize,
    pub b: usize,
    /// The order of `b`'s axes that makes it `a`.
    pub axes: Option<Vec<usize>>,
}

/// A tensor in one orientation.
struct Candidate {
    index: usize,
    axes: Option<Vec<usize>>,
    print: Fingerprint,
}

/// Only tensors of one shape and one kind can be partners.
fn group_of(tensor: &Tensor, shape: &[usize]) -> (u8, Vec<usize>) {
    let kind = match tensor.dtype().class() {
        Class::Float | Class::Quantized => 0,
        Class::Bool | Class::Signed | Class::Unsigned => 1,
        Class::Complex => 2,
        Class::String | Class::Unknown => 3,
    };
    (kind, shape.to_vec())
}

/// The orders of axes that frameworks differ by: matrices, stacks of them, and convolution kernels.
fn transposes(rank: usize) -> &'static [&'static [usize]] {
    match rank {
        2 => &[&[1, 0]],
        3 => &[&[0, 2, 1], &[2, 1, 0], &[1, 0, 2]],
        4 => &[
            &[3, 2, 0, 1],
            &[2, 3, 1, 0],
            &[0, 2, 3, 1],
            &[0, 3, 1, 2],
            &[1, 0, 2, 3],
            &[0, 1, 3, 2],
            &[3, 2, 1, 0],
        ],
        5 => &[&[4, 3, 0, 1, 2], &[2, 3, 4, 1, 0], &[4, 3, 2, 1, 0]],
        _ => &[],
    }
}

/// Pairs tensors that are given with their indices.
pub(super) fn by_content(a: Vec<(usize, &Tensor)>, b: Vec<(usize, &Tensor)>) -> Result<Vec<Found>> {
    let mut groups = BTreeMap::<_, [Vec<_>; 2]>::new();
    for &(index, tensor) in &a {
        groups.entry(group_of(tensor, tensor.shape())).or_default()[0].push((index, None, tensor));
    }
    for &(index, tensor) in &b {
        for axes in
            [None].into_iter().chain(transposes(tensor.shape().len()).iter().copied().map(Some))
        {
            let shape = axes.map_or(tensor.shape().to_vec(), |axes| {
                axes.iter().map(|&axis| tensor.shape()[axis]).collect()
            });
            if let Some([_, members]) = groups.get_mut(&group_of(tensor, &shape)) {
                members.push((index, axes, tensor));
            }
        }
    }
    groups.retain(|_, [_, members]| !members.is_empty());

    let members = groups.values().flatten().flatten();
    let (threads, bytes) = job(members.clone().map(|&(.., tensor)| tensor));
    let candidate = |&(index, axes, tensor): &(usize, Option<&[usize]>, &Tensor)| {
        Ok(Candidate {
            index,
            axes: axes.map(Vec::from),
            print: Fingerprint::of(&oriented(tensor, axes)?)?,
        })
    };
    let candidates = threads.map(members, bytes, candidate)?;
    let mut candidates = candidates.iter();
    let groups: Vec<[Vec<_>; 2]> = groups
        .values()
        .map(|sides| sides.each_ref().map(|side| candidates.by_ref().take(side.len()).collect()))
        .collect();

    let size = |side: &[(usize, _)]| side.last().map_or(0, |(index, _)| index + 1);
    let mut matching =
        Matching { is_taken: [vec![false; size(&a)], vec![false; size(&b)]], found: Vec::new() };
    groups.iter().for_each(|[a, b]| matching.pair_identical(a, b));
    for round in 0..MOST_ROUNDS {
        if !matching.pair_closest(&groups, round) {
            break;
        }
    }
    Ok(matching.found)
}

struct Matching {
    is_taken: [Vec<bool>; 2],
    found: Vec<Found>,
}

impl Matching {
    fn pair(&mut self, a: &Candidate, b: &Candidate) -> bool {
        let are_free = !self.is_taken[0][a.index] && !self.is_taken[1][b.index];
        if are_free {
            (self.is_taken[0][a.index], self.is_taken[1][b.index]) = (true, true);
            self.found.push(Found { a: a.index, b: b.index, axes: b.axes.clone() });
        }
        are_free
    }

    /// Copies are paired in order, so that many equal tensors cost no more than many different ones.
    fn pair_identical(&mut self, a: &[&Candidate], b: &[&Candidate]) {
        let bits =
            |it: &Candidate| it.print.0.iter().map(|number| number.to_bits()).collect::<Vec<_>>();
        let mut copies = HashMap::<_, VecDeque<_>>::new();
        let (plain, transposed): (Vec<&Candidate>, Vec<_>) =
            b.iter().partition(|b| b.axes.is_none());
        plain
            .into_iter()
            .chain(transposed)
            .for_each(|b| copies.entry(bits(b)).or_default().push_back(b));
        for a in a {
            let Some(copies) = copies.get_mut(&bits(a)) else { continue };
            while copies.pop_front().is_some_and(|b| !self.pair(a, b)) {}
        }
    }

    /// Pairs the closest first, across all groups, since a transposed tensor is in two. Says whether any were.
    fn pair_closest(&mut self, groups: &[[Vec<&Candidate>; 2]], round: usize) -> bool {
        let mut scored = Vec::new();
        for sides in groups {
            let [a, b] = [0, 1].map(|side| {
                Vec::from_iter(
                    sides[side].iter().copied().filter(|it| !self.is_taken[side][it.index]),
                )
            });
            let score = |(at_a, at_b): (usize, usize)| {
                Some((a[at_a].print.distance(&b[at_b].print)?, a[at_a], b[at_b]))
            };
            if a.len().saturating_mul(b.len()) <= MOST_COMPARED {
                let all = (0..a.len()).flat_map(|at_a| (0..b.len()).map(move |at_b| (at_a, at_b)));
                scored.extend(all.filter_map(score));
                continue;
            }
            let mut best = vec![None; a.len()];
            neighbours(&a, &b, round, |at_a, at_b| {
                let known = best[at_a].into_iter().chain(score((at_a, at_b)));
                best[at_a] = known.min_by(|x, y| x.0.total_cmp(&y.0));
            });
            // Where the search missed a partner, the best is a mere lookalike. Those are the
            // farthest, so the farther half waits for another search.
            let mut best: Vec<_> = best.into_iter().flatten().collect();
            best.sort_by(|x, y| x.0.total_cmp(&y.0));
            scored.extend(best.drain(..best.len().div_ceil(2)));
        }
        scored
            .sort_by(|x, y| x.0.total_cmp(&y.0).then(x.2.axes.is_some().cmp(&y.2.axes.is_some())));
        let before = self.found.len();
        scored.into_iter().for_each(|(_, a, b)| _ = self.pair(a, b));
        self.found.len() > before
    }
}

/// Visits the likely pairs. Each run of a fingerprint's numbers gives a key of the sides that they
/// are on of their medians; partners mostly agree in some key, whatever has spoiled the others.
/// Each round has other runs, so that it misses other partners.
fn neighbours(
    a: &[&Candidate],
    b: &[&Candidate],
    round: usize,
    mut visit: impl FnMut(usize, usize),
) {
    let len = a.iter().chain(b).map(|it| it.print.0.len()).min().unwrap_or(0);
    let median = |place: usize| {
        let mut numbers: Vec<f32> = b.iter().map(|it| it.print.0[place]).collect();
        *numbers.select_nth_unstable_by(b.len() / 2, f32::total_cmp).1
    };
    let medians: Vec<f32> = (0..len).map(median).collect();
    let mut places = Vec::from_iter(0..len);
    places.sort_by_key(|place| scrambled(round * len + place));
    // With about two tensors to a key, the neighbours take in all that share it.
    for places in places.chunks(b.len().ilog2().clamp(2, 32) as usize - 1) {
        let key = |it: &Candidate| {
            let sides = places.iter().fold(0_u32, |key, &place| {
                key << 1 | u32::from(it.print.0[place] > medians[place])
            });
            (sides, it.print.0[places[0]])
        };
        let order = |x: &(u32, f32), y: &(u32, f32)| x.0.cmp(&y.0).then(x.1.total_cmp(&y.1));
        let mut sorted: Vec<_> = b.iter().map(|it| key(it)).zip(0..).collect();
        sorted.sort_by(|x, y| order(&x.0, &y.0));
        let mut seen = HashMap::new();
        for (at_a, wanted) in a.iter().map(|it| key(it)).enumerate() {
            let middle = sorted.partition_point(|(key, _)| order(key, &wanted).is_lt());
            // Equal tensors each look one step further out, or they would all want one partner.
            let skip: usize =
                *seen.entry((wanted.0, wanted.1.to_bits())).and_modify(|it| *it += 1).or_insert(0);
            let before = sorted[..middle.saturating_sub(skip)].iter().rev().take(NEIGHBOURS);
            let after = sorted.iter().skip(middle + skip).take(NEIGHBOURS);
            before.chain(after).for_each(|&(_, at_b)| visit(at_a, at_b));
        }
    }
}
