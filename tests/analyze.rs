//! `tensorhold stats`, `diff` and `check`.

use serde_json::json;
use tensorhold_onnx_proto::{GraphProto, NodeProto, StringStringEntryProto, TensorProto};

use crate::support::{Desk, assert_has, floats, raw};

fn words() -> TensorProto {
    TensorProto { raw_data: None, string_data: vec!["a".into()], ..raw("words", 8, &[1], vec![]) }
}

#[test]
fn stats_are_valid_json_even_with_no_finite_value() {
    let desk = Desk::new();
    desk.write_onnx(
        "model",
        vec![
            floats("w", &[3], &[0.0, 4.0, f32::INFINITY]),
            floats("nan", &[], &[f32::NAN]),
            words(),
        ],
    );
    let expected = json!([
        {"name": "w", "min": 0.0, "max": 4.0, "mean": 2.0, "std": 2.0, "zeros": 1, "nans": 0, "infs": 1},
        {"name": "nan", "min": null, "max": null, "mean": null, "std": null, "zeros": 0, "nans": 1, "infs": 0},
    ]);
    assert_eq!(desk.json("stats model --json")["tensors"], expected);
    assert_has(&desk.run("stats model").stderr, &["\"words\"", "strings"]);
    assert_has(&desk.ok("stats model --histogram w"), &["3.750  to", "█"]);
    desk.fails("stats model --only words", 1, &["strings"]);
    desk.fails("stats model --only none", 1, &["no tensor matches"]);
}

#[test]
fn column_sums_are_wide_unless_a_device_is_asked_for() {
    let desk = Desk::new();
    desk.write("input.bin", [100, 1, 7, 100, 2, 7, 9, 9, 9]);
    let sums = "stats input.bin --dtype i8 --shape 3x3 --column-sums tensor";
    assert_eq!(desk.json(&format!("{sums} --valid 2x2 --json")), json!({"column_sums": [200, 3]}));
    assert_eq!(
        desk.ok(&format!("{sums} --valid 2x2 --device binary -o golden.bin")),
        "-56\n3\n0\n"
    );
    assert_eq!(desk.read("golden.bin"), [200, 3, 0]);
    desk.fails(&format!("{sums} --valid 4x2"), 1, &["4x2 is larger"]);
    desk.fails("stats input.bin", 1, &["--dtype reads it as a bare array"]);
    desk.fails("stats input.bin --dtype f16", 1, &["input.bin", "needs 10 bytes, found 9"]);
}

#[test]
fn diff_exits_0_only_where_everything_has_a_partner_that_agrees() {
    let desk = Desk::new();
    desk.ok("convert digits.onnx half.npz --restore-names --dtype f16");
    let close = "diff digits.onnx half.npz --exclude /* --atol 1e-4 --rtol 1e-3";
    assert_has(&desk.ok(close), &["same: 8 pairs (1 renamed, 1 transposed)"]);
    let report = desk.json(&format!("{close} --json"));
    let renamed =
        report["pairs"].as_array().unwrap().iter().find(|pair| pair["b"] == "mix.weight").unwrap();
    assert_eq!((&renamed["transposed"], &renamed["mismatches"]), (&json!(true), &json!(0)));

    let exact = desk.run("diff digits.onnx half.npz");
    assert_eq!(exact.status, Some(1));
    assert_has(
        &String::from_utf8(exact.stdout).unwrap(),
        &["head.bias: 10 of 10 differ", "at [0]: ", "only in digits.onnx: /Constant"],
    );
    desk.fails("diff digits.onnx absent", 2, &["absent"]);
    desk.fails("diff digits.onnx half.npz --only none", 2, &["no tensor"]);
    desk.write("empty", b"\x02\0\0\0\0\0\0\0{}");
    desk.fails("diff empty empty", 2, &["neither model has any tensor"]);
    desk.write_onnx("future", vec![raw("w", 213, &[], vec![])]);
    desk.fails("diff future future", 2, &["213"]);
}

#[test]
fn golden_files_are_compared_by_their_rule() {
    let desk = Desk::new();
    for (name, last) in [("golden.bin", 2.0), ("output.bin", 2.001), ("broken.bin", f32::NAN)] {
        desk.write(name, [1.0_f32, last].map(f32::to_le_bytes).concat());
    }
    assert_has(
        &desk.ok("diff golden.bin output.bin --dtype f32 --eps 0.001"),
        &["err count: 0, err threshold: 0"],
    );
    assert_eq!(desk.run("diff golden.bin output.bin --dtype f32").status, Some(1));
    assert_eq!(
        desk.run("diff golden.bin broken.bin --dtype f32 --eps 0.001 --max-errors 5").status,
        Some(1)
    );
    desk.fails("diff golden.bin output.bin --dtype f32 --shape 3", 2, &["needs 12 bytes, found 8"]);
}

#[test]
fn check_reports_every_fault_and_only_warns_of_what_may_be_meant() {
    let desk = Desk::new();
    assert_has(&desk.ok("check digits.onnx"), &["0 faults"]);
    let odd =
        vec![floats("mask", &[1], &[f32::NEG_INFINITY]), floats("zero", &[2], &[0.0; 2]), words()];
    desk.write_onnx("odd", odd);
    assert_eq!(desk.json("check odd --json")["warnings"].as_array().unwrap().len(), 2);

    let entry = |key: &str, value: &str| StringStringEntryProto {
        key: Some(key.into()),
        value: Some(value.into()),
    };
    let external_data = vec![entry("location", "data"), entry("checksum", &"0".repeat(40))];
    let summed =
        TensorProto { data_location: Some(1), external_data, ..raw("summed", 2, &[4], vec![]) };
    let initializer = vec![
        floats("nan", &[2], &[f32::NAN, 1.0]),
        floats("short", &[2], &[0.0]),
        floats("three", &[3], &[1.0; 3]),
        summed,
    ];
    let (input, output) = (vec!["nan".into(), "three".into()], vec!["sum".into()]);
    let node = vec![NodeProto { op_type: Some("Add".into()), input, output, ..Default::default() }];
    desk.write_graph("faulty", GraphProto { node, initializer, ..Default::default() });
    desk.write("data", "data");
    let run = desk.run("check faulty");
    assert_eq!(run.status, Some(1));
    assert_has(
        &String::from_utf8(run.stdout).unwrap(),
        &["\"nan\": NaN in 1", "\"short\"", "checksum", "Add", "4 faults"],
    );
}

#[test]
fn a_flipped_bit_in_an_npz_is_never_read() {
    let desk = Desk::new();
    desk.write_onnx("model", vec![raw("w", 2, &[6], b"marker".to_vec())]);
    desk.ok("convert model out.npz");
    let mut file = desk.read("out.npz");
    let at = file.windows(6).position(|bytes| bytes == b"marker").unwrap();
    file[at] ^= 1;
    desk.write("out.npz", file);
    desk.fails("extract out.npz w --raw", 1, &["\"w\"", "checksum"]);
}

#[test]
fn check_goes_on_past_an_absent_shard() {
    let desk = Desk::new();
    desk.write_onnx("model", ["a", "b", "c"].map(|name| floats(name, &[], &[f32::NAN])).to_vec());
    desk.ok("convert model out/ --max-shard-size 4");
    for shard in [1, 2] {
        std::fs::remove_file(desk.path(&format!("out/model-0000{shard}-of-00003.safetensors")))
            .unwrap();
    }
    let report = String::from_utf8(desk.run("check out").stdout).unwrap();
    assert_has(&report, &["00001-of-00003", "00002-of-00003", "\"c\": NaN", "3 faults"]);
    desk.fails("inspect out", 1, &["00001-of-00003"]);
}
