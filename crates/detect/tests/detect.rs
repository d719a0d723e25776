//! Each format under a misleading name, and each thing that is not a model.

use std::fs;

use tensorhold_detect::detect;
use tensorhold_model::Format;
use tensorhold_tensor::Result;

fn of_files(files: &[(&str, &[u8])], path: &str) -> Result<Format> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    detect(folder.path().join(path))
}

fn zip_starting_with(name: &str) -> Vec<u8> {
    [b"PK\x03\x04", &[0; 22][..], &[name.len() as u8, 0, 0, 0], name.as_bytes()].concat()
}

const ONNX: &[u8] = b"\x08\x08\x3a\x00";

#[test]
fn the_content_decides() {
    let cases: &[(&[u8], Format)] = &[
        (ONNX, Format::Onnx),
        (b"\x3a\x00\x08\x08", Format::Onnx),
        (b"\x08\x08\x3a\x7f\x0a", Format::Onnx),
        (b"\x08\x01\x12\x01p\x3a\x00", Format::Onnx),
        (b"\x08\x01\x12\x02\x12\x00", Format::TensorFlow),
        (b"\x0a\x0a\x0a\x01x\x12\x05Const", Format::TensorFlow),
        (b"\xef\xbb\xbf# graph\r\nnode {\r\n", Format::TensorFlow),
        (b"\0\0\x06\x08\x01\x57\xfb\x80\x8b\x24\x75\x47\xdb", Format::TensorFlow),
        (b"\x80\x02\0\0\0\0\0\0{\"w\":", Format::Safetensors),
        (br#"{"weight_map": {"w": "a.safetensors"}}"#, Format::Safetensors),
        (br#"{"weight_map": {"w": "a.bin"}}"#, Format::PyTorch),
        (b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", Format::PyTorch),
        (&zip_starting_with("archive/data.pkl"), Format::PyTorch),
        (&zip_starting_with("w.npy"), Format::NumPy),
        (&[b"./", &[0; 255][..], b"ustar"].concat(), Format::Nemo),
    ];
    for (content, format) in cases {
        for name in ["blob", "model.gguf"] {
            assert_eq!(
                of_files(&[(name, content)], name).ok(),
                Some(*format),
                "{}",
                content.escape_ascii()
            );
        }
    }
}

#[test]
fn what_is_not_a_model_is_called_what_it_is() {
    let cases: &[(&[u8], &str)] = &[
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\r\noid sha256:00\r\n", "Git LFS"),
        (b"\xef\xbb\xbf\n<HTML><body>Sign in", "web page"),
        (&[0; 5000], "incomplete download"),
        (b"GG", "truncated"),
        (&zip_starting_with("archive/"), "truncated"),
        (br#"{"error": "Repository not found"}"#, "JSON"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"\x08\x02\x10\x07\x3a\x02\x01\x02\x42\x08a tensor", "no known model format"),
    ];
    for (content, cause) in cases {
        let error = of_files(&[("model.onnx", content)], "model.onnx").unwrap_err().to_string();
        assert!(error.contains("model.onnx") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_folder_is_the_one_model_in_it() {
    assert_eq!(
        of_files(&[("pytorch_model.bin", b"x"), ("model.safetensors", b"x")], "").unwrap(),
        Format::Safetensors
    );
    assert_eq!(
        of_files(&[("a.onnx", ONNX), ("weights.bin", b"x"), ("README.md", b"x")], "").unwrap(),
        Format::Onnx
    );
    let several = of_files(&[("a.onnx", ONNX), ("b.onnx", ONNX)], "").unwrap_err().to_string();
    assert!(several.contains("a.onnx, b.onnx"), "{several}");
    assert!(of_files(&[], "").unwrap_err().to_string().contains("no model"));
}

#[test]
fn what_a_trainer_leaves_beside_the_weights_is_no_second_model() {
    let weights = ("adapter_model.safetensors", &b"\x02\0\0\0\0\0\0\0{}"[..]);
    let files = [weights, ("optimizer.pt", b"x"), ("rng_state.pth", b"x")];
    assert_eq!(of_files(&files, "").unwrap(), Format::Safetensors);
}

#[test]
fn a_folder_with_part_of_a_model_is_called_what_it_is() {
    for (name, cause) in
        [("data.pkl", "unzipped"), ("a-00001-of-00002.bin", "one shard of several")]
    {
        let error = of_files(&[(name, b"\x80\x02}.")], "").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_small_checkpoint_beside_chunked_weights_is_not_taken_for_the_model() {
    let files = [("common.pt", &b"\x80\x02}."[..]), ("metadata.json", b"{}")];
    assert!(of_files(&files, "").unwrap_err().to_string().contains("chunked weights"));
}
