//! Reading formulas in Python's syntax.

use std::str::FromStr;

use super::Dim;
use super::extremum::Extremum;
use super::polynomial::{Atom, Polynomial};

const MAX_NESTING: usize = Dim::MAX_SIZE / 2;

/// Why a text is not a [`Dim`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a dimension: {reason} at byte {offset}")]
pub struct ParseDimError {
    reason: &'static str,
    offset: usize,
}

/// Reads integers, names (bare or in single quotes), `?1`, `+`, `-`, `*`, `//`, `%`, `min`, `max` and
/// parentheses.
impl FromStr for Dim {
    type Err = ParseDimError;

    fn from_str(text: &str) -> Parsed<Dim> {
        let mut parser = Parser { length: text.len(), rest: text, depth: 0 };
        let dim = parser.sum()?;
        if parser.rest.trim_start().is_empty() {
            Ok(dim)
        } else {
            Err(parser.error("expected an operator"))
        }
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(is_word_part)
}

type Parsed<T> = Result<T, ParseDimError>;
type Operator = (&'static str, fn(&Dim, &Dim) -> Option<Dim>);

struct Parser<'a> {
    length: usize,
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn error(&self, reason: &'static str) -> ParseDimError {
        ParseDimError { reason, offset: self.length - self.rest.len() }
    }

    fn computed(&self, result: Option<Dim>) -> Parsed<Dim> {
        result.ok_or_else(|| self.error("division by zero or too large a result"))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let (word, rest) =
            self.rest.split_at(self.rest.find(|c| !is_word_part(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn chain(
        &mut self,
        operators: &[Operator],
        operand: fn(&mut Self) -> Parsed<Dim>,
    ) -> Parsed<Dim> {
        let mut left = operand(self)?;
        while let Some((_, apply)) = operators.iter().find(|(token, _)| self.eat(token)) {
            let right = operand(self)?;
            left = self.computed(apply(&left, &right))?;
        }
        Ok(left)
    }

    fn sum(&mut self) -> Parsed<Dim> {
        self.chain(&[("+", Dim::checked_add), ("-", Dim::checked_sub)], Self::product)
    }

    fn product(&mut self) -> Parsed<Dim> {
        self.chain(
            &[
                ("*", Dim::checked_mul),
                ("//", Dim::checked_div_floor),
                ("%", Dim::checked_mod_floor),
            ],
            Self::unary,
        )
    }

    fn unary(&mut self) -> Parsed<Dim> {
        if self.depth == MAX_NESTING {
            return Err(self.error("nested too deeply"));
        }
        self.depth += 1;
        let dim = if self.eat("-") {
            let operand = self.unary()?;
            self.computed(Dim::from(0).checked_sub(&operand))
        } else {
            self.primary()
        };
        self.depth -= 1;
        dim
    }

    fn primary(&mut self) -> Parsed<Dim> {
        if self.eat("(") {
            let inner = self.sum()?;
            return self.close(inner);
        }
        if self.eat("'") {
            return self.quoted();
        }
        if self.eat("?") {
            let id: u32 =
                self.word().parse().map_err(|_| self.error("expected the number of an unknown"))?;
            return Ok(Polynomial::of_variable(Atom::Unknown { id: id.into(), signed: false }));
        }
        match self.word() {
            "min" if self.eat("(") => self.call(Extremum::Min),
            "max" if self.eat("(") => self.call(Extremum::Max),
            name if is_identifier(name) => Ok(Dim::symbol(name)),
            digits => digits
                .parse::<i64>()
                .map(Dim::from)
                .map_err(|_| self.error("expected a number or a name")),
        }
    }

    fn call(&mut self, kind: Extremum) -> Parsed<Dim> {
        let mut operands = vec![self.sum()?];
        while self.eat(",") {
            operands.push(self.sum()?);
        }
        let result = self.computed(kind.of(operands))?;
        self.close(result)
    }

    fn close(&mut self, dim: Dim) -> Parsed<Dim> {
        if self.eat(")") { Ok(dim) } else { Err(self.error("expected `)`")) }
    }

    fn quoted(&mut self) -> Parsed<Dim> {
        let mut name = String::new();
        let mut chars = self.rest.chars();
        while let Some(c) = chars.next() {
            match c {
                '\'' => {
                    self.rest = chars.as_str();
                    return Ok(Dim::symbol(&name));
                }
                '\\' => name.extend(chars.next()),
                _ => name.push(c),
            }
        }
        Err(self.error("unclosed quote"))
    }
}
