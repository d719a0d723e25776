//! `tensorhold shapes`.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Serialize, Serializer};
use tensorhold::shapes::{Container, Fact, Inference, Options, Shape};
use tensorhold::{Dim, Error, Graph, Value, printable};

use crate::args::Reading;
use crate::failure::{Failure, Outcome};
use crate::terminal::{self, Table};

/// More errors than this are counted, and listed only in the JSON.
const ERRORS_SHOWN: usize = 20;

/// A longer name pushes its own row out of line, and not every row.
const WIDEST_NAME: usize = 64;

/// Shapes repeat from layer to layer, so the text of the last few is kept.
const RECENT_SHAPES: usize = 8;

/// Infer the type and shape of every value in a graph
#[derive(clap::Args)]
pub struct Shapes {
    /// The model's file, folder or address (hf://, https://, s3://, gs://, az://)
    path: PathBuf,
    /// Give a named dimension a size; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = named_size)]
    dim: Vec<(String, u32)>,
    /// Give an input a shape, such as image=1x3x224x224 or ids=batch,128; may be repeated
    #[arg(long, value_name = "NAME=SHAPE", value_parser = named_shape)]
    input: Vec<(String, Shape)>,
    /// Print every value as JSON
    #[arg(long)]
    json: bool,
}

fn named_size(text: &str) -> Result<(String, u32), String> {
    let (name, size) = text.rsplit_once('=').ok_or("expected NAME=N")?;
    Ok((name.into(), size.parse().map_err(|_| format!("{size:?} is not a size"))?))
}

/// Sizes are separated by commas if there are any, so that a name may hold an `x`.
fn named_shape(text: &str) -> Result<(String, Shape), String> {
    let (name, sizes) = text.rsplit_once('=').ok_or("expected NAME=1x3x224x224")?;
    let size = |text: &str| match text.trim() {
        "?" => Ok(Dim::unknown()),
        text => text
            .parse()
            .ok()
            .filter(|dim: &Dim| dim.as_i64().is_none_or(|size| size >= 0))
            .ok_or(format!("{text:?} is not a size")),
    };
    let separator = if sizes.contains(',') { ',' } else { 'x' };
    Ok((name.into(), sizes.split_terminator(separator).map(size).collect::<Result<_, _>>()?))
}

impl Shapes {
    pub fn run(self, reading: &Reading) -> Outcome {
        let model = reading.open(&self.path)?;
        let no_graph = || {
            Error::invalid_request("the model has only tensors, and no graph")
                .in_file(model.input().name())
        };
        let graph = model.graph()?.ok_or_else(no_graph)?;
        let options = self
            .dim
            .into_iter()
            .fold(Options::new(), |options, (name, size)| options.dim(name, size));
        let options = self
            .input
            .into_iter()
            .fold(options, |options, (name, shape)| options.input(name, shape));
        let inference = options.infer(graph).map_err(|error| Failure::Usage(error.to_string()))?;

        let errors: Vec<String> = inference.errors().iter().map(ToString::to_string).collect();
        let inferred = Inferred { graph, inference: &inference };
        if self.json {
            terminal::print_json(&Report { values: inferred, errors: &errors })?;
        } else {
            inferred.write(&mut terminal::stdout())?;
        }
        model.input().folder().check_unchanged()?;
        for error in errors.iter().take(ERRORS_SHOWN) {
            terminal::say("error", format_args!("{}: {error}", model.input().name()));
        }
        if errors.len() > ERRORS_SHOWN {
            terminal::say(
                "error",
                format_args!("{} more, which --json lists", errors.len() - ERRORS_SHOWN),
            );
        }
        // The process is about to end, and freeing the shapes one by one takes time.
        std::mem::forget(inference);
        Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

struct Inferred<'a> {
    graph: &'a Graph,
    inference: &'a Inference,
}

impl<'a> Inferred<'a> {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_list(
            out,
            "Inputs",
            self.graph.inputs().filter(|input| input.initializer().is_none()),
        )?;
        self.write_list(out, "Outputs", self.graph.outputs())?;
        self.write_nodes(out)?;
        self.write_totals(out)?;
        out.flush()
    }

    fn write_list(
        &self,
        out: &mut impl Write,
        title: &str,
        values: impl Iterator<Item = Value<'a>>,
    ) -> io::Result<()> {
        let mut table = Table::new("ll");
        values.for_each(|value| {
            table.row([format!("  {}", value.name()), self.inference.fact(value).to_string()])
        });
        writeln!(out, "{title}")?;
        table.write(out)?;
        writeln!(out)
    }

    /// Written row by row, as a graph may have millions.
    fn write_nodes(&self, out: &mut impl Write) -> io::Result<()> {
        let nodes = self.graph.nodes();
        let operators =
            nodes.clone().map(|node| node.op_type().len()).max().unwrap_or(0).min(WIDEST_NAME);
        let names = nodes
            .clone()
            .flat_map(|node| node.output_names())
            .map(str::len)
            .max()
            .unwrap_or(0)
            .min(WIDEST_NAME);
        let padding = " ".repeat(WIDEST_NAME + 2);
        let mut recent: VecDeque<(&Fact, String)> = VecDeque::new();
        writeln!(out, "Nodes")?;
        for node in nodes {
            for (position, (name, fact)) in self.inference.outputs(node).enumerate() {
                let operator = if position == 0 { node.op_type() } else { "" };
                for (cell, width) in [("", 0), (operator, operators), (&name, names)] {
                    let cell = printable(cell);
                    out.write_all(cell.as_bytes())?;
                    out.write_all(
                        &padding.as_bytes()[..2 + width.saturating_sub(cell.chars().count())],
                    )?;
                }
                let alike = |other: &Fact| {
                    other.dtype() == fact.dtype()
                        && other.shape() == fact.shape()
                        && other.container() == fact.container()
                };
                let at = recent.iter().position(|(other, _)| alike(other)).unwrap_or_else(|| {
                    recent.truncate(RECENT_SHAPES);
                    recent.push_front((fact, format!("{}\n", printable(&fact.to_string()))));
                    0
                });
                out.write_all(recent[at].1.as_bytes())?;
            }
        }
        writeln!(out)
    }

    fn write_totals(&self, out: &mut impl Write) -> io::Result<()> {
        let (mut all, mut resolved) = (0, 0);
        let mut losses = BTreeMap::new();
        for node in self.graph.nodes() {
            let unresolved = all - resolved;
            for (_, fact) in self.inference.outputs(node) {
                all += 1;
                resolved += usize::from(fact.is_resolved());
            }
            if all - resolved > unresolved && self.inference.lost_track_at(node) {
                losses.entry(node.op_type()).or_insert((0, node)).0 += 1;
            }
        }
        writeln!(
            out,
            "Resolved {} of {}",
            terminal::count(resolved),
            terminal::counted(all, "computed value")
        )?;
        if losses.is_empty() {
            return Ok(());
        }
        let mut losses: Vec<_> = losses.into_values().collect();
        losses.sort_by_key(|(_, first)| first.index());
        let mut table = Table::new("lrl");
        for (count, first) in losses {
            let name = first.output_names().find(|name| !name.is_empty()).unwrap_or_default();
            table.row([
                format!("  {}", first.op_type()),
                terminal::counted(count, "node"),
                format!("first at {name}"),
            ]);
        }
        writeln!(out, "\nLost track at")?;
        table.write(out)
    }
}

#[derive(Serialize)]
struct Report<'a> {
    values: Inferred<'a>,
    errors: &'a [String],
}

impl Serialize for Inferred<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.inference.values(self.graph).map(|(name, fact)| (name, Entry::new(fact))),
        )
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    dtype: Option<&'static str>,
    shape: Option<Dims<'a>>,
    #[serde(flatten)]
    container: Option<Box<Contents<'a>>>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Contents<'a> {
    Sequence { item: Entry<'a>, length: Size<'a> },
    Optional { item: Entry<'a> },
    Map,
}

impl<'a> Entry<'a> {
    fn new(fact: &'a Fact) -> Entry<'a> {
        let contents = |container: &'a Container| match container {
            Container::Sequence { item, length, .. } => {
                Contents::Sequence { item: Entry::new(item), length: Size(length) }
            }
            Container::Optional { content, .. } => Contents::Optional { item: Entry::new(content) },
            Container::Map => Contents::Map,
        };
        let container = fact.container().map(contents).map(Box::new);
        Entry {
            dtype: fact.dtype().map(|dtype| dtype.name()),
            shape: fact.shape().dims().map(Dims),
            container,
        }
    }
}

struct Dims<'a>(&'a [Dim]);

impl Serialize for Dims<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(Size))
    }
}

struct Size<'a>(&'a Dim);

impl Serialize for Size<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.as_i64() {
            Some(number) => serializer.serialize_i64(number),
            None => serializer.collect_str(self.0),
        }
    }
}
