//! The graph that any bytes spell: real operators, wired and set in every wrong way.
//!
//! Operators and attributes are the string literals in the rules' source, so a new rule is fuzzed
//! with no change here.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use tensorhold_model::{Attribute, Dialect, Dim, Function, Graph, GraphBuilder, Type};
use tensorhold_tensor::{DType, Result, Tensor};

const EDGES: [i64; 8] =
    [i64::MAX, i64::MIN, i64::MAX - 1, i64::MIN + 1, 1 << 31, 1 << 32, 1 << 62, -(1 << 62)];
const REALS: [f32; 8] = [1.0, 0.5, 2.0, 0.0, -1.0, 1e30, f32::INFINITY, f32::NAN];
const FORMULAS: [&str; 6] = ["a", "b", "a + 1", "a*b", "(a + 1)//2", "min(a, 512)"];
const EQUATIONS: [&str; 4] = ["ij,jk->ik", "...i,i...", "ii->", "é,->..."];

/// An operator, and the domain to try it in.
pub struct Operator {
    dialect: Dialect,
    domain: &'static str,
    name: String,
}

/// Each operator that a rule may have.
pub static OPERATORS: LazyLock<Vec<Operator>> = LazyLock::new(|| {
    let tables = [
        ("onnx/standard.rs", Dialect::Onnx, ""),
        ("onnx/ml.rs", Dialect::Onnx, "ai.onnx.ml"),
        ("onnx/microsoft.rs", Dialect::Onnx, "com.microsoft"),
        ("tensorflow/mod.rs", Dialect::TensorFlow, ""),
    ];
    let operators = tables.into_iter().flat_map(|(file, dialect, domain)| {
        let names = literals(file).into_iter().filter(|it| it.starts_with(char::is_uppercase));
        names.map(move |name| Operator { dialect, domain, name })
    });
    operators.collect()
});

/// Each attribute's name, with the words that follow it in the source: its likely values.
static ATTRIBUTES: LazyLock<Vec<(String, Vec<String>)>> = LazyLock::new(|| {
    let words = ["onnx", "rules", "tensorflow"].map(literals).concat();
    let mut seen = BTreeSet::new();
    let named = words.windows(5).filter(|it| it[0].starts_with(char::is_lowercase));
    named.filter(|it| seen.insert(&it[0])).map(|it| (it[0].clone(), it[1..].to_vec())).collect()
});

/// The one-word string literals in a file or folder of the shapes crate.
fn literals(path: &str) -> Vec<String> {
    let full = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/shapes/src").join(path);
    if let Ok(entries) = full.read_dir() {
        let names: BTreeSet<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        return names.iter().flat_map(|it| literals(&format!("{path}/{}", it.display()))).collect();
    }
    let source = std::fs::read_to_string(full).unwrap();
    let is_word = |text: &&str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    source.split('"').filter(is_word).map(String::from).collect()
}

/// The first two bytes choose the first node's operator, and with it the dialect.
pub(crate) fn spelled_by(data: &[u8]) -> Result<Graph> {
    let first = Speller::new(data).operator();
    Speller::new(data).graph(first.dialect, 0)
}

struct Speller<'a> {
    bytes: Unstructured<'a>,
    values: Vec<String>,
}

impl<'a> Speller<'a> {
    fn new(data: &'a [u8]) -> Self {
        Self { bytes: Unstructured::new(data), values: vec![String::new()] }
    }

    fn below(&mut self, end: usize) -> usize {
        usize::from(self.bytes.arbitrary::<u8>().unwrap_or(0)) % end
    }

    fn among<T>(&mut self, all: &'static [T]) -> &'static T {
        &all[usize::from(self.bytes.arbitrary::<u16>().unwrap_or(0)) % all.len()]
    }

    fn operator(&mut self) -> &'static Operator {
        self.among(&OPERATORS)
    }

    fn several<T>(&mut self, most: usize, mut one: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| one(self)).collect()
    }

    fn integer(&mut self) -> i64 {
        match self.below(256) {
            small @ ..192 => small as i64 % 6,
            negative @ ..224 => -1 - negative as i64 % 4,
            edge @ ..248 => EDGES[edge % 8],
            _ => self.bytes.arbitrary::<i16>().unwrap_or(0).into(),
        }
    }

    fn real(&mut self) -> f32 {
        REALS[self.below(8)]
    }

    fn tensor(&mut self) -> Tensor {
        let shape = match self.below(4) {
            0 => Vec::new(),
            1 => vec![self.below(5), self.below(3)],
            _ => vec![self.below(9)],
        };
        let count = 0..shape.iter().product::<usize>();
        match self.below(4) {
            0 => Tensor::from_vec(&shape, count.map(|_| self.real()).collect()),
            1 => Tensor::from_vec(&shape, count.map(|_| self.integer() as i32).collect()),
            _ => Tensor::from_vec(&shape, count.map(|_| self.integer()).collect()),
        }
        .unwrap()
    }

    fn declared(&mut self) -> Type {
        let dim = |it: &mut Self| match it.below(16) {
            0 => None,
            formula @ ..7 => FORMULAS[formula - 1].parse().ok(),
            _ => Some(Dim::from(it.integer() & i64::MAX)),
        };
        let kind = self.below(16);
        let dtype = [None, Some(DType::F32), Some(DType::I64), Some(DType::Bool)][kind % 4];
        let tensor = Type::Tensor { dtype, shape: (kind > 1).then(|| self.several(5, dim)) };
        match kind {
            14 => Type::Sequence(tensor.into()),
            15 => Type::Optional(tensor.into()),
            _ => tensor,
        }
    }

    fn attribute(&mut self, words: &[String]) -> Attribute {
        match self.below(16) {
            0..6 => Attribute::Int(self.integer()),
            6..11 => Attribute::Ints(self.several(6, Self::integer).into()),
            11 => Attribute::Bytes(words[self.below(words.len())].as_bytes().into()),
            12 => match self.below(4) {
                0 => Attribute::Float(self.real()),
                1 => Attribute::Floats(self.several(4, Self::real)),
                2 => Attribute::Strings(self.several(3, |_| b"s".into())),
                _ => Attribute::Bytes(EQUATIONS[self.below(4)].as_bytes().into()),
            },
            13 => Attribute::Tensor(self.tensor().into()),
            14 => Attribute::Type(self.declared().into()),
            _ => Attribute::Functions(vec!["Call".into()]),
        }
    }

    /// A few attributes one by one, and then perhaps all others from one seed, since a rule
    /// seldom gets far until several of its own are there.
    fn attributes(&mut self) -> Vec<(&'static str, Attribute)> {
        let mut attributes = self.several(3, |it| {
            let (name, words) = it.among(&ATTRIBUTES);
            (&**name, it.attribute(words))
        });
        let mut state = u64::from(self.bytes.arbitrary::<u16>().unwrap_or(0));
        let share = state % 4;
        let mut random = || {
            state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
            state ^ state >> 32
        };
        for (name, words) in ATTRIBUTES.iter().filter(|_| share > 0) {
            if random() % 3 < share {
                let bytes = random().to_le_bytes();
                attributes.push((name, Speller::new(&bytes).attribute(words)));
            }
        }
        attributes
    }

    fn new_value(&mut self) -> String {
        self.values.push(format!("v{}", self.values.len()));
        self.values[self.values.len() - 1].clone()
    }

    fn old_value(&mut self) -> String {
        let back = self.below(self.values.len());
        self.values[self.values.len() - 1 - back].clone()
    }

    fn operand(&mut self, graph: &mut GraphBuilder) -> String {
        let kind = self.below(4);
        if kind == 0 {
            return self.old_value();
        }
        let name = self.new_value();
        if kind == 1 {
            graph.initializer(&name, self.tensor());
        } else {
            graph.input(&name);
            graph.declare(&name, self.declared());
        }
        name
    }

    fn graph(&mut self, dialect: Dialect, depth: usize) -> Result<Graph> {
        let mut operator = self.operator();
        let version = 26 - self.below(26) as i64;
        let opsets = [("", version), ("ai.onnx.ml", 5), ("com.microsoft", 1)];
        let mut graph = GraphBuilder::new(dialect, opsets.map(|(d, v)| (d.to_owned(), v)).into());
        loop {
            let calls = self.below(64) == 63;
            self.node(&mut graph, (!calls).then_some(operator), dialect, depth)?;
            if self.bytes.is_empty() || self.below(if depth == 0 { 32 } else { 2 }) == 0 {
                break;
            }
            operator = self.operator();
        }
        self.several(4, |it| graph.output(it.old_value()));
        if depth == 0 && !self.bytes.is_empty() {
            let (body, [domain, overload]) = (self.graph(dialect, 1)?, Default::default());
            let (name, defaults) = ("Call".into(), Vec::new());
            graph.function(Function { name, domain, overload, defaults, body });
        }
        graph.finish()
    }

    /// A node of this operator, or else a call of the graph's function.
    fn node(
        &mut self,
        graph: &mut GraphBuilder,
        operator: Option<&Operator>,
        dialect: Dialect,
        depth: usize,
    ) -> Result<()> {
        let (name, domain) = operator.map_or(("Call", ""), |it| (&*it.name, it.domain));
        let inputs = self.several(9, |it| it.operand(graph));
        let mut attributes = self.attributes();
        let bodies: &[&str] = match name {
            "If" if depth < 3 => &["then_branch", "else_branch"],
            "Loop" | "Scan" | "SequenceMap" if depth < 3 => &["body"],
            _ => &[],
        };
        for body in bodies {
            attributes.insert(0, (body, Attribute::Graph(self.graph(dialect, depth + 1)?.into())));
        }
        let mut node = graph.node(name);
        node.domain(domain);
        for input in inputs {
            node.input(input);
        }
        for _ in 0..=self.below(4) {
            node.output(self.new_value());
        }
        for (name, value) in attributes {
            node.attribute(name, value);
        }
        Ok(())
    }
}
