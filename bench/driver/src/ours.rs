//! tensorhold's jobs. Each starts from the path.

use std::hint::black_box;

use tensorhold::{ConvertOptions, OnnxReader, open};

use crate::{Job, made};

pub const JOBS: &[(&str, Job)] = &[
    ("list", |path, _| {
        let model = open(path)?;
        model
            .tensors()
            .for_each(|(name, tensor)| _ = black_box((name, tensor.dtype(), tensor.shape())));
        made(model)
    }),
    ("graph", |path, _| {
        let model = open(path)?;
        model.graph()?;
        made(model)
    }),
    ("shapes", |path, _| {
        let model = open(path)?;
        let inference = model.graph()?.map(tensorhold::shapes::infer);
        made((model, inference))
    }),
    ("to_f32", |path, _| made(open(path)?.to_f32_tensors()?)),
    ("onnx_reader", |path, _| made(OnnxReader::from_file(path)?.to_f32_tensors())),
    ("convert", |path, out| {
        tensorhold::convert(&open(path)?, out.join("out.safetensors"), &ConvertOptions::new())?;
        made(())
    }),
];
