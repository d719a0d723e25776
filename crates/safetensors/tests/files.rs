//! Our reader and writer against the reference crate, and against damaged headers.

use std::fs;

use safetensors::SafeTensors;
use safetensors::tensor::{Dtype, TensorView};
use tensorhold_model::Model;
use tensorhold_safetensors::{Writer, read, shard_index};
use tensorhold_tensor::{DType, Input, Options, Result, Tensor};

fn from_parts(header: &str, data: &[u8]) -> Result<Model> {
    let file = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat();
    read(&Input::from_region(file, &Options::default()))
}

#[test]
fn the_reference_crate_reads_every_type_that_we_write_and_each_is_aligned() {
    let tensor = |&dtype: &DType| {
        Tensor::dense(dtype, &[3, 4], Vec::from_iter(0..dtype.bytes_for(12)? as u8).into()).ok()
    };
    let is_writable = |tensor: &Tensor| Writer::new([("", tensor)], []).is_ok();
    let tensors: Vec<_> = DType::ALL.iter().filter_map(tensor).filter(is_writable).collect();
    assert_eq!(tensors.len(), 22);

    let file = tempfile::NamedTempFile::new().unwrap();
    let writer =
        Writer::new(tensors.iter().map(|tensor| (tensor.dtype().name(), tensor)), [("a", "b")])
            .unwrap();
    writer.write(file.as_file(), &|_| ()).unwrap();
    let (bytes, ours) = (
        fs::read(&file).unwrap(),
        read(&Input::open(&file, &Options::default()).unwrap()).unwrap(),
    );
    let theirs = SafeTensors::deserialize(&bytes).unwrap();
    for tensor in &tensors {
        let (view, again) = (
            theirs.tensor(tensor.dtype().name()).unwrap(),
            ours.tensor(tensor.dtype().name()).unwrap(),
        );
        assert_eq!((view.shape(), Some(view.data())), (tensor.shape(), tensor.as_bytes()));
        assert_eq!((again.dtype(), again.as_bytes()), (tensor.dtype(), tensor.as_bytes()));
        assert_eq!(
            again.as_bytes().unwrap().as_ptr().addr() % (view.dtype().bitsize() / 8).max(1),
            0
        );
    }
}

#[test]
fn what_the_format_cannot_hold_is_refused_by_name() {
    let half_a_byte = Tensor::dense(DType::F4E2M1, &[1], vec![0].into()).unwrap();
    assert_eq!(Writer::new([("w", &half_a_byte)], []).err().unwrap().tensor(), Some("w"));
    assert!(
        Writer::new([("__metadata__", &Tensor::from_vec(&[], vec![0_u8]).unwrap())], []).is_err()
    );
}

#[test]
fn an_unpadded_header_with_escapes_reads() {
    let header =
        r#" {"a\u0062":{"dtype":"F32","shape":[],"data_offsets":[0,4]},"__metadata__":null}"#;
    assert_eq!(
        from_parts(header, &1.5_f32.to_le_bytes()).unwrap().tensor("ab").unwrap().to_f32().unwrap(),
        [1.5]
    );
}

#[test]
fn bad_offsets_are_refused_with_their_cause() {
    let header = |dtype, offsets| {
        format!(
            r#"{{"a":{{"dtype":"U8","shape":[2],"data_offsets":[0,2]}},"b":{{"dtype":"{dtype}","shape":[2],"data_offsets":{offsets}}}}}"#
        )
    };
    let cases = [
        ("U8", "[1,3]", 3, "\"b\": its offsets overlap"),
        ("U8", "[2,4]", 3, "\"b\": truncated"),
        ("U8", "[4,2]", 4, "\"b\": the offsets 4..2 run backwards"),
        ("U8", "[2,-4]", 4, "\"b\": invalid value"),
        ("U8", "[2,5]", 5, "\"b\": u8 [2] needs 2 bytes, found 3"),
        ("U8", "[2,4]", 5, "belong to no tensor"),
        ("Q9", "[2,4]", 4, "\"b\": the type Q9 is unknown"),
    ];
    for (dtype, offsets, len, cause) in cases {
        let error = from_parts(&header(dtype, offsets), &vec![0; len])
            .and_then(|model| model.to_f32_tensors())
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_folder_is_the_shards_that_its_index_names_and_the_rest_are_assets() {
    let folder = tempfile::tempdir().unwrap();
    for (file, name) in
        [("one.safetensors", "a"), ("two.safetensors", "b"), ("consolidated.safetensors", "c")]
    {
        let tensor = TensorView::new(Dtype::U8, vec![1], name.as_bytes()).unwrap();
        safetensors::serialize_to_file([(name, tensor)], None, &folder.path().join(file)).unwrap();
    }
    fs::write(folder.path().join("config.json"), "{}").unwrap();
    let open_with = |second: &str| {
        let index = shard_index([("a", "one.safetensors", 1), ("b", second, 1)]);
        fs::write(folder.path().join("model.safetensors.index.json"), index).unwrap();
        read(&Input::open(folder.path(), &Options::default())?)
    };
    let model = open_with("two.safetensors").unwrap();
    assert_eq!(model.tensors().map(|(name, _)| name).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(
        model.assets().iter().map(|asset| asset.name()).collect::<Vec<_>>(),
        ["config.json"]
    );
    assert!(
        open_with("three.safetensors")
            .unwrap_err()
            .to_string()
            .contains("three.safetensors: not found")
    );
    assert!(open_with("../two.safetensors").unwrap_err().to_string().contains("outside"));
}
