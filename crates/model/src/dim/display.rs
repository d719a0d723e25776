//! Printing formulas in Python's syntax.

use std::fmt::{self, Display, Formatter, Write};

use super::extremum::Extremum;
use super::parse::is_identifier;
use super::polynomial::{Atom, Term};
use super::{Dim, Repr};

/// Prints in Python's syntax, with `?1`, `?2`, … for unknowns.
///
/// A symbol whose name is itself a formula, such as `past + 1`, is printed as it is, in parentheses when
/// it is part of a larger one. Any other name that is not an identifier is quoted.
impl Display for Dim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let terms = match &self.0 {
            Repr::Number(number, _) => return number.fmt(f),
            Repr::Formula(formula) => &formula.terms,
        };
        if let Some(name) = self.as_symbol().filter(|name| is_identifier(name) || is_formula(name))
        {
            return f.write_str(name);
        }
        let signed = |negative| terms.iter().filter(move |term| (term.coefficient < 0) == negative);
        for (position, term) in signed(false).chain(signed(true)).enumerate() {
            let sign = match (position, term.coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            };
            f.write_str(sign)?;
            write_magnitude(f, term, sign == "-")?;
        }
        Ok(())
    }
}

fn is_formula(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "_ +-*/%(),".contains(c))
        && name.parse::<Dim>().is_ok_and(|dim| dim.as_i64().is_none() && dim.as_symbol().is_none())
}

fn write_magnitude(f: &mut Formatter<'_>, term: &Term, after_minus: bool) -> fmt::Result {
    let magnitude = term.coefficient.unsigned_abs();
    let has_number = magnitude != 1 || term.factors.is_empty();
    if has_number {
        magnitude.fmt(f)?;
    }
    let binds_tightly = after_minus || has_number || term.factors.len() > 1;
    for (position, atom) in term.factors.iter().enumerate() {
        if has_number || position > 0 {
            f.write_char('*')?;
        }
        match atom {
            Atom::Quotient(_) if binds_tightly => write!(f, "({atom})")?,
            _ => write!(f, "{atom}")?,
        }
    }
    Ok(())
}

fn write_operand(f: &mut Formatter<'_>, operand: &Dim) -> fmt::Result {
    match operand.as_atom() {
        Some(Atom::Quotient(_)) | None if operand.as_i64().is_none() => write!(f, "({operand})"),
        Some(atom) => write!(f, "{atom}"),
        None => write!(f, "{operand}"),
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Atom::Symbol(name) if is_identifier(name) => f.write_str(name),
            Atom::Symbol(name) if is_formula(name) => write!(f, "({name})"),
            Atom::Symbol(name) => {
                write!(f, "'{}'", name.replace('\\', "\\\\").replace('\'', "\\'"))
            }
            Atom::Unknown { id, .. } => write!(f, "?{id}"),
            Atom::Quotient(pair) => {
                write_operand(f, &pair[0].0)?;
                f.write_str("//")?;
                write_operand(f, &pair[1].0)
            }
            Atom::Extremum(kind, operands) => {
                f.write_str(if *kind == Extremum::Min { "min(" } else { "max(" })?;
                for (position, operand) in operands.iter().enumerate() {
                    write!(f, "{}{}", if position > 0 { ", " } else { "" }, operand.0)?;
                }
                f.write_char(')')
            }
        }
    }
}
