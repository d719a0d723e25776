//! The boxes and arrows of one view of a model.

use std::rc::Rc;

use foldhash::HashSet;
use tensorhold_model::{Model, near_names};
use tensorhold_tensor::{Error, ErrorKind, Result};

use crate::View;
use crate::caption::Caption;
use crate::flow::{Flow, Role};
use crate::fold::{Item, Kind, Tree};
use crate::text::{DETAIL, LINE, counted, shown};

/// A box with values of more types than this sends the rest through one outlet.
const MOST_OUTLETS: usize = 3;

/// One [`View`] of a model, ready to be written as SVG or DOT. The [crate] docs have an example.
///
/// A model that has no graph is drawn as its tree of modules, with their parameter counts.
pub struct Diagram {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    /// Each frame comes before what is in it.
    pub(crate) blocks: Vec<Block>,
    pub(crate) arrows: Vec<Arrow>,
    pub(crate) is_outline: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    Operator,
    Terminal,
    Neighbour,
    /// A closed group.
    Folded,
    /// An open group, around its children.
    Frame,
}

pub(crate) struct Block {
    pub look: Look,
    pub caption: Caption,
    pub parent: Option<usize>,
    /// The types of the values that leave it.
    pub outlets: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Arrow {
    pub from: usize,
    /// `None` if it carries no value and only sets an order.
    pub outlet: Option<usize>,
    pub to: usize,
}

impl Diagram {
    /// Folds the model as the view says. This fails only if the graph cannot be decoded, or the
    /// focus names nothing.
    pub fn new(model: &Model, view: &View) -> Result<Self> {
        let graph = model.graph()?.filter(|graph| graph.nodes().len() > 0);
        let whole = |is_unfolded| match graph {
            Some(graph) => Flow::trace(graph, is_unfolded),
            None => Flow::outline(model, is_unfolded),
        };
        let mut flow = whole(view.is_unfolded);
        let subtitle = subtitle(model, &flow);
        let mut title = shown(model.input().file_name(), LINE);
        if let Some(name) = &view.focus {
            // The node may be one of those that folding hides.
            let focused = flow.focus(name).or_else(|| whole(true).focus(name));
            flow = focused
                .ok_or_else(|| no_such_part(name, &whole(true)).in_file(model.input().name()))?;
            title = format!("{title}: {}", shown(name, LINE));
        }
        let tree = if view.is_unfolded { Tree::flat(&flow) } else { Tree::fold(&mut flow) };

        let (blocks, arrows, is_outline) = (Vec::new(), Vec::new(), flow.is_outline);
        let mut diagram = Self { title, subtitle, blocks, arrows, is_outline };
        let open = view.open_items(&tree.roots, &flow);
        let mut homes = vec![0; flow.steps.len()];
        tree.roots.iter().for_each(|root| diagram.add(root, None, &flow, &open, &mut homes));
        diagram.connect(&flow, &tree, &homes);
        Ok(diagram)
    }

    /// Adds an item's boxes, and notes in `homes` the box that each step is in.
    fn add(
        &mut self,
        item: &Item,
        parent: Option<usize>,
        flow: &Flow<'_>,
        open: &HashSet<*const Item>,
        homes: &mut [usize],
    ) {
        let look = match item.kind {
            Kind::Step(step) => match flow.steps[step].role {
                Role::Input | Role::Output => Look::Terminal,
                _ if flow.steps[step].is_neighbour => Look::Neighbour,
                _ => Look::Operator,
            },
            _ if open.contains(&std::ptr::from_ref(item)) => Look::Frame,
            _ => Look::Folded,
        };
        let (index, caption) = (self.blocks.len(), Caption::of(item, flow, look == Look::Frame));
        self.blocks.push(Block { look, caption, parent, outlets: Vec::new() });
        match look {
            Look::Frame => {
                item.children.iter().for_each(|it| self.add(it, Some(index), flow, open, homes))
            }
            _ => item.steps(false).into_iter().for_each(|step| homes[step] = index),
        }
    }

    fn connect(&mut self, flow: &Flow<'_>, tree: &Tree, homes: &[usize]) {
        for (index, step) in flow.steps.iter().enumerate() {
            for link in &step.inputs {
                let (from, to) = (homes[tree.drawn(link.from)], homes[index]);
                if from != to || link.from == index && self.blocks[to].look != Look::Folded {
                    let outlet = link.label.as_ref().map(|label| self.blocks[from].outlet(label));
                    self.arrows.push(Arrow { from, outlet, to });
                }
            }
        }
        self.arrows.sort_unstable();
        self.arrows.dedup();
    }
}

impl Block {
    fn outlet(&mut self, label: &Rc<str>) -> usize {
        let label = shown(label, LINE + LINE / 4);
        self.outlets.iter().position(|known| *known == label).unwrap_or_else(|| {
            match self.outlets.len() {
                ..MOST_OUTLETS => self.outlets.push(label),
                MOST_OUTLETS => self.outlets.push("others".into()),
                _ => {}
            }
            self.outlets.len() - 1
        })
    }
}

fn subtitle(model: &Model, flow: &Flow<'_>) -> String {
    let size = match flow.is_outline {
        true => counted(flow.weights.len() as u64, "tensor"),
        false => counted(
            flow.steps.iter().filter(|it| it.role == Role::Operator).count() as u64,
            "operator",
        ),
    };
    let parameters = counted(flow.parameters(0..flow.steps.len()), "parameter");
    let left_out = if flow.is_outline || flow.is_unfolded {
        ""
    } else {
        ", without constants and shape arithmetic"
    };
    format!("{} · {parameters} · {size}{left_out}", model.format())
}

fn no_such_part(name: &str, flow: &Flow<'_>) -> Error {
    let modules = flow.steps.iter().flat_map(|step| {
        let ends = step.scope.match_indices('/');
        ends.map(|(end, _)| &step.scope[..end]).chain([&*step.name])
    });
    let mut names: Vec<_> =
        modules.filter(|it| it.len() < DETAIL).collect::<HashSet<_>>().into_iter().collect();
    names.sort_unstable();
    let near = near_names(name, names);
    ErrorKind::NoSuchName { what: "module or node", name: name.into(), near }.into()
}
