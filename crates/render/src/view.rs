//! What to draw, and how far to open it.

use foldhash::HashSet;

use crate::flow::Flow;
use crate::fold::Item;

/// By default, boxes are opened for as long as the picture has no more than this many.
const MOST_BOXES: usize = 32;
const MUCH: f64 = 4.0;
/// A picture of fewer boxes opens even the modules that are mere arithmetic.
const FEW_BOXES: usize = 8;

/// What a [`Diagram`](crate::Diagram) shows. By default that is the whole model, opened as far as
/// fits a few screens.
///
/// ```
/// let view = tensorhold_render::View::new().focus("encoder.layer.0").depth(1);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    pub(crate) depth: Option<usize>,
    pub(crate) focus: Option<String>,
    pub(crate) is_unfolded: bool,
}

impl View {
    /// The default view.
    pub fn new() -> Self {
        Self::default()
    }

    /// Opens exactly this many levels of boxes, counted from inside the focus if there is one.
    pub fn depth(mut self, levels: usize) -> Self {
        self.depth = Some(levels);
        self
    }

    /// Shows only the module or the node of this name, with its neighbours. Parts of the name
    /// may be joined by `.` or `/`, and leading ones left out.
    pub fn focus(mut self, name: impl Into<String>) -> Self {
        self.focus = Some(name.into());
        self
    }

    /// Shows every node on its own, constants and shape arithmetic included.
    pub fn unfolded(mut self) -> Self {
        self.is_unfolded = true;
        self
    }

    /// The addresses of the items to show open.
    pub(crate) fn open_items(&self, roots: &[Item], flow: &Flow<'_>) -> HashSet<*const Item> {
        let Some(depth) = self.depth else { return what_fits(roots, flow) };
        let levels = std::iter::successors(Some(groups(roots).collect::<Vec<_>>()), |level| {
            (!level.is_empty())
                .then(|| level.iter().flat_map(|item| groups(&item.children)).collect())
        });
        levels
            .take(depth.saturating_add(self.focus.is_some().into()))
            .flatten()
            .map(std::ptr::from_ref)
            .collect()
    }
}

fn groups(items: &[Item]) -> impl Iterator<Item = &Item> {
    items.iter().filter(|item| !item.children.is_empty())
}

/// Opens the largest boxes first, where a box counts half for each level that it is down, and
/// none that is much smaller than one that had to stay closed.
fn what_fits(roots: &[Item], flow: &Flow<'_>) -> HashSet<*const Item> {
    let (mut open, mut boxes, mut largest_closed) = (HashSet::default(), roots.len(), 0.0);
    let mut closed: Vec<_> = groups(roots).map(|item| (item, item.size as f64)).collect();
    while let Some(largest) =
        (0..closed.len()).rev().max_by(|&a, &b| closed[a].1.total_cmp(&closed[b].1))
    {
        let (item, worth) = closed.remove(largest);
        let with_it = boxes + item.children.len() - 1;
        // The inside of a normalization or an activation tells less than its name.
        let is_telling = flow.is_outline || item.layers(flow) > 1;
        if boxes < FEW_BOXES
            || is_telling && with_it <= MOST_BOXES && worth * MUCH >= largest_closed
        {
            open.insert(std::ptr::from_ref(item));
            let per_step = worth / item.size as f64 / 2.0;
            closed
                .extend(groups(&item.children).map(|child| (child, child.size as f64 * per_step)));
            boxes = with_it;
        } else if is_telling && with_it > MOST_BOXES {
            largest_closed = worth.max(largest_closed);
        }
    }
    open
}
