//! Reading and replacing the variables of a formula.

use super::Dim;
use super::polynomial::{Atom, Operand, Polynomial};

/// A leaf of a formula, as [`Dim::variables`] and [`Dim::substitute`] show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable<'a> {
    /// A named size.
    Symbol(&'a str),
    /// An unknown, by the number that it is printed with.
    Unknown(u64),
}

impl Atom {
    fn as_variable(&self) -> Option<Variable<'_>> {
        match self {
            Atom::Symbol(name) => Some(Variable::Symbol(name)),
            Atom::Unknown { id, .. } => Some(Variable::Unknown(*id)),
            Atom::Quotient(_) | Atom::Extremum(..) => None,
        }
    }
}

impl Dim {
    /// The symbols and unknowns of the formula, each once.
    pub fn variables(&self) -> Vec<Variable<'_>> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(dim) = pending.pop() {
            for atom in dim
                .formula()
                .iter()
                .flat_map(|formula| &formula.terms)
                .flat_map(|term| &term.factors)
            {
                found.extend(atom.as_variable().filter(|variable| !found.contains(variable)));
                pending.extend(atom.operands().iter().map(|operand| &operand.0));
            }
        }
        found
    }

    /// Replaces each variable for which `value_of` gives a value, and simplifies.
    ///
    /// Gives `None` on overflow, on division by zero or if the formula would be too large.
    pub fn substitute(&self, mut value_of: impl FnMut(Variable<'_>) -> Option<Dim>) -> Option<Dim> {
        self.rebuild(&mut |atom| value_of(atom.as_variable()?))
    }

    /// The number that the formula comes to, if `size_of` knows the symbols that decide it.
    pub fn evaluate(&self, mut size_of: impl FnMut(&str) -> Option<i64>) -> Option<i64> {
        let value_of = |variable: Variable<'_>| match variable {
            Variable::Symbol(name) => size_of(name).map(Dim::from),
            Variable::Unknown(_) => None,
        };
        self.substitute(value_of)?.as_i64()
    }

    /// Gives each unknown the number that `number_of` has for its present one, for printing as `?1`, `?2`, …
    pub fn renumber_unknowns(&self, mut number_of: impl FnMut(u64) -> u32) -> Dim {
        let renumbered = self.rebuild(&mut |atom| match *atom {
            Atom::Unknown { id, signed } => {
                Some(Polynomial::of_variable(Atom::Unknown { id: number_of(id).into(), signed }))
            }
            _ => None,
        });
        renumbered.unwrap_or_else(|| self.clone())
    }

    fn rebuild(&self, replace: &mut dyn FnMut(&Atom) -> Option<Dim>) -> Option<Dim> {
        let Some(formula) = self.formula() else { return Some(self.clone()) };
        let mut sum = Dim::from(0);
        for term in &formula.terms {
            let mut product = Dim::from(term.coefficient);
            for atom in &term.factors {
                let factor = match atom {
                    Atom::Quotient(pair) => {
                        pair[0].0.rebuild(replace)?.checked_div_floor(&pair[1].0.rebuild(replace)?)
                    }
                    Atom::Extremum(kind, operands) => kind.of(operands
                        .iter()
                        .map(|Operand(inner)| inner.rebuild(replace))
                        .collect::<Option<_>>()?),
                    variable => replace(variable).or_else(|| variable.clone().into_dim()),
                };
                product = product.checked_mul(&factor?)?;
            }
            sum = sum.checked_add(&product)?;
        }
        Some(sum)
    }
}
