//! The file formats that a model can come from.

use std::fmt;

/// A model file's format.
///
/// ```
/// use tensorhold_model::Format;
///
/// assert_eq!(Format::PyTorch.name(), "pytorch");
/// assert_eq!(Format::PyTorch.to_string(), "PyTorch");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// An ONNX `ModelProto`.
    Onnx,
    /// A NeMo archive or folder.
    Nemo,
    /// What `torch.save`, `torch.jit.save` or `torch.distributed.checkpoint` writes.
    PyTorch,
    /// One safetensors file, or several under an index.
    Safetensors,
    /// llama.cpp's GGUF.
    Gguf,
    /// A `.npy` or `.npz` file.
    NumPy,
    /// A TensorFlow graph, SavedModel or checkpoint.
    TensorFlow,
    /// A bare little-endian array, whose type and shape the caller gave.
    Bare,
}

impl Format {
    /// The name in JSON output, and of the cargo feature that reads the format.
    pub const fn name(self) -> &'static str {
        self.names().0
    }

    const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Onnx => ("onnx", "ONNX"),
            Self::Nemo => ("nemo", "NeMo"),
            Self::PyTorch => ("pytorch", "PyTorch"),
            Self::Safetensors => ("safetensors", "safetensors"),
            Self::Gguf => ("gguf", "GGUF"),
            Self::NumPy => ("numpy", "NumPy"),
            Self::TensorFlow => ("tensorflow", "TensorFlow"),
            Self::Bare => ("bare", "bare array"),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names().1)
    }
}
