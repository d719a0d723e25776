//! How far each rank is from the top, and the way that each edge takes.

use std::ops::Range;

use super::Rect;
use super::layered::{Edge, End, Grid, Lane, Pin, Vertex};

const RANK_GAP: f64 = 20.0;
/// Above the gates in a frame's bottom side, where no arrow has a head.
const EXIT_GAP: f64 = 8.0;
/// An edge that goes far sideways gets more room, up to this much.
const MOST_EXTRA_GAP: f64 = 44.0;
const TURN: f64 = 16.0;

/// A point that a route passes vertically.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// If the route turns round on its way here, how far down it reaches out; else 0.
    pub turn: f64,
}

impl Point {
    fn at(x: f64, y: f64) -> Self {
        Self { x, y, turn: 0.0 }
    }

    pub fn shift(&mut self, x: f64, y: f64) {
        (self.x, self.y) = (self.x + x, self.y + y);
    }
}

/// The place of each cell, and the heights that each rank spans.
pub(super) fn stack_ranks(
    grid: &Grid,
    lefts: &[f64],
    vertices: &[Vertex],
) -> (Vec<Rect>, Vec<Range<f64>>) {
    let (mut bands, mut y) = (Vec::new(), 0.0);
    for (row, links) in grid.rows.iter().zip(&grid.links) {
        let height = row.iter().map(|&cell| grid.cells[cell].height).fold(0.0, f64::max);
        bands.push(y..y + height);
        let x = |(cell, offset): End| lefts[cell] + offset;
        let sideways = links.iter().map(|&(from, to)| (x(from) - x(to)).abs()).fold(0.0, f64::max);
        let exits =
            links.iter().any(|(_, to)| vertices.get(to.0).is_some_and(|it| it.pin == Pin::Bottom));
        y += height + if exits { EXIT_GAP } else { RANK_GAP } + MOST_EXTRA_GAP.min(sideways / 8.0);
    }
    let place = |(cell, &x): (&super::layered::Cell, &f64)| {
        let band = &bands[cell.rank];
        let y = (band.start + band.end - cell.height) / 2.0;
        Rect { x, y, width: cell.width, height: cell.height }
    };
    (grid.cells.iter().zip(lefts).map(place).collect(), bands)
}

/// Edges run straight through ranks, and bend only between them.
pub(super) fn route(
    edge: &Edge,
    lane: &Lane,
    grid: &Grid,
    places: &[Rect],
    bands: &[Range<f64>],
) -> Vec<Point> {
    let band = |cell: usize| &bands[grid.cells[cell].rank];
    let ((from, from_x), (to, to_x)) = (edge.from, edge.to);
    let (from_x, to_x) = (places[from].x + from_x, places[to].x + to_x);
    let mut points = match lane.branch {
        Some(cell) => vec![Point::at(places[cell].x, band(cell).end)],
        None => vec![
            Point::at(from_x, places[from].y + places[from].height),
            Point::at(from_x, band(from).end),
        ],
    };
    let mut turn = 0.0;
    if grid.cells[to].rank > grid.cells[from].rank {
        for cell in lane.cells.clone() {
            points.extend([band(cell).start, band(cell).end].map(|y| Point::at(places[cell].x, y)));
        }
    } else {
        turn = TURN;
        for cell in lane.cells.clone().rev() {
            let x = places[cell].x;
            points.extend([Point { x, y: band(cell).end, turn }, Point::at(x, band(cell).start)]);
            turn = 0.0;
        }
        turn = -TURN;
    }
    points.extend([Point { x: to_x, y: band(to).start, turn }, Point::at(to_x, places[to].y)]);

    // Of the points on one vertical line, the first and the last are enough.
    let mut kept: Vec<Point> = Vec::new();
    for point in points {
        let is_in_line = |other: &Point| (other.x - point.x).abs() < 0.01 && point.turn == 0.0;
        match &mut kept[..] {
            [.., last] if is_in_line(last) && last.y == point.y => {}
            [.., before, last] if is_in_line(before) && is_in_line(last) && last.turn == 0.0 => {
                *last = point
            }
            _ => kept.push(point),
        }
    }
    kept
}
