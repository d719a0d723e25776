//! Entering subgraphs and functions.

use tensorhold_model::{Attribute, Function, Graph, Node};

use super::{Scope, label};
use crate::error::ensure;
use crate::rules::Outputs;
use crate::{Context, Fact, Fault, Inference, NodeError};

const MAX_DEPTH: usize = 48;

/// Loops are inferred more than once, and functions once for each call. Nesting multiplies that, so the
/// visits are limited to a fixed number and so many for each node and value in the file.
const SPARE_VISITS: usize = 2_000_000;
const VISITS_PER_ITEM: usize = 64;

fn cost(graph: &Graph) -> usize {
    1 + graph.values().len() + graph.nodes().map(|node| 1 + node.inputs().len()).sum::<usize>()
}

pub(super) fn budget(root: &Graph) -> usize {
    let mut pending: Vec<&Graph> =
        root.functions().iter().map(|function| &function.body).chain([root]).collect();
    let mut items = 0;
    while let Some(graph) = pending.pop() {
        items += graph.nodes().len() + graph.values().len();
        pending.extend(graph.nodes().flat_map(tensorhold_model::Node::subgraphs));
    }
    SPARE_VISITS + VISITS_PER_ITEM * items
}

/// Whether a subgraph runs. Only what must run can teach anything about sizes, and what never does has no faults.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Runs {
    Always,
    Maybe,
    Never,
}

/// What a rule found inside the subgraphs and the function of its node.
#[derive(Default)]
pub(crate) struct Nested {
    subgraphs: Vec<(String, Inference)>,
    function_errors: Vec<NodeError>,
}

impl Nested {
    pub(super) fn report(self, node: Node, inference: &mut Inference) {
        let within = |place: &str, error: NodeError| NodeError {
            node: format!("{}/{place}/{}", label(node), error.node),
            ..error
        };
        inference
            .errors
            .extend(self.function_errors.into_iter().map(|error| within(node.op_type(), error)));
        for (attribute, mut inner) in self.subgraphs {
            inference.errors.extend(inner.errors.drain(..).map(|error| within(&attribute, error)));
            inference.subgraphs.push((node.index(), attribute, inner));
        }
    }
}

impl Context<'_> {
    /// The outputs of the subgraph in an attribute, given its inputs. The last call's results are kept.
    pub(crate) fn subgraph(&self, attribute: &str, inputs: Vec<Fact>, runs: Runs) -> Outputs {
        let graph = self.required(attribute, |cx, name| cx.attribute(name)?.graphs().first())?;
        let expected = graph.inputs().filter(|input| input.initializer().is_none()).count();
        ensure!(
            (expected..=graph.inputs().len()).contains(&inputs.len()),
            "`{attribute}` takes {expected} inputs but gets {}",
            inputs.len()
        );
        let mut scope = self.enter(graph)?;
        (scope.outer, scope.call) = (Some(self.scope), self.scope.call);
        for (input, mut fact) in graph.inputs().zip(inputs) {
            if let (None, None, Some(declared)) =
                (fact.dtype, fact.container(), input.declared_type())
            {
                fact.dtype = self.declared(declared).dtype;
            }
            scope.define(input, Some(fact));
        }
        for value in graph.values().filter(|value| value.producer().is_none()) {
            if scope.is_undefined(value)
                && let Some(fact) = self.scope.look_up(value.name())
            {
                scope.define(value, fact.cloned());
            }
        }
        let run = || self.engine.run(scope);
        let mut inner = if runs == Runs::Always { run() } else { self.solver().tentatively(run) };
        if runs == Runs::Never {
            inner.errors.retain(|error| !matches!(error.fault, Fault::Contradiction(_)));
        }
        let outputs = graph.outputs().map(|output| inner.fact(output).clone()).collect();
        let kept = &mut self.nested.borrow_mut().subgraphs;
        let earlier =
            kept.iter().position(|(name, _)| name == attribute).map(|at| kept.swap_remove(at).1);
        inner
            .errors
            .extend(earlier.into_iter().flat_map(|earlier| earlier.errors).filter(is_over_limit));
        kept.push((attribute.into(), inner));
        Ok(outputs)
    }

    /// Infers the subgraphs of an unknown operator from what they declare, for those who draw them.
    pub(super) fn infer_unentered_subgraphs(&self) {
        for (name, attribute) in self.node.attributes() {
            if let Attribute::Graph(graph) = attribute {
                let declared = graph.inputs().map(|input| {
                    input.declared_type().map(|it| self.declared(it)).unwrap_or_default()
                });
                // The node's outputs do not depend on the result.
                self.subgraph(name, declared.collect(), Runs::Never).ok();
            }
        }
    }

    /// The outputs of a function that takes this node's inputs.
    pub(crate) fn call(&self, function: &Function) -> Outputs {
        let body = &function.body;
        ensure!(
            self.input_count() <= body.inputs().len(),
            "the function takes only {} inputs",
            body.inputs().len()
        );
        let mut callers = std::iter::successors(self.scope.call, |(caller, _)| caller.scope.call);
        ensure!(
            callers.all(|(_, called)| !std::ptr::eq(called, function)),
            "the function {:?} calls itself",
            function.name
        );
        let mut scope = self.enter(body)?;
        scope.call = Some((self, function));
        for (position, input) in body.inputs().enumerate() {
            scope.define(input, self.optional(position).cloned());
        }
        let inner = self.engine.run(scope);
        let outputs = body.outputs().map(|output| inner.fact(output).clone()).collect();
        // A fault in a function repeats with each call, and calls multiply. One for each call is enough.
        let first = inner.errors.iter().position(is_over_limit).unwrap_or(0);
        self.nested.borrow_mut().function_errors.extend(inner.errors.into_iter().nth(first));
        Ok(outputs)
    }

    /// Accounts for work that the file's size does not bound. Running out is reported once.
    pub(crate) fn spend(&self, visits: usize) -> Result<(), Fault> {
        let left = self.engine.budget.get().ok_or(Fault::Undecided)?.checked_sub(visits);
        self.engine.budget.set(left);
        left.map(drop).ok_or(Fault::OverLimit("the graph expands to too many nodes and values"))
    }

    fn enter<'s>(&self, graph: &'s Graph) -> Result<Scope<'s>, Fault> {
        if self.scope.depth == MAX_DEPTH {
            return Err(Fault::OverLimit("functions and subgraphs are nested more than 48 deep"));
        }
        self.spend(cost(graph))?;
        Ok(Scope { depth: self.scope.depth + 1, ..Scope::new(graph) })
    }
}

fn is_over_limit(error: &NodeError) -> bool {
    matches!(error.fault, Fault::OverLimit(_))
}

impl Scope<'_> {
    /// The value of this name here or in an outer graph; `Some(None)` if it is an omitted input.
    fn look_up(&self, name: &str) -> Option<Option<&Fact>> {
        std::iter::successors(Some(self), |scope| scope.outer).find_map(|scope| {
            scope
                .graph
                .value(name)
                .filter(|&value| !scope.is_undefined(value))
                .map(|value| scope.fact(value))
        })
    }
}
