//! What to draw, and how far to open it.

use std::cmp::Reverse;

use foldhash::HashSet;

use crate::family::Family;
use crate::flow::Flow;
use crate::fold::{Item, Kind};

/// By default, boxes are opened for as long as the picture has no more than this many.
const MOST_BOXES: usize = 36;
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
        let levels = self.depth.map(|depth| depth.saturating_add(self.focus.is_some().into()));
        let (mut open, mut boxes) = (HashSet::default(), roots.len());
        let mut level: Vec<&Item> = roots.iter().collect();
        for _ in 0..levels.unwrap_or(usize::MAX) {
            level.retain(|item| !item.children.is_empty());
            level.sort_by_key(|item| (item.kind_rank(), Reverse(item.size)));
            level.retain(|item| {
                let with_it = boxes + item.children.len() - 1;
                let opens = levels.is_some()
                    || boxes < FEW_BOXES
                    || with_it <= MOST_BOXES && item.is_worth_opening(flow);
                boxes = if opens { with_it } else { boxes };
                opens
            });
            if level.is_empty() {
                break;
            }
            open.extend(level.iter().map(|&item| std::ptr::from_ref(item)));
            level = level.iter().flat_map(|item| &item.children).collect();
        }
        open
    }
}

impl Item {
    fn kind_rank(&self) -> u8 {
        u8::from(matches!(self.kind, Kind::Section))
    }

    /// The inside of a normalization or an activation tells less than its name.
    fn is_worth_opening(&self, flow: &Flow<'_>) -> bool {
        let is_a_layer = |&step: &usize| flow.steps[step].family() >= Family::Embedding;
        flow.is_outline || self.steps(false).iter().filter(|it| is_a_layer(it)).count() > 1
    }
}
