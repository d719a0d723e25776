//! Tensors in other files.

mod support;

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use support::*;
use tensorhold_onnx_proto::Message;
use tensorhold_tensor::{ErrorKind, Input, Options, Result};

fn write_model(path: &Path, entries: &[(&str, &str)]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, file_of(&[external("w", &[2], entries).encode_to_vec()])).unwrap();
}

fn values(path: &Path) -> Result<Vec<f32>> {
    tensorhold_onnx::read(&Input::open(path, &Options::default())?)?.tensor("w")?.to_f32()
}

#[test]
fn a_location_is_found_however_it_is_spelled() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.onnx");
    fs::create_dir(folder.path().join("sub")).unwrap();
    fs::write(folder.path().join("sub/a..b.bin"), [&[9][..], &le(&[1.0, 2.0, 3.0])].concat())
        .unwrap();
    for location in ["sub/a..b.bin", r".\sub\a..b.bin", "sub/../sub//a..b.bin", "SUB/A..B.bin"] {
        write_model(&model, &[("offset", "1"), ("location", location)]);
        assert_eq!(values(&model).unwrap(), [1.0, 2.0], "{location}");
    }
}

#[test]
fn an_offset_may_be_past_4_gib() {
    let (folder, offset) = (tempfile::tempdir().unwrap(), (5_u64 << 30) + 1);
    let mut data = File::create(folder.path().join("data")).unwrap();
    data.seek(SeekFrom::Start(offset)).unwrap();
    data.write_all(&le(&[1.0, 2.0])).unwrap();
    write_model(
        &folder.path().join("model.onnx"),
        &[("location", "data"), ("offset", &offset.to_string()), ("length", "8")],
    );
    assert_eq!(values(&folder.path().join("model.onnx")).unwrap(), [1.0, 2.0]);
}

#[test]
fn a_model_with_a_faulty_data_file_lists_and_names_the_file_on_reading() {
    let folder = tempfile::tempdir().unwrap();
    let (model, data) = (folder.path().join("model.onnx"), folder.path().join("weights.bin"));
    write_model(&model, &[("location", "weights.bin")]);
    for (content, cause) in [
        (None, "missing"),
        (Some("short"), "truncated"),
        (Some("version https://git-lfs.github.com/spec/v1"), "LFS"),
    ] {
        content.inspect(|content| fs::write(&data, content).unwrap());
        let listed =
            tensorhold_onnx::read(&Input::open(&model, &Options::default()).unwrap()).unwrap();
        assert_eq!((listed.tensor("w").unwrap().shape(), listed.warnings().len()), (&[2][..], 1));
        let error = listed.to_f32_tensors().unwrap_err().to_string();
        assert!(
            ["model.onnx", "\"w\"", "weights.bin", cause].iter().all(|part| error.contains(part)),
            "{error}"
        );
    }
}

#[test]
fn a_location_outside_the_folder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (model, secret) = (folder.path().join("inner/model.onnx"), folder.path().join("secret"));
    fs::write(&secret, le(&[1.0, 2.0])).unwrap();
    for location in ["../secret", r"..\secret", "a/../../secret", secret.to_str().unwrap()] {
        write_model(&model, &[("location", location)]);
        assert!(
            matches!(values(&model).unwrap_err().kind(), ErrorKind::OutsideFolder),
            "{location}"
        );
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_into_a_hub_cache_and_nowhere_else() {
    use std::os::unix::fs::symlink;

    let cache = tempfile::tempdir().unwrap();
    let (blobs, snapshot) = (
        cache.path().join("models--a--b/blobs"),
        cache.path().join("models--a--b/snapshots/1f/onnx"),
    );
    write_model(&blobs.join("aa"), &[("location", "model.onnx_data")]);
    fs::write(blobs.join("bb"), le(&[1.0, 2.0])).unwrap();
    fs::create_dir_all(&snapshot).unwrap();
    symlink("../../../blobs/aa", snapshot.join("model.onnx")).unwrap();
    symlink("../../../blobs/bb", snapshot.join("model.onnx_data")).unwrap();
    assert_eq!(values(&snapshot.join("model.onnx")).unwrap(), [1.0, 2.0]);

    fs::write(cache.path().join("token"), le(&[1.0, 2.0])).unwrap();
    fs::remove_file(snapshot.join("model.onnx_data")).unwrap();
    symlink(cache.path().join("token"), snapshot.join("model.onnx_data")).unwrap();
    assert!(matches!(
        values(&snapshot.join("model.onnx")).unwrap_err().kind(),
        ErrorKind::OutsideFolder
    ));
}

#[test]
fn without_a_map_a_file_that_changes_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    write_model(&folder.path().join("model.onnx"), &[("location", "data")]);
    fs::write(folder.path().join("data"), le(&[1.0, 2.0])).unwrap();
    let mut options = Options::default();
    options.memory_map = false;
    let model =
        tensorhold_onnx::read(&Input::open(folder.path().join("model.onnx"), &options).unwrap())
            .unwrap();
    fs::write(folder.path().join("data"), "cut").unwrap();
    assert!(matches!(model.to_f32_tensors().unwrap_err().kind(), ErrorKind::Changed));
}
