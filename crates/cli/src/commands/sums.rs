//! `tensorhold stats --column-sums`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use tensorhold::analyze::{ColumnSums, Order, Valid, column_sums, device_column_sums};
use tensorhold::{Model, Tensor};

use crate::args::Sizes;
use crate::failure::Outcome;
use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Column sums")]
pub struct Sums {
    /// Sum each column of this tensor, taken as rows of its last axis; a bare array is named `tensor`
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, conflicts_with_all = ["only", "exclude"])]
    pub column_sums: Option<String>,
    /// Sum only this top left part
    #[arg(long, value_name = "ROWSxCOLS", requires = "column_sums", value_parser = valid)]
    valid: Option<Valid>,
    /// Sum as a device does: in the element's own type, in this order, as a row of the full width
    #[arg(long, value_name = "ORDER", requires = "column_sums")]
    device: Option<DeviceOrder>,
    /// Save the device's row as a bare array
    #[arg(short, long, value_name = "FILE", requires = "device")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DeviceOrder {
    /// ((r0 + r1) + r2) + …
    Sequential,
    /// (r0 + (r1 + r2)) + (r3 + r4) + …
    TwoAtATime,
    /// In pairs, with a leftover row added to the last pair
    Binary,
    /// In pairs, with a leftover row added to the first pair
    BinaryFirst,
}

impl From<DeviceOrder> for Order {
    fn from(order: DeviceOrder) -> Self {
        match order {
            DeviceOrder::Sequential => Self::Sequential,
            DeviceOrder::TwoAtATime => Self::TwoAtATime,
            DeviceOrder::Binary => Self::Binary,
            DeviceOrder::BinaryFirst => Self::BinaryFirst,
        }
    }
}

fn valid(text: &str) -> Result<Valid, &'static str> {
    match text.parse().map(|Sizes(sizes)| sizes).as_deref() {
        Ok(&[rows, columns]) => Ok(Valid { rows, columns }),
        _ => Err("expected ROWSxCOLS, such as 63x127"),
    }
}

impl Sums {
    pub fn run(&self, model: &Model, matrix: &Tensor, json: bool) -> Outcome {
        let sums = match self.device {
            None => column_sums(matrix, self.valid)?,
            Some(order) => {
                let row = device_column_sums(matrix, self.valid, order.into())?;
                if let Some(path) = &self.output {
                    tensorhold::save_bytes(model, row.region(), path, self.force, &|_| ())?;
                }
                // The sums of a single row are its values.
                column_sums(&row, None)?
            }
        };
        model.input().folder().check_unchanged()?;
        match sums {
            ColumnSums::Floats(sums) => show(&sums, json),
            ColumnSums::Integers(sums) => show(&sums, json),
        }
    }
}

fn show<T: Serialize + std::fmt::Debug>(column_sums: &[T], json: bool) -> Outcome {
    #[derive(Serialize)]
    struct Report<'a, T> {
        column_sums: &'a [T],
    }
    if json {
        terminal::print_json(&Report { column_sums })?;
    } else {
        let mut out = terminal::stdout();
        column_sums.iter().try_for_each(|sum| writeln!(out, "{sum:?}"))?;
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}
