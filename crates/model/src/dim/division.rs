//! Floor division and its identities.

use std::sync::Arc;

use super::Dim;
use super::polynomial::{Atom, Factors, Operand, Term, gcd};

impl Dim {
    /// The quotient rounded down, or `None` for a divisor of 0, on overflow or if the formula would be
    /// too large. The result holds wherever the divisor is not 0.
    pub fn checked_div_floor(&self, divisor: &Dim) -> Option<Dim> {
        match (self.as_i64(), divisor.as_i64()) {
            (_, Some(0)) => None,
            (_, Some(1)) | (Some(0), _) => Some(self.clone()),
            (_, Some(negative @ ..0)) => {
                self.negated()?.checked_div_floor(&negative.checked_neg()?.into())
            }
            (Some(number), Some(positive)) => Some(number.div_euclid(positive).into()),
            (None, Some(positive)) => by_number(self, positive),
            (_, None) => by_formula(self, divisor),
        }
    }

    /// The remainder with the divisor's sign, as Python's `%`. `None` as for [`Dim::checked_div_floor`].
    pub fn checked_mod_floor(&self, divisor: &Dim) -> Option<Dim> {
        self.checked_sub(&self.checked_div_floor(divisor)?.checked_mul(divisor)?)
    }

    fn negated(&self) -> Option<Dim> {
        self.checked_mul(&(-1).into())
    }
}

fn quotient(numerator: Dim, divisor: Dim) -> Option<Dim> {
    Atom::Quotient(Arc::new([Operand(numerator), Operand(divisor)])).into_dim()
}

/// Moves whole multiples of `divisor` out of the division, so that what stays inside is unique.
fn by_number(numerator: &Dim, divisor: i64) -> Option<Dim> {
    let terms = numerator.terms();
    if terms
        .iter()
        .find(|term| term.coefficient % divisor != 0)
        .is_some_and(|term| term.coefficient < 0)
    {
        // Written as a ceiling, `-(-h//2)` meets `(h + 1)//2`.
        let mirrored = Dim::from(divisor - 1).checked_sub(numerator)?;
        return split(&mirrored.terms(), divisor)?.negated();
    }
    split(&terms, divisor)
}

fn split(terms: &[Term], divisor: i64) -> Option<Dim> {
    let part = |of: fn(i64, i64) -> i64| {
        Dim::from_terms(
            terms.iter().map(|term| term.with_coefficient(of(term.coefficient, divisor))).collect(),
        )
    };
    part(i64::div_euclid)?.checked_add(&remainder_by_number(part(i64::rem_euclid)?, divisor)?)
}

/// Divides a formula whose coefficients are all below `divisor`.
fn remainder_by_number(rest: Dim, divisor: i64) -> Option<Dim> {
    if let (Some(low), Some(high)) = (rest.lower_bound(), rest.upper_bound())
        && low.div_euclid(divisor) == high.div_euclid(divisor)
    {
        return Some(low.div_euclid(divisor).into());
    }
    let terms = rest.terms();
    let common = gcd(terms
        .iter()
        .filter(|term| !term.factors.is_empty())
        .map(|t| t.coefficient)
        .chain([divisor]));
    if common > 1 {
        let reduced = terms.iter().map(|term| term.with_coefficient(term.coefficient / common));
        return Dim::from_terms(reduced.collect())?.checked_div_floor(&(divisor / common).into());
    }
    // (x//a + y)//b is (x + a*y)//(a*b).
    for (index, term) in terms.iter().enumerate() {
        if let (1, [Atom::Quotient(pair)]) = (term.coefficient, &term.factors[..])
            && let Some(inner) = pair[1].0.as_i64()
        {
            let merged = rest.replace_factor((index, 0), &pair[0].0, inner)?;
            return merged.checked_div_floor(&inner.checked_mul(divisor)?.into());
        }
    }
    quotient(rest.clone(), divisor.into())
}

fn by_formula(numerator: &Dim, divisor: &Dim) -> Option<Dim> {
    let (above, below) = (numerator.terms(), divisor.terms());
    let content = gcd(below.iter().map(|term| term.coefficient));
    let primitive: Vec<Term> =
        below.iter().map(|term| term.with_coefficient(term.coefficient / content)).collect();
    if let Some(exact) = divide_exactly(numerator, &primitive) {
        return exact.checked_div_floor(&content.into());
    }
    let all = || above.iter().chain(below.iter());
    let factors = all()
        .fold(below.first()?.factors.clone(), |common, term| partition(&term.factors, &common).0);
    let common = [Term { factors, coefficient: gcd(all().map(|term| term.coefficient)) }];
    if common[0].factors.is_empty() && common[0].coefficient == 1 {
        return quotient(numerator.clone(), divisor.clone());
    }
    divide_exactly(numerator, &common)?.checked_div_floor(&divide_exactly(divisor, &common)?)
}

/// Splits `factors` into those that `wanted` also has, counting repeats, and the others.
fn partition(factors: &[Atom], wanted: &[Atom]) -> (Factors, Factors) {
    let mut wanted = wanted.iter().peekable();
    factors.iter().cloned().partition(|factor| {
        while wanted.next_if(|other| *other < factor).is_some() {}
        wanted.next_if(|other| *other == factor).is_some()
    })
}

fn divide_term(term: &Term, divisor: &Term) -> Option<Term> {
    let (shared, factors) = partition(&term.factors, &divisor.factors);
    let divides = shared.len() == divisor.factors.len()
        && term.coefficient.checked_rem(divisor.coefficient)? == 0;
    divides.then(|| Term { factors, coefficient: term.coefficient / divisor.coefficient })
}

/// Long division of polynomials; `None` if it leaves a remainder.
fn divide_exactly(numerator: &Dim, divisor: &[Term]) -> Option<Dim> {
    if let [only] = divisor {
        return Dim::from_terms(
            numerator.terms().iter().map(|term| divide_term(term, only)).collect::<Option<_>>()?,
        );
    }
    let mut rest = numerator.clone();
    let mut result = Vec::new();
    while rest != 0 && result.len() < Dim::MAX_SIZE {
        let step = divide_term(rest.terms().first()?, divisor.first()?)?;
        let taken = divisor.iter().map(|term| term.times(&step)).collect::<Option<_>>()?;
        rest = rest.checked_sub(&Dim::from_terms(taken)?)?;
        result.push(step);
    }
    Dim::from_terms(result).filter(|_| rest == 0)
}
