//! Every way that ONNX stores a tensor, and every way that it can go wrong.

mod support;

use std::fs;

use support::*;
use tensorhold_model::{Attribute, Model};
use tensorhold_onnx_proto::{
    AttributeProto, FunctionProto, GraphProto, Message, NodeProto, SparseTensorProto, TensorProto,
};
use tensorhold_tensor::{DType, ErrorKind, Input, Options, Result};

fn names(model: &Model) -> Vec<&str> {
    model.tensors().map(|(name, _)| name).collect()
}

fn bytes_of(tensor: TensorProto) -> Result<Vec<u8>> {
    Ok(read(file_of(&[tensor.encode_to_vec()]))?.tensor("w")?.to_bytes()?.to_vec())
}

#[test]
fn typed_fields_give_canonical_bytes() {
    let ints = |data_type, count, int32_data: &[i32]| TensorProto {
        int32_data: int32_data.to_vec(),
        ..bare("w", data_type, &[count])
    };
    assert_eq!(bytes_of(ints(3, 2, &[-1, 5])).unwrap(), [0xff, 5], "int8");
    assert_eq!(
        bytes_of(ints(10, 2, &[0x3c00, -16384])).unwrap(),
        [0, 0x3c, 0, 0xc0],
        "f16 bit patterns"
    );
    assert_eq!(bytes_of(ints(22, 3, &[-15, 7])).unwrap(), [0xf1, 7], "a packed byte of int4");
    assert_eq!(
        bytes_of(ints(27, 5, &[1, 2, 3, 4, 63])).unwrap(),
        [0x81, 0x30, 0x10, 63],
        "an fp6 code"
    );
    assert_eq!(
        bytes_of(TensorProto { uint64_data: vec![u32::MAX.into()], ..bare("w", 12, &[]) }).unwrap(),
        [0xff; 4]
    );
    assert_eq!(
        bytes_of(TensorProto { float_data: vec![1.0, 2.0], ..bare("w", 14, &[1]) }).unwrap(),
        le(&[1.0, 2.0])
    );
    assert_eq!(
        bytes_of(TensorProto { string_data: vec!["a".into()], ..bare("w", 8, &[1]) }).unwrap(),
        *b"\x01\0\0\0\0\0\0\0a"
    );
}

#[test]
fn long_fields_are_read_by_range_however_they_are_written() {
    let values: Vec<i64> = (0..30_000).map(|index| (index - 100) * index).collect();
    let run = |values: &[i64]| {
        TensorProto { int64_data: values.to_vec(), ..Default::default() }.encode_to_vec()
    };
    let mut ints = [bare("ints", 7, &[30_000]).encode_to_vec(), run(&values[..9000])].concat();
    values[9000..20_000]
        .iter()
        .for_each(|value| prost::encoding::int64::encode(7, value, &mut ints));
    ints.extend(run(&values[20_000..]));
    let mut floats = bare("floats", 1, &[30_000]).encode_to_vec();
    values
        .iter()
        .for_each(|&value| prost::encoding::float::encode(4, &(value as f32), &mut floats));

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, file_of(&[ints, floats])).unwrap();
    for memory_map in [true, false] {
        let mut options = Options::default();
        options.memory_map = memory_map;
        let model = tensorhold_onnx::read(&Input::open(&file, &options).unwrap()).unwrap();
        assert_eq!(model.tensor("ints").unwrap().to_vec::<i64>().unwrap(), values);
        for name in ["ints", "floats"] {
            let part = model.tensor(name).unwrap().rows(8999..20_002).unwrap().to_f32().unwrap();
            assert!(part.into_iter().eq(values[8999..20_002].iter().map(|&value| value as f32)));
        }
    }
}

#[test]
fn a_faulty_tensor_is_refused_by_name() {
    let data = |dims: &[i64], len| TensorProto {
        raw_data: Some(vec![0; len].into()),
        ..bare("w", 1, dims)
    };
    let cases = [
        (data(&[2], 4), "needs 8 bytes, found 4"),
        (data(&[2], 12), "needs 8 bytes, found 12"),
        (data(&[-2, -2], 16), "negative"),
        (data(&[1 << 32, 1 << 32], 0), "overflows"),
        (data(&[0, 1 << 40, 1 << 40], 0), "overflows"),
        (bare("w", 1, &[1 << 40]), "found 0"),
        (
            TensorProto { int64_data: vec![300; 999], ..bare("w", 7, &[1000]) },
            "needs 1000 values, found 999",
        ),
        (TensorProto { int64_data: vec![1; 3], ..bare("w", 1, &[3]) }, "found 0"),
        (bare("w", 213, &[1]), "data type 213"),
    ];
    for (tensor, cause) in cases {
        let error = bytes_of(tensor).unwrap_err();
        assert!(error.tensor() == Some("w") && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_cut_inside_the_graph_is_called_truncated() {
    let file = file_of(&[floats("w", &[1.0; 40]).encode_to_vec()]);
    for len in 3..file.len() - OPSET.len() {
        let error = read(file[..len].to_vec()).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Truncated { .. }), "{len}: {error}");
    }
}

fn node(op_type: &str, name: &str, attribute: AttributeProto) -> NodeProto {
    let (op_type, name) = (Some(op_type.into()), Some(name.into()));
    NodeProto {
        op_type,
        name,
        output: vec!["out".into()],
        attribute: vec![attribute],
        ..Default::default()
    }
}

fn constant(value: f32) -> NodeProto {
    node(
        "Constant",
        "",
        AttributeProto {
            name: Some("value".into()),
            t: Some(floats("ignored", &[value])),
            ..Default::default()
        },
    )
}

fn branch(name: &str, graph: GraphProto) -> NodeProto {
    node(
        "If",
        name,
        AttributeProto { name: Some("then_branch".into()), g: Some(graph), ..Default::default() },
    )
}

#[test]
fn tensors_are_found_and_named_wherever_they_are() {
    let inner = GraphProto {
        initializer: vec![floats("w", &[2.0])],
        node: vec![constant(3.0)],
        ..Default::default()
    };
    let indices = TensorProto { int64_data: vec![1, 0], ..bare("", 7, &[1, 2]) };
    let sparse = SparseTensorProto {
        values: Some(floats("s", &[7.0])),
        indices: Some(indices),
        dims: vec![2, 2],
    };
    let mut model = model_of(GraphProto {
        node: vec![constant(1.0), branch("", inner.clone()), branch("gate", inner)],
        initializer: vec![floats("w", &[0.0]), floats("w", &[9.0])],
        sparse_initializer: vec![sparse],
        ..Default::default()
    });
    model.functions.push(FunctionProto {
        name: Some("F".into()),
        node: vec![constant(4.0)],
        ..Default::default()
    });
    let model = read(model.encode_to_vec()).unwrap();

    let nested = [
        "If_1/then_branch/w",
        "If_1/then_branch/out",
        "gate/then_branch/w",
        "gate/then_branch/out",
    ];
    assert_eq!(names(&model), [&["w", "w#2", "s", "out"][..], &nested, &["F/out"]].concat());
    assert_eq!(model.tensor("s").unwrap().to_f32().unwrap(), [0.0, 0.0, 7.0, 0.0]);
    assert!(model.warnings()[0].contains("w#2"));

    let graph = model.graph().unwrap().unwrap();
    let subgraph = &graph.node(2).attribute("then_branch").unwrap().graphs()[0];
    assert_eq!(
        subgraph.value("w").unwrap().initializer().unwrap().name(),
        Some("gate/then_branch/w")
    );
    assert_eq!(subgraph.opset(""), Some(21));
    let in_function =
        graph.functions()[0].body.node(0).attribute("value").and_then(Attribute::as_tensor);
    assert_eq!(in_function.unwrap().to_f32().unwrap(), [4.0]);
}

#[test]
fn an_attribute_has_the_kind_that_it_declares() {
    let attribute = |name: &str, kind| AttributeProto {
        name: Some(name.into()),
        r#type: Some(kind),
        ..Default::default()
    };
    let attribute = vec![
        attribute("left_out", 2),
        AttributeProto {
            f: Some(0.0),
            i: Some(0),
            ints: vec![1, -2],
            ..attribute("among_zeros", 7)
        },
        AttributeProto { f: Some(0.5), i: Some(0), ..attribute("float", 1) },
    ];
    let graph = GraphProto {
        node: vec![NodeProto { attribute, ..Default::default() }],
        ..Default::default()
    };
    let model = read(model_of(graph).encode_to_vec()).unwrap();
    let node = model.graph().unwrap().unwrap().node(0);
    assert_eq!(node.attribute("left_out").unwrap().as_int(), Some(0));
    assert_eq!(node.attribute("among_zeros").unwrap().as_ints(), Some(&[1, -2][..]));
    assert_eq!(node.attribute("float").unwrap().as_float(), Some(0.5));
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let nested =
        |depth| (0..depth).fold(Vec::new(), |graph, _| field(1, &field(5, &field(6, &graph))));
    assert!(read(field(7, &nested(100))).unwrap().graph().is_ok());
    let error = read(field(7, &nested(5000))).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Limit { setting: "max_depth", .. }), "{error}");
}

#[test]
fn a_huge_sparse_tensor_lists_but_is_not_read() {
    let sparse =
        SparseTensorProto { values: Some(floats("s", &[])), indices: None, dims: vec![1 << 40] };
    let graph = GraphProto {
        initializer: vec![floats("w", &[1.0])],
        sparse_initializer: vec![sparse],
        ..Default::default()
    };
    let model = read(model_of(graph).encode_to_vec()).unwrap();
    assert_eq!(
        (model.tensor("s").unwrap().dtype(), model.tensor("s").unwrap().len()),
        (DType::F32, 1 << 40)
    );
    assert!(matches!(model.to_f32_tensors().unwrap_err().kind(), ErrorKind::Limit { .. }));
    assert_eq!(model.tensor("w").unwrap().to_f32().unwrap(), [1.0]);
}

#[test]
fn text_that_is_not_utf8_costs_no_weights() {
    let tensor = [floats("", &[1.0]).encode_to_vec(), field(8, b"w\xff")].concat();
    let model = read([file_of(&[tensor]), field(6, b"caf\xe9")].concat()).unwrap();
    assert_eq!(names(&model), ["w\u{fffd}"]);
    assert_eq!(model.metadata()["doc_string"].as_str(), Some("caf\u{fffd}"));
}

#[test]
fn a_weight_in_another_operators_attribute_gets_a_warning() {
    for (op_type, warnings) in [("TreeEnsemble", 1), ("ConstantOfShape", 0)] {
        let attribute = AttributeProto { t: Some(floats("", &[1.0])), ..Default::default() };
        let graph = GraphProto { node: vec![node(op_type, "", attribute)], ..Default::default() };
        assert_eq!(read(model_of(graph).encode_to_vec()).unwrap().warnings().len(), warnings);
    }
}
