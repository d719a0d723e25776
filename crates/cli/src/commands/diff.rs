//! `tensorhold diff`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use tensorhold::analyze::{self, Comparison, GoldenRule, GoldenSummary, Number, Pair, Tolerance};
use tensorhold::{Error, MetaValue, printable};

use crate::args::{Bare, Reading, Selection};
use crate::failure::Outcome;
use crate::terminal::{self, count, counted, figure};

/// Compare the weights of two models of any formats; exit 0 if they are the same, 1 if not, 2 on trouble
#[derive(clap::Args)]
pub struct Diff {
    /// The first model; under --eps, the golden one
    a: PathBuf,
    /// The second model
    b: PathBuf,
    /// Let floats differ by this much
    #[arg(long, default_value_t = 0.0, value_parser = not_negative)]
    atol: f64,
    /// Let floats differ, beyond --atol, by this share of the second one
    #[arg(long, default_value_t = 0.0, value_parser = not_negative)]
    rtol: f64,
    #[command(flatten)]
    selection: Selection,
    /// Show the pairs that agree too
    #[arg(long)]
    all: bool,
    /// Print every pair as JSON
    #[arg(long)]
    json: bool,
    /// Count a value as an error only if both its distance and its ratio are above this, and allow a few
    #[arg(long, value_parser = not_negative, conflicts_with_all = ["atol", "rtol"], help_heading = "Golden rule")]
    eps: Option<f64>,
    /// How many errors a tensor may have [default: its size times --eps]
    #[arg(long, value_name = "N", requires = "eps", help_heading = "Golden rule")]
    max_errors: Option<u64>,
    /// How many values may be zero where the golden one is not [default: 1000]
    #[arg(long, value_name = "N", requires = "eps", help_heading = "Golden rule")]
    max_zeros: Option<u64>,
    #[command(flatten)]
    bare: Bare,
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| *number >= 0.0)
        .ok_or("expected a number that is not negative")
}

impl Diff {
    pub fn run(self, reading: &Reading) -> Outcome {
        let models = [self.bare.open(reading, &self.a)?, self.bare.open(reading, &self.b)?];
        let (a, b) = (self.selection.filter(&models[0])?, self.selection.filter(&models[1])?);
        if a.is_empty() && b.is_empty() {
            let cause = match models.iter().all(|model| model.tensors().len() == 0) {
                true => "neither model has any tensor to compare",
                false => "no tensor of either model matches the selection",
            };
            return Err(Error::invalid_request(cause).into());
        }
        self.selection.warn_of_idle_patterns(
            models.iter().flat_map(|model| model.tensors()).map(|(name, _)| name),
        )?;
        let bar = terminal::reading_bar(&a);
        let found = analyze::diff(&a, &b, self.tolerance(), &|bytes| bar.inc(bytes))?;
        drop(bar);
        models.iter().try_for_each(|model| model.input().folder().check_unchanged())?;
        terminal::unless_closed(if self.json {
            terminal::print_json(&Report::new(&found))
        } else {
            self.show(&found, models.each_ref().map(|model| model.input().name()))
        })?;
        Ok(if found.is_same() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn tolerance(&self) -> Tolerance {
        let Some(rule) = self.eps.map(GoldenRule::new) else {
            return Tolerance::Within { absolute: self.atol, relative: self.rtol };
        };
        Tolerance::Golden(GoldenRule {
            max_errors: self.max_errors,
            max_zeros: self.max_zeros.unwrap_or(rule.max_zeros),
            ..rule
        })
    }

    fn show(&self, found: &analyze::Diff<'_>, [a, b]: [&str; 2]) -> io::Result<()> {
        let mut out = terminal::stdout();
        for pair in
            found.pairs.iter().filter(|pair| self.all || self.eps.is_some() || !pair.agrees())
        {
            write_pair(pair, &mut out)?;
        }
        for (model, names) in [(a, &found.only_in_a), (b, &found.only_in_b)] {
            names.iter().try_for_each(|name| {
                writeln!(out, "only in {}: {}", printable(model), printable(name))
            })?;
        }
        let pairs_that =
            |test: fn(&&Pair<'_>) -> bool| count(found.pairs.iter().filter(test).count());
        let largest = found
            .pairs
            .iter()
            .filter_map(comparison)
            .fold(0.0, |most, it| it.max_abs_diff.max(most));
        writeln!(
            out,
            "{}: {} ({} renamed, {} transposed), {} differing, {} without a partner; largest error {}",
            if found.is_same() { "same" } else { "different" },
            counted(found.pairs.len(), "pair"),
            pairs_that(|pair| pair.a.0 != pair.b.0),
            pairs_that(|pair| pair.transposed.is_some()),
            pairs_that(|pair| !pair.agrees()),
            count(found.only_in_a.len() + found.only_in_b.len()),
            figure(largest),
        )?;
        out.flush()
    }
}

fn comparison<'p>(pair: &'p Pair<'_>) -> Option<&'p Comparison> {
    if let analyze::Outcome::Compared(comparison) = &pair.outcome { Some(comparison) } else { None }
}

/// Why the values of a pair were not compared.
fn problem(Pair { a: (_, a), b: (_, b), outcome, .. }: &Pair<'_>) -> Option<String> {
    match outcome {
        analyze::Outcome::OtherShape => {
            Some(format!("the shapes differ: {:?} and {:?}", a.shape(), b.shape()))
        }
        analyze::Outcome::OtherKind => {
            Some(format!("the types {} and {} cannot be compared", a.dtype(), b.dtype()))
        }
        analyze::Outcome::Compared(_) => None,
    }
}

fn write_pair(pair: &Pair<'_>, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{}", printable(pair.a.0))?;
    if pair.a.0 != pair.b.0 {
        write!(
            out,
            " ~ {}{}",
            printable(pair.b.0),
            if pair.transposed.is_some() { " (transposed)" } else { "" }
        )?;
    }
    let Some(found) = comparison(pair) else {
        return writeln!(out, ": {}", problem(pair).unwrap_or_default());
    };
    let (mismatches, len) = (count(found.mismatches), count(pair.a.1.components().len()));
    let (absolute, relative) = (figure(found.max_abs_diff), figure(found.max_rel_diff));
    writeln!(out, ": {mismatches} of {len} differ; largest error {absolute}, relative {relative}")?;
    for mismatch in &found.first {
        let values = mismatch
            .values
            .map_or("the strings differ".into(), |(a, b)| format!("{a} against {b}"));
        writeln!(out, "  at {:?}: {values}", mismatch.index)?;
    }
    let Some(it) = found.golden else { return Ok(()) };
    let share = |part: u64| figure(part as f64 / it.count.max(1) as f64);
    writeln!(
        out,
        "  max diff: {absolute}, diff threshold: {}, max diff ratio: {}",
        it.eps,
        figure(it.max_ratio)
    )?;
    writeln!(
        out,
        "  err count: {}, err threshold: {}, err count ratio: {}, not finite: {}",
        it.errors,
        it.max_errors,
        share(it.errors),
        it.not_finite
    )?;
    writeln!(
        out,
        "  act zero count: {}, act zero threshold: {}, act zero ratio: {}",
        it.zeros,
        it.max_zeros,
        share(it.zeros)
    )
}

#[derive(Serialize)]
struct Report<'a> {
    same: bool,
    pairs: Vec<PairEntry<'a>>,
    only_in_a: &'a [&'a str],
    only_in_b: &'a [&'a str],
}

#[derive(Serialize)]
struct PairEntry<'a> {
    a: &'a str,
    b: &'a str,
    transposed: bool,
    max_abs_diff: Option<f64>,
    max_rel_diff: Option<f64>,
    /// Where the values could not be compared, they all count.
    mismatches: u64,
    first_mismatches: Vec<MismatchEntry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    golden: Option<GoldenSummary>,
}

#[derive(Serialize)]
struct MismatchEntry<'a> {
    index: &'a [usize],
    a: Option<MetaValue>,
    b: Option<MetaValue>,
}

impl<'a> Report<'a> {
    fn new(found: &'a analyze::Diff<'a>) -> Self {
        let pairs = found.pairs.iter().map(PairEntry::new).collect();
        Self {
            same: found.is_same(),
            pairs,
            only_in_a: &found.only_in_a,
            only_in_b: &found.only_in_b,
        }
    }
}

impl<'a> PairEntry<'a> {
    fn new(pair: &'a Pair<'a>) -> Self {
        let found = comparison(pair);
        // JSON has no number for a NaN or an infinity.
        let value = |number| match number {
            Number::Integer(value) => MetaValue::Int(value),
            Number::Float(value) if value.is_finite() => value.into(),
            Number::Float(value) => value.to_string().into(),
        };
        let first = found.iter().flat_map(|found| &found.first).map(|mismatch| {
            let (a, b) = mismatch.values.unzip();
            MismatchEntry { index: &mismatch.index, a: a.map(value), b: b.map(value) }
        });
        Self {
            a: pair.a.0,
            b: pair.b.0,
            transposed: pair.transposed.is_some(),
            max_abs_diff: found.map(|found| found.max_abs_diff),
            max_rel_diff: found.map(|found| found.max_rel_diff),
            mismatches: found
                .map_or(pair.a.1.len().max(pair.b.1.len()).max(1) as u64, |found| found.mismatches),
            first_mismatches: first.collect(),
            problem: problem(pair),
            golden: found.and_then(|found| found.golden),
        }
    }
}
