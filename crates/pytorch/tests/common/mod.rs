//! Comparing a model with what torch said of the tensors that it saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tensorhold_model::Model;
use tensorhold_tensor::Options;

/// Each tensor's type, shape and bytes, as `scripts/make_checkpoint_fixtures.py` writes them.
pub type Description = BTreeMap<String, String>;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn expected() -> BTreeMap<String, Description> {
    serde_json::from_slice(&std::fs::read(fixture("expected.json")).unwrap()).unwrap()
}

pub fn describe(model: &Model) -> Description {
    let described = model.tensors().map(|(name, tensor)| {
        let hex: String =
            tensor.to_bytes().unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
        (name.to_owned(), format!("{} {:?} {hex}", tensor.dtype(), tensor.shape()))
    });
    described.collect()
}

pub fn mapped_and_unmapped() -> [Options; 2] {
    let mut unmapped = Options::default();
    unmapped.memory_map = false;
    [Options::default(), unmapped]
}
