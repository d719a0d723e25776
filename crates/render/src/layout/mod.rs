//! Where the boxes and arrows go.
//!
//! Each frame is laid out on its own, innermost first, and is then one box among its siblings. An
//! arrow that crosses a frame passes through a gate on its top or bottom side. So nothing can overlap.

mod align;
mod layered;
mod ranks;
mod routes;

use foldhash::HashMap;
use layered::{Edge, Level, Pin, Vertex};
pub(crate) use routes::Point;

use crate::diagram::{Arrow, Diagram, Look};

/// Between a frame and what is in it.
const PADDING: f64 = 14.0;
/// The height of a frame's title.
const HEADER: f64 = 42.0;
const GATE_WIDTH: f64 = 4.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// What a box needs: for a frame, only the width of its title.
#[derive(Default)]
pub(crate) struct Extent {
    pub width: f64,
    pub height: f64,
    /// How far each outlet is from the left side.
    pub outlets: Vec<f64>,
}

pub(crate) struct Route {
    pub points: Vec<Point>,
    pub has_head: bool,
    pub carries_value: bool,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub width: f64,
    pub height: f64,
    pub places: Vec<Rect>,
    pub routes: Vec<Route>,
}

/// What leaves one outlet of one box.
type Wire = (usize, Option<usize>);

/// The part of an arrow that lies in one frame. An end that is `None` is a gate of that frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hop {
    wire: Wire,
    from: Option<usize>,
    to: Option<usize>,
}

#[derive(Default)]
struct Contents {
    children: Vec<usize>,
    hops: Vec<Hop>,
    routes: Vec<Route>,
}

struct Nesting<'a> {
    diagram: &'a Diagram,
    extents: &'a [Extent],
    /// Relative to each one's frame, until all are laid out.
    places: Vec<Rect>,
    /// How far each gate is from its frame's left side.
    gates: HashMap<(usize, Wire), f64>,
}

impl Layout {
    pub fn new(diagram: &Diagram, extents: &[Extent]) -> Self {
        let mut frames = contents(diagram);
        let size = |it: &Extent| Rect { width: it.width, height: it.height, ..Rect::default() };
        let places = extents.iter().map(size).collect();
        let mut nesting = Nesting { diagram, extents, places, gates: HashMap::default() };
        let mut whole = Rect::default();
        for (frame, contents) in frames.iter_mut().rev() {
            let size = nesting.arrange(*frame, contents);
            *frame.map_or(&mut whole, |frame| &mut nesting.places[frame]) = size;
        }

        let (mut places, mut routes) = (nesting.places, Vec::new());
        for (frame, mut contents) in frames {
            let Rect { x, y, .. } = frame.map(|frame| places[frame]).unwrap_or_default();
            for &child in &contents.children {
                (places[child].x, places[child].y) = (places[child].x + x, places[child].y + y);
            }
            contents.routes.iter_mut().flat_map(|it| &mut it.points).for_each(|it| it.shift(x, y));
            routes.append(&mut contents.routes);
        }
        Self { width: whole.width, height: whole.height, places, routes }
    }
}

/// What lies directly in each frame, outermost first. The picture itself is `None`.
fn contents(diagram: &Diagram) -> std::collections::BTreeMap<Option<usize>, Contents> {
    let mut frames = std::collections::BTreeMap::<_, Contents>::new();
    for (index, block) in diagram.blocks.iter().enumerate() {
        frames.entry(block.parent).or_default().children.push(index);
    }
    for &Arrow { mut from, outlet, mut to } in &diagram.arrows {
        let wire = (from, outlet);
        loop {
            // A frame has a lower number than any frame inside it, so the higher is never the common one.
            let (around_from, around_to) = (diagram.blocks[from].parent, diagram.blocks[to].parent);
            let frame = around_from.max(around_to);
            let hop = Hop {
                wire,
                from: (around_from == frame).then_some(from),
                to: (around_to == frame).then_some(to),
            };
            frames.entry(frame).or_default().hops.push(hop);
            match (frame, hop.from, hop.to) {
                (Some(frame), None, _) => to = frame,
                (Some(frame), _, None) => from = frame,
                _ => break,
            }
        }
    }
    frames
}

impl Nesting<'_> {
    /// Places a frame's children and routes, and gives its size.
    fn arrange(&mut self, frame: Option<usize>, contents: &mut Contents) -> Rect {
        let title_width = frame.map_or(0.0, |frame| self.extents[frame].width);
        if self.diagram.is_outline {
            return self.stack(&contents.children, title_width, frame.map_or(0.0, |_| HEADER));
        }
        contents.hops.sort_unstable();
        contents.hops.dedup();
        let (vertices, edges, gates) = self.graph_of(contents);
        let level = Level::new(&vertices, &edges);

        // The arrows that come in pass to the right of the title.
        let entries = gates.iter().filter(|(_, vertex)| vertices[*vertex].pin == Pin::Top);
        let first_entry = entries.map(|&(_, vertex)| level.places[vertex].x).reduce(f64::min);
        let left = PADDING.max(first_entry.map_or(0.0, |x| title_width - x));
        let width = (left + level.width + PADDING).max(title_width);
        let left = left.max((width - level.width) / 2.0);
        let top = match (frame, first_entry) {
            (None, _) => PADDING,
            (_, None) => HEADER,
            // The gates are here, so that arrows bend only below the title.
            (_, Some(_)) => HEADER - 8.0,
        };
        let has_exit = vertices.iter().any(|vertex| vertex.pin == Pin::Bottom);
        let height = top + level.height + if has_exit { 0.0 } else { PADDING };

        for (&child, place) in contents.children.iter().zip(&level.places) {
            (self.places[child].x, self.places[child].y) = (place.x + left, place.y + top);
        }
        for (wire, vertex) in gates {
            let x = left + level.places[vertex].x + GATE_WIDTH / 2.0;
            self.gates.extend(frame.map(|frame| ((frame, wire), x)));
        }
        for (hop, mut points) in contents.hops.iter().zip(level.routes) {
            points.iter_mut().for_each(|point| point.shift(left, top));
            if hop.from.is_none() && points[0].y == top {
                points.insert(0, Point { y: 0.0, ..points[0] });
            }
            let has_head = hop.to.is_some_and(|to| self.diagram.blocks[to].look != Look::Frame);
            contents.routes.push(Route { points, has_head, carries_value: hop.wire.1.is_some() });
        }
        Rect { width, height, ..Rect::default() }
    }

    /// A vertex for each child and then for each gate, an edge for each hop, and each gate's wire and vertex.
    fn graph_of(&self, contents: &Contents) -> (Vec<Vertex>, Vec<Edge>, Vec<(Wire, usize)>) {
        let vertex = |&child: &usize| {
            let Rect { width, height, .. } = self.places[child];
            Vertex { width, height, pin: Pin::Free }
        };
        let mut vertices: Vec<_> = contents.children.iter().map(vertex).collect();
        let (mut edges, mut gates) = (Vec::new(), Vec::new());
        for (bundle, hops) in contents.hops.chunk_by(|a, b| a.wire == b.wire).enumerate() {
            let (wire, gate) = (hops[0].wire, vertices.len());
            if let Some(hop) = hops.iter().find(|hop| hop.from.is_none() || hop.to.is_none()) {
                let pin = if hop.from.is_none() { Pin::Top } else { Pin::Bottom };
                vertices.push(Vertex { width: GATE_WIDTH, height: 0.0, pin });
                gates.push((wire, gate));
            }
            let end = |child: Option<usize>, outlet: Option<usize>| {
                let Some(child) = child else { return (gate, GATE_WIDTH / 2.0) };
                let own = || outlet.and_then(|it| self.extents[child].outlets.get(it)).copied();
                let x = self.gates.get(&(child, wire)).copied().or_else(own);
                let vertex = contents.children.partition_point(|&other| other < child);
                (vertex, x.unwrap_or(self.places[child].width / 2.0))
            };
            edges.extend(hops.iter().map(|it| Edge {
                bundle,
                from: end(it.from, wire.1),
                to: end(it.to, None),
            }));
        }
        (vertices, edges, gates)
    }

    /// One child below another.
    fn stack(&mut self, children: &[usize], title_width: f64, top: f64) -> Rect {
        let widest = children.iter().map(|&child| self.places[child].width).fold(0.0, f64::max);
        let mut y = top;
        for &child in children {
            let place = &mut self.places[child];
            (place.x, place.y, place.width) = (PADDING, y, widest);
            y += place.height + PADDING;
        }
        Rect { width: title_width.max(widest + 2.0 * PADDING), height: y, ..Rect::default() }
    }
}
