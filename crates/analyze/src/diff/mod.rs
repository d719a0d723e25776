//! Comparing two sets of tensors.

mod compare;
mod fingerprint;
mod golden;
mod number;
mod pairing;

use std::collections::HashMap;

pub use compare::{Comparison, Mismatch};
pub use golden::{GoldenRule, GoldenSummary};
pub use number::Number;
use tensorhold_tensor::{Class, Progress, Result, Tensor};

/// How far a float `a` may be from its partner `b`: up to `absolute + relative * |b|`.
///
/// Two integers must be equal, whatever the tolerance. So must an infinity and its partner, and a
/// NaN matches only a NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// `absolute + relative * |b|`, as NumPy's `allclose` has it.
    Within {
        /// The part that is the same for all values.
        absolute: f64,
        /// The part that grows with the value.
        relative: f64,
    },
    /// The first tensor is the golden one, and this rule decides.
    Golden(GoldenRule),
}

impl Tolerance {
    /// Any change of value is a difference.
    pub const EXACT: Self = Self::Within { absolute: 0.0, relative: 0.0 };
}

/// How two sets of tensors differ. See the [crate] docs for an example.
#[derive(Clone, Debug)]
pub struct Diff<'a> {
    /// The tensors that have a partner, in the first set's order.
    pub pairs: Vec<Pair<'a>>,
    /// The first set's tensors that have none.
    pub only_in_a: Vec<&'a str>,
    /// The second set's tensors that have none.
    pub only_in_b: Vec<&'a str>,
}

/// A tensor of the first set with its partner in the second.
#[derive(Clone, Debug)]
pub struct Pair<'a> {
    /// The name and the tensor in the first set.
    pub a: (&'a str, &'a Tensor),
    /// The name and the tensor in the second.
    pub b: (&'a str, &'a Tensor),
    /// The order of `b`'s axes that makes it `a`, unless they are in the same order.
    pub transposed: Option<Vec<usize>>,
    /// How their values compare.
    pub outcome: Outcome,
}

/// What came of comparing two tensors.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// They have one name, but not one shape.
    OtherShape,
    /// They have one name, but one holds strings or complex numbers and the other does not.
    OtherKind,
    /// Their values were compared.
    Compared(Comparison),
}

impl Diff<'_> {
    /// Whether every tensor has a partner, and every pair agrees.
    pub fn is_same(&self) -> bool {
        self.only_in_a.is_empty()
            && self.only_in_b.is_empty()
            && self.pairs.iter().all(Pair::agrees)
    }
}

impl Pair<'_> {
    /// Whether the two are the same, within the tolerance.
    pub fn agrees(&self) -> bool {
        matches!(&self.outcome, Outcome::Compared(comparison) if comparison.agrees())
    }
}

/// Compares two sets of named tensors. A tensor that cannot be read is an error.
///
/// Tensors are paired by name, and what is left by content: through renames, transposes, and casts
/// between float types. `progress` counts the bytes of `a` as they are compared. See the [crate]
/// docs for an example.
pub fn diff<'a>(
    a: &[(&'a str, &'a Tensor)],
    b: &[(&'a str, &'a Tensor)],
    tolerance: Tolerance,
    progress: Progress<'_>,
) -> Result<Diff<'a>> {
    if let Some(fault) = a.iter().chain(b).find_map(|(_, tensor)| tensor.fault()) {
        return Err(fault);
    }
    let mut left_in_b: HashMap<&str, usize> =
        b.iter().enumerate().map(|(index, (name, _))| (*name, index)).collect();
    let mut partners: Vec<_> =
        a.iter().map(|(name, _)| Some((left_in_b.remove(name)?, None))).collect();
    let unpaired_a = (0..a.len())
        .filter(|&index| partners[index].is_none())
        .map(|index| (index, a[index].1))
        .collect();
    for found in pairing::by_content(
        unpaired_a,
        unpaired(b, &partners).map(|index| (index, b[index].1)).collect(),
    )? {
        partners[found.a] = Some((found.b, found.axes));
    }
    let only_in_a = a
        .iter()
        .zip(&partners)
        .filter(|(_, partner)| partner.is_none())
        .map(|((name, _), _)| *name)
        .collect();
    let only_in_b = unpaired(b, &partners).map(|index| b[index].0).collect();

    let (mut pairs, mut views) = (Vec::new(), Vec::new());
    for (&a, (index, transposed)) in
        a.iter().zip(partners).filter_map(|(a, partner)| Some((a, partner?)))
    {
        let view = oriented(b[index].1, transposed.as_deref())?;
        let outcome = if view.shape() != a.1.shape() {
            Outcome::OtherShape
        } else if kind(a.1) != kind(&view) {
            Outcome::OtherKind
        } else {
            views.push((a.1, view));
            Outcome::Compared(Comparison::default())
        };
        pairs.push(Pair { a, b: b[index], transposed, outcome });
    }
    let compared = pairs.iter_mut().filter(|pair| matches!(pair.outcome, Outcome::Compared(_)));
    for (pair, comparison) in compared.zip(compare::compare_each(&views, tolerance, progress)?) {
        pair.outcome = Outcome::Compared(comparison);
    }
    Ok(Diff { pairs, only_in_a, only_in_b })
}

/// The indices of the tensors of `b` that are no one's partner.
fn unpaired<T, U>(
    b: &[T],
    partners: &[Option<(usize, U)>],
) -> impl Iterator<Item = usize> + use<T, U> {
    let mut is_taken = vec![false; b.len()];
    partners.iter().flatten().for_each(|(index, _)| is_taken[*index] = true);
    (0..b.len()).filter(move |&index| !is_taken[index])
}

/// Real numbers of every type can be compared with each other.
fn kind(tensor: &Tensor) -> Class {
    if tensor.dtype().is_real() { Class::Float } else { tensor.dtype().class() }
}

fn oriented(tensor: &Tensor, axes: Option<&[usize]>) -> Result<Tensor> {
    match axes {
        None => Ok(tensor.clone()),
        // Blocks cannot be transposed, but their values can.
        Some(axes) if tensor.dtype().class() == Class::Quantized => {
            tensor.cast(tensorhold_tensor::DType::F32, Default::default())?.permute(axes)
        }
        Some(axes) => tensor.permute(axes),
    }
}
