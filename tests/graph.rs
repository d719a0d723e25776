//! `tensorhold graph`.

use tensorhold_onnx_proto::{AttributeProto, GraphProto, NodeProto};

use crate::support::{Desk, assert_has};

fn text(desk: &Desk, name: &str) -> String {
    String::from_utf8_lossy(&desk.read(name)).into()
}

#[test]
fn the_extension_chooses_the_format() {
    let desk = Desk::new();
    for name in ["a.svg", "a.DOT", "a.bgv"] {
        desk.ok(&format!("graph digits.onnx -o {name}"));
    }
    assert_has(&text(&desk, "a.svg"), &["<svg ", "bias: f32[10]", "</svg>"]);
    assert_has(&text(&desk, "a.DOT"), &["digraph ", "bias: f32[10]", " -> "]);
    assert_has(&text(&desk, "a.bgv"), &["BIGV\x07\0", "onnx.Gemm", "graph.Weight", "{p#label}"]);

    desk.fails("graph digits.onnx -o a.bgv --bgv-version 6.1", 1, &["already exists", "--force"]);
    desk.ok("graph digits.onnx -o a.bgv --bgv-version 6.1 --force");
    assert!(desk.read("a.bgv").starts_with(b"BIGV\x06\x01"));
}

#[test]
fn a_refusal_names_the_cause_and_leaves_no_file() {
    let desk = Desk::new();
    desk.ok("convert digits.onnx weights.npz");
    desk.fails("graph digits.onnx -o a.png", 2, &[".svg, .dot or .bgv"]);
    desk.fails("graph digits.onnx -o a.bgv --bgv-version 9.0", 2, &["unknown BGV version 9.0"]);
    desk.fails("graph digits.onnx -o a.bgv --depth 1", 2, &["whole graph"]);
    desk.fails("graph digits.onnx -o a.svg --focus nowhere", 1, &["digits.onnx", "\"nowhere\""]);
    desk.fails("graph weights.npz -o a.bgv", 1, &["weights.npz", "needs a graph"]);
    assert_eq!(desk.list(""), ["digits.onnx", "weights.npz"]);
}

#[test]
fn names_stay_text_and_a_cycle_is_drawn() {
    let (desk, name) = (Desk::new(), "<script>\"&%s{p#x}\\\n\0\u{ffff}");
    let node = NodeProto {
        name: Some(name.into()),
        op_type: Some(name.into()),
        input: vec![name.into()],
        output: vec![name.into()],
        attribute: vec![AttributeProto {
            name: Some(name.into()),
            i: Some(1),
            ..Default::default()
        }],
        ..Default::default()
    };
    desk.write_graph("odd.onnx", GraphProto { node: vec![node], ..Default::default() });
    for (file, shown) in [
        ("a.svg", r#">&lt;script&gt;"&amp;%s{p#x}\\n\u{0}�<"#),
        ("a.dot", r#""<script>\"&amp;%s{p#x}\\\\n\\u{0}�""#),
        ("a.bgv", r#"onnx.<script>"&%s{p#x}\\n\u{0}�"#),
    ] {
        desk.ok(&format!("graph odd.onnx -o {file}"));
        assert_has(&text(&desk, file), &[shown]);
    }
    assert!(!text(&desk, "a.svg").contains("<script"));
    assert_has(&text(&desk, "a.dot"), &["n0 -> n0"]);
}

#[test]
fn a_tensorflow_checkpoint_is_drawn_from_its_prefix_without_its_data() {
    let desk = Desk::new();
    desk.write(
        "model.ckpt.index",
        include_bytes!("../crates/tensorflow/tests/fixtures/session/model.ckpt.index"),
    );
    desk.write(
        "model.ckpt.meta",
        include_bytes!("../crates/tensorflow/tests/fixtures/session/model.ckpt.meta"),
    );
    desk.fails("inspect model.ckpt", 1, &["model.ckpt.data-00000-of-00001", "missing"]);
    for path in ["model.ckpt", "model.ckpt.meta"] {
        desk.ok(&format!("graph {path} -o a.svg --force"));
        assert_has(&text(&desk, "a.svg"), &[">MatMul<", "kernel: f32[4, 3]", ", 3]</text>"]);
    }
}
