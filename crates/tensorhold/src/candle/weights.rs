//! A model's tensors under the names that candle code asks for.

use std::fmt;
use std::sync::Arc;

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use tensorhold_model::Model;
use tensorhold_tensor::{Result, ResultExt, Tensor};

use super::Report;
use super::backend::{Backend, Mode, Store};
use crate::naming::{Named, Rename, can_restore, check_unique, named, restore_names, under_root};

/// A model's tensors under the names that candle code asks for, and a record of what it asked.
///
/// Nothing is read until it is asked for, and then as [`to_tensor`](super::to_tensor) reads it.
/// Integers and 8-bit floats whose scale is another tensor are not given as wider floats.
///
/// ```
/// use candle_core::{DType, Device};
/// use tensorhold::candle::Weights;
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let weights = Weights::new(&tensorhold::open("models/digits.onnx")?)?.rename("^head", "fc")?;
/// let fc = weights.load(DType::F32, &Device::Cpu, |vb| candle_nn::linear(384, 10, vb.pp("fc")))?;
/// assert_eq!(weights.report().used, ["fc.weight", "fc.bias"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Weights(Arc<Store>);

impl Weights {
    /// The model's tensors, with their [names restored](crate::ConvertOptions::restore_names) if it has any to restore.
    pub fn new(model: &Model) -> Result<Self> {
        let (mut notes, file) = (Vec::new(), model.input().name());
        let tensors = match can_restore(model) {
            true => restore_names(model, &mut notes).in_file(file)?,
            false => named(model.tensors()),
        };
        Self::of(file, tensors, notes)
    }

    /// Any tensors under any names: `model.tensors()` as they are stored, say, or those of several models.
    pub fn from_tensors<'a>(
        tensors: impl IntoIterator<Item = (impl Into<String>, &'a Tensor)>,
    ) -> Result<Self> {
        Self::of("", named(tensors), Vec::new())
    }

    /// Only the tensors under a prefix, such as `state_dict`, which is dropped from their names.
    pub fn root(self, prefix: &str) -> Result<Self> {
        let Store { file, notes, .. } = &*self.0;
        Self::of(file, under_root(self.0.named(), prefix).in_file(file)?, notes.clone())
    }

    /// Changes the tensors' names as [`ConvertOptions::rename`](crate::ConvertOptions::rename) does.
    pub fn rename(self, pattern: &str, replacement: impl Into<String>) -> Result<Self> {
        let (mut tensors, mut notes) = (self.0.named(), self.0.notes.clone());
        Rename::new(pattern, replacement.into())?.apply(&mut tensors, &mut notes);
        Self::of(&self.0.file, tensors, notes)
    }

    fn of(file: &str, tensors: Named, notes: Vec<String>) -> Result<Self> {
        check_unique(&tensors).in_file(file)?;
        Ok(Self(Arc::new(Store::new(file, tensors, notes))))
    }

    /// A builder that reads each tensor when it is asked for it.
    pub fn var_builder(&self, dtype: DType, device: &Device) -> VarBuilder<'static> {
        self.builder(Mode::Real, dtype, device)
    }

    /// Builds a model, or fails with every name that is missing or of another shape, not only the first.
    ///
    /// To find them, a `build` that fails is called once more, with zeros in place of whatever is
    /// absent or large. What it makes of those is dropped. The [`report`](Self::report) starts afresh.
    pub fn load<T>(
        &self,
        dtype: DType,
        device: &Device,
        build: impl Fn(VarBuilder<'static>) -> candle_core::Result<T>,
    ) -> candle_core::Result<T> {
        self.0.forget_requests();
        build(self.var_builder(dtype, device)).map_err(|error| {
            if !self.0.has_refused() {
                return error;
            }
            self.0.forget_requests();
            drop(build(self.builder(Mode::Rehearsal, dtype, device)));
            candle_core::Error::msg(format_args!("{error}\n{}", self.report()))
        })
    }

    /// What the builders have been asked for so far, beside what there is.
    pub fn report(&self) -> Report {
        Report::of(&self.0)
    }

    fn builder(&self, mode: Mode, dtype: DType, device: &Device) -> VarBuilder<'static> {
        let backend = Backend { store: self.0.clone(), mode };
        VarBuilder::from_backend(Box::new(backend), dtype, device.clone())
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Weights({:?}, {} tensors)", self.0.file, self.0.tensors.len())
    }
}
