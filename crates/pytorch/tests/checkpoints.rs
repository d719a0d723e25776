//! Checkpoints that torch wrote: as they are, repacked, and damaged.

mod common;

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use common::{describe, expected, fixture, mapped_and_unmapped};
use serde_json::json;
use tensorhold_model::Model;
use tensorhold_pytorch::read;
use tensorhold_tensor::{Input, Options, Result};
use zip::CompressionMethod::{self, Deflated, Stored};

fn open(path: impl AsRef<Path>) -> Result<Model> {
    read(&Input::open(path, &Options::default())?)
}

fn from_bytes(bytes: Vec<u8>) -> Result<Model> {
    read(&Input::from_region(bytes, &Options::default()))
}

fn read_everything(bytes: Vec<u8>) -> Result<()> {
    let mut options = Options::default();
    options.limits.max_expansion_bytes = 1 << 20;
    read(&Input::from_region(bytes, &options))?
        .tensors()
        .try_for_each(|(_, tensor)| tensor.to_bytes().map(drop))
}

/// A fixture zipped anew under another root, with each record as `edit` gives it.
fn repacked(
    name: &str,
    method: CompressionMethod,
    edit: impl Fn(&str, Vec<u8>) -> Option<Vec<u8>>,
) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(fs::File::open(fixture(name)).unwrap()).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in (0..old.len()).rev() {
        let (mut member, mut data) = (old.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut data).unwrap();
        let record = member.name().unwrap().split_once('/').unwrap().1.to_owned();
        if let Some(data) = edit(&record, data) {
            let options = zip::write::SimpleFileOptions::default().compression_method(method);
            new.start_file(format!("my model/{record}"), options).unwrap();
            new.write_all(&data).unwrap();
        }
    }
    new.finish().unwrap().into_inner()
}

fn copy_without(name: &str, left_out: &str) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(fixture(name)).unwrap().map(Result::unwrap) {
        if entry.file_name() != left_out {
            fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
        }
    }
    copy
}

#[test]
fn every_fixture_has_the_tensors_that_torch_saved() {
    assert!(expected().len() >= 16);
    for (name, tensors) in expected() {
        for options in mapped_and_unmapped() {
            let model = read(&Input::open(fixture(&name), &options).unwrap()).unwrap();
            assert_eq!(describe(&model), tensors, "{name}");
            assert!(model.warnings().is_empty(), "{name}: {:?}", model.warnings());
        }
    }
}

#[test]
fn a_folder_opens_by_one_of_its_files_too() {
    for (folder, file) in [
        ("sharded", "pytorch_model.bin.index.json"),
        ("distributed", ".metadata"),
        ("distributed", "__1_0.distcp"),
    ] {
        assert_eq!(describe(&open(fixture(folder).join(file)).unwrap()), expected()[folder]);
    }
    assert_eq!(open(fixture("sharded")).unwrap().assets()[0].name(), "config.json");
}

#[test]
fn a_contiguous_tensor_is_borrowed_from_the_map() {
    assert_eq!(
        open(fixture("views.pt")).unwrap().tensor("base").unwrap().as_slice::<f32>().unwrap().len(),
        24
    );
}

#[test]
fn a_deflated_copy_reads_the_same() {
    let model = from_bytes(repacked("views.pt", Deflated, |_, data| Some(data))).unwrap();
    assert_eq!(describe(&model), expected()["views.pt"]);
}

#[test]
fn plain_values_are_metadata() {
    let metadata =
        serde_json::to_value(open(fixture("training.ckpt")).unwrap().metadata()).unwrap();
    assert!(!metadata.to_string().contains("_metadata"));
    for (key, value) in [
        ("epoch", json!(3)),
        ("seed", json!("1180591620717411303424")),
        ("best", json!(0.25)),
        ("optimizer.param_groups.0.lr", json!(0.5)),
        ("cfg.optim.betas", json!([0.5, 0.75])),
        ("cfg.name", json!("größe")),
        ("args.data", json!("data/train")),
        ("args.amp", json!(true)),
        ("args.dtype", json!("torch.float16")),
    ] {
        assert_eq!(metadata[key], value, "{key}");
    }
    assert_eq!(open(fixture("distributed")).unwrap().metadata()["epoch"].as_i64(), Some(3));
}

#[test]
fn a_tensor_that_cannot_be_read_is_listed_and_named() {
    let model = open(fixture("unreadable.pt")).unwrap();
    assert_eq!(model.tensor("fine").unwrap().to_f32().unwrap(), [1.0, 1.0]);
    assert_eq!(model.tensor("meta").unwrap().shape(), [2, 3]);
    for name in ["meta", "nested"] {
        assert_eq!(model.tensor(name).unwrap().to_bytes().unwrap_err().tensor(), Some(name));
        assert!(model.warnings().iter().any(|warning| warning.contains(name)));
    }
}

#[test]
fn an_absent_short_or_long_storage_is_named() {
    for len in [None, Some(92), Some(100)] {
        let edit = |record: &str, data| {
            if record == "data/0" { len.map(|len| vec![0; len]) } else { Some(data) }
        };
        let error = from_bytes(repacked("views.pt", Stored, edit)).unwrap_err();
        assert_eq!((error.tensor(), error.member()), (Some("base"), Some("my model/data/0")));
    }
}

#[test]
fn an_absent_shard_or_chunk_is_named() {
    for (folder, file) in
        [("sharded", "pytorch_model-00002-of-00002.bin"), ("distributed", "__1_0.distcp")]
    {
        let error = open(copy_without(folder, file).path()).unwrap_err().to_string();
        assert!(error.contains(file) && error.contains("missing"), "{error}");
    }
}

#[test]
fn a_stopped_download_is_refused() {
    for name in ["views.pt", "legacy.pth", "plain.pkl"] {
        let whole = fs::read(fixture(name)).unwrap();
        for len in 4..whole.len() {
            let error = from_bytes(whole[..len].to_vec()).unwrap_err().to_string();
            assert!(
                error.contains("truncated") || error.contains("cut short"),
                "{name} at {len}: {error}"
            );
        }
    }
}

#[test]
fn no_changed_byte_of_a_pickle_causes_a_panic() {
    for name in ["sparse.pt", "quantized.pt", "protocol5.pt", "legacy.pth", "plain.pkl"] {
        let whole = fs::read(fixture(name)).unwrap();
        let refusals = (0..whole.len().min(1600)).flat_map(|at| [(at, 1), (at, 0x83)]).filter(
            |&(at, bits)| {
                let mut changed = whole.clone();
                changed[at] ^= bits;
                read_everything(changed).is_err()
            },
        );
        assert!(refusals.count() > 100, "{name}");
    }
}
