//! Every layout against a naive gather, and every range against the whole.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tensorhold_tensor::{
    ByteSource, Chunk, DType, Duplicates, ErrorKind, Region, Result, Tensor, Threads,
    row_major_strides, write_tensors,
};

/// Bytes that must be read by position, as a file's are without a map.
struct Positioned(Vec<u8>);

impl ByteSource for Positioned {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self.0[offset as usize..][..out.len()]);
        Ok(())
    }
}

fn noise(dtype: DType, shape: &[usize], is_resident: bool) -> Tensor {
    let size = Tensor::bytes_needed(dtype, shape).unwrap();
    let bytes: Vec<u8> =
        (0..size).map(|at| (at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u8).collect();
    Tensor::dense(
        dtype,
        shape,
        if is_resident { bytes.into() } else { Region::new("", Positioned(bytes)) },
    )
    .unwrap()
}

fn bits(tensor: &Tensor) -> Vec<u64> {
    tensor.to_f64().unwrap().into_iter().map(f64::to_bits).collect()
}

fn naive_gather(all: &[u64], shape: &[usize], strides: &[usize], offset: usize) -> Vec<u64> {
    let packed = row_major_strides(shape);
    let place = |at: usize| {
        (0..shape.len()).map(|axis| at / packed[axis] % shape[axis] * strides[axis]).sum::<usize>()
    };
    (0..shape.iter().product()).map(|at| all[offset + place(at)]).collect()
}

#[track_caller]
fn assert_range_matches(tensor: &Tensor, expected: &[u64], ends: [Index; 2]) {
    assert_eq!(bits(tensor), expected);
    let mut ends = ends.map(|end| end.index(expected.len() + 1));
    ends.sort();
    let mut part = vec![0.0_f64; ends[1] - ends[0]];
    tensor.read_into(ends[0], &mut part).unwrap();
    assert!(part.into_iter().map(f64::to_bits).eq(expected[ends[0]..ends[1]].iter().copied()));
}

fn dtypes() -> impl Strategy<Value = DType> {
    select(
        &[DType::U8, DType::I16, DType::U32, DType::I64, DType::I4, DType::U2, DType::F6E2M3][..],
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_strided_view_is_a_naive_gather(
        dtype in dtypes(),
        axes in vec((0..20_usize, prop_oneof![0..3_usize, 0..60_usize]), 0..4),
        offset in 0..9_usize,
        is_resident: bool,
        ends: [Index; 2],
    ) {
        let (shape, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        let storage = noise(dtype, &[4000], is_resident);
        let view = Tensor::strided(dtype, &shape, &strides, offset, storage.region().clone()).unwrap();
        assert_range_matches(&view, &naive_gather(&bits(&storage), &shape, &strides, offset), ends);
    }

    #[test]
    fn views_of_views_compose(dtype in dtypes(), shape in vec(1..40_usize, 3), cut: Index, is_resident: bool, ends: [Index; 2]) {
        let (whole, packed) = (noise(dtype, &shape, is_resident), row_major_strides(&shape));
        let start = cut.index(shape[2]);
        let view = whole.permute(&[2, 0, 1]).unwrap().rows(start..shape[2]).unwrap();
        let expected = naive_gather(&bits(&whole), view.shape(), &[packed[2], packed[0], packed[1]], start);
        assert_range_matches(&view, &expected, ends);
    }

    #[test]
    fn chunks_make_the_whole(dtype in dtypes(), shape in vec(1..7_usize, 1..4), cuts: [Index; 3], is_resident: bool, ends: [Index; 2]) {
        let whole = noise(dtype, &shape, is_resident);
        let mut chunks = vec![Chunk { offsets: vec![0; shape.len()], tensor: whole.clone() }];
        for (axis, &dim) in shape.iter().enumerate() {
            let cut = cuts[axis].index(dim + 1);
            let halves = |chunk: Chunk| [cut..dim, 0..cut].map(|range| {
                let mut offsets = chunk.offsets.clone();
                offsets[axis] = range.start;
                Chunk { offsets, tensor: chunk.tensor.narrow(axis, range).unwrap() }
            });
            chunks = chunks.into_iter().flat_map(halves).collect();
        }
        assert_range_matches(&Tensor::chunked(dtype, &shape, chunks).unwrap(), &bits(&whole), ends);
    }

    #[test]
    fn any_range_of_any_type_is_part_of_the_whole(dtype in select(DType::ALL), is_resident: bool, ends: [Index; 2]) {
        if dtype.is_real() {
            let tensor = noise(dtype, &[3, 512], is_resident);
            let whole = bits(&tensor);
            assert_range_matches(&tensor, &whole, ends);
            assert_range_matches(&tensor.narrow(1, 256..512).unwrap(), &naive_gather(&whole, &[3, 256], &[512, 1], 256), ends);
        }
    }
}

#[test]
fn a_view_past_its_storage_is_refused() {
    let storage = || Region::from(vec![0; 24]);
    assert!(Tensor::strided(DType::F32, &[2, 3], &[3, 1], 0, storage()).is_ok());
    assert!(Tensor::strided(DType::F32, &[2, 3], &[3, 1], 1, storage()).is_err());
    assert!(Tensor::strided(DType::F32, &[2, 3], &[usize::MAX, 1], 0, storage()).is_err());
    assert!(Tensor::strided(DType::F32, &[0, 3], &[3, 1], 6, storage()).is_ok());
}

#[test]
fn chunks_with_a_gap_or_an_overlap_are_refused() {
    let chunk = |offset| Chunk { offsets: vec![offset], tensor: noise(DType::U8, &[2], true) };
    let assemble = |offsets: &[usize]| {
        Tensor::chunked(DType::U8, &[4], offsets.iter().copied().map(chunk).collect())
    };
    assert!(assemble(&[2, 0]).is_ok());
    for offsets in [&[0][..], &[0, 1], &[0, 0], &[0, 3], &[0, 2, 2], &[]] {
        assert!(assemble(offsets).is_err(), "{offsets:?}");
    }
}

#[test]
fn sparse_indices_add_up_or_are_refused() {
    let sparse = |indices: Vec<i64>, duplicates| {
        let rows = Tensor::from_vec(&[3, 2], vec![1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
        Tensor::sparse(&[3, 2], Tensor::from_vec(&[3, 1], indices)?, rows, duplicates)
    };
    let summed = sparse(vec![2, 0, 2], Duplicates::Add).unwrap();
    assert_eq!(summed.to_f32().unwrap(), [3.0, 4.0, 0.0, 0.0, 6.0, 8.0]);
    assert_eq!(summed.view::<f32>(1..5, &mut Vec::new()).unwrap(), [4.0, 0.0, 0.0, 6.0]);
    for indices in [vec![2, 0, 2], vec![0, 1, 3], vec![-1, 0, 1]] {
        assert!(sparse(indices, Duplicates::Refuse).unwrap().to_f32().is_err());
    }
}

#[test]
fn a_complex_number_is_swapped_negated_and_conjugated_by_halves() {
    let big_endian = [1.0_f32.to_be_bytes(), 2.0_f32.to_be_bytes()].concat();
    let number = Tensor::dense(DType::C64, &[], big_endian.into()).unwrap().byte_swapped().unwrap();
    assert_eq!(number.conjugated().components().to_f32().unwrap(), [1.0, -2.0]);
    assert_eq!(number.negated().unwrap().components().to_f32().unwrap(), [-1.0, -2.0]);
    assert!(matches!(number.to_f32().unwrap_err().kind(), ErrorKind::NotConvertible { .. }));
}

#[test]
fn a_misaligned_tensor_is_read_but_not_borrowed() {
    let words = Tensor::from_vec(&[3], vec![0x0100_0000_u32, 0x0200_0000, 0]).unwrap();
    let shifted = Tensor::dense(DType::U32, &[2], words.region().slice(3, 8).unwrap()).unwrap();
    assert_eq!(shifted.as_slice::<u32>(), None);
    assert_eq!(shifted.to_vec::<u32>().unwrap(), [1, 2]);
}

#[test]
fn large_jobs_give_the_same_on_any_number_of_threads() {
    let (len, header) = (2_500_001, b"odd");
    let on = |threads| {
        noise(DType::I16, &[len], true).with_origin("".into(), "".into(), Threads::new(threads))
    };
    let expected: Vec<f32> = on(1)
        .as_bytes()
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .map(|&it| i16::from_le_bytes(it).into())
        .collect();
    assert!(on(3).to_f32().unwrap() == expected);

    let file = tempfile::NamedTempFile::new().unwrap();
    let tensors =
        [on(3).cast(DType::F32, Default::default()).unwrap(), on(3).rows(0..0).unwrap(), on(3)];
    write_tensors(file.as_file(), header, &tensors, &|_| ()).unwrap();
    assert!(
        std::fs::read(file.path()).unwrap()
            == [header, bytemuck::cast_slice(&expected), on(1).as_bytes().unwrap()].concat()
    );
}

#[test]
fn a_failed_allocation_is_an_error() {
    let huge = Tensor::strided(DType::U8, &[1 << 60], &[0], 0, vec![7].into()).unwrap();
    assert!(matches!(huge.to_f32().unwrap_err().kind(), ErrorKind::OutOfMemory(_)));
    assert_eq!(huge.rows(5..7).unwrap().to_f32().unwrap(), [7.0, 7.0]);
}
