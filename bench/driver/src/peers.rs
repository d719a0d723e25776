//! The Rust peers' jobs, each written as that library's own examples do it.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use candle_core::Device;
use candle_core::quantized::gguf_file::Content;
use tract_onnx::data_resolver::MmapDataResolver;
use tract_onnx::prelude::{DatumType, Framework};
use tract_onnx::tensor::load_tensor;

use crate::{Job, made};

pub fn map(path: &Path) -> io::Result<memmap2::Mmap> {
    // SAFETY: nothing changes the benchmark's inputs.
    unsafe { memmap2::Mmap::map(&File::open(path)?) }
}

pub const JOBS: &[(&str, Job)] = &[
    ("candle_list_pt", |path, _| {
        made(candle_core::pickle::read_pth_tensor_info(path, false, None)?)
    }),
    ("candle_list_gguf", |path, _| made(Content::read(&mut BufReader::new(File::open(path)?))?)),
    ("candle_gguf_to_f32", |path, _| {
        let mut file = BufReader::new(File::open(path)?);
        let content = Content::read(&mut file)?;
        let read =
            |name: &String| content.tensor(&mut file, name, &Device::Cpu)?.dequantize(&Device::Cpu);
        made(content.tensor_infos.keys().map(read).collect::<Result<Vec<_>, _>>()?)
    }),
    ("tract_list", |path, _| made(tract_onnx::onnx().proto_model_for_path(path)?)),
    ("tract_to_f32", |path, _| {
        let graph = tract_onnx::onnx().proto_model_for_path(path)?.graph.unwrap_or_default();
        let read = |proto| {
            let tensor = load_tensor(&MmapDataResolver, proto, None)?;
            match tensor.datum_type() {
                DatumType::F32 => Ok(tensor),
                _ => Ok(tensor.cast_to::<f32>()?.into_owned()),
            }
        };
        let tensors: anyhow::Result<Vec<_>> = graph.initializer.iter().map(read).collect();
        made((tensors?, graph))
    }),
    ("safetensors_list", |path, _| {
        let map = map(path)?;
        let count = safetensors::SafeTensors::deserialize(&map)?.tensors().len();
        made((map, count))
    }),
];
