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

/// What to tell someone who opened an archive that only wraps a model, if these members suggest one.
///
/// ```
/// let advice = tensorhold_detect::unpacking_advice(["README.md", "v1/model.onnx"]);
/// assert_eq!(advice.unwrap(), "unpack it first, and open v1/model.onnx");
/// ```
pub fn unpacking_advice<'a>(members: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let models = members.into_iter().filter(|path| format_by_name(path).is_some());
    let models = Vec::from_iter(models.take(3));
    (!models.is_empty()).then(|| format!("unpack it first, and open {}", models.join(" or ")))
}
