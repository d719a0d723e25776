//! What the pictures of small graphs show.

use tensorhold_model::{
    Attribute, Dialect, Dim, Format, Function, GraphBuilder, Model, ModelBuilder, Type,
};
use tensorhold_render::{Diagram, View};
use tensorhold_tensor::{DType, Tensor};

fn start() -> GraphBuilder {
    GraphBuilder::new(Dialect::Onnx, [(String::new(), 17)].into())
}

/// A model whose graph has the input `v0`, and whatever `fill` adds.
fn model(fill: impl Fn(&mut GraphBuilder) + Send + Sync + 'static) -> Model {
    let mut model = ModelBuilder::in_memory(Format::Onnx);
    model.graph(move |_| {
        let mut graph = start();
        graph.input("v0");
        let shape = Some(vec![Some(Dim::symbol("batch")), Some(4.into())]);
        graph.declare("v0", Type::Tensor { dtype: Some(DType::F32), shape });
        fill(&mut graph);
        graph.finish()
    });
    model.finish()
}

fn square() -> Tensor {
    Tensor::from_vec(&[4, 4], vec![0.0_f32; 16]).unwrap()
}

/// Residual layers with shape arithmetic, whose nodes `name` names from their layer and their path in it.
fn layers(count: usize, name: fn(usize, &str) -> String) -> Model {
    model(move |graph| {
        for layer in 0..count {
            let (input, output) = (format!("v{layer}"), format!("v{}", layer + 1));
            let [weight, a, b, c, d] = ["w", "a", "b", "c", "d"].map(|it| format!("{it}{layer}"));
            graph.initializer(&weight, square());
            graph
                .node("MatMul")
                .name(name(layer, "fc/MatMul"))
                .input(&input)
                .input(weight)
                .output(&a);
            graph.node("Shape").name(name(layer, "Shape")).input(&input).output(&b);
            graph.node("Reshape").name(name(layer, "Reshape")).input(a).input(b).output(&c);
            graph.node("Relu").name(name(layer, "Relu")).input(c).output(&d);
            graph.node("Add").name(name(layer, "Add")).input(d).input(input).output(output);
        }
        graph.output(format!("v{count}"));
    })
}

fn scoped(layer: usize, path: &str) -> String {
    format!("/encoder/layer.{layer}/{path}")
}

fn svg(model: &Model, view: View) -> String {
    let mut svg = Vec::new();
    Diagram::new(model, &view).unwrap().write_svg(&mut svg).unwrap();
    String::from_utf8(svg).unwrap()
}

/// How many times the picture shows exactly this text.
fn count(svg: &str, text: &str) -> usize {
    svg.matches(&format!(">{text}</text>")).count()
}

/// A graph of pseudo-random shape, with cycles and tangled scopes if it `is_wild`.
fn tangle(seed: u64, size: u64, is_wild: bool) -> Model {
    model(move |graph| {
        let mut state = seed;
        let mut below = |bound: u64| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) % bound
        };
        for index in 1..=size {
            let scope = if is_wild { below(4) } else { index / 20 };
            let mut node = graph.node(["Add", "Conv", "Relu"][below(3) as usize]);
            node.name(format!("/m{scope}/n{}/{index}", index / 5)).output(format!("v{index}"));
            for _ in 0..=below(2) {
                let from = if is_wild && below(9) == 0 {
                    below(size)
                } else {
                    index.saturating_sub(1 + below(8))
                };
                node.input(format!("v{from}"));
            }
        }
        graph.output(format!("v{size}"));
    })
}

#[test]
fn branches_side_by_side_are_no_layers_but_what_follows_them_is() {
    let wide = model(|graph| {
        for index in 0..2000 {
            graph.node("Relu").input("v0").output(format!("b{index}"));
        }
        let mut sum = graph.node("Sum");
        (0..2000).for_each(|index| _ = sum.input(format!("b{index}")));
        sum.output("s0");
        for index in 0..50 {
            graph.node("Tanh").input(format!("s{index}")).output(format!("s{}", index + 1));
        }
        graph.output("s50");
    });
    let picture = svg(&wide, View::new().depth(9));
    assert_eq!(["Relu", "Tanh", "×50"].map(|it| count(&picture, it)), [2000, 1, 1]);
}

#[test]
fn identical_layers_show_once_with_their_count() {
    let unnamed = |_, _: &str| String::new();
    for picture in [svg(&layers(6, scoped), View::new()), svg(&layers(6, unnamed), View::new())] {
        let shown = ["×6", "MatMul", "weight: f32[4, 4]", "Shape"].map(|it| count(&picture, it));
        assert_eq!(shown, [1, 1, 1, 0], "{picture}");
        assert_eq!(count(&picture, "4 operators · 16 parameters each"), 1);
        assert_eq!(count(&picture, "f32[batch, 4]"), 5);
    }
}

#[test]
fn a_module_that_is_called_again_and_again_is_a_repeat_too() {
    let shared = |layer, path: &str| match path {
        "Add" => format!("/layer_{layer}/Add"),
        _ => format!("/layer/{}_{layer}/{path}", &path[..2]),
    };
    assert_eq!(count(&svg(&layers(5, shared), View::new()), "×5"), 1);
}

#[test]
fn branches_side_by_side_and_unlike_layers_are_no_repeat() {
    let chain = |input: fn(i64) -> i64, axis: fn(i64) -> i64| {
        let model = model(move |graph| {
            for index in 0..8 {
                let mut node = graph.node("Softmax");
                node.input(format!("v{}", input(index))).output(format!("v{}", index + 1));
                node.attribute("axis", Attribute::Int(axis(index)));
            }
        });
        count(&svg(&model, View::new()), "Softmax")
    };
    assert_eq!([chain(|it| it, |_| 0), chain(|_| 0, |_| 0), chain(|it| it, |it| it)], [1, 8, 8]);
}

#[test]
fn depth_focus_and_unfolding_open_the_picture() {
    let model = layers(6, scoped);
    let counts = |view| {
        let picture = svg(&model, view);
        ["encoder/layer.0–5", "encoder/layer.3", "MatMul", "Add", "Shape"]
            .map(|it| count(&picture, it))
    };
    assert_eq!(counts(View::new().depth(0)), [1, 0, 0, 0, 0]);
    assert_eq!(counts(View::new().depth(1)), [1, 0, 1, 1, 0]);
    // The neighbours are the Add before, and the MatMul and the Add after.
    assert_eq!(counts(View::new().focus("layer.3")), [0, 1, 2, 3, 0]);
    assert_eq!(counts(View::new().focus("/encoder/layer.3/Shape"))[4], 1);
    assert_eq!(counts(View::new().unfolded()), [0, 0, 6, 6, 6]);
    let error = Diagram::new(&model, &View::new().focus("encoder/layr.3")).err().unwrap();
    assert!(error.to_string().contains(r#"did you mean "encoder/layer.3""#), "{error}");
}

#[test]
fn no_boxes_overlap_in_any_view_of_any_graph() {
    for seed in 0..24 {
        let model = tangle(seed, 90, seed % 2 == 0);
        for view in
            [View::new(), View::new().depth(9), View::new().unfolded(), View::new().focus("m1")]
        {
            let picture = svg(&model, view);
            // Each box is a group, and the last rectangle in that is its face.
            let place = |group: &str| {
                let rect = group
                    .split("</g>")
                    .next()?
                    .lines()
                    .rfind(|it| it.starts_with("<rect") && !it.contains("badge"))?;
                let numbers: Vec<i64> = rect.split('"').filter_map(|it| it.parse().ok()).collect();
                Some((
                    [numbers[0], numbers[1]],
                    [numbers[0] + numbers[2], numbers[1] + numbers[3]],
                    rect.contains("class"),
                ))
            };
            let places: Vec<_> = picture.split("<title>").skip(1).filter_map(place).collect();
            assert!(places.len() > 5);
            for (index, &(start, end, is_frame)) in places.iter().enumerate() {
                for &(other_start, other_end, _) in &places[index + 1..] {
                    let are_apart = (0..2).any(|axis| {
                        end[axis] <= other_start[axis] || other_end[axis] <= start[axis]
                    });
                    let is_inside = (0..2)
                        .all(|axis| start[axis] < other_start[axis] && other_end[axis] < end[axis]);
                    assert!(are_apart || is_frame && is_inside, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_large_graph_without_structure_still_fits_a_few_screens() {
    let picture = svg(&tangle(1, 5000, false), View::new());
    let height: u32 = picture.split('"').nth(5).unwrap().parse().unwrap();
    assert!(height < 5000, "{height}");
}

#[test]
fn subgraphs_and_functions_are_drawn_in_place_and_endless_calls_end() {
    let model = model(|graph| {
        let mut branch = start();
        branch.node("Tanh").input("v0").output("t");
        branch.output("t");
        let branch = Attribute::Graph(branch.finish().unwrap().into());
        graph.node("If").input("v0").output("v1").attribute("then_branch", branch);
        graph.node("Endless").input("v1").output("v2");
        graph.output("v2");

        let mut body = start();
        body.input("x");
        body.node("Sin").input("x").output("a");
        body.node("Endless").input("a").output("y");
        body.output("y");
        let (name, (domain, overload, defaults)) = ("Endless".into(), Default::default());
        graph.function(Function { name, domain, overload, defaults, body: body.finish().unwrap() });
    });
    let picture = svg(&model, View::new().depth(99));
    assert_eq!(["Tanh", "then_branch", "If"].map(|it| count(&picture, it)), [1; 3]);
    assert!(count(&picture, "Sin") > 1);
}

#[test]
fn tensors_without_a_graph_are_a_tree_of_modules() {
    let mut model = ModelBuilder::in_memory(Format::Safetensors);
    for name in
        (0..12).rev().flat_map(|layer| ["up", "down"].map(|it| format!("h.{layer}.{it}.weight")))
    {
        model.tensor(&name, Ok(square())).unwrap();
    }
    let picture = svg(&model.finish(), View::new());
    let shown = ["h.0–11", "×12", "32 parameters each", "up", "weight: f32[4, 4]"];
    assert_eq!(shown.map(|it| count(&picture, it)), [1, 1, 1, 1, 2], "{picture}");
    assert!(picture.contains("384 parameters"));
}
