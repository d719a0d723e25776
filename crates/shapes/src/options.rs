//! The entry points.

use std::fmt;
use std::sync::Arc;

use tensorhold_model::{Graph, Node};

use crate::engine::{Engine, Inputs};
use crate::{Context, Fact, Fault, Inference, OptionError, Shape};

type CustomRule = dyn Fn(&Context<'_>) -> Result<Vec<Fact>, Fault> + Send + Sync;

/// Infers the type and shape of every value in `graph` and its subgraphs. The crate's overview has an example.
///
/// A faulty node does not stop it: see [`Inference::errors`].
pub fn infer(graph: &Graph) -> Inference {
    Engine::new(graph, &Options::new(), Inputs::as_declared(graph)).infer()
}

/// Sizes to assume, and rules for custom operators.
///
/// ```
/// use tensorhold_model::{Dialect, GraphBuilder};
/// use tensorhold_shapes::{Fact, Options};
/// use tensorhold_tensor::DType;
///
/// let mut builder = GraphBuilder::new(Dialect::Onnx, [("my.ops".to_owned(), 1)].into());
/// builder.input("audio");
/// builder.node("Frames").domain("my.ops").input("audio").output("frames");
/// let graph = builder.finish()?;
///
/// let inference = Options::new()
///     .input("audio", [1.into(), "16000*seconds".parse()?])
///     .rule("my.ops", "Frames", |node| {
///         let [batch, samples] = node.ranked(0)?;
///         Ok(vec![Fact::tensor(DType::F32, [batch, samples.div_floor(160), 80.into()])])
///     })
///     .infer(&graph)?;
/// assert_eq!(inference.fact(graph.value("frames").unwrap()).to_string(), "f32[1, 100*seconds, 80]");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) dims: Vec<(String, i64)>,
    pub(crate) inputs: Vec<(String, Shape)>,
    rules: Vec<(String, String, Arc<CustomRule>)>,
}

impl Options {
    /// No sizes and no custom rules.
    pub fn new() -> Options {
        Options::default()
    }

    /// Gives the inputs' dimension called `name` this size.
    pub fn dim(mut self, name: impl Into<String>, size: u32) -> Options {
        self.dims.push((name.into(), size.into()));
        self
    }

    /// Gives an input this shape. A dimension that the file names takes its size in the other inputs too.
    pub fn input(mut self, name: impl Into<String>, shape: impl Into<Shape>) -> Options {
        self.inputs.push((name.into(), shape.into()));
        self
    }

    /// Adds a rule that gives the facts of an operator's outputs. It replaces any other for that operator.
    ///
    /// The domain of ONNX's standard operators, and of TensorFlow's, is `""`.
    pub fn rule(
        mut self,
        domain: impl Into<String>,
        op_type: impl Into<String>,
        rule: impl Fn(&Context<'_>) -> Result<Vec<Fact>, Fault> + Send + Sync + 'static,
    ) -> Options {
        self.rules.push((domain.into(), op_type.into(), Arc::new(rule)));
        self
    }

    /// As [`infer`], unless a size was given for something that the graph does not have.
    pub fn infer(&self, graph: &Graph) -> Result<Inference, OptionError> {
        Ok(Engine::new(graph, self, Inputs::new(graph, self)?).infer())
    }

    pub(crate) fn rule_for(&self, node: Node) -> Option<&CustomRule> {
        let found = self
            .rules
            .iter()
            .rfind(|(domain, op_type, _)| op_type == node.op_type() && domain == node.domain());
        found.map(|(.., rule)| &**rule)
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("dims", &self.dims)
            .field("inputs", &self.inputs)
            .finish_non_exhaustive()
    }
}
