//! What must hold for every model that the readers' tests have: with maps off, among threads, and damaged.

#![cfg(all(
    feature = "nemo",
    feature = "onnx",
    feature = "pytorch",
    feature = "safetensors",
    feature = "gguf",
    feature = "numpy",
    feature = "tensorflow"
))]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Barrier;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use tempfile::TempDir;
use tensorhold::{ConvertOptions, Model, OpenOptions};

/// The path of each model. The folder has those that are made here.
fn models() -> (TempDir, Vec<PathBuf>) {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (made, digits) = (tempfile::tempdir().unwrap(), crates.join("../models/digits.onnx"));
    let model = tensorhold::open(&digits).unwrap();
    let options = ConvertOptions::new().only(|name| name.ends_with("bias"));
    tensorhold::convert(&model, made.path().join("one.safetensors"), &options).unwrap();
    tensorhold::convert(&model, made.path().join("shards/"), &options.max_shard_size(1)).unwrap();

    let formats = ["gguf", "nemo", "numpy", "pytorch", "tensorflow"];
    let folders = formats.map(|format| crates.join(format).join("tests/fixtures"));
    let folders = folders.iter().map(PathBuf::as_path).chain([made.path()]);
    let entries = folders.flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).chain([digits]).collect();
    paths.retain(|path| tensorhold::open(path).is_ok());
    paths.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
    assert!(paths.len() > 30);
    (made, paths)
}

/// All that can be read of a model, errors too.
fn everything(model: &Model) -> Vec<String> {
    let tensors = model.tensors().map(|(name, tensor)| {
        let bytes = tensor.to_bytes().map_err(|error| error.to_string());
        format!("{name} {tensor:?} {bytes:?}")
    });
    let assets = model.assets().iter().map(|it| format!("{} {:?}", it.name(), it.to_bytes()));
    let facts = model.graph().unwrap().map(|graph| {
        let inference = tensorhold::shapes::infer(graph);
        inference.values(graph).map(|(name, fact)| format!("{name} {fact}")).collect::<Vec<_>>()
    });
    let rest = format!("{:?} {:?} {facts:?}", model.metadata(), model.warnings());
    tensors.chain(assets).chain([rest]).collect()
}

#[test]
fn sixteen_threads_get_the_same_from_one_model_mapped_or_not() {
    let (_made, paths) = models();
    for path in paths {
        let expected = everything(&tensorhold::open(&path).unwrap());
        for memory_map in [true, false] {
            let options = OpenOptions::new().memory_map(memory_map).verify_checksums(true);
            // They start together, so that they race for each first read.
            let (model, start) = (options.open(&path).unwrap(), Barrier::new(16));
            std::thread::scope(|scope| {
                for _ in 0..16 {
                    scope.spawn(|| {
                        start.wait();
                        assert_eq!(everything(&model), expected, "{path:?}");
                    });
                }
            });
        }
    }
}

#[test]
fn a_model_counts_every_file_that_it_reads_toward_its_expansion() {
    let mut limits = tensorhold::Limits::default();
    limits.max_expansion_bytes = 0;
    let (_made, paths) = models();
    for path in paths {
        let strict = OpenOptions::new().limits(limits.clone()).open(&path).unwrap();
        assert_eq!(strict.warnings(), tensorhold::open(&path).unwrap().warnings());
    }
}

#[test]
fn a_damaged_file_has_the_same_faults_mapped_or_not_and_never_panics() {
    let (made, paths) = models();
    let rng_seed = RngSeed::Fixed(1);
    let config =
        ProptestConfig { cases: 12, rng_seed, failure_persistence: None, ..Default::default() };
    for path in paths.iter().filter(|path| path.is_file()) {
        let (whole, copy) = (fs::read(path).unwrap(), made.path().join("damaged"));
        let damage = (vec(any::<(Index, u8)>(), 1..4), prop::option::weighted(0.2, any::<Index>()));
        let outcome = TestRunner::new(config.clone()).run(&damage, |(changes, cut)| {
            let mut bytes = whole.clone();
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            bytes.truncate(cut.map_or(whole.len(), |cut| cut.index(whole.len())));
            fs::write(&copy, bytes)?;
            let [mapped, positioned] = [true, false].map(|memory_map| {
                let options = OpenOptions::new().keep_going(true).verify_checksums(true);
                let model = options.memory_map(memory_map).open(&copy).ok()?;
                Some(
                    tensorhold::check(&model, &Vec::from_iter(model.tensors()), &|_| ())
                        .faults
                        .len(),
                )
            });
            prop_assert_eq!(mapped, positioned);
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{path:?}: {error}"));
    }
}
