//! Every code of each type of 16 bits or fewer, and the rounding of wider ones.

use tensorhold_tensor::{DType, ErrorKind, Overflow, Tensor, bf16, f16};

fn every_code(dtype: DType) -> Tensor {
    match dtype.packed_bits() {
        Some(bits) => Tensor::from_vec(&[1 << bits], (0..1_u8 << bits).collect())
            .unwrap()
            .packed(dtype)
            .unwrap(),
        None if dtype.block_bytes() == 1 => {
            Tensor::dense(dtype, &[256], Vec::from_iter(0..=255).into()).unwrap()
        }
        None => {
            let bytes: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
            Tensor::dense(dtype, &[1 << 16], bytes.into()).unwrap()
        }
    }
}

#[track_caller]
fn assert_same(
    found: impl IntoIterator<Item = f32>,
    expected: impl IntoIterator<Item = f32>,
    what: &str,
) {
    let bits = |value: f32| if value.is_nan() { u32::MAX } else { value.to_bits() };
    assert!(found.into_iter().map(bits).eq(expected.into_iter().map(bits)), "{what}");
}

/// All these values are `f32` values, so `half` rounds them only once.
#[track_caller]
fn assert_values(dtype: DType, expected: impl Iterator<Item = f32> + Clone) {
    let tensor = every_code(dtype);
    assert_same(tensor.to_f32().unwrap(), expected.clone(), dtype.name());
    assert_same(
        tensor.to_f64().unwrap().into_iter().map(|it| it as f32),
        expected.clone(),
        dtype.name(),
    );
    let (halves, brains) = (tensor.to_f16().unwrap(), tensor.to_bf16().unwrap());
    assert_same(
        halves.into_iter().map(f32::from),
        expected.clone().map(|it| f16::from_f32_const(it).into()),
        dtype.name(),
    );
    assert_same(
        brains.into_iter().map(f32::from),
        expected.map(|it| bf16::from_f32_const(it).into()),
        dtype.name(),
    );
}

#[test]
fn small_floats_have_the_values_that_ml_dtypes_gives() {
    use DType::*;
    for dtype in [F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ, F8E8M0, F6E2M3, F6E3M2, F4E2M1] {
        let table =
            std::fs::read(format!("{}/tests/fixtures/{dtype}.f32", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        assert_values(dtype, table.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    }
}

#[test]
fn halves_have_their_values() {
    assert_values(DType::F16, (0..=u16::MAX).map(|bits| f16::from_bits(bits).to_f32_const()));
    assert_values(DType::BF16, (0..=u16::MAX).map(|bits| bf16::from_bits(bits).to_f32_const()));
}

#[test]
fn integers_have_their_values() {
    use DType::*;
    for (unsigned, signed, bits) in [(U2, I2, 2), (U4, I4, 4), (U8, I8, 8), (U16, I16, 16)] {
        let (codes, half) = (0..1_i64 << bits, 1_i64 << (bits - 1));
        let signed_values = (0..half).chain(-half..0);
        assert_values(unsigned, codes.clone().map(|it| it as f32));
        assert_values(signed, signed_values.clone().map(|it| it as f32));
        assert!(every_code(unsigned).to_vec::<i64>().unwrap().into_iter().eq(codes));
        assert!(every_code(signed).to_vec::<i64>().unwrap().into_iter().eq(signed_values));
    }
    assert_values(Bool, (0..256).map(|byte| f32::from(byte != 0)));
}

#[test]
fn a_tie_rounds_to_even_and_anything_past_it_does_not() {
    fn check(widen: impl Fn(u16) -> f64, finite_codes: u16, dtype: DType) {
        let (mut values, mut expected) = (Vec::new(), Vec::new());
        for code in 0..finite_codes - 1 {
            let tie = (widen(code) + widen(code + 1)) / 2.0;
            values.extend([tie.next_down(), tie, tie.next_up(), -tie.next_up()]);
            expected.extend([code, code + code % 2, code + 1, (code + 1) | 0x8000]);
        }
        let rounded = Tensor::from_vec(&[values.len()], values)
            .unwrap()
            .cast(dtype, Overflow::Refuse)
            .unwrap();
        assert!(
            rounded.to_bytes().unwrap() == bytemuck::cast_slice::<u16, u8>(&expected),
            "{dtype}"
        );
    }
    check(|code| f16::from_bits(code).to_f64(), 0x7c00, DType::F16);
    check(|code| bf16::from_bits(code).to_f64(), 0x7f80, DType::BF16);
}

#[test]
fn a_wide_integer_is_rounded_once() {
    let just_past_a_tie = (1_i64 << 62) + (1 << 54) + 1;
    let tensor = Tensor::from_vec(&[2], vec![just_past_a_tie, -just_past_a_tie]).unwrap();
    let up = ((1_i64 << 62) + (1 << 55)) as f32;
    assert_same(tensor.to_bf16().unwrap().into_iter().map(f32::from), [up, -up], "i64");
}

#[test]
fn only_a_finite_value_that_becomes_infinite_overflows() {
    let fits = Tensor::from_vec(&[3], vec![65519.0_f32, f32::NEG_INFINITY, f32::NAN]).unwrap();
    let cast = |tensor: &Tensor, dtype, overflow| tensor.cast(dtype, overflow).unwrap().to_f32();
    assert_same(
        cast(&fits, DType::F16, Overflow::Refuse).unwrap(),
        [65504.0, f32::NEG_INFINITY, f32::NAN],
        "fits",
    );

    let large = Tensor::from_vec(&[2], vec![-1e300, f64::INFINITY]).unwrap();
    for (dtype, lowest) in
        [(DType::F16, -65504.0), (DType::BF16, bf16::MIN.into()), (DType::F32, f32::MIN)]
    {
        let error = cast(&large, dtype, Overflow::Refuse).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::OutOfRange { value: -1e300, .. }), "{error}");
        assert_eq!(cast(&large, dtype, Overflow::Saturate).unwrap(), [lowest, f32::INFINITY]);
        assert_eq!(
            cast(&large, dtype, Overflow::Infinity).unwrap(),
            [f32::NEG_INFINITY, f32::INFINITY]
        );
    }
}

#[test]
fn the_blocks_that_only_ggml_defines_have_their_values() {
    let values = |dtype: DType, parts: &[&[u8]]| {
        Tensor::dense(dtype, &[dtype.block_len()], parts.concat().into())?.to_f32()
    };
    let (half, codes) = (f16::from_f32(0.5).to_le_bytes(), Vec::from_iter((0..=255_u8).rev()));
    let halved = |count: usize| {
        codes[..count].iter().map(|&code| f32::from(code as i8) / 2.0).collect::<Vec<_>>()
    };
    assert_eq!(values(DType::Q8_1, &[&half, &[9, 9], &codes[..32]]).unwrap(), halved(32));
    assert_eq!(
        values(DType::Q8_K, &[&0.5_f32.to_le_bytes(), &codes, &[9; 32]]).unwrap(),
        halved(256)
    );
    assert_eq!(values(DType::Q1_0, &[&half, &[0b101; 16]]).unwrap()[8..12], [0.5, -0.5, 0.5, -0.5]);
}
