//! Statistics against a plain reference.

mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use support::uniform;
use tensorhold_analyze::{Finite, histogram, statistics};
use tensorhold_tensor::{ByteSource, DType, Overflow, Region, Result, Tensor, Threads};

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
}

#[test]
fn a_mean_far_from_zero_costs_no_precision_on_any_number_of_threads() {
    for (dtype, center) in
        [(DType::F32, 1e6), (DType::F16, 300.0), (DType::F64, 1e13), (DType::BF16, 0.0)]
    {
        let values: Vec<f64> =
            uniform(1, 1_200_003).into_iter().map(|value| value + center).collect();
        let cast = Tensor::from_vec(&[values.len()], values)
            .unwrap()
            .cast(dtype, Overflow::Refuse)
            .unwrap();
        let offsets: Vec<f64> =
            cast.to_f64().unwrap().into_iter().map(|value| value - center).collect();
        let mean = offsets.iter().sum::<f64>() / offsets.len() as f64;
        let variance =
            offsets.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / offsets.len() as f64;

        let found =
            statistics(&cast.clone().with_origin("".into(), "".into(), Threads::new(1))).unwrap();
        assert_close(found.finite.unwrap().mean, center + mean);
        assert_close(found.finite.unwrap().std, variance.sqrt());
        let stored = Tensor::dense(dtype, cast.shape(), cast.to_bytes().unwrap().into()).unwrap();
        assert_eq!(
            statistics(&stored.with_origin("".into(), "".into(), Threads::new(3))).unwrap(),
            found
        );
    }
}

#[test]
fn values_that_are_not_finite_are_counted_and_left_out() {
    let of = |values: &[f32]| {
        statistics(&Tensor::from_vec(&[values.len()], values.to_vec()).unwrap()).unwrap()
    };
    let mixed = of(&[f32::NAN, -0.0, f32::INFINITY, 4.0, f32::NEG_INFINITY]);
    assert_eq!((mixed.zeros, mixed.nans, mixed.infs), (1, 1, 2));
    assert_eq!(mixed.finite, Some(Finite { min: 0.0, max: 4.0, mean: 2.0, std: 2.0 }));
    assert_eq!((of(&[]).finite, of(&[f32::NAN]).finite, of(&[0.0; 3]).zeros), (None, None, 3));
}

#[test]
fn the_ends_of_the_f64_range_do_not_overflow() {
    for size in [1.5e308, 1e-300] {
        let found = statistics(&Tensor::from_vec(&[4], vec![size, -size, size, -size]).unwrap())
            .unwrap()
            .finite
            .unwrap();
        assert_eq!((found.min, found.mean), (-size, 0.0));
        assert_close(found.std, size);
    }
}

#[test]
fn a_transposed_tensor_is_read_in_one_pass() {
    /// Each byte is its offset modulo 4.
    struct Counted(Arc<AtomicUsize>);

    impl ByteSource for Counted {
        fn size(&self) -> u64 {
            4 << 19
        }

        fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
            self.0.fetch_add(out.len(), Ordering::Relaxed);
            out.iter_mut().zip(offset..).for_each(|(byte, at)| *byte = at as u8 % 4);
            Ok(())
        }
    }
    let read = Arc::new(AtomicUsize::new(0));
    let storage = Region::new("", Counted(read.clone()));
    let columns = Tensor::strided(DType::U8, &[4, 1 << 19], &[1, 4], 0, storage).unwrap();
    assert_close(statistics(&columns).unwrap().finite.unwrap().mean, 1.5);
    assert_eq!(histogram(&columns, 0.0..=3.0, 4).unwrap(), [1 << 19; 4]);
    assert_eq!(read.load(Ordering::Relaxed), 2 * (4 << 19));
}

#[test]
fn bytes_give_what_their_values_as_floats_do() {
    let noise = uniform(7, 600_001).into_iter().map(|value| (value * 1e6) as i64 as u8).collect();
    let extremes = [0x7f, 0x80, 0xff, 0].map(|byte| vec![byte; 70_000]);
    for bytes in extremes.into_iter().chain([noise, vec![3]]) {
        for dtype in [DType::I8, DType::U8] {
            let stored = Tensor::dense(dtype, &[bytes.len()], bytes.clone().into()).unwrap();
            let floats = stored.cast(DType::F64, Overflow::Refuse).unwrap();
            let [found, expected] = [stored, floats].map(|it| statistics(&it).unwrap());
            assert_eq!(found.zeros, expected.zeros);
            let [found, expected] = [found, expected].map(|it| it.finite.unwrap());
            assert_eq!((found.min, found.max), (expected.min, expected.max));
            assert_close(found.mean, expected.mean);
            assert_close(found.std, expected.std);
        }
    }
}

#[test]
fn a_histogram_counts_the_ends_of_its_range_and_nothing_outside() {
    let values = vec![f64::NAN, -1.0, 0.0, 0.99, 1.0, 3.0, 3.0, 3.01, f64::INFINITY];
    let tensor = Tensor::from_vec(&[9], values).unwrap();
    assert_eq!(histogram(&tensor, 0.0..=3.0, 3).unwrap(), [2, 1, 2]);
    assert_eq!(histogram(&tensor, 3.0..=3.0, 2).unwrap(), [2, 0]);
    assert_eq!(histogram(&tensor, f64::MIN..=f64::MAX, 1).unwrap(), [7]);
    assert!(histogram(&tensor, 0.0..=3.0, 0).unwrap().is_empty());
}
