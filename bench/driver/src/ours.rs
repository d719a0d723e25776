//! tensorhold's jobs. Each starts from the path, unless its peer starts from memory.

use std::hint::black_box;
use std::path::Path;
use std::sync::OnceLock;

use tensorhold::analyze::{self, Tolerance};
use tensorhold::{ConvertOptions, Model, OnnxReader, open};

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
    ("stats", |path, _| {
        let model = opened_once(path)?;
        let tensors: Vec<_> = model.tensors().map(|(_, tensor)| tensor).collect();
        let found: Result<Vec<_>, _> =
            analyze::statistics_of_each(&tensors, &|_| ()).into_iter().collect();
        made(found?)
    }),
    ("column_sums", |path, _| made(analyze::column_sums(opened_once(path)?.tensor("m0")?, None)?)),
    ("diff", |path, _| {
        let models = [open(path)?, open(path.with_file_name("other"))?];
        let [a, b] = models.each_ref().map(|model| model.tensors().collect::<Vec<_>>());
        let tolerance = Tolerance::Within { absolute: 1e-4, relative: 1e-3 };
        let is_same = analyze::diff(&a, &b, tolerance, &|_| ())?.is_same();
        made((is_same, models))
    }),
    ("check", |path, _| {
        let model = open(path)?;
        made(tensorhold::check(&model, &model.tensors().collect::<Vec<_>>(), &|_| ()))
    }),
];

/// The jobs whose first run, which is not timed, opens the model and touches its pages.
pub const FROM_MEMORY: &[&str] = &["stats", "column_sums"];

fn opened_once(path: &Path) -> tensorhold::Result<&'static Model> {
    static MODEL: OnceLock<tensorhold::Result<Model>> = OnceLock::new();
    MODEL.get_or_init(|| open(path)).as_ref().map_err(Clone::clone)
}
