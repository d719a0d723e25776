//! A layered layout of one frame's contents: ranks, the order in each, positions, and routes.

use super::routes::{self, Point};
use super::{Rect, align, ranks};

/// How many times the ranks are sorted, downwards and upwards in turn.
const SWEEPS: usize = 5;
/// On average, an edge may pass this many ranks in a lane of its own. Beyond that, the longest
/// edges are drawn straight across, which keeps the work in step with the graph.
const LANE_CELLS_PER_EDGE: usize = 32;
const LANE_CELLS_AT_LEAST: usize = 500_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pin {
    Free,
    Top,
    Bottom,
}

pub(super) struct Vertex {
    pub width: f64,
    pub height: f64,
    pub pin: Pin,
}

/// A vertex or a cell, and a distance from its left side.
pub(super) type End = (usize, f64);

pub(super) struct Edge {
    /// Consecutive edges of one bundle start at the same place, and share their way down.
    pub bundle: usize,
    pub from: End,
    pub to: End,
}

/// A vertex, or the place where a lane passes a rank. The vertices come first.
pub(super) struct Cell {
    pub rank: usize,
    pub width: f64,
    pub height: f64,
    pub is_thin: bool,
}

/// The graph in which each link joins one rank to the next.
pub(super) struct Grid {
    pub cells: Vec<Cell>,
    /// The cells of each rank, from left to right.
    pub rows: Vec<Vec<usize>>,
    /// For each rank, the links from it to the one below.
    pub links: Vec<Vec<(End, End)>>,
}

/// The cells that an edge is drawn through.
pub(super) struct Lane {
    /// Where it leaves its bundle's lane, unless it is drawn all the way from its vertex.
    pub branch: Option<usize>,
    pub cells: std::ops::Range<usize>,
}

pub(super) struct Level {
    pub width: f64,
    pub height: f64,
    pub places: Vec<Rect>,
    /// For each edge.
    pub routes: Vec<Vec<Point>>,
}

impl Level {
    pub fn new(vertices: &[Vertex], edges: &[Edge]) -> Self {
        let (mut grid, lanes) = Grid::new(vertices, edges);
        let slots = grid.sort_rows();
        let lefts = align::positions(&grid, &slots);
        let (mut places, bands) = routes::stack_ranks(&grid, &lefts, vertices);
        let route = |(edge, lane)| routes::route(edge, lane, &grid, &places, &bands);
        let routes = edges.iter().zip(&lanes).map(route).collect();
        let width = places.iter().map(|place| place.x + place.width).fold(0.0, f64::max);
        places.truncate(vertices.len());
        Self { width, height: bands.last().map_or(0.0, |band| band.end), places, routes }
    }
}

impl Grid {
    fn new(vertices: &[Vertex], edges: &[Edge]) -> (Self, Vec<Lane>) {
        let ranks = ranks::assign(vertices, edges);
        let count = ranks.iter().max().map_or(0, |last| last + 1);
        let (cells, rows, links) = (Vec::new(), vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut grid = Self { cells, rows, links };
        for (vertex, &rank) in vertices.iter().zip(&ranks) {
            let Vertex { width, height, pin } = *vertex;
            grid.add(Cell { rank, width, height, is_thin: pin != Pin::Free });
        }
        let (longest, mut lanes) = (longest_lane(edges, &ranks), Vec::new());
        for bundle in edges.chunk_by(|a, b| a.bundle == b.bundle) {
            let (from, top) = (bundle[0].from, ranks[bundle[0].from.0]);
            let drop_of =
                |it: &Edge| ranks[it.to.0].checked_sub(top + 1).filter(|&it| it <= longest);
            let trunk_length = bundle.iter().filter_map(drop_of).max().unwrap_or(0);
            let trunk = grid.add_lane(top + 1..top + 1 + trunk_length);
            if !trunk.is_empty() {
                grid.links[top].push((from, (trunk.start, 0.0)));
            }
            let mut trunk_to_draw = Some(trunk.clone());
            for edge in bundle {
                let bottom = ranks[edge.to.0];
                lanes.push(match drop_of(edge) {
                    Some(drop) => {
                        let branch = (drop > 0).then(|| trunk.start + drop - 1);
                        grid.links[bottom - 1].push((branch.map_or(from, |it| (it, 0.0)), edge.to));
                        match trunk_to_draw.take_if(|_| drop == trunk_length) {
                            Some(cells) => Lane { branch: None, cells },
                            None => Lane { branch, cells: 0..0 },
                        }
                    }
                    None if bottom <= top && top - bottom < longest => {
                        Lane { branch: None, cells: grid.add_lane(bottom..top + 1) }
                    }
                    None => Lane { branch: None, cells: 0..0 },
                });
            }
        }
        (grid, lanes)
    }

    fn add(&mut self, cell: Cell) {
        self.rows[cell.rank].push(self.cells.len());
        self.cells.push(cell);
    }

    fn add_lane(&mut self, ranks: std::ops::Range<usize>) -> std::ops::Range<usize> {
        let first = self.cells.len();
        for rank in ranks {
            let cell = self.cells.len();
            if cell > first {
                self.links[rank - 1].push(((cell - 1, 0.0), (cell, 0.0)));
            }
            self.add(Cell { rank, width: 0.0, height: 0.0, is_thin: true });
        }
        first..self.cells.len()
    }

    /// Sorts each row by the mean place of its cells' neighbours, and gives each cell's slot in its row.
    fn sort_rows(&mut self) -> Vec<usize> {
        let mut slots = vec![0; self.cells.len()];
        self.rows.iter().for_each(|row| number(row, &mut slots));
        let mut pulls = vec![(0.0, 0.0); self.cells.len()];
        let mut best = (usize::MAX, Vec::new());
        for sweep in 0..SWEEPS {
            let is_down = sweep % 2 == 0;
            for step in 1..self.rows.len() {
                let rank = if is_down { step } else { self.rows.len() - 1 - step };
                self.rows[rank].iter().for_each(|&cell| pulls[cell] = (0.0, 0.0));
                for &(upper, lower) in &self.links[if is_down { rank - 1 } else { rank }] {
                    let (fixed, (moved, _)) = if is_down { (upper, lower) } else { (lower, upper) };
                    pulls[moved] =
                        (pulls[moved].0 + self.place(fixed, &slots), pulls[moved].1 + 1.0);
                }
                // A cell with no neighbour on that side keeps its slot.
                let row = &mut self.rows[rank];
                let mut pulled: Vec<_> =
                    row.iter().copied().filter(|&it| pulls[it].1 > 0.0).collect();
                let mean = |cell: usize| pulls[cell].0 / pulls[cell].1;
                pulled.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
                row.iter_mut()
                    .filter(|it| pulls[**it].1 > 0.0)
                    .zip(pulled)
                    .for_each(|(it, cell)| *it = cell);
                number(row, &mut slots);
            }
            let crossings = self.links.iter().map(|links| self.crossings(links, &slots)).sum();
            if crossings < best.0 {
                best = (crossings, slots.clone());
            }
            if crossings == 0 {
                break;
            }
        }
        self.rows.iter_mut().for_each(|row| row.sort_unstable_by_key(|&cell| best.1[cell]));
        best.1
    }

    /// A number that orders the ends in one row.
    fn place(&self, (cell, offset): End, slots: &[usize]) -> f64 {
        slots[cell] as f64 + (offset + 0.5) / (self.cells[cell].width + 1.0)
    }

    /// How many pairs of links cross, counted with a Fenwick tree.
    fn crossings(&self, links: &[(End, End)], slots: &[usize]) -> usize {
        const STEPS_IN_A_CELL: f64 = 8.0;
        let step = |end| (self.place(end, slots) * STEPS_IN_A_CELL) as usize + 1;
        let mut ends: Vec<_> =
            links.iter().map(|&(upper, lower)| (step(upper), step(lower))).collect();
        ends.sort_unstable();
        let mut tree = vec![0; ends.iter().map(|end| end.1 + 1).max().unwrap_or(0)];
        let mut crossings = 0;
        for (earlier, &(_, lower)) in ends.iter().enumerate() {
            let below =
                std::iter::successors(Some(lower), |at| Some(at & (at - 1)).filter(|&it| it > 0));
            crossings += earlier - below.map(|at| tree[at]).sum::<usize>();
            let mut at = lower;
            while let Some(count) = tree.get_mut(at) {
                *count += 1;
                at += at.isolate_lowest_one();
            }
        }
        crossings
    }
}

fn number(row: &[usize], slots: &mut [usize]) {
    row.iter().enumerate().for_each(|(slot, &cell)| slots[cell] = slot);
}

/// The most ranks that a lane may pass.
fn longest_lane(edges: &[Edge], ranks: &[usize]) -> usize {
    let mut lengths = Vec::new();
    for bundle in edges.chunk_by(|a, b| a.bundle == b.bundle) {
        let (top, bottoms) = (ranks[bundle[0].from.0], bundle.iter().map(|edge| ranks[edge.to.0]));
        lengths.extend(bottoms.clone().max().map(|bottom| bottom.saturating_sub(top)));
        lengths.extend(bottoms.filter_map(|bottom| (top + 1).checked_sub(bottom)));
    }
    let budget = LANE_CELLS_AT_LEAST.max(LANE_CELLS_PER_EDGE * edges.len());
    let cost = |longest: usize| lengths.iter().map(|&length| length.min(longest)).sum::<usize>();
    let mut halves = std::iter::successors(Some(ranks.len() + 1), |longest| Some(longest / 2));
    halves.find(|&longest| cost(longest) <= budget).unwrap_or(0)
}
