//! The plain values beside the weights: epoch, step, hyperparameters.

use tensorhold_model::{MetaValue, Metadata};
use tensorhold_tensor::{Limits, Result};

use crate::budget::Budget;
use crate::pickle::{Global, Pickle, Value};
use crate::rebuild::{is_tensor, numpy_scalar};
use crate::tree::{Child, Key, children, extend_path, scalar_repr};

/// A training log or a data set may be pickled too, and is not worth slowing the listing for.
const MOST_BYTES: usize = 2 << 20;
const VALUE_COST: usize = 128;
const MOST_LEVELS: usize = 64;

/// The name of a value that is all there is.
pub(crate) const LONE: &str = "value";

/// Adds each plain value to `settings` under its dotted path, which starts with `prefix`. Says
/// whether there was room for all.
pub(crate) fn collect(
    pickle: &Pickle,
    prefix: &str,
    limits: &Limits,
    settings: &mut Metadata,
) -> bool {
    let budget = Budget::new(pickle, limits);
    let mut collector =
        Collector { pickle, budget, settings, ancestors: Vec::new(), bytes: 0, complete: true };
    let complete =
        collector.visit(&mut prefix.to_owned(), pickle.root).is_ok() && collector.complete;
    settings.sort_by_cached_key(|key, _| is_bookkeeping(key));
    complete
}

/// Whether a value is there only to resume training. Such values come last, after the
/// hyperparameters that a person looks for.
fn is_bookkeeping(key: &str) -> bool {
    const WORDS: [&str; 7] =
        ["loops", "callbacks", "optimizer", "scheduler", "scaler", "rng_state", "hparams_name"];
    let part = key.split('.').next().unwrap_or(key);
    WORDS.iter().any(|word| part.contains(word))
}

struct Collector<'a> {
    pickle: &'a Pickle,
    budget: Budget,
    settings: &'a mut Metadata,
    ancestors: Vec<Value>,
    bytes: usize,
    complete: bool,
}

impl Collector<'_> {
    fn visit(&mut self, path: &mut String, value: Value) -> Result<()> {
        let value = self.unwrapped(value);
        if is_tensor(self.pickle, value)
            || self.is_machinery(value)
            || self.ancestors.contains(&value)
        {
            return Ok(());
        }
        if let Some((plain, size)) = self.plain(value, 0)? {
            let size = size + path.len() + VALUE_COST;
            if self.bytes + size > MOST_BYTES {
                self.complete = false;
            } else {
                self.bytes += size;
                self.settings.insert(if path.is_empty() { LONE } else { path }.to_owned(), plain);
            }
            return Ok(());
        }
        if self.ancestors.len() == MOST_LEVELS {
            self.complete = false;
            return Ok(());
        }
        self.ancestors.push(value);
        let path_len = path.len();
        for Child { key, value, incidental } in children(self.pickle, value, &self.budget)? {
            // A state dict's `_metadata` holds only its modules' versions.
            let is_versions =
                matches!(key, Key::Name(name, _) if self.pickle.is_text(name, "_metadata"));
            if !incidental && !is_versions && !is_tensor(self.pickle, value) {
                extend_path(self.pickle, path, key);
                self.budget.charge(path.len())?;
                self.visit(path, value)?;
                path.truncate(path_len);
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    /// What an omegaconf node or a set stands for.
    fn unwrapped(&self, value: Value) -> Value {
        let inner = match self.pickle.call(value) {
            Some((class, _)) if class.module.starts_with("omegaconf.") => self
                .pickle
                .attribute(value, "_content")
                .or_else(|| self.pickle.attribute(value, "_val")),
            Some((Global { name: "set" | "frozenset", .. }, &[items])) => Some(items),
            Some((Global { module: "builtins" | "__builtin__", name: "getattr" }, &[_, name])) => {
                Some(name)
            }
            _ => None,
        };
        inner.unwrap_or(value)
    }

    /// Objects whose insides say nothing to a user.
    fn is_machinery(&self, value: Value) -> bool {
        self.pickle.call(value).is_some_and(|(class, _)| {
            matches!(class.module, "_io" | "_codecs")
                || class.module.starts_with("__torch__")
                || matches!(class.name, "bytes" | "bytearray")
        })
    }

    /// A scalar, or a list of scalars or of such lists, and about how large it is.
    fn plain(&self, value: Value, depth: usize) -> Result<Option<(MetaValue, usize)>> {
        let (value, mut size) = (self.unwrapped(value), size_of::<MetaValue>());
        let is_dict = !self.pickle.entries(value).is_empty();
        let Some(items) = self.pickle.sequence(value).filter(|_| !is_dict) else {
            let scalar = self.scalar(value);
            size += scalar.as_ref().and_then(MetaValue::as_str).map_or(0, str::len);
            return self.budget.charge(size).map(|()| scalar.map(|plain| (plain, size)));
        };
        // An empty dict and an empty list are alike here, and neither says anything.
        if depth == 3 || items.is_empty() {
            return Ok(None);
        }
        let mut list = Vec::new();
        for &item in items {
            let Some((plain, item_size)) = self.plain(item, depth + 1)? else { return Ok(None) };
            list.push(plain);
            size += item_size;
            if size > MOST_BYTES {
                break;
            }
        }
        Ok(Some((list.into(), size)))
    }

    fn scalar(&self, value: Value) -> Option<MetaValue> {
        let pickle = self.pickle;
        Some(match numpy_scalar(pickle, value, &self.budget).unwrap_or(value) {
            Value::None => MetaValue::Null,
            Value::Bool(truth) => truth.into(),
            Value::Int(number) => number.into(),
            Value::BigInt(digits) => big_integer(&pickle.data[digits.range()]),
            Value::Float(bits) => f64::from_bits(bits).into(),
            Value::Text(_) => pickle.text(value)?.into_owned().into(),
            Value::Global(_) => scalar_repr(pickle, value)?.into(),
            _ => self.call_text(value)?.into(),
        })
    }

    /// A path, or a simple call such as `torch.device('cpu')` or an enum's member, as text.
    fn call_text(&self, value: Value) -> Option<String> {
        let ((class, arguments), object) = (self.pickle.call(value)?, self.pickle.object(value)?);
        let has_contents = !object.items.is_empty() || !object.entries.is_empty();
        let has_state =
            object.state != Value::None && class != Global { module: "numpy", name: "dtype" };
        if has_contents
            || self.is_machinery(value)
            || class.module == "collections"
            || has_state
            || arguments.is_empty()
            || arguments.len() > 64
        {
            return None;
        }
        let is_path = class.module.starts_with("pathlib");
        let mut parts = Vec::new();
        for &argument in arguments {
            let text = self.pickle.text(argument).filter(|_| is_path).map(String::from);
            let text = text.or_else(|| scalar_repr(self.pickle, argument))?;
            self.budget.charge(text.len()).ok()?;
            parts.push(text);
        }
        Some(match is_path {
            true => parts.join("/").replacen("//", "/", 1),
            false => format!("{}.{}({})", class.module, class.name, parts.join(", ")),
        })
    }
}

/// Past 64 bits an integer is text, since few readers of JSON take more.
fn big_integer(digits: &[u8]) -> MetaValue {
    let mut word = [if digits.last().is_some_and(|&top| top >= 0x80) { 0xff } else { 0 }; 16];
    let Some(low) = word.get_mut(..digits.len()) else {
        return format!("an integer of {} bytes", digits.len()).into();
    };
    low.copy_from_slice(digits);
    let number = i128::from_le_bytes(word);
    u64::try_from(number).map_or_else(|_| number.to_string().into(), MetaValue::from)
}
