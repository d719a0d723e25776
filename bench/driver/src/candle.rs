//! Every tensor through a `VarBuilder`, ours and candle's own, one request at a time as a model makes them.

use std::path::Path;
use std::sync::OnceLock;

use candle_core::DType::{BF16, F32};
use candle_core::Device::Cpu;
use candle_nn::VarBuilder;
use tensorhold::candle::var_builder;

use crate::{Job, Made, made};

pub const JOBS: &[(&str, Job)] = &[
    ("var_builder", |path, _| load(path, var_builder(path, F32, &Cpu)?)),
    ("var_builder_bf16", |path, _| load(path, var_builder(path, BF16, &Cpu)?)),
    ("candle_from_pth", |path, _| load(path, VarBuilder::from_pth(path, F32, &Cpu)?)),
    ("candle_from_safetensors", |path, _| load(path, mapped(path)?)),
    ("candle_from_safetensors_bf16", |path, _| load(path, mapped(path)?.to_dtype(BF16))),
];

fn mapped(path: &Path) -> candle_core::Result<VarBuilder<'static>> {
    // SAFETY: nothing changes the benchmark's inputs.
    unsafe { VarBuilder::from_mmaped_safetensors(&[path], F32, &Cpu) }
}

fn load(path: &Path, vb: VarBuilder<'static>) -> Made {
    // A model's code knows its names and shapes. Here they are listed once.
    static WANTED: OnceLock<Vec<(String, Vec<usize>)>> = OnceLock::new();
    let wanted = WANTED.get_or_init(|| {
        let model = tensorhold::open(path).expect("the input opens");
        model.tensors().map(|(name, tensor)| (name.into(), tensor.shape().into())).collect()
    });
    let tensors = wanted.iter().map(|(name, shape)| vb.get(&shape[..], name));
    made((tensors.collect::<Result<Vec<_>, _>>()?, vb))
}
