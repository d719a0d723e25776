//! Answering a `VarBuilder`'s requests, and keeping a record of them.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use candle_core::{DType, Device, Error, Result, Shape};
use candle_nn::Init;
use candle_nn::var_builder::SimpleBackend;
use indexmap::{IndexMap, IndexSet};
use tensorhold_model::near_names;
use tensorhold_tensor::{self as ours, ErrorKind, Tensor};

use super::to_tensor;
use crate::naming::{Named, named};

/// Code that takes layers until one is absent would otherwise rehearse for ever.
const MOST_STAND_INS: usize = 10_000;
/// A rehearsal reads a tensor of up to this many elements, since its values may steer the code.
const LARGEST_SETTING: usize = 64;

pub(super) struct Store {
    pub file: String,
    pub tensors: IndexMap<String, Tensor>,
    pub notes: Vec<String>,
    /// The stored names of the tensors that have a scale beside them.
    scaled: HashSet<String>,
    requests: Mutex<Requests>,
}

/// Each list is in the order of asking.
#[derive(Default)]
pub(super) struct Requests {
    pub used: IndexSet<String>,
    /// The shape that was asked for, if any, by the name of each tensor that is absent or has another.
    pub refused: IndexMap<String, Option<Vec<usize>>>,
}

impl Store {
    pub fn new(file: &str, tensors: Named, notes: Vec<String>) -> Self {
        let scaled = tensors.iter().filter_map(|(_, it)| it.name()).flat_map(scaled_by).collect();
        let tensors = tensors.into_iter().collect();
        Self { file: file.into(), tensors, notes, scaled, requests: Mutex::default() }
    }

    /// Quantized numbers would pass for the weights that they stand for.
    fn check_unscaled(&self, tensor: &Tensor, wanted: DType) -> ours::Result<()> {
        let stored = tensor.dtype();
        let is_quantized = stored.is_integer() || stored.is_float() && stored.block_bytes() == 1;
        let is_widened = matches!(wanted, DType::BF16 | DType::F16 | DType::F32 | DType::F64);
        if is_quantized && is_widened && tensor.name().is_some_and(|it| self.scaled.contains(it)) {
            return Err(tensor.locate(ours::Error::invalid_request(
                "it is quantized, with its scale in another tensor, so it can be had only as it is stored",
            )));
        }
        Ok(())
    }

    pub fn named(&self) -> Named {
        named(&self.tensors)
    }

    pub fn requests(&self) -> MutexGuard<'_, Requests> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_refused(&self) -> bool {
        !self.requests().refused.is_empty()
    }

    pub fn forget_requests(&self) {
        *self.requests() = Requests::default();
    }
}

/// The tensors that a scale of this name may belong to, as PyTorch, compressed-tensors,
/// onnxruntime, block-wise FP8 and bitsandbytes name them.
fn scaled_by(scale: &str) -> impl Iterator<Item = String> {
    let endings = [
        (".scale", ""),
        ("_scale", ""),
        ("_scale", "_quantized"),
        ("_scale_inv", ""),
        (".SCB", ".weight"),
    ];
    let scaled = |(end, its_end)| Some(format!("{}{its_end}", scale.strip_suffix::<&str>(end)?));
    endings.into_iter().filter_map(scaled)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Real,
    /// Zeros stand in, so that the code goes on to ask for everything.
    Rehearsal,
}

pub(super) struct Backend {
    pub store: Arc<Store>,
    pub mode: Mode,
}

impl Backend {
    fn answer(
        &self,
        name: &str,
        shape: Option<&[usize]>,
        dtype: DType,
        device: &Device,
    ) -> Result<candle_core::Tensor> {
        let stand_in = |shape| candle_core::Tensor::zeros((), dtype, device)?.broadcast_as(shape);
        let found = self.store.tensors.get(name);
        if let Some(tensor) = found.filter(|it| shape.is_none_or(|shape| shape == it.shape())) {
            self.store.check_unscaled(tensor, dtype).map_err(Error::wrap)?;
            let answer = match self.mode {
                Mode::Rehearsal if tensor.len() > LARGEST_SETTING => stand_in(tensor.shape()),
                _ => to_tensor(tensor, dtype, device),
            };
            return answer.inspect(|_| _ = self.store.requests().used.insert(name.into()));
        }
        let refused = &mut self.store.requests().refused;
        refused.insert(name.into(), shape.map(Vec::from));
        match (found, shape) {
            (_, Some(shape)) if self.mode == Mode::Rehearsal && refused.len() < MOST_STAND_INS => {
                stand_in(shape)
            }
            (Some(tensor), Some(shape)) => {
                let cause = format!("its shape is {:?}, and {shape:?} is wanted", tensor.shape());
                Err(Error::wrap(
                    ours::Error::invalid_request(cause).in_tensor(name).in_file(&self.store.file),
                ))
            }
            _ => Err(Error::wrap(Absent { store: self.store.clone(), name: name.into() })),
        }
    }
}

impl SimpleBackend for Backend {
    fn get(
        &self,
        shape: Shape,
        name: &str,
        _: Init,
        dtype: DType,
        device: &Device,
    ) -> Result<candle_core::Tensor> {
        self.answer(name, Some(shape.dims()), dtype, device)
    }

    fn get_unchecked(
        &self,
        name: &str,
        dtype: DType,
        device: &Device,
    ) -> Result<candle_core::Tensor> {
        self.answer(name, None, dtype, device)
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.store.tensors.contains_key(name)
    }
}

/// Looks for near names only when it is shown, since code often tries for a tensor that it can do without.
struct Absent {
    store: Arc<Store>,
    name: String,
}

impl fmt::Display for Absent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let near = near_names(&self.name, self.store.tensors.keys().map(String::as_str));
        let kind = ErrorKind::NoSuchName { what: "tensor", name: self.name.clone(), near };
        ours::Error::from(kind).in_file(&self.store.file).fmt(f)
    }
}
