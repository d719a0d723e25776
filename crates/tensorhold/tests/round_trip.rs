//! Whatever is written is read back.

#![cfg(all(feature = "safetensors", feature = "numpy"))]

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tensorhold::{ConvertOptions, DType, ErrorKind, Format, OpenOptions, Tensor};
use tensorhold_model::ModelBuilder;

/// A tensor of any bytes, which may be a transposed view.
fn tensor() -> impl Strategy<Value = Tensor> {
    use DType::*;
    let common = select(&[Bool, U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64, C64][..]);
    let rare = select(&[BF16, F8E4M3FN, F8E5M2][..]);
    let kinds = (prop_oneof![20 => common, 1 => rare], vec(0..6_usize, 0..4), any::<bool>());
    kinds.prop_flat_map(|(dtype, shape, is_view)| {
        let size = Tensor::bytes_needed(dtype, &shape).unwrap() as usize;
        vec(0..=if dtype == Bool { 1 } else { u8::MAX }, size).prop_map(move |bytes| {
            let dense = Tensor::dense(dtype, &shape, bytes.into()).unwrap();
            let reversed = Vec::from_iter((0..shape.len()).rev());
            if is_view { dense.permute(&reversed).unwrap() } else { dense }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_is_read_back(
        tensors in btree_map("[a-c./\\\\\" \né😀]{1,6}", tensor(), 1..6),
        out in select(&["a.safetensors", "a.npz", "a/"][..]),
        shard_size in 1..400_u64,
        memory_map: bool,
    ) {
        let mut model = ModelBuilder::in_memory(Format::Bare);
        for (name, tensor) in &tensors {
            model.tensor(name, Ok(tensor.clone()))?;
        }
        let (model, folder) = (model.finish(), tempfile::tempdir()?);
        let mut options = ConvertOptions::new();
        if out == "a/" {
            options = options.max_shard_size(shard_size);
        }
        if let Err(error) = tensorhold::convert(&model, folder.path().join(out), &options) {
            let lacks_type = matches!(error.kind(), ErrorKind::UnwritableType { .. });
            prop_assert!(out == "a.npz" && lacks_type, "{error}");
            return Ok(());
        }
        let back = OpenOptions::new().memory_map(memory_map).open(folder.path().join(out))?;
        prop_assert_eq!(back.tensors().len(), tensors.len());
        for (name, written) in &tensors {
            let read = back.tensor(name)?;
            prop_assert_eq!((read.dtype(), read.shape()), (written.dtype(), written.shape()));
            prop_assert_eq!(read.to_bytes()?, written.to_bytes()?);
        }
    }
}
