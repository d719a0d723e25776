//! A model on one screen.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Write};

use tensorhold::{Format, Graph, MetaValue, Model, Tensor, Value, printable};

use crate::terminal::{Table, count, counted, shortened, size};

/// The characters that a line's text may take, beside its label.
const WIDTH: usize = 88;
const NAME_WIDTH: usize = 64;

pub struct Summary<'m> {
    pub model: &'m Model,
    pub graph: Option<&'m Graph>,
    pub tensors: Vec<(&'m str, &'m Tensor)>,
    /// Whether to leave nothing out.
    pub all: bool,
}

/// What some tensors come to.
#[derive(Clone, Copy, Default)]
struct Total {
    tensors: usize,
    elements: u128,
    bytes: u128,
}

impl Summary<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut facts = Table::new("ll");
        facts.row(["format", &self.model.format().to_string()]);
        for (label, text) in self.model.summary() {
            facts.row([label, &self.fit(text, WIDTH)]);
        }
        if let Some(graph) = self.graph {
            self.graph_facts(graph, &mut facts);
        }
        self.tensor_facts(&mut facts);
        let assets = self
            .model
            .assets()
            .iter()
            .map(|asset| format!("{} ({})", asset.name(), size(asset.region().len())));
        self.lines(&mut facts, "assets", 4, assets);
        // What ONNX says about itself is above already.
        let is_shown =
            |key: &str| self.model.format() == Format::Onnx && ONNX_FIELDS.contains(&key);
        let metadata: Vec<_> =
            self.model.metadata().iter().filter(|(key, _)| self.all || !is_shown(key)).collect();
        self.lines(
            &mut facts,
            "metadata",
            6,
            metadata.into_iter().map(|(key, value)| format!("{key} = {}", one_line(value))),
        );
        facts.write(out)?;
        self.write_tensors(out)
    }

    fn graph_facts(&self, graph: &Graph, facts: &mut Table) {
        let describe = |value: Value<'_>| match value.declared_type() {
            Some(declared) => format!("{}: {declared}", value.name()),
            None => value.name().to_owned(),
        };
        let inputs: Vec<_> = graph.inputs().filter(|input| input.initializer().is_none()).collect();
        self.lines(facts, "inputs", 4, inputs.into_iter().map(describe));
        self.lines(facts, "outputs", 3, graph.outputs().map(describe));

        let mut operators = HashMap::new();
        graph.nodes().for_each(|node| {
            *operators.entry((node.domain(), node.op_type())).or_insert(0_usize) += 1
        });
        let mut operators = Vec::from_iter(operators);
        operators.sort_unstable_by_key(|&(name, uses)| (Reverse(uses), name));
        facts.row([
            "graph",
            &format!(
                "{} of {}",
                counted(graph.nodes().len(), "node"),
                counted(operators.len(), "operator")
            ),
        ]);
        let describe = |((domain, name), uses): ((&str, &str), _)| {
            format!("{domain}{}{name} {uses}", if domain.is_empty() { "" } else { "." })
        };
        self.list(facts, "operators", 3, operators.into_iter().map(describe));
    }

    fn tensor_facts(&self, facts: &mut Table) {
        let whole = self.totals(|_, _| ()).first().map_or_else(Total::default, |&(_, total)| total);
        facts.row([
            "parameters",
            &format!(
                "{} in {}, {}",
                count(whole.elements),
                counted(whole.tensors, "tensor"),
                size(whole.bytes)
            ),
        ]);
        let types = self.totals(|_, tensor| tensor.dtype());
        self.list(
            facts,
            "types",
            2,
            types.into_iter().map(|(dtype, total)| {
                format!("{dtype} {} ({})", size(total.bytes), count(total.tensors))
            }),
        );

        let parts = self.totals(|name, _| name.split('.').next().unwrap_or(name));
        let is_optimizer_state = |name: &str| {
            name.contains("optim") || name.contains(".exp_avg") || name.contains(".momentum_buffer")
        };
        if parts.len() > 1 && self.tensors.iter().any(|(name, _)| is_optimizer_state(name)) {
            let describe = |(part, total): (&str, Total)| {
                format!("{part}: {} in {}", size(total.bytes), counted(total.tensors, "tensor"))
            };
            self.lines(facts, "parts", 5, parts.into_iter().map(describe));
        }
    }

    /// The tensors added up by some key, the most bytes first.
    fn totals<'s, K: Hash + Ord + Copy>(
        &'s self,
        key: impl Fn(&'s str, &Tensor) -> K,
    ) -> Vec<(K, Total)> {
        let mut totals = HashMap::<K, Total>::new();
        for (name, tensor) in &self.tensors {
            let total = totals.entry(key(name, tensor)).or_default();
            total.tensors += 1;
            total.elements += tensor.len() as u128;
            total.bytes += u128::from(tensor.byte_len());
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_unstable_by_key(|&(key, total)| (Reverse(total.bytes), key));
        totals
    }

    fn write_tensors(&self, out: &mut impl Write) -> io::Result<()> {
        const LARGEST: usize = 8;
        let mut shown = self.tensors.clone();
        let is_cut = !self.all && shown.len() > LARGEST;
        if is_cut {
            shown.sort_by_key(|(_, tensor)| Reverse(tensor.byte_len()));
            shown.truncate(LARGEST);
        }
        if shown.is_empty() {
            return Ok(());
        }
        let mut table = Table::new("lllr");
        table.row([if is_cut { "largest tensors" } else { "tensor" }, "type", "shape", "size"]);
        for (name, tensor) in shown {
            table.row([
                self.fit(name, NAME_WIDTH),
                tensor.dtype().to_string(),
                format!("{:?}", tensor.shape()),
                size(tensor.byte_len()),
            ]);
        }
        writeln!(out)?;
        table.write(out)?;
        if is_cut {
            writeln!(out, "… and {} more; --all shows them", count(self.tensors.len() - LARGEST))?;
        }
        Ok(())
    }

    /// Items on a line each, up to `most` of them.
    fn lines(
        &self,
        facts: &mut Table,
        label: &str,
        most: usize,
        items: impl ExactSizeIterator<Item = String>,
    ) {
        let shown = if self.all || items.len() <= most + 1 { items.len() } else { most };
        let more =
            (items.len() > shown).then(|| format!("… and {} more", count(items.len() - shown)));
        for (index, line) in items.take(shown).chain(more).enumerate() {
            facts.row([if index == 0 { label } else { "" }, &self.fit(&line, WIDTH)]);
        }
    }

    /// Items between commas, on up to `most` lines.
    fn list(
        &self,
        facts: &mut Table,
        label: &str,
        most: usize,
        items: impl Iterator<Item = String>,
    ) {
        let mut lines: Vec<String> = Vec::new();
        for item in items {
            let is_full = !self.all && lines.len() == most;
            match lines.last_mut() {
                Some(line) if line.len() + item.len() + 5 <= WIDTH => *line += &format!(", {item}"),
                Some(line) if is_full => {
                    *line += ", …";
                    break;
                }
                _ => lines.push(item),
            }
        }
        self.lines(facts, label, most, lines.into_iter());
    }

    fn fit(&self, text: &str, width: usize) -> String {
        if self.all { text.into() } else { shortened(&printable(text), width) }
    }
}

const ONNX_FIELDS: [&str; 5] =
    ["ir_version", "model_version", "opsets", "producer_name", "producer_version"];

/// A value in a few words, however large it is.
fn one_line(value: &MetaValue) -> String {
    const FEW: usize = 6;
    let joined = |items: &mut dyn ExactSizeIterator<Item = String>| {
        let more = (items.len() > FEW).then(|| format!("… {} in all", count(items.len())));
        shortened(&items.take(FEW).chain(more).collect::<Vec<_>>().join(", "), 2 * WIDTH)
    };
    match value {
        MetaValue::Null => "null".into(),
        MetaValue::Bool(value) => value.to_string(),
        MetaValue::Int(value) => value.to_string(),
        // A float that was stored in 32 bits has only that many digits worth showing.
        MetaValue::Float(value) if f64::from(*value as f32) == *value => {
            format!("{:?}", *value as f32)
        }
        MetaValue::Float(value) => format!("{value:?}"),
        MetaValue::Text(text) => shortened(text, 2 * WIDTH),
        MetaValue::List(list) if list.len() > 1000 => format!("[{} entries]", count(list.len())),
        MetaValue::List(list) => format!("[{}]", joined(&mut list.items().iter().map(one_line))),
        MetaValue::Map(map) => format!(
            "{{{}}}",
            joined(&mut map.iter().map(|(key, value)| format!("{key}: {}", one_line(value))))
        ),
    }
}
