//! The stored form of a formula, and its sums and products.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::Arc;

use smallvec::SmallVec;

use super::bounds::Bounds;
use super::extremum::Extremum;
use super::{Dim, Repr};

/// A formula nested in an atom. Unlike a `Dim` it is ordered, by form.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Operand(pub Dim);

impl Ord for Operand {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.canonical_cmp(&other.0)
    }
}

impl PartialOrd for Operand {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A factor that sums and products cannot take apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Atom {
    Symbol(Arc<str>),
    Unknown {
        id: u64,
        signed: bool,
    },
    /// A numerator and a divisor, rounded down.
    Quotient(Arc<[Operand; 2]>),
    Extremum(Extremum, Arc<[Operand]>),
}

impl Atom {
    pub fn operands(&self) -> &[Operand] {
        match self {
            Atom::Symbol(_) | Atom::Unknown { .. } => &[],
            Atom::Quotient(pair) => &pair[..],
            Atom::Extremum(_, operands) => operands,
        }
    }

    pub fn into_dim(self) -> Option<Dim> {
        Dim::from_terms(vec![Term { factors: [self].into(), coefficient: 1 }])
    }
}

/// Sorted atoms; a power repeats its atom.
pub(super) type Factors = SmallVec<Atom, 2>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term {
    pub factors: Factors,
    pub coefficient: i64,
}

impl Term {
    pub fn with_coefficient(&self, coefficient: i64) -> Term {
        Term { factors: self.factors.clone(), coefficient }
    }

    pub fn times(&self, other: &Term) -> Option<Term> {
        let mut factors: Factors = self.factors.iter().chain(&other.factors).cloned().collect();
        factors.sort_unstable();
        Some(Term { factors, coefficient: self.coefficient.checked_mul(other.coefficient)? })
    }
}

/// A sum of terms that is not a plain number, highest degree first.
pub(super) struct Polynomial {
    pub terms: Vec<Term>,
    pub hash: u64,
    pub bounds: Bounds,
    pub resolved: bool,
    size: usize,
}

impl Polynomial {
    fn new(terms: Vec<Term>) -> Polynomial {
        let (mut size, mut resolved) = (terms.len(), true);
        for atom in terms.iter().flat_map(|term| &term.factors) {
            size += 1;
            resolved &= !matches!(atom, Atom::Unknown { .. });
            for Operand(operand) in atom.operands() {
                size += operand.formula().map_or(1, |formula| formula.size);
                resolved &= operand.is_resolved();
            }
        }
        let hash = foldhash::fast::FixedState::default().hash_one(&terms);
        Polynomial { hash, bounds: Bounds::of_terms(&terms), resolved, size, terms }
    }

    pub fn of_variable(variable: Atom) -> Dim {
        Dim(Repr::Formula(Arc::new(Polynomial::new(vec![Term {
            factors: [variable].into(),
            coefficient: 1,
        }]))))
    }
}

impl Dim {
    /// Sorts and merges terms into the canonical form.
    pub(super) fn from_terms(mut terms: Vec<Term>) -> Option<Dim> {
        terms.sort_unstable_by(|a, b| {
            b.factors.len().cmp(&a.factors.len()).then_with(|| a.factors.cmp(&b.factors))
        });
        let mut overflowed = false;
        terms.dedup_by(|next, kept| {
            let alike = next.factors == kept.factors;
            if alike {
                let (sum, overflow) = kept.coefficient.overflowing_add(next.coefficient);
                kept.coefficient = sum;
                overflowed |= overflow;
            }
            alike
        });
        terms.retain(|term| term.coefficient != 0);
        match &terms[..] {
            _ if overflowed => None,
            [] => Some(0.into()),
            [term] if term.factors.is_empty() => Some(term.coefficient.into()),
            _ => {
                let polynomial = Polynomial::new(terms);
                (polynomial.size <= Dim::MAX_SIZE).then(|| Dim(Repr::Formula(Arc::new(polynomial))))
            }
        }
    }

    pub(super) fn terms(&self) -> Cow<'_, [Term]> {
        match &self.0 {
            Repr::Number(0, _) => Cow::Borrowed(&[]),
            Repr::Number(number, _) => {
                Cow::Owned(vec![Term { factors: Factors::new(), coefficient: *number }])
            }
            Repr::Formula(formula) => Cow::Borrowed(&formula.terms),
        }
    }

    pub(super) fn as_atom(&self) -> Option<&Atom> {
        match &self.formula()?.terms[..] {
            [Term { factors, coefficient: 1 }] if factors.len() == 1 => factors.first(),
            _ => None,
        }
    }

    /// This formula with `value` in the place of one factor of one term, and the other terms scaled.
    pub(super) fn replace_factor(
        &self,
        (term, factor): (usize, usize),
        value: &Dim,
        scale: i64,
    ) -> Option<Dim> {
        let mut terms = self.terms().into_owned();
        let mut cofactor = terms.swap_remove(term);
        cofactor.factors.remove(factor);
        for other in &mut terms {
            other.coefficient = other.coefficient.checked_mul(scale)?;
        }
        for part in value.terms().iter() {
            terms.push(part.times(&cofactor)?);
        }
        Dim::from_terms(terms)
    }

    /// The sum, or `None` on overflow or if the formula would be too large.
    pub fn checked_add(&self, other: &Dim) -> Option<Dim> {
        match (self.as_i64(), other.as_i64()) {
            (_, Some(0)) => Some(self.clone()),
            (Some(0), _) => Some(other.clone()),
            (Some(a), Some(b)) => a.checked_add(b).map(Dim::from),
            _ => Dim::from_terms([&self.terms()[..], &other.terms()[..]].concat()),
        }
    }

    /// The difference, or `None` on overflow or if the formula would be too large.
    pub fn checked_sub(&self, other: &Dim) -> Option<Dim> {
        match (self.as_i64(), other.as_i64()) {
            (_, Some(0)) => Some(self.clone()),
            (Some(a), Some(b)) => a.checked_sub(b).map(Dim::from),
            _ if self == other => Some(0.into()),
            _ => {
                let mut terms = self.terms().into_owned();
                for term in other.terms().iter() {
                    terms.push(term.with_coefficient(term.coefficient.checked_neg()?));
                }
                Dim::from_terms(terms)
            }
        }
    }

    /// The product, or `None` on overflow or if the formula would be too large.
    pub fn checked_mul(&self, other: &Dim) -> Option<Dim> {
        match (self.as_i64(), other.as_i64()) {
            (_, Some(1)) => Some(self.clone()),
            (Some(1), _) => Some(other.clone()),
            (Some(a), Some(b)) => a.checked_mul(b).map(Dim::from),
            _ => {
                let (left, right) = (self.terms(), other.terms());
                if left.len() * right.len() > Dim::MAX_SIZE {
                    return None;
                }
                let products = left.iter().flat_map(|a| right.iter().map(|b| a.times(b)));
                Dim::from_terms(products.collect::<Option<_>>()?)
            }
        }
    }
}

/// The greatest common divisor, or 1 where that is not a positive `i64`.
pub(super) fn gcd(numbers: impl IntoIterator<Item = i64>) -> i64 {
    let divisor = numbers.into_iter().fold(0, |mut a, number| {
        let mut b = number.unsigned_abs();
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    });
    i64::try_from(divisor).unwrap_or(1).max(1)
}
