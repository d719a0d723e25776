//! `tensorhold convert`.

use tensorhold::DType;
use tensorhold_onnx_proto::{GraphProto, NodeProto};

use crate::support::{Desk, assert_has, floats, names, nemo_fixture, raw};

#[test]
fn every_kind_of_output_has_the_same_values_and_always_the_same_bytes() {
    let desk = Desk::new();
    let expected = desk.open("digits.onnx").to_f32_tensors().unwrap();
    for out in ["a.safetensors", "a.npz", "deep/folder/", "shards/ --max-shard-size 2KB"] {
        desk.ok(&format!("convert digits.onnx {out}"));
        assert!(
            desk.open(out.split(' ').next().unwrap()).to_f32_tensors().unwrap() == expected,
            "{out}"
        );
    }
    for extension in ["safetensors", "npz"] {
        desk.ok(&format!("convert digits.onnx b.{extension} --no-mmap --threads 1"));
        assert_eq!(desk.read(&format!("a.{extension}")), desk.read(&format!("b.{extension}")));
    }
    let (_, header) = safetensors::SafeTensors::read_metadata(&desk.read("a.safetensors")).unwrap();
    assert_eq!(header.metadata().as_ref().unwrap()["producer_name"], "pytorch");
}

#[test]
fn dtype_changes_floats_only_and_never_makes_an_infinity() {
    let desk = Desk::new();
    desk.write_onnx(
        "model",
        vec![floats("w", &[2], &[1e5, f32::INFINITY]), raw("ids", 3, &[1], vec![7])],
    );
    desk.fails("convert model out.safetensors --dtype f16", 1, &["\"w\"", "--saturate"]);
    desk.fails("convert model out/ --dtype f16", 1, &["\"w\""]);
    assert_eq!(desk.list(""), ["digits.onnx", "model"]);

    desk.ok("convert model out.safetensors --dtype f16 --saturate");
    let out = desk.open("out.safetensors");
    assert_eq!(out.tensor("w").unwrap().to_f32().unwrap(), [65504.0, f32::INFINITY]);
    assert_eq!(["w", "ids"].map(|name| out.tensor(name).unwrap().dtype()), [DType::F16, DType::I8]);
}

#[test]
fn a_tensor_that_cannot_be_written_is_refused_with_the_way_past_it() {
    let desk = Desk::new();
    let tensors = vec![
        floats("w", &[], &[1.0]),
        raw("q[0]", 22, &[2], vec![0]),
        raw("future", 213, &[], vec![]),
    ];
    desk.write_onnx("model", tensors);
    desk.fails("convert model out.safetensors", 1, &["\"future\"", "213", "--exclude 'future'"]);
    desk.fails(
        "convert model out.safetensors --exclude future",
        1,
        &["\"q[0]\"", "i4", "--exclude"],
    );
    desk.ok("convert model out.safetensors --exclude future --exclude q[0]");
    assert_eq!(names(&desk.open("out.safetensors")), ["w"]);

    desk.write_onnx("quote", vec![raw("x'; ls '", 213, &[], vec![])]);
    desk.fails("convert quote out.npz", 1, &[r"--exclude 'x'\''; ls '\''' "]);
}

#[test]
fn nothing_is_replaced_without_force_and_the_input_never() {
    let desk = Desk::new();
    desk.write("out.safetensors", "precious");
    desk.fails("convert digits.onnx out.safetensors", 1, &["out.safetensors", "--force"]);
    desk.fails(
        "convert digits.onnx out.safetensors --force --only nothing",
        1,
        &["no tensor matches"],
    );
    assert_eq!(desk.read("out.safetensors"), b"precious");
    desk.ok("convert digits.onnx out.safetensors --force");
    desk.fails("convert out.safetensors ./out.safetensors --force", 1, &["own input"]);
    desk.fails("convert digits.onnx no/such.npz --dry-run", 1, &["no: "]);
    desk.fails("convert digits.onnx out.bin", 2, &[".safetensors"]);
    assert_eq!(desk.list(""), ["digits.onnx", "out.safetensors"]);
}

#[cfg(unix)]
#[test]
fn output_has_the_usual_mode_or_that_of_the_file_it_replaces() {
    use std::fs::{Permissions, metadata, set_permissions};
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    let mode = |name| metadata(desk.path(name)).unwrap().permissions().mode() & 0o777;
    desk.write("usual/file", "");
    desk.ok("convert digits.onnx out/");
    assert_eq!((mode("out"), mode("out/model.safetensors")), (mode("usual"), mode("usual/file")));
    set_permissions(desk.path("out/model.safetensors"), Permissions::from_mode(0o600)).unwrap();
    desk.ok("convert digits.onnx out/ --force");
    assert_eq!(mode("out/model.safetensors"), 0o600);
}

#[test]
fn a_folder_keeps_its_assets_and_other_files_and_loses_stale_shards() {
    let desk = Desk::new();
    desk.ok("convert digits.onnx hub/");
    desk.write("hub/config.json", "{}");
    desk.write("out/notes.txt", "mine");
    desk.ok("convert hub out --max-shard-size 10KB");
    assert_has(
        &desk.list("out").join(" "),
        &["config.json model-00001-of-", "model.safetensors.index.json notes.txt"],
    );
    desk.fails("convert out out --force", 1, &["own input"]);
    desk.fails("extract hub head.bias --raw -o hub/config.json --force", 1, &["own input"]);
    desk.fails("convert digits.onnx out", 1, &["--force"]);
    desk.ok("convert hub out --force");
    assert_eq!(desk.list("out"), ["config.json", "model.safetensors", "notes.txt"]);
}

#[test]
fn names_are_cut_to_a_root_and_renamed_but_never_merged() {
    let desk = Desk::new();
    desk.write_onnx(
        "model",
        ["net.layer.0", "net.layer.1", "network.x"].map(|name| floats(name, &[], &[0.0])).to_vec(),
    );
    let arguments = r"convert model out.npz --root net --rename layer\.(\d)=block${1}.w";
    assert_has(
        &desk.ok(&format!("{arguments} --dry-run")),
        &["block1.w", "from net.layer.1", "would write 2 tensors"],
    );
    assert_eq!(desk.list(""), ["digits.onnx", "model"]);
    desk.ok(arguments);
    assert_eq!(names(&desk.open("out.npz")), ["block0.w", "block1.w"]);
    desk.fails(r"convert model b.npz --rename \.\d=", 1, &["\"net.layer.0\" and \"net.layer.1\""]);
    desk.fails("convert model b.npz --root nett", 1, &["did you mean \"net\""]);
}

#[test]
fn a_linear_weight_gets_back_its_name_and_layout() {
    let desk = Desk::new();
    assert_has(
        &desk.run("convert digits.onnx out.npz --restore-names").stderr,
        &["restored 1,", "kept 0 "],
    );
    let (export, out) = (desk.open("digits.onnx"), desk.open("out.npz"));
    let modules = ["conv", "head", "mix", "norm"]
        .map(|module| [format!("{module}.bias"), format!("{module}.weight")]);
    assert_eq!(names(&out), modules.concat());
    let (_, stored) = export.tensors().find(|(name, _)| name.starts_with("onnx::MatMul")).unwrap();
    assert_eq!(
        out.tensor("mix.weight").unwrap().to_f32().unwrap(),
        stored.permute(&[1, 0]).unwrap().to_f32().unwrap()
    );
}

#[test]
fn a_name_that_the_graph_does_not_prove_is_kept() {
    let node = |name: &str, input: [&str; 2], output: &str| NodeProto {
        name: Some(name.into()),
        op_type: name.rsplit('/').next().map(String::from),
        input: input.map(String::from).to_vec(),
        output: vec![output.into()],
        ..Default::default()
    };
    let linear = |scope: &str, bias: &str| {
        vec![
            node(&format!("{scope}/MatMul"), ["x", "onnx::MatMul_1"], "p"),
            node(&format!("{scope}/Add"), [bias, "p"], "y"),
        ]
    };
    let cases = [
        (linear("/fc", "fc.bias"), "fc.weight"),
        (linear("/fc/decoder", "fc.bias"), "onnx::MatMul_1"),
        (linear("/fc", "residual"), "onnx::MatMul_1"),
        (
            [linear("/fc", "fc.bias"), vec![node("/fc/Mul", ["y", "y"], "z")]].concat(),
            "onnx::MatMul_1",
        ),
        (
            [linear("/fc", "fc.bias"), vec![node("/other/Mul", ["y", "onnx::MatMul_1"], "z")]]
                .concat(),
            "onnx::MatMul_1",
        ),
    ];
    let desk = Desk::new();
    for (node, expected) in cases {
        let initializer = vec![
            floats("onnx::MatMul_1", &[1, 2], &[1.0, 2.0]),
            floats("fc.bias", &[2], &[0.0; 2]),
        ];
        desk.write_graph("model", GraphProto { node, initializer, ..Default::default() });
        desk.ok("convert model out.npz --restore-names --force");
        assert_eq!(names(&desk.open("out.npz")), ["fc.bias", expected]);
    }
}

#[test]
fn a_converted_nemo_model_opens_again() {
    let desk = Desk::new();
    for name in ["speech", "ranks", "nemo2"] {
        desk.write(name, nemo_fixture(name));
        desk.ok(&format!("convert {name} {name}-out/"));
        let [before, after] =
            [name, &format!("{name}-out")].map(|it| desk.open(it).to_f32_tensors().unwrap());
        assert!(before == after, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn an_asset_that_cannot_be_read_stops_even_a_dry_run() {
    let desk = Desk::new();
    desk.ok("convert digits.onnx in/");
    std::os::unix::fs::symlink("gone", desk.path("in/vocab.txt")).unwrap();
    desk.fails("convert in out/ --dry-run", 1, &["vocab.txt"]);
}

#[test]
fn a_llama_gguf_gets_its_names_and_its_order_of_rows_back() {
    let desk = Desk::new();
    desk.write("llama.gguf", include_bytes!("../crates/gguf/tests/fixtures/llama.gguf"));
    let run = desk.run("convert llama.gguf out.npz --restore-names --dtype f32");
    assert!(run.stderr.contains("restored 6, and kept 1 "), "{}", run.stderr);
    let out = desk.open("out.npz");
    for (letter, rows) in [('q', 12), ('k', 6), ('v', 6)] {
        for (part, width) in [("weight", 32), ("bias", 1)] {
            let name = format!("model.layers.0.self_attn.{letter}_proj.{part}");
            let expected: Vec<_> = (0..rows * width).map(|at| (at / width * 127) as f32).collect();
            assert_eq!(out.tensor(&name).unwrap().to_f32().unwrap(), expected, "{name}");
        }
    }
}
