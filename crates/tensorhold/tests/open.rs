//! `open` and its neighbours, through the facade alone.

#![cfg(feature = "onnx")]

use std::fs;

use tensorhold::{OnnxReader, is_nemo_file, is_onnx_file};

const DIGITS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/digits.onnx");

#[test]
fn a_file_that_exists_is_judged_by_its_content_and_any_other_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::copy(DIGITS, path("misnamed.nemo")).unwrap();
    fs::write(path("page.onnx"), "<html>").unwrap();
    assert!(is_onnx_file(&path("misnamed.nemo")) && !is_nemo_file(&path("misnamed.nemo")));
    assert!(!is_onnx_file(&path("page.onnx")));
    assert!(
        is_onnx_file(&path("absent.onnx"))
            && is_nemo_file(&path("absent.NeMo"))
            && !is_onnx_file(&path("absent"))
    );
}

#[test]
fn the_plain_reader_gives_the_values_that_open_does() {
    let (plain, all) = (
        OnnxReader::from_file(DIGITS).unwrap().to_f32_tensors(),
        tensorhold::open(DIGITS).unwrap(),
    );
    assert_eq!(plain.len(), 8);
    assert!(
        plain
            .iter()
            .all(|(name, (values, _))| all.tensor(name).unwrap().to_f32().unwrap() == *values)
    );
}

#[test]
#[cfg(feature = "nemo")]
fn an_archive_of_something_else_is_no_nemo_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("other.nemo");
    let empty_gzip = [&[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 3][..], &[0; 9]].concat();
    fs::write(&path, empty_gzip).unwrap();
    assert!(!is_nemo_file(&path));
}
