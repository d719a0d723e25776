//! What is known of one graph's values while it is traced.

use std::rc::Rc;

use tensorhold_model::{Attribute, Dim, Graph, Node, Type, Value};
use tensorhold_shapes::Inference;

use super::{Link, Step, scope_of};

/// Where a value comes from.
#[derive(Clone)]
pub(super) enum Source {
    Data(Link),
    /// From nothing that is drawn: from constants, weights and the shapes of data.
    Hidden {
        weights: Vec<usize>,
        follows_shape: bool,
    },
}

pub(super) const NOTHING: Source = Source::Hidden { weights: Vec::new(), follows_shape: false };

/// One visit to a graph.
pub(super) struct Frame<'a, 'g> {
    pub graph: &'g Graph,
    pub inference: &'a Inference,
    pub outer: Option<&'a Frame<'a, 'g>>,
    /// The scope of the node that owns the graph, and the scope of the graph itself.
    owner_scope: String,
    scope: String,
    pub depth: usize,
    /// By value; `None` until its producer has been visited.
    pub sources: Vec<Option<Source>>,
}

impl Step<'_> {
    pub(super) fn take(&mut self, source: &Source) {
        match source {
            Source::Data(link) => self.inputs.push(link.clone()),
            Source::Hidden { weights, .. } => self.weights.extend(weights),
        }
    }
}

impl<'a, 'g> Frame<'a, 'g> {
    pub fn new(graph: &'g Graph, inference: &'a Inference) -> Self {
        let (outer, owner_scope, scope, depth) = Default::default();
        let sources = vec![None; graph.values().len()];
        Self { graph, inference, outer, owner_scope, scope, depth, sources }
    }

    /// A frame for a graph that `node` runs on its `inputs`, as a module of this `name`.
    pub fn enter<'b>(
        &self,
        node: Node<'g>,
        name: &str,
        graph: &'g Graph,
        inference: &'b Inference,
        inputs: &[Option<Source>],
    ) -> Frame<'b, 'g> {
        let mut inner = Frame::new(graph, inference);
        inner.owner_scope = scope_of(node.name(), &['/']);
        inner.scope = scope_of(&format!("{}{name}/", self.scope_of(node)), &['/']);
        inner.depth = self.depth + 1;
        let mut given = inputs.iter();
        for (value, outer) in graph.inputs().zip(node.inputs()) {
            let source = outer.and_then(|_| given.next()?.clone());
            inner.sources[value.index()] = Some(source.unwrap_or(NOTHING));
        }
        inner
    }

    pub fn scope_of(&self, node: Node<'_>) -> String {
        let own = scope_of(node.name(), &['/']);
        self.scope.clone() + own.strip_prefix(&self.owner_scope).unwrap_or(&own)
    }

    pub fn source(&self, value: Value<'_>) -> Option<&Source> {
        self.sources[value.index()].as_ref().or_else(|| {
            let mut outer = std::iter::successors(self.outer, |frame| frame.outer);
            outer.find_map(|it| it.sources[it.graph.value(value.name())?.index()].as_ref())
        })
    }

    pub fn link(&self, from: usize, value: Value<'_>) -> Link {
        let fact = self.inference.fact(value);
        let label = match saved_shape(value) {
            shape @ Some(_) if self.depth > 0 && !fact.is_resolved() => {
                Type::Tensor { dtype: fact.dtype(), shape }.to_string().replacen(" [", "[", 1)
            }
            _ if fact.dtype().is_none()
                && fact.shape().rank().is_none()
                && fact.container().is_none() =>
            {
                String::new()
            }
            _ => fact.to_string(),
        };
        Link { from, label: Some(Rc::from(label.trim_start_matches('?'))) }
    }
}

/// The shape that TensorFlow noted beside a node's first output.
fn saved_shape(value: Value<'_>) -> Option<Vec<Option<Dim>>> {
    let node = value.producer().filter(|node| node.output(0) == Some(value))?;
    match node.attribute("_output_shapes")? {
        Attribute::Types(types) => match types.first()? {
            Type::Tensor { shape, .. } => shape.clone(),
            _ => None,
        },
        _ => None,
    }
}
