//! How far each cell is from the left.
//!
//! Links that do not cross are chosen to be vertical, which joins cells into rigid columns. Each
//! column then moves towards those that it is linked to.

use std::collections::BTreeMap;

use super::layered::{End, Grid};
use crate::order::post_order;

const BETWEEN_BOXES: f64 = 22.0;
const BESIDE_A_LANE: f64 = 12.0;
/// Long columns interlock like stairs, each further right than the last. So in a tall graph they
/// all end after a band of ranks.
const TALL: usize = 48;
const BAND: usize = 12;
/// At first a column pushes others aside, and then it moves only where there is room.
const PUSHING_PASSES: usize = 8;
const SETTLING_PASSES: usize = 16;

/// A column, and how far right of it another must be or would like to be.
type Distance = (usize, f64);

pub(super) fn positions(grid: &Grid, slots: &[usize]) -> Vec<f64> {
    let (members, count) = columns(grid, slots);
    let mut before: Vec<Vec<Distance>> = vec![Vec::new(); count];
    let (mut after, mut pulls) = (before.clone(), before.clone());
    for pair in grid.rows.iter().flat_map(|row| row.windows(2)) {
        let (left, right) = (&grid.cells[pair[0]], &grid.cells[pair[1]]);
        let gap = if left.is_thin || right.is_thin { BESIDE_A_LANE } else { BETWEEN_BOXES };
        let ((first, first_x), (second, second_x)) = (members[pair[0]], members[pair[1]]);
        let distance = first_x + left.width + gap - second_x;
        if before[second].last() != Some(&(first, distance)) {
            before[second].push((first, distance));
            after[first].push((second, distance));
        }
    }
    for &(upper, lower) in grid.links.iter().flatten() {
        let in_column = |(cell, offset): End| (members[cell].0, members[cell].1 + offset);
        let ((first, first_x), (second, second_x)) = (in_column(upper), in_column(lower));
        if first != second {
            pulls[second].push((first, first_x - second_x));
            pulls[first].push((second, second_x - first_x));
        }
    }

    let needs: Vec<Vec<_>> = before.iter().map(|it| it.iter().map(|it| it.0).collect()).collect();
    let order = post_order(&needs, 0..count);
    let least = |x: &[f64], column: usize| {
        before[column].iter().map(|&(it, by)| x[it] + by).reduce(f64::max)
    };
    let most = |x: &[f64], column: usize| {
        after[column].iter().map(|&(it, by)| x[it] - by).reduce(f64::min)
    };
    let wish = |x: &[f64], column: usize| {
        let wishes = pulls[column].iter().map(|&(other, by)| x[other] + by);
        (wishes.len() > 0).then(|| wishes.sum::<f64>() / pulls[column].len() as f64)
    };
    // Makes room by pushing to the right, and to the left, and takes the mean, which has room too.
    let spread = |x: &mut [f64]| {
        let mut leftwards = x.to_vec();
        for (&first, &last) in order.iter().zip(order.iter().rev()) {
            x[first] = least(x, first).map_or(x[first], |least| least.max(x[first]));
            leftwards[last] =
                most(&leftwards, last).map_or(leftwards[last], |most| most.min(leftwards[last]));
        }
        x.iter_mut().zip(leftwards).for_each(|(x, other)| *x = f64::midpoint(*x, other));
    };

    let mut x = vec![0.0; count];
    for pass in 0..PUSHING_PASSES + SETTLING_PASSES {
        let is_pushing = pass < PUSHING_PASSES;
        for index in 0..count {
            let column = order[if pass % 2 == 0 { count - 1 - index } else { index }];
            let (least, most) =
                if is_pushing { (None, None) } else { (least(&x, column), most(&x, column)) };
            let wish = wish(&x, column).or(least).or(most).unwrap_or(x[column]);
            x[column] = wish.min(most.unwrap_or(wish)).max(least.unwrap_or(f64::MIN));
        }
        if is_pushing {
            spread(&mut x);
        }
    }
    let lefts = members.iter().map(|&(column, offset)| x[column] + offset);
    let leftmost = lefts.clone().fold(f64::MAX, f64::min);
    lefts.map(|left| left - leftmost).collect()
}

/// Each cell's column and its left side within that, and the number of columns.
fn columns(grid: &Grid, slots: &[usize]) -> (Vec<Distance>, usize) {
    let (mut members, mut count) = (vec![None; grid.cells.len()], 0);
    for (rank, (row, links)) in grid.rows.iter().zip(&grid.links).enumerate() {
        for &cell in row {
            members[cell].get_or_insert_with(|| {
                count += 1;
                (count - 1, 0.0)
            });
        }
        if grid.rows.len() > TALL && rank % BAND == BAND - 1 {
            continue;
        }
        // Lanes are kept straight first, then chains of boxes, the more central first.
        let priority = |&((upper, _), (lower, _)): &(End, End)| {
            let (above, below) = (&grid.cells[upper], &grid.cells[lower]);
            let off_centre =
                |cell: usize, rank: usize| (2 * slots[cell] + 1).abs_diff(grid.rows[rank].len());
            let kind = match [above, below].map(|cell| cell.width == 0.0) {
                [true, true] => 0,
                [false, false] => 1,
                _ if above.is_thin && below.is_thin => 2,
                _ => 3,
            };
            (kind, off_centre(upper, above.rank) + off_centre(lower, below.rank))
        };
        let mut links = links.clone();
        links.sort_by_key(priority);
        let mut vertical = BTreeMap::new();
        for ((upper, upper_x), (lower, lower_x)) in links {
            let (top, bottom) = (slots[upper], slots[lower]);
            let fits = vertical.range(..top).next_back().is_none_or(|(_, &it)| it < bottom)
                && vertical.range(top..).next().is_none_or(|(&at, &it)| at > top && it > bottom);
            if fits {
                vertical.insert(top, bottom);
                members[lower] = members[upper].map(|(column, x)| (column, x + upper_x - lower_x));
            }
        }
    }
    (members.into_iter().flatten().collect(), count)
}
