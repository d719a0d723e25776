//! Whole graphs: order, folding, subgraphs, functions, options and faults.

use tensorhold_model::{Attribute, Dialect, Dim, Function, Graph, GraphBuilder, Type};
use tensorhold_shapes::{Fault, Inference, OptionError, Options, infer};
use tensorhold_tensor::{DType, Tensor};

fn declared(dims: &str) -> Type {
    let dim = |text: &str| Some(text.parse::<i64>().map_or_else(|_| Dim::symbol(text), Dim::from));
    Type::Tensor {
        dtype: Some(DType::F32),
        shape: Some(dims.split_terminator(',').map(dim).collect()),
    }
}

/// A graph from lines such as `in x: batch,3`, `k = [0,-1]`, `y = Concat x x axis=0` and `out y`.
fn build(lines: &str) -> GraphBuilder {
    build_in(Dialect::Onnx, lines)
}

fn build_in(dialect: Dialect, lines: &str) -> GraphBuilder {
    let mut graph = GraphBuilder::new(dialect, [(String::new(), 17)].into());
    for line in lines.split(';').map(str::trim) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["in", name] => graph.input(name),
            ["in", name, ..] => {
                graph.input(name.trim_end_matches(':'));
                graph.declare(
                    name.trim_end_matches(':'),
                    declared(line.split_once(": ").unwrap().1),
                );
            }
            ["out", name] => graph.output(name),
            [name, "=", numbers] if !numbers.starts_with(char::is_alphabetic) => {
                let values: Vec<i64> = numbers
                    .trim_matches(['[', ']'])
                    .split(',')
                    .map(|it| it.parse().unwrap())
                    .collect();
                let shape = if numbers.starts_with('[') { vec![values.len()] } else { vec![] };
                graph.initializer(name, Tensor::from_vec(&shape, values).unwrap());
            }
            [name, "=", op_type, ref rest @ ..] => {
                let mut node = graph.node(op_type);
                node.output(name);
                for word in rest {
                    match word.split_once('=') {
                        Some((name, value)) => node.attribute(
                            name,
                            value
                                .parse()
                                .map_or(Attribute::Reference(value.into()), Attribute::Int),
                        ),
                        None => node.input(word),
                    };
                }
            }
            _ => panic!("bad line {line:?}"),
        }
    }
    graph
}

fn graph(lines: &str) -> Graph {
    build(lines).finish().unwrap()
}

fn subgraph(lines: &str) -> Attribute {
    Attribute::Graph(Box::new(graph(lines)))
}

fn function(name: &str, lines: &str) -> Function {
    let defaults = vec![("along".into(), Attribute::Int(1))];
    Function {
        name: name.into(),
        domain: String::new(),
        overload: String::new(),
        defaults,
        body: graph(lines),
    }
}

fn shown(graph: &Graph, inference: &Inference, name: &str) -> String {
    inference.fact(graph.value(name).unwrap()).to_string()
}

fn fact(graph: &Graph, name: &str) -> String {
    let inference = infer(graph);
    assert_eq!(inference.errors(), []);
    shown(graph, &inference, name)
}

#[test]
fn follows_computed_shapes_in_any_node_order() {
    let lines = "in x: batch,seq,384; first = [0,1]; rest = [12,-1]; y = Reshape x target; target = Concat outer rest axis=0; outer = Gather sizes first; sizes = Shape x";
    assert_eq!(fact(&graph(lines), "y"), "f32[batch, seq, 12, 32]");
}

#[test]
fn follows_sizes_through_floats() {
    let lines = "in x: n; zero = 0; one = 1; three = 3; size = Size x; real = Cast size to=1; by = Cast three to=1; third = Div real by; up = Ceil third; count = Cast up to=7; y = Range zero count one; again = Mul third by; inexact = Cast again to=7; z = Range zero inexact one";
    assert_eq!(fact(&graph(lines), "y"), "i64[(n + 2)//3]");
    assert_eq!(fact(&graph(lines), "z"), "i64[?1]");
}

#[test]
fn learns_lower_bounds_from_what_must_run() {
    let tail = "in x: n; start = [-1]; end = [9223372036854775807]; y = Slice x start end";
    assert_eq!(fact(&graph(tail), "y"), "f32[min(n, 1)]");
    assert_eq!(fact(&graph(&format!("first = 0; head = Gather x first; {tail}")), "y"), "f32[1]");
}

#[test]
fn a_reshape_that_can_run_on_an_empty_axis_does_not_rule_it_out() {
    let lines = "in x: 3,past; start = [0]; end = [1]; rest = [-1]; size = Shape x start=1; target = Concat size rest axis=0; flat = Reshape x target; y = Slice x start end end";
    assert_eq!(fact(&graph(lines), "y"), "f32[3, min(past, 1)]");
}

#[test]
fn a_branch_gives_what_both_sides_share_and_teaches_nothing() {
    let mut builder = build("in x: n,4; in c; first = 0; start = [0]; end = [1]");
    builder
        .node("If")
        .input("c")
        .output("y")
        .attribute("then_branch", subgraph("row = Gather x first; t = Concat x x axis=0; out t"))
        .attribute("else_branch", subgraph("e = Relu x; out e"));
    builder.node("Slice").input("x").input("start").input("end").output("z");
    let graph = builder.finish().unwrap();
    assert_eq!([fact(&graph, "y"), fact(&graph, "z")], ["f32[?1, 4]", "f32[min(n, 1), 4]"]);

    let (inference, node) = (infer(&graph), graph.node(0));
    let inner = &node.attribute("then_branch").unwrap().graphs()[0];
    assert_eq!(shown(inner, inference.subgraph(node, "then_branch").unwrap(), "t"), "f32[2*n, 4]");
}

#[test]
fn a_branch_that_may_not_run_need_not_suit_the_given_sizes() {
    let mut builder = build("in x: n,4; in c; third = [2]");
    builder
        .node("If")
        .input("c")
        .output("y")
        .attribute("then_branch", subgraph("t = Gather x third; out t"))
        .attribute("else_branch", subgraph("e = Relu x; out e"));
    let graph = builder.finish().unwrap();
    assert_eq!(Options::new().dim("n", 1).infer(&graph).unwrap().errors(), []);
}

#[test]
fn the_nodes_after_a_tensorflow_switch_teach_nothing() {
    let lines = "in x: n; in c; zero = [0]; one = [1]; two = [2]; guarded = Switch x c; third = Gather guarded two; y = StridedSlice x zero two one";
    let graph = build_in(Dialect::TensorFlow, lines).finish().unwrap();
    assert_eq!(fact(&graph, "y"), "f32[min(n, 2)]");
    assert_eq!(Options::new().dim("n", 1).infer(&graph).unwrap().errors(), []);
}

#[test]
fn a_loop_works_out_steady_growth_and_forgets_other_changes() {
    let mut builder = build("in x: n,4; count = Size x");
    let body = subgraph(
        "in i; in go; in a; in b; grown = Concat a x axis=0; out go; out grown; out a; out x",
    );
    builder
        .node("Loop")
        .input("count")
        .input("")
        .input("x")
        .input("x")
        .output("a1")
        .output("b1")
        .output("all")
        .attribute("body", body);
    let graph = builder.finish().unwrap();
    assert_eq!(
        ["a1", "b1", "all"].map(|name| fact(&graph, name)),
        ["f32[4*n*n + n, 4]", "f32[?1, 4]", "f32[4*n, n, 4]"]
    );
}

#[test]
fn a_loop_can_collect_a_sequence() {
    let mut builder = build(
        "in x: n; count = Size x; none = SequenceEmpty; y = ConcatFromSequence all axis=0 new_axis=1",
    );
    let body = subgraph("in i; in go; in some; more = SequenceInsert some x; out go; out more");
    builder
        .node("Loop")
        .input("count")
        .input("")
        .input("none")
        .output("all")
        .attribute("body", body);
    assert_eq!(fact(&builder.finish().unwrap(), "y"), "f32[n, n]");
}

#[test]
fn items_of_a_sequence_do_not_share_their_unknowns() {
    let graph = graph(
        "in a: n; in b: m; in i; s = SequenceConstruct a b; one = 1; x = SequenceAt s one; y = SequenceAt s i; z = SequenceAt s i",
    );
    assert_eq!(fact(&graph, "x"), "f32[m]");
    assert_ne!(fact(&graph, "y"), fact(&graph, "z"));
}

#[test]
fn functions_take_attributes_from_the_caller_or_their_defaults() {
    let mut builder = build("in x: n,4; y = Twice x along=0; z = Twice x");
    builder.function(function("Twice", "in a; b = Concat a a axis=along; out b"));
    let graph = builder.finish().unwrap();
    assert_eq!([fact(&graph, "y"), fact(&graph, "z")], ["f32[2*n, 4]", "f32[n, 8]"]);
}

#[test]
fn runaway_functions_are_refused() {
    let first_fault = |count: usize, body: fn(usize) -> String| {
        let mut builder = build("in x: n; y = F0 x");
        (0..count)
            .for_each(|level| builder.function(function(&format!("F{level}"), &body(level + 1))));
        infer(&builder.finish().unwrap()).errors()[0].fault.to_string()
    };
    assert!(first_fault(1, |_| "in a; b = F0 a; out b".into()).contains("calls itself"));
    assert!(first_fault(500, |next| format!("in a; b = F{next} a; out b")).contains("nested"));
    assert!(
        first_fault(40, |next| format!("in a; b = F{next} a; c = F{next} b; out c"))
            .contains("too many")
    );
}

#[test]
fn an_unknown_operator_gives_what_is_declared() {
    let mut builder = build("in x: n; y = Mystery x; z = Mystery x; w = Relu y");
    builder.declare("y", declared("n,7"));
    let graph = builder.finish().unwrap();
    assert_eq!([fact(&graph, "w"), fact(&graph, "z")], ["f32[n, 7]", "?[...]"]);
    assert_eq!(
        graph.nodes().map(|node| infer(&graph).lost_track_at(node)).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn a_default_that_can_be_replaced_is_not_folded() {
    for (replaceable, expected) in [(false, "f32[2, 3]"), (true, "f32[...]")] {
        let mut builder = build("in x: 6; in target; target = [2,3]; y = Reshape x target");
        builder.defaults_are_replaceable(replaceable);
        assert_eq!(fact(&builder.finish().unwrap(), "y"), expected);
    }
}

#[test]
fn a_contradiction_is_named_and_inference_goes_on() {
    let graph = graph("in a: n,3; in b: 4,5; y = MatMul a b; z = Relu b");
    let inference = infer(&graph);
    let expected = r#"node "MatMul_0" (MatMul) with inputs [n, 3], [4, 5]: Dimensions must be equal, but are 3 and 4"#;
    assert_eq!(inference.errors().iter().map(ToString::to_string).collect::<Vec<_>>(), [expected]);
    assert_eq!(shown(&graph, &inference, "z"), "f32[4, 5]");
}

#[test]
fn bad_wiring_is_an_error() {
    let faults = |lines| {
        infer(&graph(lines)).errors().iter().map(|error| error.fault.clone()).collect::<Vec<_>>()
    };
    assert_eq!(faults("a = Relu b; b = Relu a"), [Fault::Cycle("a".into())]);
    assert_eq!(faults("a = Relu a"), [Fault::Cycle("a".into())]);
    assert_eq!(faults("a = Relu ghost"), [Fault::Undefined("ghost".into())]);
    assert_eq!(faults("out ghost"), [Fault::Undefined("ghost".into())]);
    assert_eq!(faults("in x; a = Relu x; a = Neg x").len(), 1);
}

#[test]
fn a_long_chain_listed_backwards_needs_no_stack() {
    let mut builder = build("in v0: n");
    for index in (0..100_000).rev() {
        builder.node("Relu").input(format!("v{index}")).output(format!("v{}", index + 1));
    }
    assert_eq!(fact(&builder.finish().unwrap(), "v100000"), "f32[n]");
}

#[test]
fn options_fix_sizes() {
    let graph = graph(
        "in ids: batch,seq; in cache: batch,past; in mask: past + seq,past + 1; y = Concat cache ids axis=1",
    );
    let inference =
        Options::new().input("ids", [2.into(), 5.into()]).dim("past", 7).infer(&graph).unwrap();
    assert_eq!(shown(&graph, &inference, "y"), "f32[2, 12]");
    assert_eq!(shown(&graph, &inference, "mask"), "f32[12, past + 1]");
    let refusal = |options: Options| options.infer(&graph).unwrap_err();
    assert!(matches!(refusal(Options::new().dim("bach", 1)), OptionError::NoSuchDim { .. }));
    assert!(matches!(
        refusal(Options::new().input("id", [1.into()])),
        OptionError::NoSuchInput { .. }
    ));
    assert!(matches!(
        refusal(Options::new().dim("seq", 1).dim("seq", 2)),
        OptionError::Conflict { .. }
    ));
}

#[test]
fn tensorflow_nodes_get_their_true_outputs() {
    let mut builder = GraphBuilder::new(Dialect::TensorFlow, [].into());
    builder
        .node("Placeholder")
        .name("x")
        .output("x:0")
        .attribute("shape", Attribute::Type(Box::new(declared("2,3"))));
    builder
        .node("Unpack")
        .name("rows")
        .input("x:0")
        .output("rows:0")
        .attribute("num", Attribute::Int(2));
    builder.node("NoOp").name("done").output("done:0");
    builder.node("Merge").name("head").input("x:0").input("next:0").output("head:0");
    builder.node("NextIteration").name("next").input("head:0").output("next:0");
    let graph = builder.finish().unwrap();
    let inference = infer(&graph);
    assert_eq!(inference.errors(), []);
    let values: Vec<_> =
        inference.values(&graph).map(|(name, fact)| format!("{name} {}", fact.shape())).collect();
    assert_eq!(
        values,
        ["x:0 [2, 3]", "rows:0 [3]", "rows:1 [3]", "head:0 ?", "head:1 []", "next:0 ?"]
    );
}
