//! What can be proved of a formula's value, given that symbols are not negative.

use super::extremum::Extremum;
use super::polynomial::{Atom, Operand, Term, gcd};
use super::{Dim, Repr};

/// Stands for "no bound". Divided by any `i64` it is still out of an `i64`'s range.
const INFINITE: i128 = i128::MAX;

/// How many formulas one proof may look at.
const PROOF_STEPS: u32 = 32;

/// An interval that holds every value of a formula.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    low: i128,
    high: i128,
}

impl Bounds {
    const ANY: Bounds = Bounds { low: -INFINITE, high: INFINITE };

    fn new(low: i128, high: i128) -> Bounds {
        let (least, most) = (i128::from(i64::MIN), i128::from(i64::MAX));
        Bounds {
            low: if low < least { -INFINITE } else { low.min(most) },
            high: if high > most { INFINITE } else { high.max(least) },
        }
    }

    fn exactly(number: i64) -> Bounds {
        Bounds { low: number.into(), high: number.into() }
    }

    fn plus(self, other: Bounds) -> Bounds {
        Bounds::new(self.low.saturating_add(other.low), self.high.saturating_add(other.high))
    }

    fn times(self, other: Bounds) -> Bounds {
        let [a, b] = [other.low, other.high].map(|end| end.saturating_mul(self.low));
        let [c, d] = [other.low, other.high].map(|end| end.saturating_mul(self.high));
        Bounds::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    pub fn of_terms(terms: &[Term]) -> Bounds {
        let of_term = |term: &Term| {
            term.factors
                .iter()
                .map(Bounds::of_atom)
                .fold(Bounds::exactly(term.coefficient), Bounds::times)
        };
        terms.iter().map(of_term).fold(Bounds::exactly(0), Bounds::plus)
    }

    fn of_atom(atom: &Atom) -> Bounds {
        match atom {
            Atom::Unknown { signed: true, .. } => Bounds::ANY,
            Atom::Symbol(_) | Atom::Unknown { .. } => Bounds { low: 0, high: INFINITE },
            Atom::Quotient(pair) => {
                let above = pair[0].0.bounds();
                match pair[1].0.as_i64().map(i128::from) {
                    Some(divisor) => {
                        Bounds::new(above.low.div_euclid(divisor), above.high.div_euclid(divisor))
                    }
                    None if pair[1].0.bounds().low >= 0 => {
                        Bounds::new(above.low.min(0), above.high.max(0))
                    }
                    None => Bounds::ANY,
                }
            }
            Atom::Extremum(kind, operands) => {
                let pick = |a: Bounds, b: Bounds| Bounds {
                    low: kind.pick(a.low, b.low),
                    high: kind.pick(a.high, b.high),
                };
                operands
                    .iter()
                    .map(|operand| operand.0.bounds())
                    .reduce(pick)
                    .unwrap_or(Bounds::ANY)
            }
        }
    }
}

impl Dim {
    fn bounds(&self) -> Bounds {
        match &self.0 {
            Repr::Number(number, _) => Bounds::exactly(*number),
            Repr::Formula(formula) => formula.bounds,
        }
    }

    /// A number that the value is never below, if one is evident. It need not be the greatest such.
    pub fn lower_bound(&self) -> Option<i64> {
        self.bounds().low.try_into().ok()
    }

    /// A number that the value is never above, if one is evident. It need not be the least such.
    pub fn upper_bound(&self) -> Option<i64> {
        self.bounds().high.try_into().ok()
    }

    /// Whether `self <= other` can be proved for all sizes. `false` does not prove the opposite.
    ///
    /// ```
    /// use tensorhold_model::Dim;
    ///
    /// let seq = Dim::symbol("seq");
    /// assert!(seq.div_floor(2).is_at_most(&seq));
    /// assert!(!seq.is_at_most(&512.into()));
    /// ```
    pub fn is_at_most(&self, other: &Dim) -> bool {
        let (small, large) = (self.bounds(), other.bounds());
        if small.high <= large.low {
            return true;
        }
        let mut steps = PROOF_STEPS;
        small.low <= large.high && is_non_negative(other.checked_sub(self), &mut steps)
    }

    /// Whether the two can be proved to differ for all sizes. `false` does not prove that they are equal.
    pub fn differs_from(&self, other: &Dim) -> bool {
        if let (Some(a), Some(b)) = (self.as_i64(), other.as_i64()) {
            return a != b;
        }
        let Some(difference) = self.checked_sub(other) else { return false };
        let terms = difference.terms();
        let step =
            gcd(terms.iter().filter(|term| !term.factors.is_empty()).map(|term| term.coefficient));
        terms.iter().any(|term| term.coefficient % step != 0)
            || difference.is_at_most(&(-1).into())
            || Dim::from(1).is_at_most(&difference)
    }
}

/// Replaces one quotient, minimum or maximum at a time by what bounds it, until the sign is evident.
fn is_non_negative(formula: Option<Dim>, steps: &mut u32) -> bool {
    let Some(formula) = formula else { return false };
    let bounds = formula.bounds();
    if bounds.low >= 0 || bounds.high < 0 || *steps == 0 {
        return bounds.low >= 0;
    }
    *steps -= 1;
    let terms = formula.terms();
    let Some(place @ (term, factor)) = replaceable_factor(&terms) else { return false };
    let adds = terms[term].coefficient > 0;
    match &terms[term].factors[factor] {
        Atom::Extremum(kind, operands) => {
            let holds = |Operand(operand): &Operand| {
                is_non_negative(formula.replace_factor(place, operand, 1), steps)
            };
            if adds == (*kind == Extremum::Max) {
                operands.iter().any(holds)
            } else {
                operands.iter().all(holds)
            }
        }
        Atom::Quotient(pair) => {
            // k*(x//k) lies between x - (k - 1) and x, and a multiple of k above -k is not negative.
            let Some(divisor) = pair[1].0.as_i64() else { return false };
            let slack = Dim::from(divisor - 1);
            let bound = if adds { pair[0].0.checked_sub(&slack) } else { Some(pair[0].0.clone()) };
            let scaled = bound.and_then(|bound| {
                formula.replace_factor(place, &bound, divisor)?.checked_add(&slack)
            });
            is_non_negative(scaled, steps)
        }
        Atom::Symbol(_) | Atom::Unknown { .. } => false,
    }
}

/// A compound factor whose fellow factors are not negative, so that its term moves one way with it.
fn replaceable_factor(terms: &[Term]) -> Option<(usize, usize)> {
    terms.iter().enumerate().rev().find_map(|(index, term)| {
        let factor = term.factors.iter().rposition(|atom| match atom {
            Atom::Quotient(pair) => pair[1].0.as_i64().is_some(),
            other => matches!(other, Atom::Extremum(..)),
        })?;
        let mut fellows = term.factors.iter().enumerate().filter(|(other, _)| *other != factor);
        fellows.all(|(_, atom)| Bounds::of_atom(atom).low >= 0).then_some((index, factor))
    })
}
