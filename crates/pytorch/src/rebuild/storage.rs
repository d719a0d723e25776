//! The flat buffers that tensors are views of.

use std::borrow::Cow;

use tensorhold_tensor::{DType, Error, Region, Result, ResultExt};

use super::{Rebuilder, bad, unknown_type};
use crate::container::Legacy;
use crate::dtype;
use crate::pickle::{Global, Pickle, Value};

/// Where a container keeps the storages that its pickle refers to.
pub(crate) trait Storages {
    /// The bytes of a whole storage, which has `len` elements of `width` bytes.
    fn bytes(&self, key: &str, len: u64, width: u64) -> Result<Region>;

    fn is_big_endian(&self) -> bool {
        false
    }
}

/// The persistent id by which a pickle refers to a storage.
pub(crate) struct StorageId<'a> {
    /// The type of its elements, or the error that says it is not known.
    pub dtype: Result<DType>,
    pub key: Cow<'a, str>,
    pub len: u64,
    /// In old files, the offset and the length of the part that is meant.
    window: Option<(u64, u64)>,
}

pub(super) struct Storage {
    pub dtype: DType,
    pub key: String,
    pub bytes: Region,
}

pub(super) fn is_storage(pickle: &Pickle, value: Value) -> bool {
    let Value::Persistent(id) = value else { return false };
    pickle.tuple(id).first().is_some_and(|&kind| pickle.is_text(kind, "storage"))
}

impl<'a> StorageId<'a> {
    pub fn parse(pickle: &'a Pickle, value: Value) -> Option<Self> {
        /// Keys are counters or addresses.
        const LONGEST_KEY: usize = 256;
        let Value::Persistent(id) = value else { return None };
        let &[_, class, key, _device, len, ref window @ ..] = pickle.tuple(id) else { return None };
        let window = match window.first().and_then(|&window| pickle.sequence(window)) {
            Some(&[_, offset, len]) => Some((offset.count()?, len.count()?)),
            Some(_) => return None,
            None => None,
        };
        let key = match key {
            Value::Int(number) => number.to_string().into(),
            _ if pickle.raw_text(key)?.len() > LONGEST_KEY => return None,
            _ => pickle.text(key)?,
        };
        let class = pickle.global(class);
        let dtype = class.and_then(dtype::named_by).ok_or_else(|| unknown_type(class));
        is_storage(pickle, value).then_some(Self { dtype, key, len: len.count()?, window })
    }

    fn locate(self, storages: &dyn Storages) -> Result<Result<Storage, Error>> {
        let dtype = match self.dtype {
            Ok(dtype) => dtype,
            Err(unknown) => return Ok(Err(unknown)),
        };
        let width = dtype.block_bytes() as u64;
        let whole = storages.bytes(&self.key, self.len, width)?;
        let (offset, len) = self.window.unwrap_or((0, self.len));
        let bytes = whole.slice(offset.saturating_mul(width), len.saturating_mul(width));
        let bytes = bytes.in_member(format_args!("storage {}", self.key))?;
        Ok(Ok(Storage { dtype, key: self.key.into_owned(), bytes }))
    }
}

impl Rebuilder<'_> {
    /// The outer error is a fault of the file; the inner one, a type that is not known.
    pub(super) fn storage(&self, value: Value) -> Result<Result<Storage, Error>> {
        // Outside `torch.save`, pickle stores each storage as a small checkpoint of its own.
        if let Some((Global { name: "_load_from_bytes", .. }, &[saved])) = self.pickle.call(value) {
            let saved = self.pickle.bytes(saved).ok_or_else(|| bad("storage"))?;
            self.budget.charge(saved.len())?;
            let inner = Legacy::read(&saved.into(), self.limits)?;
            let id = StorageId::parse(&inner.pickle, inner.pickle.root);
            return id.ok_or_else(|| bad("storage"))?.locate(&inner);
        }
        StorageId::parse(self.pickle, value).ok_or_else(|| bad("storage"))?.locate(self.storages)
    }
}
