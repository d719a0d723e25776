//! Files that NumPy wrote, and our own read back.

use std::path::{Path, PathBuf};

use tensorhold_model::Model;
use tensorhold_numpy::{NpyWriter, NpzWriter};
use tensorhold_tensor::{DType, ErrorKind, Input, Options, Result, Tensor};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn open(path: impl AsRef<Path>) -> Result<Model> {
    tensorhold_numpy::read(&Input::open(path, &Options::default())?)
}

#[track_caller]
fn assert_has_the_arrays(model: &Model) {
    let tensor = |name| model.tensor(name).unwrap();
    for name in ["row_major", "column_major", "big/endian"] {
        assert_eq!(tensor(name).shape(), [2, 3, 4]);
        assert!(tensor(name).to_f32().unwrap().into_iter().eq((0..24_u8).map(f32::from)), "{name}");
    }
    assert_eq!(tensor("complex").components().to_f32().unwrap(), [1.0, 2.0]);
    assert_eq!(
        (tensor("scalar").dtype(), tensor("scalar").shape(), tensor("empty").shape()),
        (DType::Bool, &[][..], &[0, 3][..])
    );
    assert_eq!(tensor("text").to_strings().unwrap(), ["a", "词语", "", "b\0c"]);
    assert_eq!(tensor("bytes").to_strings().unwrap(), [&b"x"[..], b"\xffyz"]);
}

#[test]
fn an_archive_reads_the_same_stored_deflated_and_written_again() {
    let stored = open(fixture("stored.npz")).unwrap();
    assert_has_the_arrays(&stored);
    assert_has_the_arrays(&open(fixture("deflated.npz")).unwrap());

    let copy = tempfile::NamedTempFile::new().unwrap();
    NpzWriter::new(stored.tensors()).unwrap().write(copy.as_file(), &|_| ()).unwrap();
    assert_has_the_arrays(&open(&copy).unwrap());
}

#[test]
fn objects_and_records_are_named_and_never_read() {
    assert!(open(fixture("objects.npy")).unwrap_err().to_string().contains("pickle"));
    let model = open(fixture("odd.npz")).unwrap();
    assert_eq!((model.tensors().len(), model.warnings().len()), (3, 2));
    assert_eq!(model.to_f32_tensors().unwrap_err().tensor(), Some("objects"));
    assert_eq!(model.tensor("fine").unwrap().to_f32().unwrap(), [1.0]);
}

#[test]
fn too_little_or_too_much_data_is_refused() {
    let file = std::fs::read(fixture("cube.npy")).unwrap();
    let error = |file: &[u8]| {
        tensorhold_numpy::read(&Input::from_region(file.to_vec(), &Options::default())).unwrap_err()
    };
    (6..file.len()).for_each(|len| {
        assert!(matches!(error(&file[..len]).kind(), ErrorKind::Truncated { .. }), "{len}")
    });
    assert!(matches!(error(&[&file[..], &[0]].concat()).kind(), ErrorKind::SizeMismatch { .. }));
}

#[test]
fn what_numpy_cannot_hold_is_refused() {
    let brain_float = Tensor::dense(DType::BF16, &[], vec![0, 0].into()).unwrap();
    assert!(NpyWriter::new(&brain_float).is_err());
    assert!(NpyWriter::new(&Tensor::from_strings(&[], ["ends in\0"]).unwrap()).is_err());
    assert!(NpzWriter::new([("../up", &Tensor::from_vec(&[], vec![0_u8]).unwrap())]).is_err());
}
