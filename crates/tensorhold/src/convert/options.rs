//! What a conversion is asked to do.

use std::path::Path;
use std::sync::Arc;

use tensorhold_model::Model;
use tensorhold_tensor::{DType, Overflow, Result};

use super::plan::{Kind, Plan};
use crate::naming::Rename;

pub(super) type NameTest = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// How to [`convert`](crate::convert) a model.
///
/// Names change in this order: restored, cut to the root, renamed. [`only`](Self::only) and
/// [`exclude`](Self::exclude) are asked about both the stored name and the one before renaming.
///
/// ```
/// use tensorhold::ConvertOptions;
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let model = tensorhold::open("models/digits.onnx")?;
/// let plan = ConvertOptions::new().root("head").rename("^", "fc.")?.plan(&model, "head.npz")?;
/// assert_eq!(plan.tensors().map(|(name, _)| name).collect::<Vec<_>>(), ["fc.weight", "fc.bias"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct ConvertOptions {
    pub(super) dtype: Option<DType>,
    pub(super) overflow: Overflow,
    pub(super) only: Option<NameTest>,
    pub(super) exclude: Option<NameTest>,
    pub(super) root: Option<String>,
    pub(super) renames: Vec<Rename>,
    pub(super) restore_names: bool,
    pub(super) max_shard_size: Option<u64>,
    pub(super) force: bool,
}

impl ConvertOptions {
    /// Every tensor as it is, and no file replaced.
    pub fn new() -> Self {
        Self::default()
    }

    /// Converts float and quantized tensors to `f16`, `bf16`, `f32` or `f64`, and leaves the others alone.
    /// A finite value that would become infinite is an error.
    pub fn dtype(mut self, dtype: DType) -> Self {
        self.dtype = Some(dtype);
        self
    }

    /// Whether to clamp a value that is too large for the new type, in place of failing.
    pub fn saturate(mut self, on: bool) -> Self {
        self.overflow = if on { Overflow::Saturate } else { Overflow::Refuse };
        self
    }

    /// Writes only the tensors whose names pass the test.
    pub fn only(mut self, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.only = Some(Arc::new(test));
        self
    }

    /// Leaves out the tensors whose names pass the test.
    pub fn exclude(mut self, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.exclude = Some(Arc::new(test));
        self
    }

    /// Writes only the tensors under a prefix, such as `state_dict`, and drops it from their names.
    pub fn root(mut self, prefix: impl Into<String>) -> Self {
        self.root = Some(prefix.into());
        self
    }

    /// Replaces each match of a regular expression in each name; `${1}` is its first group,
    /// and a group that it lacks is an error.
    /// Renames apply in order, and two tensors that end up with one name are an error.
    pub fn rename(mut self, pattern: &str, replacement: impl Into<String>) -> Result<Self> {
        self.renames.push(Rename::new(pattern, replacement.into())?);
        Ok(self)
    }

    /// Whether to turn an ONNX export of PyTorch's, or a GGUF file, back into its checkpoint.
    ///
    /// Of ONNX, only initializers are kept. A linear layer's weight gets back its name and its layout
    /// where the graph proves them; any other keeps what it has. GGUF of the architectures `llama`,
    /// `qwen2` and `qwen3` gets the names and the order of rows that transformers has.
    pub fn restore_names(mut self, on: bool) -> Self {
        self.restore_names = on;
        self
    }

    /// Splits a folder's weights into shards of at most this many bytes of tensors, with an index.
    /// A larger tensor gets a shard of its own.
    pub fn max_shard_size(mut self, bytes: u64) -> Self {
        self.max_shard_size = Some(bytes);
        self
    }

    /// Whether to replace output that exists. In a folder, other files are left as they are.
    pub fn force(mut self, on: bool) -> Self {
        self.force = on;
        self
    }

    /// Fails unless the output's name says what to write there. This needs no model.
    pub fn check_output(&self, out: &Path) -> Result<()> {
        Kind::of(out, self).map(drop)
    }

    /// Works out and checks what would be written. No tensor is read and nothing is written.
    pub fn plan<'m>(&self, model: &'m Model, out: impl AsRef<Path>) -> Result<Plan<'m>> {
        Plan::new(model, out.as_ref(), self)
    }
}
