//! TensorFlow's notation for trying one operator's rule.

use std::num::NonZeroU32;

use tensorhold_model::{Attribute, Dialect, Dim, GraphBuilder};
use tensorhold_tensor::DType;

use crate::element::Element;
use crate::engine::{Engine, Inputs};
use crate::{Fact, NodeError, Options, Shape};

/// One operator with its attributes, whose rule can be tried on shapes written as text.
///
/// `;` separates inputs, and outputs. `?` is an unknown rank, `[]` a scalar and `[?,10]` a matrix with an
/// unknown first dimension. Outputs say where things come from: `d0_1` is dimension 1 of input 0 itself and
/// `in0` its whole shape, while a number or `?` is a new dimension. `d0_0|d1_0` expects either.
///
/// Beyond TensorFlow's notation, a dimension may be a formula, and an input may be `-` for an omitted one
/// or have values: `=3` is a scalar, `=[1,seq,?]` a vector and `=[0.5,2.0]` one of floats.
///
/// ```
/// use tensorhold_shapes::Operator;
///
/// let sampler = Operator::tensorflow("UniformCandidateSampler").int("num_sampled", 5).int("num_true", 10);
/// assert_eq!(sampler.infer("[8,9]")?, "[5];[d0_0,10];[5]");
/// assert!(sampler.check("[8,9]", "[5];[8,10];[5]").is_err());
/// sampler.check_error("[1]", "must be rank 2")?;
///
/// Operator::onnx("Reshape").check("[batch,seq,384];=[0,-1,32]", "[d0_0,12*seq,32]")?;
/// # Ok::<(), tensorhold_shapes::NotationError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Operator {
    dialect: Dialect,
    domain: String,
    op_type: String,
    opset: Option<i64>,
    outputs: usize,
    attributes: Vec<(String, Setting)>,
    options: Options,
}

#[derive(Clone, Debug)]
enum Setting {
    Int(i64),
    Ints(Vec<i64>),
    Text(String),
}

/// Why an [`Operator`] did not give what was expected.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NotationError {
    /// This text is not in the notation.
    #[error("cannot read {0:?} as a shape")]
    Syntax(String),
    /// The rule refused the inputs.
    #[error(transparent)]
    Refused(Box<NodeError>),
    /// The rule gave something else.
    #[error("expected {expected}, found {found}")]
    Mismatch {
        /// What was expected.
        expected: String,
        /// The outputs, or the error.
        found: String,
    },
}

impl Operator {
    /// An operator of ONNX's standard domain at the latest opset, with one output.
    pub fn onnx(op_type: &str) -> Operator {
        let (domain, op_type) = (String::new(), op_type.into());
        Operator {
            dialect: Dialect::Onnx,
            domain,
            op_type,
            opset: None,
            outputs: 1,
            attributes: Vec::new(),
            options: Options::new(),
        }
    }

    /// A TensorFlow operator.
    pub fn tensorflow(op_type: &str) -> Operator {
        Operator { dialect: Dialect::TensorFlow, ..Operator::onnx(op_type) }
    }

    /// Puts it in another domain.
    pub fn domain(self, domain: &str) -> Operator {
        Operator { domain: domain.into(), ..self }
    }

    /// Sets the version of its domain.
    pub fn opset(self, version: i64) -> Operator {
        Operator { opset: Some(version), ..self }
    }

    /// Sets how many outputs an ONNX node lists.
    pub fn outputs(self, count: usize) -> Operator {
        Operator { outputs: count, ..self }
    }

    /// Uses the custom rules of `options`.
    pub fn rules(self, options: Options) -> Operator {
        Operator { options, ..self }
    }

    /// Adds an attribute that is an integer.
    pub fn int(self, name: &str, value: i64) -> Operator {
        self.with(name, Setting::Int(value))
    }

    /// Adds an attribute that is a list of integers.
    pub fn ints(self, name: &str, values: &[i64]) -> Operator {
        self.with(name, Setting::Ints(values.into()))
    }

    /// Adds an attribute that is text.
    pub fn text(self, name: &str, text: &str) -> Operator {
        self.with(name, Setting::Text(text.into()))
    }

    fn with(mut self, name: &str, setting: Setting) -> Operator {
        self.attributes.push((name.into(), setting));
        self
    }

    /// The outputs for these inputs.
    pub fn infer(&self, inputs: &str) -> Result<String, NotationError> {
        Ok(self.try_on(inputs)?.describe())
    }

    /// Requires that these inputs give the `expected` outputs.
    pub fn check(&self, inputs: &str, expected: &str) -> Result<(), NotationError> {
        let trial = self.try_on(inputs)?;
        let wanted = split(expected, ';');
        let matches = |(shape, wanted): (&Shape, &&str)| {
            split(wanted, '|').iter().any(|one| trial.is_shape(shape, one))
        };
        if wanted.len() == trial.outputs.len() && trial.outputs.iter().zip(&wanted).all(matches) {
            return Ok(());
        }
        Err(NotationError::Mismatch { expected: expected.into(), found: trial.describe() })
    }

    /// Requires that these inputs are refused with an error that contains `text`.
    pub fn check_error(&self, inputs: &str, text: &str) -> Result<(), NotationError> {
        let found = match self.infer(inputs) {
            Err(NotationError::Refused(error)) if error.to_string().contains(text) => return Ok(()),
            Err(NotationError::Refused(error)) => error.to_string(),
            other => other?,
        };
        Err(NotationError::Mismatch { expected: format!("an error with {text:?}"), found })
    }

    fn try_on(&self, text: &str) -> Result<Trial, NotationError> {
        let mut next_mark = NonZeroU32::MIN;
        let mut mark = || {
            next_mark = next_mark.saturating_add(1);
            next_mark
        };
        let parse = |input: &&str| {
            (*input != "-")
                .then(|| {
                    parse_input(input, &mut mark).ok_or(NotationError::Syntax((*input).into()))
                })
                .transpose()
        };
        let inputs: Vec<Option<Fact>> =
            split(text, ';').iter().map(parse).collect::<Result<_, _>>()?;

        let mut builder = GraphBuilder::new(
            self.dialect,
            self.opset.map(|version| (self.domain.clone(), version)).into_iter().collect(),
        );
        let names: Vec<_> = (0..inputs.len())
            .map(|i| if inputs[i].is_some() { format!("in{i}") } else { String::new() })
            .collect();
        names.iter().filter(|name| !name.is_empty()).for_each(|name| builder.input(name));
        let mut node = builder.node(&self.op_type);
        node.domain(&self.domain);
        for name in &names {
            node.input(name);
        }
        for index in 0..self.outputs {
            node.output(format!("out:{index}"));
        }
        for (name, setting) in &self.attributes {
            node.attribute(
                name,
                match setting {
                    Setting::Int(value) => Attribute::Int(*value),
                    Setting::Ints(values) => Attribute::Ints(values[..].into()),
                    Setting::Text(text) => Attribute::Bytes(text.as_bytes().into()),
                },
            );
        }
        let graph = builder.finish().map_err(|_| NotationError::Syntax(text.into()))?;

        let inference = Engine::new(&graph, &self.options, Inputs::default())
            .infer_from(inputs.iter().flatten().cloned().collect());
        if let Some(error) = inference.errors().first() {
            return Err(NotationError::Refused(Box::new(error.clone())));
        }
        let outputs =
            inference.outputs(graph.node(0)).map(|(_, fact)| fact.shape.clone()).collect();
        Ok(Trial {
            inputs: inputs.into_iter().map(|input| input.unwrap_or_default().shape).collect(),
            outputs,
        })
    }
}

/// The trimmed parts between separators that are outside all brackets.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0i64;
    let parts = text.split(|c| {
        depth += i64::from("[(".contains(c)) - i64::from("])".contains(c));
        c == separator && depth == 0
    });
    if text.trim().is_empty() { Vec::new() } else { parts.map(str::trim).collect() }
}

fn entries(list: &str) -> Option<Vec<&str>> {
    Some(split(list.strip_prefix('[')?.strip_suffix(']')?, ','))
}

fn parse_input(text: &str, mark: &mut impl FnMut() -> NonZeroU32) -> Option<Fact> {
    let element = |text: &str| match text {
        "?" => Some(Element::Unknown),
        _ if text.contains('.') => text.parse::<f32>().ok().map(|real| Element::Real(real.into())),
        _ => text.parse().ok().map(Element::Integer),
    };
    if let Some(values) = text.strip_prefix('=') {
        let fact = match entries(values) {
            Some(list) => Fact::of_vector(
                list.into_iter().map(element).collect::<Option<Vec<_>>>()?.into_iter(),
            ),
            None => Fact::of_scalar(element(values)?),
        };
        return Some(fact.typed(Some(if values.contains('.') { DType::F32 } else { DType::I64 })));
    }
    if text == "?" {
        return Some(Shape::marked_unranked(mark()).into());
    }
    let dim = |text: &str| {
        if text == "?" {
            Some(Dim::unknown())
        } else {
            text.parse::<Dim>().ok().map(|dim| dim.with_mark(mark()))
        }
    };
    entries(text)?.into_iter().map(dim).collect::<Option<Shape>>().map(Fact::from)
}

/// The shapes that went into a rule, and those that came out.
struct Trial {
    inputs: Vec<Shape>,
    outputs: Vec<Shape>,
}

impl Trial {
    /// Each `in0` that this shape is.
    fn shape_origins(&self, shape: &Shape) -> Vec<String> {
        (0..self.inputs.len())
            .filter(|&input| self.inputs[input].is(shape))
            .map(|input| format!("in{input}"))
            .collect()
    }

    /// Each `d0_1` that this dimension is.
    fn dim_origins(&self, dim: &Dim) -> Vec<String> {
        let all = self.inputs.iter().enumerate().flat_map(|(input, shape)| {
            shape
                .dims()
                .unwrap_or_default()
                .iter()
                .enumerate()
                .map(move |(axis, other)| (input, axis, other))
        });
        let same = all.filter(|(.., other)| {
            *other == dim
                && other.mark() == dim.mark()
                && (dim.mark().is_some() || dim.as_i64().is_none())
        });
        same.map(|(input, axis, _)| format!("d{input}_{axis}")).collect()
    }

    fn describe(&self) -> String {
        let dim = |dim: &Dim| {
            let new = || if dim.is_resolved() { dim.to_string() } else { "?".into() };
            self.dim_origins(dim).into_iter().next().unwrap_or_else(new)
        };
        let shape =
            |shape: &Shape| match (self.shape_origins(shape).into_iter().next(), shape.dims()) {
                (Some(origin), _) => origin,
                (None, Some(dims)) => {
                    format!("[{}]", dims.iter().map(dim).collect::<Vec<_>>().join(","))
                }
                (None, None) => "?".into(),
            };
        self.outputs.iter().map(shape).collect::<Vec<_>>().join(";")
    }

    fn is_shape(&self, shape: &Shape, wanted: &str) -> bool {
        let origins = self.shape_origins(shape);
        match (shape.dims(), entries(wanted)) {
            _ if !origins.is_empty() => origins.iter().any(|origin| origin == wanted),
            (Some(dims), Some(wanted)) => {
                let matches = |(dim, wanted): (&Dim, &&str)| {
                    split(wanted, '|').iter().any(|one| self.is_dim(dim, one))
                };
                dims.len() == wanted.len() && dims.iter().zip(&wanted).all(matches)
            }
            (dims, _) => dims.is_none() && wanted == "?",
        }
    }

    fn is_dim(&self, dim: &Dim, wanted: &str) -> bool {
        let origins = self.dim_origins(dim);
        let is_new = origins.is_empty();
        origins.iter().any(|origin| origin == wanted)
            || (is_new && wanted == "?" && !dim.is_resolved())
            || ((is_new || dim.as_i64().is_none()) && wanted.parse().as_ref() == Ok(dim))
    }
}
