//! What torch's `_rebuild_*` functions would return, worked out from their arguments.

mod numpy;
mod quantized;
mod sparse;
mod storage;

pub(crate) use numpy::{numpy_scalar, object_array_items};
pub(crate) use storage::{StorageId, Storages};
use tensorhold_tensor::{DType, Error, Limits, Result, ResultExt, Tensor};

use crate::budget::Budget;
use crate::dtype;
use crate::pickle::{Global, Pickle, Value};

/// Real files wrap a tensor three times at most.
const MOST_WRAPPERS: usize = 8;

/// Whether a value is a tensor of any kind, be it one that cannot be read.
pub(crate) fn is_tensor(pickle: &Pickle, value: Value) -> bool {
    match pickle.call(value) {
        Some((function, _)) if is_from_torch(function) => {
            function.name.starts_with("_rebuild_")
                || matches!(function.name, "Parameter" | "Variable" | "_load_from_bytes")
        }
        Some(_) => numpy::is_array(pickle, value),
        None => matches!(value, Value::Persistent(_)) && storage::is_storage(pickle, value),
    }
}

fn is_from_torch(Global { module, .. }: Global<'_>) -> bool {
    module == "torch" || module.starts_with("torch.")
}

/// The Python attributes that a tensor was saved with.
pub(crate) fn attributes(pickle: &Pickle, tensor: Value) -> Option<Value> {
    match pickle.call(tensor)? {
        (Global { name, .. }, &[_, _, _, state]) if has_attributes(name) => Some(state),
        _ => None,
    }
}

fn has_attributes(function: &str) -> bool {
    function == "_rebuild_parameter_with_state" || function.starts_with("_rebuild_from_type")
}

/// A tensor, and those that are listed beside it, each under a suffix of its name.
pub(crate) struct Rebuilt {
    pub tensor: Tensor,
    pub companions: Vec<(&'static str, Tensor)>,
}

impl From<Tensor> for Rebuilt {
    fn from(tensor: Tensor) -> Self {
        Self { tensor, companions: Vec::new() }
    }
}

pub(crate) struct Rebuilder<'a> {
    pub pickle: &'a Pickle,
    pub storages: &'a dyn Storages,
    pub budget: &'a Budget,
    pub limits: &'a Limits,
    /// The size of the checkpoint that the pickle is in.
    pub file_len: u64,
    /// The size of the parts of its sparse tensors so far.
    pub sparse_bytes: std::cell::Cell<u64>,
}

impl Rebuilder<'_> {
    /// The tensor that `value` is, given that [`is_tensor`] holds.
    pub fn rebuild(&self, value: Value) -> Result<Rebuilt> {
        self.value(value, 0)
    }

    fn value(&self, value: Value, depth: usize) -> Result<Rebuilt> {
        if !is_tensor(self.pickle, value) {
            return Err(Error::malformed("a part of the tensor is not a tensor"));
        }
        match self.pickle.call(value) {
            Some((Global { name: "_load_from_bytes", .. }, _)) | None => self.whole_storage(value),
            Some((function, _)) if !is_from_torch(function) => {
                numpy::array(self.pickle, value, self.budget)
            }
            // Before torch 0.4, a parameter had its tensor in its state.
            Some((function, [])) => {
                let state =
                    self.pickle.object(value).and_then(|old| self.pickle.sequence(old.state));
                self.call(function.name, state.unwrap_or_default(), depth)
            }
            Some((function, arguments)) => self.call(function.name, arguments, depth),
        }
    }

    fn call(&self, function: &str, arguments: &[Value], depth: usize) -> Result<Rebuilt> {
        if depth == MOST_WRAPPERS {
            return Err(Error::malformed(format_args!(
                "the tensor is wrapped more than {MOST_WRAPPERS} times"
            )));
        }
        let (pickle, depth) = (self.pickle, depth + 1);
        let tensor = match (function, arguments) {
            (
                "_rebuild_tensor" | "_rebuild_tensor_v2",
                &[storage, offset, size, stride, ref rest @ ..],
            ) => self.flagged(self.view(storage, None, [offset, size, stride])?, rest.get(2))?,
            (
                "_rebuild_tensor_v3",
                &[storage, offset, size, stride, _, _, dtype, ref flags @ ..],
            ) => self
                .flagged(self.view(storage, Some(dtype), [offset, size, stride])?, flags.first())?,
            (
                "_rebuild_parameter" | "_rebuild_parameter_with_state" | "Parameter" | "Variable",
                &[data, ..],
            ) => {
                return self.value(data, depth);
            }
            ("_rebuild_from_type" | "_rebuild_from_type_v2", &[inner, _, arguments, _]) => {
                let call = pickle.global(inner).zip(pickle.sequence(arguments));
                let (inner, arguments) = call.ok_or_else(|| bad("subclass"))?;
                return self.call(inner.name, arguments, depth);
            }
            (
                "_rebuild_device_tensor_from_cpu_tensor"
                | "_rebuild_device_tensor_from_numpy"
                | "_rebuild_xla_tensor",
                &[data, dtype, ..],
            ) => match self.value(data, depth)?.tensor {
                tensor if Some(tensor.dtype()) == self.dtype(dtype) => tensor,
                tensor => {
                    let cause =
                        Error::unsupported("torch would convert its elements to another type");
                    Tensor::unreadable(
                        self.dtype(dtype).unwrap_or(DType::Unknown),
                        tensor.shape(),
                        cause,
                    )
                }
            },
            ("_rebuild_qtensor", &[storage, offset, size, stride, scheme, ..]) => {
                return self.quantized(
                    self.view(storage, None, [offset, size, stride])?,
                    scheme,
                    depth,
                );
            }
            ("_rebuild_sparse_tensor" | "_rebuild_sparse_csr_tensor", &[layout, parts]) => {
                self.sparse(layout, parts, depth)?
            }
            ("_rebuild_meta_tensor_no_storage", &[dtype, size, ..]) => {
                self.unreadable(dtype, size, "it was saved from the meta device, with no data")
            }
            ("_rebuild_wrapper_subclass", &[class, dtype, size, ..]) => {
                let class = pickle.global(class).map_or("tensor subclass", |class| class.name);
                self.unreadable(
                    dtype,
                    size,
                    format_args!("only the code of {class:.80} knows its values"),
                )
            }
            ("_rebuild_nested_tensor" | "_rebuild_njt", _) => {
                self.unreadable(Value::None, Value::None, "a nested tensor has no one shape")
            }
            _ => self.unreadable(
                Value::None,
                Value::None,
                format_args!("{function:.80} is not understood"),
            ),
        };
        Ok(tensor.into())
    }

    /// A strided view of a storage, of the storage's own type unless `dtype` names another.
    fn view(
        &self,
        storage: Value,
        dtype: Option<Value>,
        [offset, size, stride]: [Value; 3],
    ) -> Result<Tensor> {
        let shape = self.pickle.counts(size).ok_or_else(|| bad("shape"))?;
        let strides = self.pickle.counts(stride).ok_or_else(|| bad("strides"))?;
        let offset = offset.count().ok_or_else(|| bad("offset"))?;
        let storage = match self.storage(storage)? {
            Ok(storage) => storage,
            Err(unknown_type) => {
                return Ok(Tensor::unreadable(DType::Unknown, &shape, unknown_type));
            }
        };
        let dtype = match dtype.map(|named| self.dtype(named).ok_or(named)) {
            Some(Err(unknown)) => {
                return Ok(Tensor::unreadable(
                    DType::Unknown,
                    &shape,
                    unknown_type(self.pickle.global(unknown)),
                ));
            }
            Some(Ok(dtype)) => dtype,
            None => storage.dtype,
        };
        let view = |dtype| {
            let view = Tensor::strided(dtype, &shape, &strides, offset, storage.bytes.clone());
            view.in_member(format_args!("storage {}", storage.key))
        };
        match dtype {
            DType::F4E2M1 => Tensor::dense(
                dtype,
                &dtype::unpaired(dtype, shape.clone()),
                view(DType::U8)?.region().clone(),
            ),
            // torch's own kernels disagree on where such rows start.
            DType::U4 | DType::U2
                if offset != 0 || shape.last().is_none_or(|row| row % dtype.block_len() != 0) =>
            {
                Ok(Tensor::unreadable(
                    dtype,
                    &shape,
                    Error::unsupported("its packed rows are not whole bytes"),
                ))
            }
            _ if self.storages.is_big_endian() => view(dtype)?.byte_swapped(),
            _ => view(dtype),
        }
    }

    fn whole_storage(&self, storage: Value) -> Result<Rebuilt> {
        let tensor = match self.storage(storage)? {
            Ok(storage) => {
                let blocks = storage.bytes.len() as usize / storage.dtype.block_bytes();
                Tensor::dense(
                    storage.dtype,
                    &[blocks.saturating_mul(storage.dtype.block_len())],
                    storage.bytes,
                )?
            }
            Err(unknown_type) => Tensor::unreadable(DType::Unknown, &[0], unknown_type),
        };
        Ok(if self.storages.is_big_endian() { tensor.byte_swapped()? } else { tensor }.into())
    }

    /// Applies the conjugation and the negation that torch puts off until the values are read.
    fn flagged(&self, mut tensor: Tensor, flags: Option<&Value>) -> Result<Tensor> {
        let is_set = |flag| {
            flags
                .and_then(|&flags| self.pickle.entry(flags, flag))
                .is_some_and(|it| it != Value::Bool(false))
        };
        if is_set("conj") {
            tensor = tensor.conjugated();
        }
        if is_set("neg") { tensor.negated() } else { Ok(tensor) }
    }

    fn dtype(&self, named: Value) -> Option<DType> {
        dtype::named_by(self.pickle.global(named)?)
    }

    fn unreadable(&self, dtype: Value, size: Value, cause: impl std::fmt::Display) -> Tensor {
        let shape = self.pickle.counts(size).unwrap_or_else(|| vec![0]);
        Tensor::unreadable(
            self.dtype(dtype).unwrap_or(DType::Unknown),
            &shape,
            Error::unsupported(cause),
        )
    }
}

pub(crate) fn unknown_type(named: Option<Global<'_>>) -> Error {
    let name = named.map_or("?", |global| global.name);
    Error::unsupported(format_args!("the element type {name:.80} is not known"))
}

fn bad(part: &str) -> Error {
    Error::malformed(format_args!("the pickle has no valid {part} for it"))
}
