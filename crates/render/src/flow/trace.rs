//! Following a graph's values, through its subgraphs and functions, to find the steps.

use foldhash::HashMap;
use tensorhold_model::{Attribute, Dialect, Graph, Node, Type, Value};
use tensorhold_shapes::{Inference, Options, infer};
use tensorhold_tensor::{DType, Tensor};

use super::frame::{Frame, NOTHING, Source};
use super::{Flow, Link, Role, Step, Weight};
use crate::family::Family;
use crate::order::post_order;
use crate::text::{self, DETAIL};

/// Calls multiply, so past either of these a call is drawn as one operator.
const MOST_INLINED_BYTES: usize = 64 << 20;
const DEEPEST_CALL: usize = 32;
/// A hidden node hands its weights on to the nodes that use it, if it has no more than this.
const MOST_CARRIED: usize = 8;
/// An integer constant of up to this many elements is a setting, such as a shape, and no weight.
const LARGEST_SETTING: u64 = 64;
/// More inputs or outputs than this that differ only in a number share a box.
const MOST_ALIKE: usize = 3;

struct Tracer<'g> {
    flow: Flow<'g>,
    /// Each function's body, with its [`bulk`].
    functions: HashMap<[&'g str; 3], (&'g Graph, usize)>,
    inlined_bytes: usize,
}

impl<'g> Flow<'g> {
    /// The steps of a graph. Unless it `is_unfolded`, constants and shape arithmetic are left out,
    /// and so is what a TensorFlow graph's outputs do not need, such as saving and restoring.
    pub fn trace(graph: &'g Graph, is_unfolded: bool) -> Self {
        let functions = graph.functions().iter();
        let functions = functions
            .map(|it| ([&*it.domain, &it.name, &it.overload], (&it.body, bulk(&it.body))))
            .collect();
        let mut tracer =
            Tracer { flow: Flow { is_unfolded, ..Flow::default() }, functions, inlined_bytes: 0 };
        let inference = infer(graph);
        let mut frame = Frame::new(graph, &inference);

        let fed = graph.inputs().filter(|input| input.initializer().is_none());
        for (input, from) in tracer.terminals(Role::Input, fed.collect()) {
            frame.sources[input.index()] = Some(Source::Data(frame.link(from, input)));
        }
        tracer.visit(&mut frame);
        for (output, step) in tracer.terminals(Role::Output, graph.outputs().collect()) {
            tracer.flow.steps[step].take(frame.source(output).unwrap_or(&NOTHING));
        }
        if !is_unfolded {
            let is_pruned = graph.dialect() == Dialect::TensorFlow && graph.outputs().len() > 0;
            tracer.flow.drop_idle_steps(is_pruned);
            tracer.flow.adopt_strays();
        }
        tracer.flow
    }
}

impl<'g> Tracer<'g> {
    fn add(&mut self, step: Step<'g>) -> usize {
        self.flow.steps.push(step);
        self.flow.steps.len() - 1
    }

    /// Adds the steps for a graph's inputs or outputs, and gives each value with its step.
    fn terminals(&mut self, role: Role, values: Vec<Value<'g>>) -> Vec<(Value<'g>, usize)> {
        let name_of = |value: Value<'g>| value.name().strip_suffix(":0").unwrap_or(value.name());
        let mut alike = HashMap::<_, (usize, Option<usize>)>::default();
        for &value in &values {
            alike.entry(text::without_numbers(name_of(value))).or_default().0 += 1;
        }
        let step_of = |value| {
            let pattern = text::without_numbers(name_of(value));
            let step = match alike.get_mut(&pattern) {
                Some((count, shared)) if *count > MOST_ALIKE && !self.flow.is_unfolded => {
                    let step = Step { count: *count, ..Step::new(role, pattern, String::new()) };
                    *shared.get_or_insert_with(|| self.add(step))
                }
                _ => self.add(Step::new(role, name_of(value).into(), String::new())),
            };
            (value, step)
        };
        values.into_iter().map(step_of).collect()
    }

    fn visit(&mut self, frame: &mut Frame<'_, 'g>) {
        let graph = frame.graph;
        for value in graph.values() {
            if let Some(tensor) = value.initializer() {
                frame.sources[value.index()] = Some(self.stored(value.name(), tensor));
            }
        }
        let producers = |node: Node<'g>| {
            let values = node.inputs().flatten().chain(node.captured());
            values.filter_map(|value| Some(value.producer()?.index())).collect()
        };
        let needs: Vec<Vec<usize>> = graph.nodes().map(producers).collect();
        let results: Vec<_> =
            graph.outputs().filter_map(Value::producer).map(Node::index).collect();
        let is_pruned =
            graph.dialect() == Dialect::TensorFlow && !self.flow.is_unfolded && !results.is_empty();
        let order = match is_pruned {
            true => post_order(&needs, results.iter().copied()),
            false => post_order(&needs, 0..needs.len()),
        };
        let mut is_result = vec![false; needs.len()];
        results.iter().for_each(|&node| is_result[node] = frame.depth == 0);

        let (mut steps, mut late) = (Vec::new(), Vec::new());
        for node in order.into_iter().map(|index| graph.node(index)) {
            // A TensorFlow placeholder has its step already.
            if node.op_type().starts_with("Placeholder")
                && node.output(0).is_some_and(|value| frame.sources[value.index()].is_some())
            {
                continue;
            }
            let inputs: Vec<_> =
                node.inputs().flatten().map(|it| frame.source(it).cloned()).collect();
            let hidden = self.call(frame, node, &inputs).or_else(|| {
                let source = self.hide(node, &inputs, is_result[node.index()])?;
                Some(vec![source; node.outputs().len()])
            });
            let sources = hidden.unwrap_or_else(|| {
                let step = self.operator(frame, node, &inputs);
                steps.push((node, step));
                let unknown = node.inputs().flatten().zip(&inputs).filter(|(_, it)| it.is_none());
                late.extend(unknown.map(|(value, _)| (step, value)));
                let link = |value| Source::Data(frame.link(step, value));
                node.outputs().map(|value| value.map_or(NOTHING, link)).collect()
            });
            for (value, source) in node.outputs().zip(sources) {
                if let Some(value) = value {
                    frame.sources[value.index()] = Some(source);
                }
            }
        }
        // What comes round in a cycle is known only now.
        for (step, value) in late {
            self.flow.steps[step].take(frame.source(value).unwrap_or(&NOTHING));
        }
        if self.flow.is_unfolded && graph.dialect() == Dialect::TensorFlow {
            let by_name: HashMap<_, _> =
                steps.iter().map(|(it, step)| (it.name(), *step)).collect();
            for (node, step) in steps {
                let earlier = node.control_inputs().filter_map(|name| by_name.get(name));
                self.flow.steps[step]
                    .inputs
                    .extend(earlier.map(|&from| Link { from, label: None }));
            }
        }
    }

    /// Where the node's outputs come from, if it need not be drawn.
    fn hide(
        &mut self,
        node: Node<'g>,
        inputs: &[Option<Source>],
        is_result: bool,
    ) -> Option<Source> {
        let op = node.op_type();
        let has_subgraphs = node.attributes().any(|(_, value)| !value.graphs().is_empty());
        if self.flow.is_unfolded || has_subgraphs || op.contains("Random") {
            return None;
        }
        if let ("Identity" | "StopGradient", [Some(data @ Source::Data(_))]) = (op, inputs) {
            return Some(data.clone());
        }
        if is_result {
            return None;
        }
        if matches!(op, "Shape" | "ShapeN" | "Size" | "Rank") {
            return Some(Source::Hidden { weights: Vec::new(), follows_shape: true });
        }
        let (mut weights, mut follows_shape) = (Vec::<usize>::new(), false);
        for input in
            inputs.iter().chain([&self.held_by(node)].into_iter().filter(|it| it.is_some()))
        {
            let Some(Source::Hidden { weights: more, follows_shape: also }) = input else {
                return None;
            };
            weights.extend(more);
            follows_shape |= also;
        }
        weights.sort_unstable();
        weights.dedup();
        // Such as the look-up of position embeddings.
        let is_a_layer = follows_shape
            && weights
                .iter()
                .any(|&weight| self.flow.weights[weight].dtype.is_some_and(DType::is_float))
            && (op.contains("Gather") || Family::of(op) >= Family::Linear);
        (!is_a_layer && weights.len() <= MOST_CARRIED)
            .then_some(Source::Hidden { weights, follows_shape })
    }

    /// The constant or the variable that a node holds.
    fn held_by(&mut self, node: Node<'g>) -> Option<Source> {
        let name = match node.graph().dialect() {
            Dialect::TensorFlow => node.name(),
            Dialect::Onnx => node.output_names().next()?,
        };
        match node.op_type() {
            "Const" | "Constant" => Some(self.stored(name, node.attribute("value")?.as_tensor()?)),
            "VarHandleOp" | "Variable" | "VariableV2" => {
                let declared = |name| match node.attribute(name)? {
                    Attribute::Type(declared) => Some(&**declared),
                    _ => None,
                };
                let (Type::Tensor { dtype, .. }, Type::Tensor { shape, .. }) =
                    (declared("dtype")?, declared("shape")?)
                else {
                    return None;
                };
                let sizes =
                    shape.as_ref()?.iter().map(|dim| dim.as_ref()?.as_i64()?.try_into().ok());
                Some(self.weight(Weight {
                    name,
                    dtype: *dtype,
                    shape: sizes.take(64).collect::<Option<_>>()?,
                }))
            }
            _ => None,
        }
    }

    fn stored(&mut self, name: &'g str, tensor: &Tensor) -> Source {
        self.weight(Weight { name, dtype: Some(tensor.dtype()), shape: tensor.shape().into() })
    }

    fn weight(&mut self, mut weight: Weight<'g>) -> Source {
        // Any number of nodes may show it, so only the end of a long name is kept.
        weight.name =
            &weight.name[weight.name.char_indices().nth_back(DETAIL).map_or(0, |it| it.0)..];
        let is_index = matches!(weight.dtype, Some(DType::I32 | DType::I64));
        if !self.flow.is_unfolded && weight.len() <= if is_index { LARGEST_SETTING } else { 1 } {
            return NOTHING;
        }
        self.flow.weights.push(weight);
        Source::Hidden { weights: vec![self.flow.weights.len() - 1], follows_shape: false }
    }

    fn operator(
        &mut self,
        frame: &Frame<'_, 'g>,
        node: Node<'g>,
        inputs: &[Option<Source>],
    ) -> usize {
        let mut step = Step::new(Role::Operator, node.name().into(), frame.scope_of(node));
        step.node = Some(node);
        inputs.iter().flatten().chain(&self.held_by(node)).for_each(|source| step.take(source));

        let unknown = Inference::default();
        for (name, value) in node.attributes() {
            for graph in value.graphs() {
                let inference = frame.inference.subgraph(node, name).unwrap_or(&unknown);
                let mut inner = frame.enter(node, name, graph, inference, inputs);
                inner.outer = Some(frame);
                self.visit(&mut inner);
                graph.outputs().filter_map(|it| inner.source(it)).for_each(|it| step.take(it));
            }
        }
        self.add(step)
    }

    /// Traces the function that a node calls, and gives the sources of its results.
    fn call(
        &mut self,
        frame: &Frame<'_, 'g>,
        node: Node<'g>,
        inputs: &[Option<Source>],
    ) -> Option<Vec<Source>> {
        let (called, module) = match node.attribute("f") {
            Some(Attribute::Functions(names)) if node.op_type().ends_with("PartitionedCall") => {
                (["", names.first()?, ""], "")
            }
            _ => ([node.domain(), node.op_type(), node.overload()], node.op_type()),
        };
        let &(body, bulk) = self.functions.get(&called)?;
        if self.inlined_bytes + bulk > MOST_INLINED_BYTES
            || frame.depth >= DEEPEST_CALL
            || inputs.iter().any(Option::is_none)
        {
            return None;
        }
        self.inlined_bytes += bulk;

        let given =
            body.inputs().zip(node.inputs()).filter_map(|(inner, outer)| Some((inner, outer?)));
        let options = given.fold(Options::new(), |options, (inner, outer)| {
            options.input(inner.name(), frame.inference.fact(outer).shape().clone())
        });
        let inference = options.infer(body).unwrap_or_default();
        let own_name =
            node.name().rsplit('/').next().filter(|it| !it.is_empty() && !module.is_empty());
        let mut inner = frame.enter(node, own_name.unwrap_or(module), body, &inference, inputs);
        self.visit(&mut inner);

        // The caller's inference knows more of the results, since it has seen the variables.
        let result = |(inner_value, value): (Value<'g>, Option<Value<'g>>)| match (
            inner.source(inner_value),
            value,
        ) {
            (Some(Source::Data(link)), Some(value)) => Source::Data(frame.link(link.from, value)),
            (source, _) => source.cloned().unwrap_or(NOTHING),
        };
        Some(body.outputs().zip(node.outputs()).map(result).collect())
    }
}

/// About how many bytes it takes to trace a graph once.
fn bulk(graph: &Graph) -> usize {
    const ROW: usize = 64;
    let of_node = |node: Node<'_>| {
        let subgraphs = node.attributes().flat_map(|(_, value)| value.graphs()).map(bulk);
        let rows = 1 + node.inputs().len() + node.attributes().len() + node.control_inputs().len();
        ROW * rows + node.name().len() + node.op_type().len() + subgraphs.sum::<usize>()
    };
    let values = graph.values().map(|value| ROW + value.name().len());
    ROW * (1 + graph.inputs().len() + graph.outputs().len())
        + graph.nodes().map(of_node).chain(values).sum::<usize>()
}
