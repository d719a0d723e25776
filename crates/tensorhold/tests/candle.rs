//! Models as candle's `VarBuilder`.

use candle_core::{DType, Device::Cpu, Result};
use candle_nn::{VarBuilder, layer_norm, linear};
use tensorhold::candle::{Mismatch, Missing, Weights, to_tensor, var_builder};
use tensorhold::{Error, Tensor, open};

const DIGITS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/digits.onnx");

fn fixture(of: &str, name: &str) -> String {
    format!("{}/../{of}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn digits() -> Weights {
    Weights::new(&open(DIGITS).unwrap()).unwrap()
}

fn values(tensor: Result<candle_core::Tensor>) -> Vec<f32> {
    tensor.unwrap().flatten_all().unwrap().to_vec1().unwrap()
}

#[test]
fn an_onnx_export_has_its_checkpoints_names_and_layouts() {
    let model = open(DIGITS).unwrap();
    let (stored, _) = model.tensors().find(|(name, _)| name.starts_with("onnx::MatMul")).unwrap();
    let as_stored = Weights::from_tensors(model.tensors()).unwrap().var_builder(DType::F32, &Cpu);
    let restored = var_builder(DIGITS, DType::F32, &Cpu).unwrap();
    assert_eq!(
        values(restored.get((24, 16), "mix.weight")),
        values(as_stored.get((16, 24), stored).unwrap().t())
    );
    assert!(restored.contains_tensor("mix.weight") && !restored.contains_tensor(stored));
}

#[test]
fn every_format_gives_the_values_that_it_has() {
    let files = [("pytorch", "training.ckpt"), ("nemo", "speech.nemo"), ("gguf", "blocks.gguf")];
    for path in files.map(|(of, name)| fixture(of, name)) {
        let (model, vb) = (open(&path).unwrap(), var_builder(&path, DType::F32, &Cpu).unwrap());
        assert!(model.tensors().len() > 1);
        for (name, tensor) in model.tensors() {
            assert_eq!(values(vb.get(tensor.shape(), name)), tensor.to_f32().unwrap(), "{name}");
        }
    }
}

#[test]
fn a_conversion_is_right_or_is_refused() {
    fn read<T: tensorhold::Element>(value: T, dtype: DType) -> Option<f64> {
        let read = to_tensor(&Tensor::from_vec(&[], vec![value]).unwrap(), dtype, &Cpu).ok()?;
        assert_eq!(read.dtype(), dtype);
        Some(read.to_dtype(DType::F64).unwrap().to_scalar().unwrap())
    }
    for dtype in [DType::U8, DType::U32, DType::I16, DType::I32, DType::I64, DType::BF16] {
        assert_eq!(read(255_u64, dtype), Some(255.0));
        assert_eq!(read(u64::MAX, dtype), None);
        assert_eq!(read(1e300, dtype), None);
    }
    assert_eq!(read(-1_i64, DType::U32), None);
    assert_eq!(read(0.5_f32, DType::I64), None);
    assert_eq!(read(16_777_217_i32, DType::F32), None);
    assert_eq!(read(i64::MAX, DType::F64), None);
    assert_eq!(read(65_520_f32, DType::F16), None);
    assert_eq!(read(65_519_f32, DType::F16), Some(65_504.0));
    assert_eq!(read(f32::INFINITY, DType::F16), Some(f64::INFINITY));
    assert_eq!(read(1_f32, DType::F8E4M3), None);

    let small = Tensor::dense(tensorhold::DType::F8E4M3FN, &[1], vec![0x7e].into()).unwrap();
    assert_eq!(
        values(to_tensor(&small, DType::F8E4M3, &Cpu).unwrap().to_dtype(DType::F32)),
        [448.0]
    );
}

#[test]
fn quantized_integers_do_not_pass_for_weights() {
    let weights = Weights::new(&open(fixture("pytorch", "quantized.pt")).unwrap()).unwrap();
    let vb = weights.rename("^whole$", "w").unwrap().var_builder(DType::F32, &Cpu);
    assert!(vb.get_unchecked("w").unwrap_err().to_string().contains("quantized"));
    assert!(vb.get_unchecked_dtype("w", DType::I32).is_ok());
}

#[test]
fn small_numbers_beside_a_scale_are_given_only_as_they_are_stored() {
    use tensorhold::DType::{F8E4M3FN, U8};
    for (stored, wanted, names) in [
        (U8, DType::U8, ["fc.weight_quantized", "fc.weight_scale"]),
        (F8E4M3FN, DType::F8E4M3, ["fc.weight", "fc.weight_scale"]),
        (F8E4M3FN, DType::F8E4M3, ["fc.weight", "fc.weight_scale_inv"]),
    ] {
        let tensors = names.map(|name| {
            let tensor = Tensor::dense(stored, &[1], vec![56].into()).unwrap();
            tensor.with_origin(name.into(), "model".into(), Default::default())
        });
        let weights = Weights::from_tensors(["w", "s"].into_iter().zip(&tensors)).unwrap();
        let vb = weights.var_builder(DType::F32, &Cpu);
        assert!(vb.get_unchecked("w").unwrap_err().to_string().contains("quantized"), "{names:?}");
        assert!(vb.get_unchecked_dtype("w", wanted).is_ok() && vb.get_unchecked("s").is_ok());
    }
}

#[test]
fn only_what_is_asked_for_is_read() {
    let bad = Tensor::unreadable(tensorhold::DType::F32, &[1], Error::malformed("lost"));
    let good = Tensor::from_vec(&[1], vec![2_f32]).unwrap();
    let weights = Weights::from_tensors([("bad", &bad), ("good", &good)]).unwrap();
    assert_eq!(values(weights.load(DType::F32, &Cpu, |vb| vb.get(1, "good"))), [2.0]);
    let error = weights.load(DType::F32, &Cpu, |vb| vb.get(1, "bad")).unwrap_err();
    assert!(error.to_string().starts_with("lost"));
    assert!(weights.report().used.is_empty());
}

#[test]
fn prefixes_and_renames_apply_in_order() {
    let weights = digits().root("head").unwrap().rename("^", "fc.").unwrap();
    let weights = weights.rename("gamma", "weight").unwrap();
    linear(384, 10, weights.var_builder(DType::F32, &Cpu).pp("fc")).unwrap();
    let report = weights.report();
    assert_eq!((&*report.used.join(" "), report.unused.len()), ("fc.weight fc.bias", 0));
    assert!(report.notes[1].contains("gamma matches no name"));

    assert!(digits().root("haed").unwrap_err().to_string().contains("\"head\""));
    assert!(digits().rename("head|mix", "fc").unwrap_err().to_string().contains("both be named"));
}

#[test]
fn a_failed_load_reports_every_fault_and_gives_no_model() {
    let build = |vb: VarBuilder| {
        Ok((
            layer_norm(24, 1e-5, vb.pp("nrom"))?,
            linear(16, 24, vb.pp("mix"))?,
            vb.get((384, 10), "head.weight")?,
        ))
    };
    let weights = digits();
    let error = weights.load(DType::F32, &Cpu, build).unwrap_err().to_string();
    let report = weights.report();
    let missing = |part| Missing {
        name: format!("nrom.{part}"),
        shape: Some(vec![24]),
        near: vec![format!("norm.{part}")],
    };
    assert_eq!(report.used, ["mix.weight", "mix.bias"]);
    assert_eq!(report.missing, ["weight", "bias"].map(missing));
    let head = Mismatch { name: "head.weight".into(), wanted: vec![384, 10], found: vec![10, 384] };
    assert_eq!(report.mismatched, [head]);
    for line in [
        "digits.onnx: no tensor is named \"nrom.weight\"",
        "\n2 used, 2 missing, 1 of another shape, 5 unused\n",
        "\nmissing: nrom.bias [24]; is it norm.bias?\n",
        "\nof another shape: head.weight is [10, 384], and [384, 10] is wanted, its transpose\n",
        "\nunused: conv.bias [16]\n",
    ] {
        assert!(error.contains(line), "{error}");
    }
    // No stand-in is left for a later builder.
    assert!(build(weights.var_builder(DType::F32, &Cpu)).is_err());
}

#[test]
fn code_that_takes_layers_until_one_is_absent_ends() {
    let build = |vb: VarBuilder| {
        let layers = (0..).map_while(|n| vb.pp(n).get((4096, 4096), "weight").ok()).count();
        vb.get(layers, "absent")
    };
    let error = digits().load(DType::F32, &Cpu, build).unwrap_err().to_string();
    assert!(error.contains("\nmissing: … and "), "{error}");
}

#[test]
fn a_name_from_a_file_stays_text() {
    let tensor = Tensor::from_vec(&[], vec![0_u8]).unwrap();
    let report = Weights::from_tensors([("\x1b[2J\n", &tensor)]).unwrap().report().to_string();
    assert!(report.ends_with("\nunused: \\u{1b}[2J\\n []"), "{report}");
}
