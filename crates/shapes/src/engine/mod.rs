//! Walks a graph in dependency order, and applies each node's rule.

mod guards;
mod inputs;
mod nested;
mod order;

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use guards::Guards;
pub(crate) use inputs::Inputs;
pub(crate) use nested::{Nested, Runs};
use tensorhold_model::{Dialect, Function, Graph, Node, Value};

use crate::error::ensure;
use crate::rules::{Outputs, Row};
use crate::solver::Solver;
use crate::{Context, Fact, Fault, Inference, NodeError, Options, Shape, onnx, tensorflow};

/// A deeper nest of containers is left unknown, as is a shape of more axes than a tensor may have.
const MAX_CONTAINER_DEPTH: usize = 8;

pub(crate) struct Engine<'a> {
    pub root: &'a Graph,
    pub inputs: Inputs,
    pub solver: Solver,
    options: &'a Options,
    functions: HashMap<[&'a str; 3], &'a Function>,
    /// How many more nodes and values may be visited inside subgraphs and functions; `None` once it ran out.
    budget: Cell<Option<usize>>,
}

/// One graph while it is being inferred.
pub(crate) struct Scope<'a> {
    graph: &'a Graph,
    facts: Vec<Fact>,
    states: Vec<State>,
    /// The graph whose values this one sees.
    outer: Option<&'a Scope<'a>>,
    /// The function that this graph is part of, and the node that called it.
    pub call: Option<(&'a Context<'a>, &'a Function)>,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    Defined,
    /// A function's input that the caller left out.
    Omitted,
}

impl<'a> Scope<'a> {
    fn new(graph: &'a Graph) -> Scope<'a> {
        let count = graph.values().len();
        let (facts, states) = (vec![Fact::UNKNOWN; count], vec![State::Undefined; count]);
        let mut scope = Scope { graph, facts, states, outer: None, call: None, depth: 0 };
        for value in graph.values() {
            if let Some(tensor) = value.initializer() {
                scope.define(value, Some(Fact::of_tensor(tensor)));
            }
        }
        scope
    }

    fn define(&mut self, value: Value, fact: Option<Fact>) {
        self.states[value.index()] = if fact.is_some() { State::Defined } else { State::Omitted };
        self.facts[value.index()] = fact.unwrap_or_default();
    }

    pub fn fact(&self, value: Value) -> Option<&Fact> {
        (self.states[value.index()] != State::Omitted).then(|| &self.facts[value.index()])
    }

    fn is_undefined(&self, value: Value) -> bool {
        self.states[value.index()] == State::Undefined
    }
}

impl<'a> Engine<'a> {
    pub fn new(root: &'a Graph, options: &'a Options, inputs: Inputs) -> Engine<'a> {
        let functions = root
            .functions()
            .iter()
            .map(|it| ([&*it.domain, &*it.name, &*it.overload], it))
            .collect();
        Engine {
            root,
            inputs,
            solver: Solver::default(),
            options,
            functions,
            budget: Cell::new(Some(nested::budget(root))),
        }
    }

    pub fn infer(&self) -> Inference {
        let mut inference = self
            .infer_from(self.root.inputs().map(|input| self.inputs.fact_of_input(input)).collect());
        inference.renumber_unknowns();
        inference
    }

    /// Infers the main graph from these facts of its inputs.
    pub fn infer_from(&self, inputs: Vec<Fact>) -> Inference {
        let mut scope = Scope::new(self.root);
        for (input, fact) in
            self.root.inputs().zip(inputs).filter(|(input, _)| input.producer().is_none())
        {
            scope.define(input, Some(fact));
        }
        self.run(scope)
    }

    fn run(&self, mut scope: Scope) -> Inference {
        let mut inference = Inference::default();
        let mut guards = Guards::default();
        order::visit(scope.graph, |node, cycle| {
            if !guards.may_skip(node) {
                return self.visit(node, cycle, &mut scope, &mut inference);
            }
            let before = inference.errors.len();
            self.solver.tentatively(|| self.visit(node, cycle, &mut scope, &mut inference));
            if self.inputs.are_given() {
                let own = inference.errors.split_off(before).into_iter();
                let kept = own.filter(|error| !matches!(error.fault, Fault::Contradiction(_)));
                inference.errors.extend(kept);
            }
        });
        for output in scope
            .graph
            .outputs()
            .filter(|&output| scope.is_undefined(output) && output.producer().is_none())
        {
            let fault = Fault::Undefined(output.name().into());
            inference.errors.push(NodeError {
                node: output.name().into(),
                op_type: "graph output".into(),
                inputs: Vec::new(),
                fault,
            });
        }
        inference.subgraphs.sort_by_key(|(node, ..)| *node);
        inference.facts = scope.facts;
        inference
    }

    fn visit(
        &self,
        node: Node,
        cycle: Option<Value>,
        scope: &mut Scope,
        inference: &mut Inference,
    ) {
        let cx = Context { node, scope, engine: self, nested: RefCell::default() };
        let (mut outputs, fault) = self.outputs_of(&cx, cycle);
        if let Some(fault) = fault {
            let inputs =
                (0..cx.input_count()).map(|position| cx.shape(position).ok().cloned()).collect();
            inference.errors.push(NodeError {
                node: label(node),
                op_type: node.op_type().into(),
                inputs,
                fault,
            });
        }
        cx.nested.into_inner().report(node, inference);
        if scope.graph.dialect() == Dialect::TensorFlow {
            if let (0, Some(value), Some(fact)) = (scope.depth, node.output(0), outputs.first_mut())
            {
                self.inputs.feed(value, fact);
            }
            if outputs.len() != node.outputs().flatten().count() {
                inference.true_outputs.insert(node.index(), outputs.clone());
            }
        }
        let mut outputs = outputs.into_iter();
        for value in node.outputs() {
            let fact = outputs.next().unwrap_or_default();
            if let Some(value) = value.filter(|&value| scope.is_undefined(value)) {
                scope.define(value, Some(fact));
            }
        }
    }

    /// The outputs, as far as they are known despite any fault.
    fn outputs_of(&self, cx: &Context, cycle: Option<Value>) -> (Vec<Fact>, Option<Fault>) {
        let node = cx.node;
        let (custom, function) = (self.options.rule_for(node), self.function_of(node));
        let row = if custom.is_none() && function.is_none() { row_of(node) } else { None };
        let outputs = check_wiring(cx, cycle).and_then(|()| match (custom, function, row) {
            (Some(rule), ..) => rule(cx),
            (_, Some(function), _) => cx.call(function),
            (.., Some((_, rule))) => rule(cx),
            _ => Ok(self.declared_outputs(cx)),
        });
        let typings = row.map_or(&[][..], |(typings, _)| typings);
        let (mut outputs, fault) = match outputs.and_then(|outputs| self.checked(cx, outputs)) {
            Ok(outputs) => (outputs, None),
            Err(fault) => {
                let unknown = vec![Fact::UNKNOWN; cx.output_count().max(typings.len())];
                (unknown, Some(fault).filter(|fault| *fault != Fault::Undecided))
            }
        };
        if node.graph().dialect() == Dialect::Onnx {
            outputs.resize(cx.output_count(), Fact::UNKNOWN);
        }
        for (position, fact) in outputs.iter_mut().enumerate() {
            if let (None, None, Some(typing)) =
                (fact.dtype, fact.container(), typings.get(position).or(typings.last()))
            {
                fact.dtype = typing.resolve(cx);
            }
        }
        (outputs, fault)
    }

    fn function_of(&self, node: Node) -> Option<&'a Function> {
        if self.functions.is_empty() {
            return None;
        }
        self.function([node.domain(), node.op_type(), node.overload()])
    }

    pub fn function(&self, key: [&str; 3]) -> Option<&'a Function> {
        let functions: &HashMap<[&str; 3], &'a Function> = &self.functions;
        functions.get(&key).copied()
    }

    fn declared_outputs(&self, cx: &Context) -> Vec<Fact> {
        cx.infer_unentered_subgraphs();
        let declared = |value: Option<Value>| {
            value?.declared_type().map(|declared| self.inputs.fact_of_computed(declared))
        };
        cx.node.outputs().map(|value| declared(value).unwrap_or_default()).collect()
    }

    /// Refuses negative sizes, learns that the others are not, and drops what is past a limit.
    fn checked(&self, cx: &Context, mut outputs: Vec<Fact>) -> Outputs {
        if cx.node.graph().dialect() == Dialect::TensorFlow {
            let mut surplus = cx.node.outputs().skip(outputs.len().max(1)).flatten();
            ensure!(
                surplus.all(|value| value.uses().len() == 0),
                "a later output is used, but it has only {}",
                outputs.len()
            );
        }
        for fact in &mut outputs {
            if fact.shape.rank() > Some(tensorhold_tensor::MAX_RANK)
                || fact.depth() > MAX_CONTAINER_DEPTH
            {
                *fact = Fact::tensor(fact.dtype, Shape::unranked());
            }
            for dim in fact
                .shape
                .dims()
                .unwrap_or_default()
                .iter()
                .filter(|dim| dim.lower_bound() < Some(0))
            {
                ensure!(dim.as_i64().is_none(), "an output would have the shape {}", fact.shape);
                self.solver.assume_at_least(dim, 0);
            }
        }
        Ok(outputs)
    }
}

fn row_of(node: Node) -> Option<Row> {
    match node.graph().dialect() {
        Dialect::Onnx => onnx::row(node.domain(), node.op_type()),
        Dialect::TensorFlow => tensorflow::row(node.op_type()),
    }
}

fn check_wiring(cx: &Context, cycle: Option<Value>) -> Result<(), Fault> {
    if let Some(value) = cycle {
        return Err(Fault::Cycle(value.name().into()));
    }
    if let Some(value) = cx
        .node
        .inputs()
        .flatten()
        .find(|&input| cx.scope.is_undefined(input) && input.producer().is_none())
    {
        return Err(Fault::Undefined(value.name().into()));
    }
    for output in cx.node.outputs().flatten() {
        ensure!(cx.scope.is_undefined(output), "the value {:?} is defined twice", output.name());
    }
    Ok(())
}

fn label(node: Node) -> String {
    if node.name().is_empty() {
        format!("{}_{}", node.op_type(), node.index())
    } else {
        node.name().into()
    }
}
