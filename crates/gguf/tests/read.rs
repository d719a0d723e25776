//! Files that the gguf package wrote, whole and damaged.

use std::fs;
use std::path::{Path, PathBuf};

use tensorhold_model::{MetaValue, Model};
use tensorhold_tensor::{Class, ErrorKind, Input, Options, Result};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn open(path: PathBuf, memory_map: bool) -> Result<Model> {
    let mut options = Options::default();
    options.memory_map = memory_map;
    tensorhold_gguf::read(&Input::open(path, &options)?)
}

fn from_bytes(file: &[u8]) -> Result<Model> {
    tensorhold_gguf::read(&Input::from_region(file.to_vec(), &Options::default()))
}

#[test]
fn either_byte_order_and_any_part_of_a_split_give_the_same_model() {
    for name in
        ["plain.gguf", "big-endian.gguf", "split-00001-of-00003.gguf", "split-00003-of-00003.gguf"]
    {
        for memory_map in [true, false] {
            let model = open(fixture(name), memory_map).unwrap();
            let all = model.to_f32_tensors().unwrap();
            assert_eq!(
                (all.len(), &all["bias"].0[..], &all["steps"].0[..]),
                (3, &[0.5, -1.5][..], &[-2.0, 300.0][..])
            );
            assert_eq!(all["weight"], (vec![0.0, 1.0, 2.0, 3.0, 4.0, 5.0], vec![2, 3]));

            let list = |items: &[MetaValue]| MetaValue::from(items.to_vec());
            let expected = [
                ("small", (-3).into()),
                ("large", u64::MAX.into()),
                ("ratio", 0.5.into()),
                ("flag", true.into()),
                ("tokenizer.ggml.tokens", list(&["a".into(), "词".into(), "".into()])),
                ("nested", list(&[list(&[1.into(), 2.into()]), list(&[3.into()])])),
            ];
            expected
                .iter()
                .for_each(|(key, value)| assert_eq!(&model.metadata()[*key], value, "{name}"));
        }
    }
}

#[test]
fn every_block_type_has_the_bits_that_the_gguf_package_gives() {
    let model = open(fixture("blocks.gguf"), true).unwrap();
    let blocks: Vec<_> =
        model.tensors().filter(|(_, tensor)| tensor.dtype().class() == Class::Quantized).collect();
    assert_eq!(blocks.len(), 23);
    for (name, tensor) in blocks {
        assert_eq!(tensor.dtype().name(), name);
        let bits = |name: &str| {
            model.tensor(name).unwrap().to_f32().unwrap().into_iter().map(f32::to_bits)
        };
        assert!(bits(name).eq(bits(&format!("{name}.values"))), "{name}");
    }
}

#[test]
fn an_absent_or_renamed_part_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["split-00001-of-00003.gguf", "renamed.gguf"] {
        fs::copy(fixture("split-00001-of-00003.gguf"), folder.path().join(name)).unwrap();
    }
    let error = |name| open(folder.path().join(name), true).unwrap_err().to_string();
    assert!(error("split-00001-of-00003.gguf").contains("split-00002-of-00003.gguf: not found"));
    assert!(error("renamed.gguf").contains("one of 3 files"));
}

#[test]
fn a_cut_anywhere_before_the_last_value_is_called_truncated() {
    let file = fs::read(fixture("plain.gguf")).unwrap();
    // The last tensor's 16 bytes are padded to 32.
    for len in 4..file.len() - 16 {
        assert!(
            matches!(from_bytes(&file[..len]).unwrap_err().kind(), ErrorKind::Truncated { .. }),
            "{len}"
        );
    }
}

#[test]
fn an_unknown_type_and_an_overlap_are_refused_by_name() {
    let file = fs::read(fixture("plain.gguf")).unwrap();
    let type_of_bias = file.windows(4).position(|name| name == b"bias").unwrap() + 4 + 4 + 8;
    for (at, byte, cause) in [(type_of_bias, 99, "block type 99"), (type_of_bias + 4, 0, "overlap")]
    {
        let mut damaged = file.clone();
        damaged[at] = byte;
        let error = from_bytes(&damaged).and_then(|model| model.to_f32_tensors()).unwrap_err();
        assert!(error.tensor() == Some("bias") && error.to_string().contains(cause), "{error}");
    }
}
