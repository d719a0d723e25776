//! Minima and maxima.

use super::Dim;
use super::polynomial::{Atom, Operand, Term, gcd};

/// Every pair of operands is compared, so their number is kept small.
const MAX_OPERANDS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Extremum {
    Max,
    Min,
}

impl Extremum {
    pub fn pick<T: Ord>(self, a: T, b: T) -> T {
        match self {
            Extremum::Min => a.min(b),
            Extremum::Max => a.max(b),
        }
    }

    pub fn of_pair(self, a: &Dim, b: &Dim) -> Option<Dim> {
        match (a.as_i64(), b.as_i64()) {
            (Some(x), Some(y)) => Some(if self.pick(x, y) == x { a } else { b }.clone()),
            _ if self.prefers(a, b) => Some(a.clone()),
            _ if self.prefers(b, a) => Some(b.clone()),
            _ => self.of(vec![a.clone(), b.clone()]),
        }
    }

    pub fn of(self, operands: Vec<Dim>) -> Option<Dim> {
        let mut kept: Vec<Dim> = Vec::new();
        for Operand(operand) in self.flatten(operands)? {
            if !kept.iter().any(|other| self.prefers(other, &operand)) {
                kept.retain(|other| !self.prefers(&operand, other));
                kept.push(operand);
            }
        }
        if kept.len() == 1 {
            return kept.pop();
        }
        // What all operands share goes outside: min(2*a + 1, 2*b + 1) is 2*min(a, b) + 1.
        let offset = least_coefficients(&kept)?;
        let shifted =
            kept.iter().map(|operand| operand.checked_sub(&offset)).collect::<Option<Vec<_>>>()?;
        let scale = Dim::from(gcd(shifted.iter().map(|operand| gcd_or_zero(&operand.terms()))));
        let scaled = shifted.iter().map(|operand| operand.checked_div_floor(&scale).map(Operand));
        let mut operands = scaled.collect::<Option<Vec<_>>>()?;
        operands.sort_unstable();
        Atom::Extremum(self, operands.into()).into_dim()?.checked_mul(&scale)?.checked_add(&offset)
    }

    fn prefers(self, a: &Dim, b: &Dim) -> bool {
        match self {
            Extremum::Min => a.is_at_most(b),
            Extremum::Max => b.is_at_most(a),
        }
    }

    /// Opens nested extrema of the same direction: min(min(a, b) + 1, c) has a + 1, b + 1 and c.
    fn flatten(self, mut pending: Vec<Dim>) -> Option<Vec<Operand>> {
        let mut flat = Vec::new();
        while let Some(operand) = pending.pop() {
            let terms = operand.terms();
            let nested =
                terms.iter().enumerate().find_map(|(index, term)| match &term.factors[..] {
                    [Atom::Extremum(kind, inner)] if (*kind == self) == (term.coefficient > 0) => {
                        Some((index, inner))
                    }
                    _ => None,
                });
            match nested {
                Some((index, inner)) => {
                    for Operand(part) in inner.iter() {
                        pending.push(operand.replace_factor((index, 0), part, 1)?);
                    }
                }
                None => flat.push(Operand(operand.clone())),
            }
            if flat.len() + pending.len() > MAX_OPERANDS {
                return None;
            }
        }
        flat.sort_unstable();
        Some(flat)
    }
}

fn gcd_or_zero(terms: &[Term]) -> i64 {
    if terms.is_empty() { 0 } else { gcd(terms.iter().map(|term| term.coefficient)) }
}

/// The formula that has each product of atoms with its least coefficient among `operands`.
fn least_coefficients(operands: &[Dim]) -> Option<Dim> {
    let all: Vec<_> = operands.iter().map(Dim::terms).collect();
    let mut least: Vec<Term> = Vec::new();
    for term in all.iter().flat_map(|terms| terms.iter()) {
        let alike = |other: &&Term| other.factors == term.factors;
        if !least.iter().any(|other| alike(&other)) {
            let coefficients = all
                .iter()
                .map(|terms| terms.iter().find(alike).map_or(0, |found| found.coefficient));
            least.push(term.with_coefficient(coefficients.min()?));
        }
    }
    Dim::from_terms(least)
}
