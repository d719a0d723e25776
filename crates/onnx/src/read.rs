//! From a file to a model.

use tensorhold_model::{Format, Metadata, Model, ModelBuilder};
use tensorhold_tensor::{Error, Input, Placeholder, Result, ResultExt};
use tensorhold_wire::Wire;

use crate::OnnxMetadata;
use crate::header::Header;
use crate::listing::Listing;
use crate::lower;

/// Lists an ONNX model. No tensor's data is read, and the graph is decoded on first use.
///
/// See the [crate] docs for an example.
pub fn read(input: &Input) -> Result<Model> {
    let read = || {
        let file = input.require_file()?;
        Placeholder::refuse(file)?;
        let mut wire = Wire::new(file)?;
        let header = Header::read(&mut wire)?;
        if header.graph.is_empty() {
            return Err(Error::malformed(
                "the model has no graph: the file is truncated, or is not ONNX",
            ));
        }
        let mut model = ModelBuilder::new(Format::Onnx, input);
        describe(&header, &mut model);

        let mut listing = Listing::new(input, &mut wire, &mut model);
        listing.graph(&header.graph, 0)?;
        header.functions.iter().try_for_each(|&function| listing.function(function))?;
        let listed = listing.finish();

        model.details(header.metadata.clone());
        model.graph(move |model| lower::lower(model, &header, &listed));
        Ok(model.finish())
    };
    read().in_file(input.name())
}

fn describe(header: &Header, model: &mut ModelBuilder) {
    let OnnxMetadata {
        ir_version,
        producer_name,
        producer_version,
        domain,
        model_version,
        doc_string,
        opsets,
        properties,
    } = &header.metadata;
    let opsets = opsets
        .iter()
        .map(|(domain, version)| (if domain.is_empty() { "ai.onnx" } else { domain }, *version));
    model.summarize("producer", format_args!("{producer_name} {producer_version}"));
    model.summarize("IR version", ir_version);
    model.summarize(
        "opsets",
        opsets
            .clone()
            .map(|(domain, version)| format!("{domain} {version}"))
            .collect::<Vec<_>>()
            .join(", "),
    );

    model.metadata("ir_version", *ir_version);
    model.metadata("model_version", *model_version);
    model.metadata(
        "opsets",
        opsets.map(|(domain, version)| (domain.to_owned(), version.into())).collect::<Metadata>(),
    );
    let texts = [
        ("producer_name", producer_name),
        ("producer_version", producer_version),
        ("domain", domain),
        ("doc_string", doc_string),
    ];
    for (key, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
        model.metadata(key, text.as_str());
    }
    for (key, text) in properties {
        model.metadata(key, text.as_str());
    }

    if *ir_version >= 3 && header.metadata.opsets.is_empty() {
        model.warn("the model names no opset; the file may be cut off after its graph");
    }
    if header.has_training_info {
        model.warn("the tensors of the model's training graphs are not listed");
    }
}
