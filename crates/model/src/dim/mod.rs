//! Symbolic dimensions: integer formulas that are put in canonical form as they are built.

mod bounds;
mod display;
mod division;
mod extremum;
mod parse;
mod polynomial;
mod substitute;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{self, AtomicU64};

use extremum::Extremum;
pub use parse::ParseDimError;
use polynomial::{Atom, Polynomial};
pub use substitute::Variable;

/// The size of one axis: a number, or a formula over named symbols and unknowns.
///
/// A formula is a polynomial over symbols, floor divisions, minima and maxima. It is simplified as it is
/// built, so formulas that differ by ordinary algebra compare and hash alike. A symbol stands for a size:
/// any integer from 0 up.
///
/// Arithmetic never panics. On overflow, on division by zero and past [`Dim::MAX_SIZE`], the `checked_`
/// methods give `None`, and the others give a fresh unknown.
///
/// ```
/// use tensorhold_model::Dim;
///
/// let tokens = Dim::symbol("batch") * Dim::symbol("seq");
/// assert_eq!((&tokens * 384).div_floor(&tokens), 384);
///
/// let pooled: Dim = "(h - 1)//2 + 1".parse()?;
/// assert_eq!(pooled.to_string(), "(h + 1)//2");
/// assert_eq!(pooled.evaluate(|_| Some(7)), Some(4));
/// # Ok::<(), tensorhold_model::ParseDimError>(())
/// ```
#[derive(Clone)]
pub struct Dim(Repr);

#[derive(Clone)]
enum Repr {
    Number(i64, Option<NonZeroU32>),
    Formula(Arc<Polynomial>),
}

impl Dim {
    /// The most terms and factors, nested ones included, that a formula may hold.
    pub const MAX_SIZE: usize = 256;

    /// The size called `name`. The name may be any text, and is not parsed.
    pub fn symbol(name: &str) -> Dim {
        Polynomial::of_variable(Atom::Symbol(name.into()))
    }

    /// A size that nothing is known of, equal only to its own clones.
    pub fn unknown() -> Dim {
        Dim::fresh(false)
    }

    fn fresh(signed: bool) -> Dim {
        // Smaller numbers are left to `?1`, `?2`, … as parsed or renumbered.
        static NEXT: AtomicU64 = AtomicU64::new(1 << 32);
        Polynomial::of_variable(Atom::Unknown {
            id: NEXT.fetch_add(1, atomic::Ordering::Relaxed),
            signed,
        })
    }

    /// A result that could not be computed may be negative, unlike an unknown size.
    fn or_unknown(result: Option<Dim>) -> Dim {
        result.unwrap_or_else(|| Dim::fresh(true))
    }

    /// The number, unless this is a formula.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Number(number, _) => Some(number),
            Repr::Formula(_) => None,
        }
    }

    /// The name, if this is one symbol and nothing else.
    pub fn as_symbol(&self) -> Option<&str> {
        match self.as_atom()? {
            Atom::Symbol(name) => Some(name),
            _ => None,
        }
    }

    /// Whether this is free of unknowns, so that the sizes of its symbols decide it.
    #[inline]
    pub fn is_resolved(&self) -> bool {
        self.formula().is_none_or(|formula| formula.resolved)
    }

    /// A number with a mark that its clones keep, and that comparison ignores.
    ///
    /// The mark tells a dimension that was passed along from a new one of the same size. A formula needs
    /// none, and takes none.
    pub fn with_mark(self, mark: NonZeroU32) -> Dim {
        self.as_i64().map_or(self, |number| Dim(Repr::Number(number, Some(mark))))
    }

    /// The mark given by [`Dim::with_mark`].
    pub fn mark(&self) -> Option<NonZeroU32> {
        match self.0 {
            Repr::Number(_, mark) => mark,
            Repr::Formula(_) => None,
        }
    }

    /// The quotient rounded down, as Python's `//`.
    pub fn div_floor(&self, divisor: impl Into<Dim>) -> Dim {
        Dim::or_unknown(self.checked_div_floor(&divisor.into()))
    }

    /// The quotient rounded up, for a positive divisor.
    pub fn div_ceil(&self, divisor: impl Into<Dim>) -> Dim {
        let divisor = divisor.into();
        (self + (&divisor - 1)).div_floor(divisor)
    }

    /// The smaller of the two.
    pub fn min(&self, other: impl Into<Dim>) -> Dim {
        Dim::or_unknown(self.checked_min(&other.into()))
    }

    /// The larger of the two.
    pub fn max(&self, other: impl Into<Dim>) -> Dim {
        Dim::or_unknown(self.checked_max(&other.into()))
    }

    /// The smaller of the two, or `None` if the formula would be too large.
    fn checked_min(&self, other: &Dim) -> Option<Dim> {
        Extremum::Min.of_pair(self, other)
    }

    /// The larger of the two, or `None` if the formula would be too large.
    fn checked_max(&self, other: &Dim) -> Option<Dim> {
        Extremum::Max.of_pair(self, other)
    }

    #[inline]
    fn formula(&self) -> Option<&Polynomial> {
        match &self.0 {
            Repr::Number(..) => None,
            Repr::Formula(formula) => Some(formula),
        }
    }

    /// The order in which formulas are stored and printed. It says nothing of their values.
    fn canonical_cmp(&self, other: &Dim) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Number(a, _), Repr::Number(b, _)) => a.cmp(b),
            (Repr::Number(..), Repr::Formula(_)) => Ordering::Greater,
            (Repr::Formula(_), Repr::Number(..)) => Ordering::Less,
            (Repr::Formula(a), Repr::Formula(b)) => a.terms.cmp(&b.terms),
        }
    }
}

impl From<i64> for Dim {
    #[inline]
    fn from(number: i64) -> Dim {
        Dim(Repr::Number(number, None))
    }
}

impl From<&Dim> for Dim {
    #[inline]
    fn from(dim: &Dim) -> Dim {
        dim.clone()
    }
}

impl PartialEq for Dim {
    #[inline]
    fn eq(&self, other: &Dim) -> bool {
        match (&self.0, &other.0) {
            (Repr::Number(a, _), Repr::Number(b, _)) => a == b,
            (Repr::Formula(a), Repr::Formula(b)) => {
                Arc::ptr_eq(a, b) || (a.hash == b.hash && a.terms == b.terms)
            }
            _ => false,
        }
    }
}

impl Eq for Dim {}

impl PartialEq<i64> for Dim {
    #[inline]
    fn eq(&self, other: &i64) -> bool {
        self.as_i64() == Some(*other)
    }
}

impl Hash for Dim {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Number(number, _) => state.write_i64(*number),
            Repr::Formula(formula) => state.write_u64(formula.hash),
        }
    }
}

impl fmt::Debug for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $checked:ident) => {
        impl<T: Into<Dim>> std::ops::$name<T> for &Dim {
            type Output = Dim;

            fn $method(self, other: T) -> Dim {
                Dim::or_unknown(self.$checked(&other.into()))
            }
        }

        impl<T: Into<Dim>> std::ops::$name<T> for Dim {
            type Output = Dim;

            fn $method(self, other: T) -> Dim {
                (&self).$method(other)
            }
        }
    };
}

operator!(Add, add, checked_add);
operator!(Sub, sub, checked_sub);
operator!(Mul, mul, checked_mul);
