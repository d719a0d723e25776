//! What a file's name suggests.

use tensorhold_model::Format;

const ENDINGS: &[(&str, Format)] = &[
    (".onnx", Format::Onnx),
    (".nemo", Format::Nemo),
    (".pt", Format::PyTorch),
    (".pth", Format::PyTorch),
    (".pth.tar", Format::PyTorch),
    (".ckpt", Format::PyTorch),
    (".bin", Format::PyTorch),
    (".bin.index.json", Format::PyTorch),
    (".safetensors", Format::Safetensors),
    (".safetensors.index.json", Format::Safetensors),
    (".gguf", Format::Gguf),
    (".npy", Format::NumPy),
    (".npz", Format::NumPy),
    (".pb", Format::TensorFlow),
    (".pbtxt", Format::TensorFlow),
    (".index", Format::TensorFlow),
];

/// The format that a name's extension suggests, in any letter case.
///
/// ```
/// use tensorhold_model::Format;
///
/// assert_eq!(tensorhold_detect::format_by_name("Model.ONNX"), Some(Format::Onnx));
/// assert_eq!(tensorhold_detect::format_by_name("README.md"), None);
/// ```
pub fn format_by_name(name: &str) -> Option<Format> {
    let name = name.to_ascii_lowercase();
    ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, format)| format)
}
