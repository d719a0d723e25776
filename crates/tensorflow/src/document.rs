//! A file that holds a graph: a `GraphDef`, a `MetaGraphDef` or a `SavedModel`, binary or text.

use tensorhold_model::{MetaValue, Metadata, ModelBuilder};
use tensorhold_tensor::{Error, Limits, Placeholder, Region, Result};
use tensorhold_wire::{Span, Wire};

use crate::fields::meta_graph_def::meta_info_def;
use crate::fields::{
    function_def_library, graph_def, meta_graph_def, node_def, saved_model, signature_def,
    tensor_info, version_def,
};
use crate::{message, text};

/// The message that a file is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Root {
    Graph,
    MetaGraph,
    SavedModel,
}

/// Where the parts of a graph's file are.
pub(crate) struct Document {
    pub root: Root,
    /// The file in its binary form.
    pub binary: Region,
    pub graph: Span,
    pub functions: Vec<Span>,
    pub producer: i64,
    /// The `MetaInfoDef`.
    pub info: Span,
    pub signatures: Vec<Signature>,
    meta_graphs: usize,
}

/// One way to call a graph: the value behind each public name.
pub(crate) struct Signature {
    pub name: String,
    inputs: Vec<(String, String)>,
    pub outputs: Vec<(String, String)>,
}

impl Document {
    pub fn read(file: &Region, limits: &Limits) -> Result<Self> {
        Placeholder::refuse(file)?;
        let (root, binary) = if text::is_text(file)? {
            text::to_binary(&file.to_bytes()?, limits)?
        } else {
            (binary_root(&mut Wire::new(file)?)?, file.clone())
        };
        let wire = &mut Wire::new(&binary)?;
        let meta_graphs = match root {
            Root::Graph => Vec::new(),
            Root::MetaGraph => vec![wire.whole()],
            Root::SavedModel => message::all(wire, wire.whole(), saved_model::META_GRAPHS)?,
        };
        let meta = meta_graphs.first().copied().unwrap_or_default();
        let graph = match root {
            Root::Graph => wire.whole(),
            _ => wire.last(meta, meta_graph_def::GRAPH_DEF)?,
        };
        if graph.is_empty() {
            return Err(Error::malformed("it has no graph: the file may be truncated"));
        }
        let (mut functions, mut producer, mut rest) = (Vec::new(), 0, graph);
        while let Some(field) = wire.next(&mut rest)? {
            match field.number {
                graph_def::LIBRARY => functions.extend(message::all(
                    wire,
                    field.span()?,
                    function_def_library::FUNCTION,
                )?),
                graph_def::VERSIONS => {
                    producer = message::int(wire, field.span()?, version_def::PRODUCER)?
                }
                _ => {}
            }
        }
        let info = wire.last(meta, meta_graph_def::META_INFO_DEF)?;
        let (signatures, meta_graphs) = (signatures(wire, meta)?, meta_graphs.len());
        Ok(Self { root, binary, graph, functions, producer, info, signatures, meta_graphs })
    }

    /// Adds the metadata and the summary.
    pub fn describe(&self, model: &mut ModelBuilder) -> Result<()> {
        let wire = &mut Wire::new(&self.binary)?;
        let kind = match self.root {
            Root::Graph => "graph",
            Root::MetaGraph => "meta graph",
            Root::SavedModel => "SavedModel",
        };
        model.summarize("kind", kind);
        model.metadata("producer", self.producer);

        let version = message::text(wire, self.info, meta_info_def::TENSORFLOW_VERSION)?;
        if !version.is_empty() {
            model.summarize("TensorFlow", &version);
            model.metadata("tensorflow_version", version);
        }
        let mut tags = Vec::new();
        for tag in message::all(wire, self.info, meta_info_def::TAGS)? {
            tags.push(MetaValue::from(&*wire.text(tag)?));
        }
        if !tags.is_empty() {
            model.metadata("tags", tags);
        }
        if !self.signatures.is_empty() {
            let names: Vec<_> = self.signatures.iter().map(|it| it.name.as_str()).collect();
            model.summarize("signatures", names.join(", "));
            let all = self.signatures.iter().map(|it| (it.name.clone(), it.metadata().into()));
            model.metadata("signatures", all.collect::<Metadata>());
        }
        if self.meta_graphs > 1 {
            model.warn(format_args!(
                "only the first of the {} meta graphs is read; the others' constants are not listed",
                self.meta_graphs
            ));
        }
        Ok(())
    }
}

impl Signature {
    fn metadata(&self) -> Metadata {
        let side = |name: &str, values: &[(String, String)]| {
            let values = values.iter().map(|(key, value)| (key.clone(), value.as_str().into()));
            (name.to_owned(), values.collect::<Metadata>().into())
        };
        [side("inputs", &self.inputs), side("outputs", &self.outputs)].into_iter().collect()
    }
}

fn signatures(wire: &mut Wire, meta: Span) -> Result<Vec<Signature>> {
    let mut signatures = Vec::new();
    for (name, signature) in message::map(wire, meta, meta_graph_def::SIGNATURE_DEF)? {
        let mut side = |number| -> Result<Vec<_>> {
            let values = message::map(wire, signature, number)?.into_iter();
            values.map(|(key, it)| Ok((key, message::text(wire, it, tensor_info::NAME)?))).collect()
        };
        // Those like `__saved_model_init_op` are for the loader.
        if !name.starts_with("__") {
            let (inputs, outputs) = (side(signature_def::INPUTS)?, side(signature_def::OUTPUTS)?);
            signatures.push(Signature { name, inputs, outputs });
        }
    }
    Ok(signatures)
}

/// Field 1 is a SavedModel's version, a graph's first node, or a meta graph's information. The
/// last two differ in their own field 2: an operator's name, or a list of operators.
fn binary_root(wire: &mut Wire) -> Result<Root> {
    let mut whole = wire.whole();
    let Some(first) = wire.next(&mut whole)?.filter(|first| first.number == graph_def::NODE) else {
        return Ok(Root::Graph);
    };
    let Ok(inner) = first.span() else { return Ok(Root::SavedModel) };
    let op = wire.last(inner, node_def::OP)?;
    let is_node = wire.bytes(op)?.first().is_some_and(u8::is_ascii_graphic);
    Ok(if is_node { Root::Graph } else { Root::MetaGraph })
}
