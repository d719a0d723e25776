//! `tensorhold shapes`, as a user runs it.

use std::process::Command;

use serde_json::{Value, json};

/// The exit status, standard output and standard error.
fn shapes(arguments: &[&str]) -> (i32, String, String) {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/digits.onnx");
    let output = Command::new(env!("CARGO_BIN_EXE_tensorhold"))
        .args(["shapes", model])
        .args(arguments)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn value(report: &str, name: &str) -> Value {
    serde_json::from_str::<Value>(report).unwrap()["values"][name].clone()
}

#[test]
fn prints_a_table_and_a_total() {
    let (status, out, _) = shapes(&[]);
    assert_eq!(status, 0);
    assert!(
        out.starts_with(
            "Inputs\n  image  f32[batch, 1, 8, 8]\n\nOutputs\n  logits  f32[batch, 10]\n"
        ),
        "{out}"
    );
    assert!(out.ends_with("Resolved 18 of 18 computed values\n"), "{out}");
    assert!(shapes(&["--input", "image=?x1x8x8"]).1.contains("logits  f32[?1, 10]"));
}

#[test]
fn options_set_the_sizes_in_json() {
    for (arguments, batch) in [
        (&["--json"][..], json!("batch")),
        (&["--json", "--dim", "batch=3"], json!(3)),
        (&["--json", "--input", "image=5x1x8x8"], json!(5)),
        (&["--json", "--input", "image=2*boxes,1,8,8"], json!("2*boxes")),
    ] {
        assert_eq!(
            value(&shapes(arguments).1, "logits"),
            json!({"dtype": "f32", "shape": [batch, 10]})
        );
    }
}

#[test]
fn a_contradiction_fails_and_still_reports_the_rest() {
    let (status, out, errors) = shapes(&["--json", "--input", "image=1x1x12x12"]);
    assert_eq!(status, 1);
    assert!(errors.contains("(Gemm) with inputs [1, 864], [10, 384], [10]"), "{errors}");
    assert_eq!(value(&out, "/MaxPool_output_0")["shape"], json!([1, 16, 6, 6]));
}

#[test]
fn a_size_for_nothing_is_wrong_usage() {
    for arguments in [
        ["--dim", "bach=1"],
        ["--dim", "batch=-1"],
        ["--input", "picture=1"],
        ["--input", "image=1x-2"],
    ] {
        assert_eq!(shapes(&arguments).0, 2, "{arguments:?}");
    }
}
