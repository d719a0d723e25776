//! What candle code asked for, beside what a model has.

use std::fmt::{self, Display, Formatter};

use tensorhold_model::near_names;
use tensorhold_tensor::printable;

use super::backend::Store;

/// How many entries of a list are shown, but for `{:#}`.
const MOST_SHOWN: usize = 40;
/// Each search for near names goes through every unused name.
const MOST_SEARCHES: usize = 256;

/// What candle code asked for, beside what a model has; made by [`Weights::report`](super::Weights::report).
///
/// It prints a line of counts, and the first entries of each list but `used`. `{:#}` prints them all.
///
/// ```
/// use candle_core::{DType, Device};
/// use tensorhold::candle::Weights;
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let weights = Weights::new(&tensorhold::open("models/digits.onnx")?)?;
/// let head = weights.load(DType::F32, &Device::Cpu, |vb| candle_nn::linear(384, 10, vb.pp("haed")));
/// assert!(head.is_err());
///
/// let report = weights.report();
/// assert_eq!(report.missing.len(), 2);
/// assert_eq!(report.missing[1].near, ["head.bias"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The names that were asked for and given, in the order of asking.
    pub used: Vec<String>,
    /// What was asked for and is not there, even if the code could do without it.
    pub missing: Vec<Missing>,
    /// What was asked for in another shape than it has.
    pub mismatched: Vec<Mismatch>,
    /// The other tensors, in the file's order.
    pub unused: Vec<Unused>,
    /// What restoring and renaming had to say, such as that a pattern matches nothing.
    pub notes: Vec<String>,
}

/// A tensor that was asked for and is not there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing {
    /// The name asked for.
    pub name: String,
    /// The shape asked for, if one was.
    pub shape: Option<Vec<usize>>,
    /// Unused names that look like it. They are looked for only for the first 256 that are missing.
    pub near: Vec<String>,
}

/// A tensor that was asked for in another shape than it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Its name.
    pub name: String,
    /// The shape asked for.
    pub wanted: Vec<usize>,
    /// The shape that it has.
    pub found: Vec<usize>,
}

/// A tensor that was not taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unused {
    /// Its name.
    pub name: String,
    /// Its shape.
    pub shape: Vec<usize>,
}

impl Report {
    pub(super) fn of(store: &Store) -> Self {
        let requests = store.requests();
        let unused: Vec<_> = store
            .tensors
            .iter()
            .filter(|(name, _)| {
                !requests.used.contains(*name) && !requests.refused.contains_key(*name)
            })
            .map(|(name, tensor)| Unused { name: name.clone(), shape: tensor.shape().into() })
            .collect();
        let (mut missing, mut mismatched) = (Vec::new(), Vec::new());
        for (name, shape) in requests.refused.clone() {
            if let Some((tensor, wanted)) = store.tensors.get(&name).zip(shape.clone()) {
                mismatched.push(Mismatch { name, wanted, found: tensor.shape().into() });
            } else {
                let candidates = if missing.len() < MOST_SEARCHES { &unused[..] } else { &[] };
                let near = near_names(&name, candidates.iter().map(|it| &*it.name));
                missing.push(Missing { name, shape, near });
            }
        }
        let used = requests.used.iter().cloned().collect();
        Self { used, missing, mismatched, unused, notes: store.notes.clone() }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { used, missing, mismatched, unused, notes } = self;
        write!(f, "{} used, {} missing, ", used.len(), missing.len())?;
        write!(f, "{} of another shape, {} unused", mismatched.len(), unused.len())?;
        list(f, "missing", missing)?;
        list(f, "of another shape", mismatched)?;
        list(f, "unused", unused)?;
        list(f, "note", notes)
    }
}

fn list(f: &mut Formatter<'_>, label: &str, entries: &[impl Display]) -> fmt::Result {
    let shown = if f.alternate() { entries.len() } else { entries.len().min(MOST_SHOWN) };
    for entry in &entries[..shown] {
        write!(f, "\n{label}: {}", printable(&entry.to_string()))?;
    }
    match entries.len() - shown {
        0 => Ok(()),
        more => write!(f, "\n{label}: … and {more} more"),
    }
}

impl Display for Missing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.name))?;
        self.shape.iter().try_for_each(|shape| write!(f, " {shape:?}"))?;
        self.near.iter().take(1).try_for_each(|near| write!(f, "; is it {}?", printable(near)))
    }
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, wanted, found } = self;
        let hint = if wanted.iter().rev().eq(found) { ", its transpose" } else { "" };
        write!(f, "{} is {found:?}, and {wanted:?} is wanted{hint}", printable(name))
    }
}

impl Display for Unused {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", printable(&self.name), self.shape)
    }
}
