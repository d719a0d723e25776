//! Choosing the weights in a folder, and joining shards.

use std::sync::Arc;

use tensorhold_archive::{Archive, ShardIndex, companion_files, find_weights};
use tensorhold_tensor::{Folder, Options, Result};

/// A folder in which each file holds its own name.
fn folder(names: &[&str]) -> Arc<dyn Folder> {
    let mut tar = tar::Builder::new(Vec::new());
    for name in names {
        let mut header = tar::Header::new_gnu();
        header.set_size(name.len() as u64);
        tar.append_data(&mut header, name, name.as_bytes()).unwrap();
    }
    Arc::new(Archive::read(&tar.into_inner().unwrap().into(), &Options::default()).unwrap())
}

fn chosen(names: &[&str]) -> Result<Option<String>> {
    Ok(find_weights(&*folder(names))?.map(|weights| weights.path))
}

#[test]
fn the_weights_are_chosen_by_format_index_and_name() {
    for names in [
        &["model.safetensors", "pytorch_model.bin.index.json", "model.fp16.safetensors"][..],
        &[
            "model.safetensors.index.json",
            "consolidated.safetensors",
            "model-00001-of-00002.safetensors",
        ],
        &["Best.PT", "training_args.bin", "optimizer.pt", "rng_state_0.pth"],
    ] {
        assert_eq!(chosen(names).unwrap().unwrap(), names[0]);
    }
    assert_eq!(chosen(&["config.json"]).unwrap(), None);
    assert!(chosen(&["a.pt", "b.pt"]).unwrap_err().to_string().contains("a.pt, b.pt"));
    assert!(
        chosen(&["model-00001-of-00002.safetensors"])
            .unwrap_err()
            .to_string()
            .contains("index.json")
    );
}

#[test]
fn companions_are_what_is_not_weights() {
    let folder = folder(&[
        "config.json",
        ".gitattributes",
        "model.bin.index.json",
        "tf_model.h5",
        "onnx/x.json",
    ]);
    let [(name, bytes)] = &companion_files(&folder).unwrap()[..] else { panic!("not one file") };
    assert_eq!((name.as_str(), bytes.as_slice()), ("config.json", Some(&b"config.json"[..])));
}

fn join(weight_map: &str) -> Result<Vec<(String, ())>> {
    let json = format!("\u{feff}{{\"metadata\": null,\r\n\"weight_map\": {weight_map}}}");
    ShardIndex::read(&json.into_bytes().into(), &Options::default().limits)?.read_shards(
        &*folder(&["a", "b"]),
        |path, _| Ok(vec![(format!("in_{path}"), ())]),
        Err,
    )
}

#[test]
fn each_shard_is_read_once_and_must_hold_its_tensors() {
    assert_eq!(
        join(r#"{"in_b": "./b", "in_a": "a"}"#).unwrap(),
        [("in_a".into(), ()), ("in_b".into(), ())]
    );
    assert_eq!(join(r#"{"in_c": "c"}"#).unwrap_err().member(), Some("c"));
    assert_eq!(join(r#"{"in_b": "a"}"#).unwrap_err().tensor(), Some("in_b"));
    assert!(join(r#"{"in_a": "../a"}"#).unwrap_err().to_string().contains("outside"));
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_walked_but_never_in_circles() {
    use std::sync::Arc;

    let (root, options) = (tempfile::tempdir().unwrap(), tensorhold_tensor::Options::default());
    for name in ["a", "b"] {
        std::fs::create_dir(root.path().join(name)).unwrap();
    }
    std::fs::write(root.path().join("b/chunk"), "x").unwrap();
    for (link, target) in [("a/to_b", "../b"), ("b/to_a", "../a"), ("a/up", "..")] {
        std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
    }
    let folder: Arc<dyn tensorhold_tensor::Folder> =
        Arc::new(tensorhold_tensor::LocalFolder::new(root.path(), &options));
    let files = tensorhold_archive::all_files(&folder, &options.limits, |_| true).unwrap();
    let readable = files.iter().filter(|(_, bytes)| bytes.fault().is_none());
    assert_eq!(Vec::from_iter(readable.map(|(path, _)| path)), ["a/to_b/chunk", "b/chunk"]);
}
