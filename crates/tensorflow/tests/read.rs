//! Files that TensorFlow wrote (`scripts/make_tensorflow_fixtures.py`), and damaged copies of them.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tensorhold_model::{Attribute, Graph, Model, Node};
use tensorhold_tensor::{DType, ErrorKind, Input, Options, Result};

const SHARD: &str = "model.ckpt.data-00001-of-00002";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn open(path: PathBuf) -> Result<Model> {
    tensorhold_tensorflow::read(&Input::open(path, &Options::default())?)
}

fn parse(bytes: impl AsRef<[u8]>) -> Result<Model> {
    tensorhold_tensorflow::read(&Input::from_region(bytes.as_ref().to_vec(), &Options::default()))
}

fn constant(tensor: &str) -> Result<Model> {
    parse(format!(
        "node {{ name: 'c' op: 'Const' attr {{ key: 'value' value {{ tensor {{ {tensor} }} }} }} }}"
    ))
}

/// A copy of the files at the top of a fixture's folder.
fn copy_of(name: &str) -> Result<TempDir> {
    let copy = tempfile::tempdir()?;
    for entry in fs::read_dir(fixture(name))?.flatten().filter(|entry| entry.path().is_file()) {
        fs::copy(entry.path(), copy.path().join(entry.file_name()))?;
    }
    Ok(copy)
}

fn matrix() -> Vec<f32> {
    (0..12_u8).map(f32::from).collect()
}

fn node<'g>(graph: &'g Graph, name: &str) -> Node<'g> {
    graph.nodes().find(|node| node.name() == name).unwrap()
}

#[test]
fn binary_and_text_graphs_read_alike() -> Result<()> {
    for name in ["frozen.pb", "frozen.pbtxt"] {
        let model = open(fixture(name))?;
        assert_eq!(model.tensor("dense/kernel")?.to_f32()?, matrix());
        assert_eq!(model.tensor("halves")?.to_f32()?, [-1.5; 5]);
        assert_eq!(model.tensor("words")?.to_strings()?, [&b"yes"[..], b"\0\xff\n"]);

        let graph = model.graph()?.unwrap();
        let x = graph.inputs().next().unwrap();
        assert_eq!((x.name(), &*x.declared_type().unwrap().to_string()), ("x:0", "f32 [?, 4]"));
        assert!(graph.outputs().map(|it| it.name()).eq(["last:0", "best:0"]));
        assert!(node(graph, "split").output_names().eq(["split:0", "split:1", "split:2"]));
        assert!(node(graph, "split/split_dim").control_inputs().eq(["first"]));
        let transposes = node(graph, "dense/MatMul").attribute("transpose_a");
        assert_eq!(transposes.and_then(Attribute::as_int), Some(0));

        // The file calls this input `TopKV2:indices:0`.
        let function = &graph.functions()[0];
        assert!(node(&function.body, "add").input_names().eq(["TopKV2:1", "add/y:0"]));
        assert_eq!(model.tensor(&format!("{}/add/y", function.name))?.to_vec::<i32>()?, [7]);
    }
    Ok(())
}

#[test]
fn short_fields_repeat_their_last_value() -> Result<()> {
    let of_three = |rest: &str| constant(&format!("tensor_shape <dim: {{size: 3}}>; {rest}"));
    let ints = |rest: &str| of_three(rest)?.tensor("c")?.to_vec::<i64>();
    assert_eq!(ints("dtype: DT_INT8 int_val: [0x10, -2]")?, [16, -2, -2]);
    assert_eq!(ints("dtype: DT_INT4 int_val: [1, -2, 3, 4]")?, [1, -2, 3]);
    assert_eq!(ints("dtype: DT_INT64 # no values\r\n")?, [0; 3]);
    let pairs = of_three("dtype: DT_COMPLEX64 scomplex_val: [1, 2f, -inf, 4e0]")?;
    let low = f32::NEG_INFINITY;
    assert_eq!(pairs.tensor("c")?.components().to_f32()?, [1.0, 2.0, low, 4.0, low, 4.0]);
    let words = of_three(r#"dtype: DT_STRING string_val: 'a' string_val: "\x62" '\143'"#)?;
    assert_eq!(words.tensor("c")?.to_strings()?, ["a", "bc", "bc"]);
    let joined = of_three(r#"dtype: DT_STRING tensor_content: "\1\0\2abc""#)?;
    assert_eq!(joined.tensor("c")?.to_strings()?, ["a", "", "bc"]);
    Ok(())
}

#[test]
fn a_checkpoint_opens_by_its_index_or_a_shard() -> Result<()> {
    for name in ["model.ckpt.index", SHARD] {
        let model = open(fixture("sliced").join(name))?;
        assert!(model.tensors().map(|(name, _)| name).eq(["matrix", "step", "words"]));
        assert_eq!(model.tensor("matrix")?.to_f32()?, matrix());
        assert_eq!(model.tensor("step")?.as_slice::<i32>(), Some(&[7][..]));
        assert_eq!(model.tensor("words")?.to_strings()?, ["yes", "", "no"]);
    }
    Ok(())
}

#[test]
fn graphs_come_with_their_variables() -> Result<()> {
    for name in
        ["saved", "saved/saved_model.pb", "session/model.ckpt.meta", "session/model.ckpt.index"]
    {
        let model = open(fixture(name))?;
        assert_eq!(model.tensor("kernel")?.to_f32()?, matrix(), "{name}");
        assert_eq!(node(model.graph()?.unwrap(), "y").op_type(), "MatMul");
    }
    let saved = open(fixture("saved"))?;
    assert!(saved.graph()?.unwrap().outputs().map(|it| it.name()).eq(["y:0"]));
    assert!(saved.metadata()["signatures"].as_map().unwrap().contains_key("serving_default"));
    Ok(())
}

#[test]
fn lost_variables_are_listed_as_unreadable() -> Result<()> {
    let copy = copy_of("saved")?;
    let model = open(copy.path().into())?;
    let kernel = model.tensor("kernel")?;
    assert_eq!((kernel.dtype(), kernel.shape()), (DType::F32, &[4, 3][..]));
    assert!(kernel.to_f32().unwrap_err().to_string().contains("variables.index"));
    Ok(())
}

#[test]
fn no_damaged_byte_of_a_checkpoint_goes_unnoticed() -> Result<()> {
    let copy = copy_of("sliced")?;
    let read_all = || {
        let model = open(copy.path().join("model.ckpt.index"))?;
        model.tensors().map(|(_, it)| Ok(it.to_bytes()?.to_vec())).collect::<Result<Vec<_>>>()
    };
    let sound = read_all()?;
    for name in [SHARD, "model.ckpt.index"] {
        let (path, bytes) = (copy.path().join(name), fs::read(fixture("sliced").join(name))?);
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x41;
            fs::write(&path, damaged)?;
            // An index has padding, and a block that is never read.
            assert!(read_all().ok().is_none_or(|all| name != SHARD && all == sound), "{name} {at}");
            fs::write(&path, &bytes[..at])?;
            assert!(read_all().unwrap_err().to_string().contains(name), "{name} cut at {at}");
        }
        fs::write(&path, bytes)?;
    }
    fs::remove_file(copy.path().join(SHARD))?;
    assert!(matches!(read_all().unwrap_err().kind(), ErrorKind::Missing));
    Ok(())
}

#[test]
fn bad_graphs_are_refused_with_the_cause() -> Result<()> {
    let refusal =
        |model: Result<Model>| model.and_then(|it| it.graph().map(drop)).unwrap_err().to_string();
    let bytes = fs::read(fixture("frozen.pb"))?;
    assert!(refusal(parse(&bytes[..bytes.len() - 1])).contains("truncated"));
    assert!(refusal(parse("node {\n name: 'a")).contains("line 2: truncated"));
    assert!(refusal(parse("node { a {".repeat(100_000))).contains("max_depth"));
    assert!(refusal(parse("node { name: 'a' input: 'a:4000000000' }")).contains("limit"));
    assert!(refusal(constant("dtype: DT_FLOAT tensor_content: 'abc'")).contains("needs 4 bytes"));
    assert!(refusal(constant("dtype: DT_INT32 int_val: 4294967296")).contains("4294967296"));
    Ok(())
}

#[test]
fn a_tiny_file_lists_a_huge_tensor_and_refuses_to_read_it() -> Result<()> {
    for dtype in ["DT_FLOAT", "DT_STRING"] {
        let model =
            constant(&format!("dtype: {dtype} tensor_shape {{ dim {{ size: 1000000000000 }} }}"))?;
        let error = model.tensor("c")?.to_bytes().unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Limit { .. }), "{error}");
    }
    Ok(())
}
