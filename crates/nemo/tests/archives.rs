//! NeMo models in each layout: as Python packed them, repacked, unpacked and damaged.

#[path = "../../pytorch/tests/common/mod.rs"]
mod common;

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;

use common::{describe, expected, fixture, mapped_and_unmapped};
use serde_json::json;
use tensorhold_model::Model;
use tensorhold_nemo::{Config, read};
use tensorhold_tensor::{Input, Options, Result};

type Files = BTreeMap<String, Vec<u8>>;

fn files_of(name: &str) -> Files {
    let mut tar =
        tar::Archive::new(flate2::read::GzDecoder::new(fs::File::open(fixture(name)).unwrap()));
    let entries = tar.entries().unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.header().entry_type().is_file()).map(|mut entry| {
        let mut data = Vec::new();
        entry.read_to_end(&mut data).unwrap();
        (entry.path().unwrap().to_str().unwrap().trim_start_matches("./").to_owned(), data)
    });
    files.collect()
}

fn pack(files: &Files, prefix: &str) -> Result<Model> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, data) in files.iter().rev() {
        let mut header = tar::Header::new_gnu();
        header.set_size(data.len() as u64);
        tar.append_data(&mut header, format!("{prefix}{path}"), &data[..]).unwrap();
    }
    read(&Input::from_region(tar.into_inner().unwrap(), &Options::default()))
}

fn refusal_without(mut files: Files, path: &str) -> String {
    files.remove(path).unwrap();
    pack(&files, "").unwrap_err().to_string()
}

#[test]
fn every_fixture_reads_gzipped_plain_wrapped_and_unpacked() {
    assert_eq!(expected().len(), 3);
    for (name, tensors) in expected() {
        let (files, folder) = (files_of(&name), tempfile::tempdir().unwrap());
        for (path, data) in &files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap())
                .and_then(|()| fs::write(path, data))
                .unwrap();
        }
        let mut models = vec![pack(&files, ""), pack(&files, "my model/")];
        for options in mapped_and_unmapped() {
            models.extend(
                [&fixture(&name), folder.path()].map(|path| read(&Input::open(path, &options)?)),
            );
        }
        for model in models.into_iter().map(Result::unwrap) {
            assert_eq!(describe(&model), tensors, "{name}");
            assert!(model.warnings().is_empty() && Config::of(&model).is_some(), "{name}");
        }
    }
}

#[test]
fn artifacts_are_found_by_their_config_keys() {
    let model = pack(&files_of("speech.nemo"), "wrapped/").unwrap();
    for (key, plain_name, text) in [
        ("tokenizer.model_path", "tokenizer.model", "english pieces"),
        ("tokenizer.langs.de.model_path", "tokenizer.model", "german pieces"),
        ("tokenizer.vocab_path", "vocab.txt", "yes\nno\n"),
    ] {
        let asset = model.asset(key).unwrap();
        assert_eq!((asset.plain_name(), asset.to_bytes().unwrap()), (plain_name, text.into()));
    }
    let checkpoints =
        model.assets().iter().map(|asset| asset.name()).filter(|name| name.ends_with(".ckpt"));
    assert_eq!(Vec::from_iter(checkpoints), ["wrapped/aligner_model_weights.ckpt"]);
}

#[test]
fn the_config_is_text_values_and_a_summary() {
    #[derive(serde::Deserialize)]
    struct Settings {
        train_ds: DataSet,
    }
    #[derive(serde::Deserialize)]
    struct DataSet {
        max_duration: f64,
    }
    let files = files_of("speech.nemo");
    let model = pack(&files, "").unwrap();
    let config = Config::of(&model).unwrap();
    assert_eq!(config.text().as_bytes(), files["model_config.yaml"]);
    assert_eq!(config.get("decoder.labels").unwrap(), &json!(["no", "1", "ä"]));
    assert_eq!(config.get("train_ds.manifest").unwrap(), "???");
    assert_eq!(config.deserialize::<Settings>().unwrap().train_ds.max_duration, f64::INFINITY);
    assert_eq!(
        Vec::from_iter(model.summary().iter().map(|(label, text)| format!("{label}: {text}"))),
        [
            "class: nemo.collections.asr.models.EncDecCTCModelBPE",
            "modules: encoder (ConformerEncoder), decoder (ConvASRDecoder)",
            "sample rate: 16000 Hz",
            "tokenizer: bpe, for de",
        ]
    );
}

#[test]
fn yaml_as_pyyaml_and_editors_write_it() {
    let text = "\u{feff}model:\r\n  sample_rate: 8000\r\n  by_id: {0: a}\r\n  size: !!python/tuple [1, 2]\r\n  \
        tokens: [08, inf, nan, Infinity, y, <unk>]\r\n  dither: 1.0e-05\r\n  unset: null\r\n  max: 1000000000000000019884624838656\r\n";
    let config = Config::parse(text).unwrap();
    assert_eq!(config.sample_rate(), Some(8000));
    assert_eq!(config.get("by_id.0").unwrap(), "a");
    assert_eq!(config.get("model.size.1").unwrap(), 2);
    assert_eq!(
        config.get("tokens").unwrap(),
        &json!(["08", "inf", "nan", "Infinity", "y", "<unk>"])
    );
    assert_eq!(config.get("max").unwrap(), "1000000000000000019884624838656");
    assert!(config.get("unset").unwrap().is_null());
    assert_eq!(config.get("dither").unwrap(), 1e-5);
}

#[test]
fn a_bad_config_or_a_lost_artifact_is_a_warning() {
    let mut files = files_of("speech.nemo");
    files.remove(&format!("{}_tokenizer.model", "a".repeat(32))).unwrap();
    assert!(pack(&files, "").unwrap().warnings()[0].contains("tokenizer.model_path"));

    files.insert("model_config.yaml".into(), b"[".repeat(100_000));
    let model = pack(&files, "").unwrap();
    assert!(model.warnings()[0].contains("model_config.yaml"));
    assert_eq!(describe(&model), expected()["speech.nemo"]);
}

#[test]
fn lost_weights_are_named() {
    assert!(refusal_without(files_of("speech.nemo"), "model_weights.ckpt").contains("no weights"));
    for (name, path) in [
        ("ranks.nemo", "mp_rank_00/model_weights.ckpt"),
        ("ranks.nemo", "mp_rank_01/model_weights.ckpt"),
        ("nemo2.nemo", "weights/__0_0.distcp"),
        ("nemo2.nemo", "weights/.metadata"),
    ] {
        let refusal = refusal_without(files_of(name), path);
        assert!(refusal.contains(path) && refusal.contains("missing"), "{refusal}");
    }
}

/// The 11 × 3 array of 0, 1, 2, … as big-endian `u16`, in chunks of 1 × 2 that overhang its edge.
fn zarr_files() -> Files {
    let header = json!({"shape": [11, 3], "chunks": [1, 2], "dtype": ">u2", "order": "C", "compressor": null});
    let mut files = Files::from([
        ("model_weights/metadata.json".into(), br#"{"sharded_backend": "zarr"}"#.to_vec()),
        ("model_weights/w/.zarray".into(), header.to_string().into_bytes()),
        ("model_weights/w._extra_state/shard_0_1.pt".into(), b"not an array".to_vec()),
    ]);
    for row in 0..11 {
        files.insert(format!("model_weights/w/{row}.0"), vec![0, 3 * row, 0, 3 * row + 1]);
        files.insert(format!("model_weights/w/{row}.1"), vec![0, 3 * row + 2, 0xff, 0xff]);
    }
    files
}

#[test]
fn zarr_chunks_are_put_together() {
    let model = pack(&zarr_files(), "").unwrap();
    assert_eq!((model.tensors().count(), model.assets().len()), (1, 2));
    assert_eq!(model.tensor("w").unwrap().to_vec::<u16>().unwrap(), Vec::from_iter(0..33));
    for path in ["model_weights/w/10.1", "model_weights/w/.zarray"] {
        assert!(refusal_without(zarr_files(), path).contains(path));
    }
}

#[test]
fn a_config_may_have_null_keys_and_many_aliases_but_may_not_explode() {
    let text = format!("map: {{null: 1, 2: 3}}\nfirst: &a [7]\nrest:\n{}", "- *a\n".repeat(500));
    let config = Config::parse(text).unwrap();
    assert_eq!(config.get("map").unwrap(), &json!({"null": 1, "2": 3}));
    assert_eq!(config.get("rest.499.0").unwrap(), 7);

    let doubling = (0..60).map(|at| format!("k{0}: &a{0} [*a{at}, *a{at}]\n", at + 1));
    assert!(Config::parse(format!("k0: &a0 [1]\n{}", String::from_iter(doubling))).is_err());
}

#[test]
fn a_tar_around_another_kind_of_model_says_what_to_open() {
    let error = pack(&[("best.pt".into(), vec![0])].into(), "run/").unwrap_err().to_string();
    assert!(error.contains("unpack it first, and open run/best.pt"), "{error}");
}
