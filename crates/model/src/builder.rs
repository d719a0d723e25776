//! How a reader puts a model together.

use std::any::Any;
use std::cmp::Reverse;
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use indexmap::map::Entry;
use tensorhold_tensor::{Input, Options, Result, ResultExt, Tensor};

use crate::names::Numbering;
use crate::{Asset, Format, Graph, MetaValue, Model};

/// Warnings of one kind past this many are only counted.
const MOST_WARNINGS: usize = 20;
/// About the most that a command holds for a tensor. A few compressed references can list millions.
const ENTRY_COST: u128 = 2 << 10;

/// Puts a [`Model`] together, and applies the rules that hold for every format: a name that is
/// taken gets a number, an unreadable tensor gets a warning, and the limits are kept.
///
/// See the [crate] docs for an example.
pub struct ModelBuilder {
    model: Model,
    file: Arc<str>,
    name_bytes: u64,
    numbering: Numbering,
    key_numbering: Numbering,
    renamed: Vec<String>,
}

impl ModelBuilder {
    /// Starts a model that is read from `input`.
    pub fn new(format: Format, input: &Input) -> Self {
        let model = Model {
            format,
            input: input.clone(),
            tensors: Default::default(),
            metadata: Default::default(),
            assets: Vec::new(),
            warnings: Vec::new(),
            first_fault: 0,
            summary: Vec::new(),
            details: None,
            graph: None,
        };
        Self {
            model,
            file: input.name().into(),
            name_bytes: 0,
            numbering: Numbering::default(),
            key_numbering: Numbering::default(),
            renamed: Vec::new(),
        }
    }

    /// Starts a model that comes from no file.
    pub fn in_memory(format: Format) -> Self {
        let mut options = Options::default();
        options.limits.max_expansion_bytes = u64::MAX;
        Self::new(format, &Input::from_region(Vec::new(), &options))
    }

    /// Adds a tensor, and gives its index.
    ///
    /// If the tensor could not be made, that is the error, with the tensor's name. Under
    /// [`Options::keep_going`] it is listed as unreadable instead.
    pub fn tensor(&mut self, name: &str, tensor: Result<Tensor>) -> Result<usize> {
        let (options, tensors) = (self.model.input.options(), &mut self.model.tensors);
        options.limits.check_tensors(tensors.len() + 1).in_file(&self.file)?;
        // Adding up the files takes a while.
        if tensors.len() % 1024 == 1023 {
            let (stored, listed) = (self.model.input.stored_bytes(), tensors.len() as u128);
            let what = "entries in the list of tensors";
            options
                .limits
                .check_expansion(what, stored, listed * ENTRY_COST)
                .in_file(&self.file)?;
        }
        self.name_bytes += name.len() as u64;
        options
            .limits
            .check_header("a list of tensor names", self.name_bytes)
            .in_file(&self.file)?;
        let tensor =
            tensor.or_else(|fault| options.tolerate(fault)).in_tensor(name).in_file(&self.file)?;
        let slot = match tensors.entry(name.into()) {
            Entry::Occupied(_) => {
                let unique = self.numbering.next(name, |name| tensors.contains_key(name));
                self.renamed.push(format!(
                    "two tensors are named \"{name}\"; the later one is listed as \"{unique}\""
                ));
                tensors.entry(unique.into())
            }
            free => free,
        };
        let (index, unique) = (slot.index(), slot.key().clone());
        slot.or_insert(tensor.with_origin(unique, self.file.clone(), options.threads));
        Ok(index)
    }

    /// Makes room for `count` more tensors. The caller has seen that the file is long enough for them.
    pub fn reserve(&mut self, count: usize) {
        self.model.tensors.reserve(count.min(self.model.input.limits().max_tensors));
    }

    /// Adds a metadata value. A key that is taken gets a number.
    pub fn metadata(&mut self, key: impl Into<String>, value: impl Into<MetaValue>) {
        let (metadata, mut key) = (&mut self.model.metadata, key.into());
        if metadata.contains_key(&key) {
            key = self.key_numbering.next(&key, |key| metadata.contains_key(key));
        }
        metadata.insert(key, value.into());
    }

    /// Adds an asset.
    pub fn asset(&mut self, asset: Asset) {
        self.model.assets.push(asset);
    }

    /// Adds a warning. Unreadable and renamed tensors get theirs without this.
    pub fn warn(&mut self, warning: impl Display) {
        self.model.warnings.push(warning.to_string());
    }

    /// Adds a line to the [summary](Model::summary), unless the text is empty.
    pub fn summarize(&mut self, label: &str, text: impl Display) {
        let text = text.to_string();
        if !text.trim().is_empty() {
            self.model.summary.push((label.into(), text));
        }
    }

    /// Sets what [`Model::details`] gives.
    pub fn details(&mut self, details: impl Any + Send + Sync) {
        self.model.details = Some(Box::new(details));
    }

    /// Says how to decode the graph, once someone asks for it.
    pub fn graph(&mut self, lower: impl Fn(&Model) -> Result<Graph> + Send + Sync + 'static) {
        self.model.graph = Some((OnceLock::new(), Box::new(lower)));
    }

    /// The model as it is so far.
    pub fn so_far(&self) -> &Model {
        &self.model
    }

    /// The model.
    pub fn finish(mut self) -> Model {
        self.refuse_expansion();
        let mut model = self.model;
        warn_of_some(&mut model.warnings, self.renamed.into_iter(), "tensors were renamed");
        model.first_fault = model.warnings.len();
        let faults = model
            .tensors
            .iter()
            .filter_map(|(name, tensor)| Some((name, tensor.region().fault()?)));
        let faults =
            faults.map(|(name, fault)| format!("tensor \"{name}\" cannot be read: {fault}"));
        warn_of_some(&mut model.warnings, faults, "tensors cannot be read");
        model
    }

    /// Makes the largest tensors unreadable, until the rest are within the limit.
    fn refuse_expansion(&mut self) {
        let Model { tensors, input, .. } = &mut self.model;
        let mut readable: Vec<_> =
            tensors.iter_mut().filter(|(_, tensor)| tensor.region().fault().is_none()).collect();
        let mut total: u128 =
            readable.iter().map(|(_, tensor)| u128::from(tensor.byte_len())).sum();
        let (stored, limits) = (input.stored_bytes(), input.limits());
        let allowed = u128::from(limits.expansion_allowed(stored));
        let Err(error) = limits.check_expansion("tensors", stored, total) else { return };
        readable.sort_by_key(|(_, tensor)| Reverse(tensor.byte_len()));
        for (name, tensor) in readable {
            if total <= allowed {
                break;
            }
            total -= u128::from(tensor.byte_len());
            let refused = Tensor::unreadable(tensor.dtype(), tensor.shape(), error.clone());
            *tensor = refused.with_origin(name.clone(), self.file.clone(), tensor.threads());
        }
    }
}

fn warn_of_some(warnings: &mut Vec<String>, mut all: impl Iterator<Item = String>, what: &str) {
    warnings.extend(all.by_ref().take(MOST_WARNINGS));
    match all.count() {
        0 => {}
        more => warnings.push(format!("{more} more {what}")),
    }
}
