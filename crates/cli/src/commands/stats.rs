//! `tensorhold stats`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use tensorhold::analyze::{Finite, Statistics, histogram, statistics_of_each};
use tensorhold::{DType, Error, Model, Result, Tensor};

use super::sums::Sums;
use crate::args::{Bare, Reading, Selection};
use crate::failure::Outcome;
use crate::terminal::{self, Table, count, figure};

const BINS: usize = 16;
const LONGEST_BAR: u64 = 50;

/// Show the range, mean, spread, zeros, NaNs and infinities of each tensor
#[derive(clap::Args)]
pub struct Stats {
    /// The model's file, folder or address (hf://, https://, s3://, gs://, az://)
    path: PathBuf,
    /// Show this tensor alone, with a histogram
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, conflicts_with_all = ["only", "exclude", "column_sums"])]
    histogram: Option<String>,
    #[command(flatten)]
    selection: Selection,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sums: Sums,
    #[command(flatten)]
    bare: Bare,
}

#[derive(Serialize)]
struct Report<'a> {
    tensors: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    histogram: Option<Vec<u64>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    min: Option<f64>,
    max: Option<f64>,
    mean: Option<f64>,
    std: Option<f64>,
    zeros: u64,
    nans: u64,
    infs: u64,
}

impl<'a> Entry<'a> {
    fn new(name: &'a str, Statistics { finite, zeros, nans, infs }: Statistics) -> Self {
        let of = |part: fn(Finite) -> f64| finite.map(part);
        Self {
            name,
            min: of(|it| it.min),
            max: of(|it| it.max),
            mean: of(|it| it.mean),
            std: of(|it| it.std),
            zeros,
            nans,
            infs,
        }
    }
}

impl Stats {
    pub fn run(self, reading: &Reading) -> Outcome {
        let model = self.bare.open(reading, &self.path)?;
        if let Some(name) = &self.sums.column_sums {
            return self.sums.run(&model, model.tensor(name)?, self.json);
        }
        let tensors = self.numeric_tensors(&model)?;
        let bar = terminal::reading_bar(&tensors);
        let found = statistics_of_each(
            &tensors.iter().map(|&(_, tensor)| tensor).collect::<Vec<_>>(),
            &|bytes| bar.inc(bytes),
        );
        let entries = tensors
            .iter()
            .zip(found)
            .map(|((name, _), found)| Ok(Entry::new(name, found?)))
            .collect::<Result<Vec<_>>>()?;
        drop(bar);
        // A person who looks at one tensor gets its histogram without asking.
        let counts = match (&tensors[..], &entries[..]) {
            ([(_, tensor)], &[Entry { min: Some(min), max: Some(max), .. }])
                if self.histogram.is_some() || !self.json =>
            {
                Some(histogram(tensor, min..=max, if min < max { BINS } else { 1 })?)
            }
            _ => None,
        };
        model.input().folder().check_unchanged()?;
        let report = Report { tensors: entries, histogram: counts };
        if self.json {
            terminal::print_json(&report)?
        } else {
            report.show(&tensors)?
        }
        Ok(ExitCode::SUCCESS)
    }

    fn numeric_tensors<'m>(&'m self, model: &'m Model) -> Result<Vec<(&'m str, &'m Tensor)>> {
        let selected = match &self.histogram {
            Some(name) => vec![(name.as_str(), model.tensor(name)?)],
            None => self.selection.apply(model)?,
        };
        let (strings, numbers): (Vec<_>, Vec<_>) =
            selected.into_iter().partition(|(_, tensor)| tensor.dtype() == DType::String);
        for (_, tensor) in strings {
            let notice =
                tensor.locate(Error::invalid_request("it holds strings, which have no statistics"));
            if numbers.is_empty() {
                return Err(notice);
            }
            terminal::say("warning", notice);
        }
        Ok(numbers)
    }
}

impl Report<'_> {
    fn show(&self, tensors: &[(&str, &Tensor)]) -> std::io::Result<()> {
        let (mut out, mut table) = (terminal::stdout(), Table::new("lllrrrrrrr"));
        table
            .row(["tensor", "type", "shape", "min", "max", "mean", "std", "zeros", "NaNs", "infs"]);
        for (entry, (name, tensor)) in self.tensors.iter().zip(tensors) {
            let about =
                [name.to_string(), tensor.dtype().to_string(), format!("{:?}", tensor.shape())];
            let figures = [entry.min, entry.max, entry.mean, entry.std]
                .map(|number| number.map_or("-".into(), figure));
            table.row(
                about
                    .into_iter()
                    .chain(figures)
                    .chain([entry.zeros, entry.nans, entry.infs].map(count)),
            );
        }
        table.write(&mut out)?;
        if let (Some(counts), &[Entry { min: Some(min), max: Some(max), .. }]) =
            (&self.histogram, &self.tensors[..])
        {
            let (mut table, most) =
                (Table::new("rlrrl"), counts.iter().copied().max().unwrap_or(1).max(1));
            let edge = |bin: usize| bin as f64 / counts.len() as f64;
            let edge = |bin: usize| figure(min * (1.0 - edge(bin)) + max * edge(bin));
            for (bin, &values) in counts.iter().enumerate() {
                let bar = "█".repeat((values * LONGEST_BAR).div_ceil(most) as usize);
                table.row([edge(bin), "to".into(), edge(bin + 1), count(values), bar]);
            }
            writeln!(out)?;
            table.write(&mut out)?;
        }
        out.flush()
    }
}
