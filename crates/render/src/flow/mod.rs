//! A model as steps and the links between them.

mod focus;
mod frame;
mod outline;
mod tidy;
mod trace;

use std::rc::Rc;

use foldhash::HashSet;
use tensorhold_model::Node;
use tensorhold_tensor::DType;
pub(crate) use tidy::shared_scope;

use crate::family::Family;
use crate::text;

/// A scope's parts after this many are left out, which bounds the nesting of modules.
pub(crate) const DEEPEST_SCOPE: usize = 24;

#[derive(Default)]
pub(crate) struct Flow<'g> {
    pub steps: Vec<Step<'g>>,
    pub weights: Vec<Weight<'g>>,
    /// Whether the steps are the modules of a model that has no graph.
    pub is_outline: bool,
    /// Whether every node is a step.
    pub is_unfolded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Operator,
    Input,
    Output,
    /// The tensors of one module in an outline.
    Tensors,
}

pub(crate) struct Step<'g> {
    pub role: Role,
    pub node: Option<Node<'g>>,
    pub name: String,
    /// The modules that it is in, with a `/` after each.
    pub scope: String,
    pub weights: Vec<usize>,
    pub inputs: Vec<Link>,
    /// For inputs or outputs that differ only in a number, how many it stands for.
    pub count: usize,
    /// Whether it is shown only because it borders on the focus.
    pub is_neighbour: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub from: usize,
    /// The value's type; `None` if the link only sets an order.
    pub label: Option<Rc<str>>,
}

pub(crate) struct Weight<'g> {
    pub name: &'g str,
    pub dtype: Option<DType>,
    pub shape: Vec<usize>,
}

impl Weight<'_> {
    pub fn len(&self) -> u64 {
        self.shape.iter().fold(1, |product, &size| product.saturating_mul(size as u64))
    }

    pub fn type_text(&self) -> String {
        format!("{}{:?}", self.dtype.map_or("?", DType::name), self.shape)
    }
}

impl<'g> Step<'g> {
    fn new(role: Role, name: String, scope: String) -> Self {
        let (node, weights, inputs, is_neighbour) = Default::default();
        Self { role, node, name, scope, weights, inputs, count: 1, is_neighbour }
    }

    pub fn op(&self) -> &'g str {
        self.node.map_or("", Node::op_type)
    }

    pub fn family(&self) -> Family {
        match self.role {
            Role::Input | Role::Output => Family::Terminal,
            Role::Tensors => {
                self.scope.rsplit('/').find_map(Family::of_module).unwrap_or(Family::Other)
            }
            Role::Operator if self.op().contains("Gather") && !self.weights.is_empty() => {
                Family::Embedding
            }
            Role::Operator => Family::of(self.op()),
        }
    }
}

impl Flow<'_> {
    /// The elements in the weights of some steps, each weight counted once.
    pub fn parameters(&self, steps: impl Iterator<Item = usize>) -> u64 {
        let weights: HashSet<_> = steps.flat_map(|step| &self.steps[step].weights).collect();
        weights.into_iter().fold(0, |sum, &weight| sum.saturating_add(self.weights[weight].len()))
    }
}

/// All but the last part of a name, as a [`Step::scope`].
fn scope_of(name: &str, separators: &[char]) -> String {
    let scope = name.rsplit_once(separators).map_or("", |(scope, _)| scope);
    let mut joined = String::new();
    for part in scope.split(separators).filter(|part| !part.is_empty()).take(DEEPEST_SCOPE) {
        joined.extend([&*text::shown(part, 2 * text::LINE), "/"]);
    }
    joined
}
