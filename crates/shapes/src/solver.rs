//! Comparing sizes in the light of what earlier nodes require.
//!
//! A graph that runs has no negative dimension, convolves no empty axis, and so on. Such requirements
//! give symbols lower bounds, which decide many a `min`, `max` and broadcast.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use tensorhold_model::{Dim, Variable};

use crate::error::{Fault, ensure};

/// The greatest lower bound that is searched for.
const MAX_LEAST: i64 = 1 << 16;

#[derive(Default)]
pub(crate) struct Solver(RefCell<Knowledge>);

#[derive(Default)]
struct Knowledge {
    non_negative: HashSet<Dim>,
    least: HashMap<String, i64>,
    /// What to undo on leaving a subgraph that may not run.
    learned: Vec<Lesson>,
    proofs: HashMap<(Dim, Dim), bool>,
    broadcasts: HashMap<(Dim, Dim), Dim>,
    /// For the result of a broadcast that could go either way, the sizes that went into it.
    broadcast_operands: HashMap<Dim, Vec<Dim>>,
}

enum Lesson {
    NonNegative(Dim),
    Least { symbol: String, before: i64 },
}

impl Knowledge {
    /// A formula that is never negative only if `dim` is not, with each symbol counted from its least value.
    fn shifted(&self, dim: &Dim) -> Option<Dim> {
        dim.substitute(|variable| match variable {
            Variable::Symbol(name) => self.least.get(name).map(|&least| Dim::symbol(name) + least),
            Variable::Unknown(_) => None,
        })
    }

    fn forget_conclusions(&mut self) {
        // New tables, since clearing takes as long as the table ever was large.
        self.proofs = HashMap::default();
        self.broadcasts = HashMap::default();
    }
}

impl Solver {
    /// Records that the graph cannot run unless `dim >= least`.
    pub fn assume_at_least(&self, dim: &Dim, least: i64) {
        if dim.as_i64().is_some() || self.at_most(&least.into(), dim) {
            return;
        }
        let slack = dim - least;
        let known = &mut *self.0.borrow_mut();
        for variable in slack.variables() {
            let Variable::Symbol(symbol) = variable else { continue };
            let fails_up_to = |limit: i64| {
                let capped = slack.substitute(|other| {
                    (other == variable).then(|| Dim::symbol(symbol).min(limit))
                });
                capped.and_then(|capped| capped.upper_bound()).is_some_and(|most| most < 0)
            };
            let before = known.least.get(symbol).copied().unwrap_or(0);
            let (mut least, mut step) = (before, 1);
            while step > 0 && least < MAX_LEAST {
                if fails_up_to(least + step - 1) {
                    least += step;
                    step *= 2;
                } else {
                    step /= 2;
                }
            }
            if least > before {
                known.least.insert(symbol.to_owned(), least);
                known.learned.push(Lesson::Least { symbol: symbol.to_owned(), before });
            }
        }
        if known.non_negative.insert(slack.clone()) {
            known.learned.push(Lesson::NonNegative(slack));
        }
        known.forget_conclusions();
    }

    /// Runs `infer`, then forgets what it assumed.
    pub fn tentatively<T>(&self, infer: impl FnOnce() -> T) -> T {
        let start = self.0.borrow().learned.len();
        let result = infer();
        let known = &mut *self.0.borrow_mut();
        if known.learned.len() > start {
            known.forget_conclusions();
        }
        for lesson in known.learned.drain(start..).rev() {
            match lesson {
                Lesson::NonNegative(dim) => drop(known.non_negative.remove(&dim)),
                Lesson::Least { symbol, before } => drop(known.least.insert(symbol, before)),
            }
        }
        result
    }

    /// Whether `a <= b` can be proved.
    pub fn at_most(&self, a: &Dim, b: &Dim) -> bool {
        if let (Some(a), Some(b)) = (a.as_i64(), b.as_i64()) {
            return a <= b;
        }
        if a == b || a.upper_bound().zip(b.lower_bound()).is_some_and(|(most, least)| most <= least)
        {
            return true;
        }
        let known = &mut *self.0.borrow_mut();
        let key = (a.clone(), b.clone());
        if let Some(&proved) = known.proofs.get(&key) {
            return proved;
        }
        let proved = b.checked_sub(a).is_some_and(|slack| {
            (0..3).any(|spare| known.non_negative.contains(&(&slack - spare)))
                || known.shifted(&slack).is_some_and(|slack| Dim::from(0).is_at_most(&slack))
        });
        known.proofs.insert(key, proved);
        proved
    }

    pub fn is_non_negative(&self, dim: &Dim) -> bool {
        self.at_most(&0.into(), dim)
    }

    /// Whether `a == b`, if that is the same for all sizes.
    pub fn equal(&self, a: &Dim, b: &Dim) -> Option<bool> {
        if a == b || (a.as_i64().is_some() && b.as_i64().is_some()) {
            return Some(a == b);
        }
        if self.at_most(&(a + 1), b) || self.at_most(&(b + 1), a) || a.differs_from(b) {
            return Some(false);
        }
        (self.at_most(a, b) && self.at_most(b, a)).then_some(true)
    }

    pub fn min(&self, a: &Dim, b: &Dim) -> Dim {
        self.ordered(a, b).map_or_else(|| a.min(b), |(small, _)| small.clone())
    }

    pub fn max(&self, a: &Dim, b: &Dim) -> Dim {
        self.ordered(a, b).map_or_else(|| a.max(b), |(_, large)| large.clone())
    }

    fn ordered<'d>(&self, a: &'d Dim, b: &'d Dim) -> Option<(&'d Dim, &'d Dim)> {
        if self.at_most(a, b) { Some((a, b)) } else { self.at_most(b, a).then_some((b, a)) }
    }

    /// The size that two sizes broadcast to.
    pub fn broadcast(&self, a: &Dim, b: &Dim) -> Result<Dim, Fault> {
        match (a.as_i64(), b.as_i64()) {
            _ if a == b || *b == 1 => Ok(a.clone()),
            (Some(1), _) => Ok(b.clone()),
            (Some(_), Some(_)) => {
                Err(Fault::Contradiction(format!("dimensions {a} and {b} do not broadcast")))
            }
            _ => {
                let key = (a.clone(), b.clone());
                if let Some(result) = self.0.borrow().broadcasts.get(&key) {
                    return Ok(result.clone());
                }
                let result = self.broadcast_formulas(a, b)?;
                self.0.borrow_mut().broadcasts.insert(key, result.clone());
                Ok(result)
            }
        }
    }

    fn broadcast_formulas(&self, a: &Dim, b: &Dim) -> Result<Dim, Fault> {
        let one = Dim::from(1);
        match [a, b].map(|dim| self.equal(dim, &one) == Some(false)) {
            [true, true] => {
                ensure!(!a.differs_from(b), "dimensions {a} and {b} do not broadcast");
                return Ok(clearer(a, b).clone());
            }
            [true, false] => return Ok(a.clone()),
            [false, true] => return Ok(b.clone()),
            [false, false] => {}
        }
        match (self.is_one_with(a, b), self.is_one_with(b, a)) {
            (true, true) => return Ok(clearer(a, b).clone()),
            (true, false) => return Ok(a.clone()),
            (false, true) => return Ok(b.clone()),
            (false, false) => {}
        }
        let operands_of = |dim: &Dim| {
            self.0.borrow().broadcast_operands.get(dim).cloned().unwrap_or(vec![dim.clone()])
        };
        let (mut operands, others) = (operands_of(a), operands_of(b));
        let covers = |all: &[Dim], some: &[Dim]| some.iter().all(|dim| all.contains(dim));
        if covers(&operands, &others) {
            return Ok(a.clone());
        }
        if covers(&others, &operands) {
            return Ok(b.clone());
        }
        operands.extend(others);
        // Sizes that broadcast are equal or 1. The largest wins, except that 0 beats 1.
        let largest = operands[0].clone();
        let largest = operands.iter().fold(largest, |largest, dim| self.max(&largest, dim));
        let formula = largest * operands.iter().fold(one, |smallest, dim| self.min(&smallest, dim));
        let result = if formula.is_resolved() { formula } else { Dim::unknown() };
        if operands.len() <= 8 && !operands.contains(&result) {
            self.0.borrow_mut().broadcast_operands.insert(result.clone(), operands);
        }
        Ok(result)
    }

    /// Whether `other` is 1 whenever `dim` is, so that `dim` is their broadcast.
    fn is_one_with(&self, dim: &Dim, other: &Dim) -> bool {
        let one = Dim::from(1);
        self.at_most(other, dim) && self.at_most(&self.min(dim, &one), other)
    }
}

/// Of two formulas for one size, the one that tells more.
pub(crate) fn clearer<'d>(a: &'d Dim, b: &'d Dim) -> &'d Dim {
    let clarity =
        |dim: &Dim| (dim.as_i64().is_some(), dim.is_resolved(), dim.as_symbol().is_some());
    if clarity(b) > clarity(a) { b } else { a }
}
