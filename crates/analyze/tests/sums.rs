//! Column sums against rows summed in `f64`.

mod support;

use support::uniform;
use tensorhold_analyze::{ColumnSums, Order, Valid, column_sums, device_column_sums};
use tensorhold_tensor::{DType, Overflow, Tensor};

fn tile(dtype: DType, rows: usize, columns: usize) -> Tensor {
    let (shape, values) = ([rows, columns], uniform((rows * columns) as u64, rows * columns));
    match dtype {
        DType::I8 => {
            Tensor::from_vec(&shape, values.iter().map(|value| (value * 5.0) as i8).collect())
        }
        DType::I16 => {
            Tensor::from_vec(&shape, values.iter().map(|value| (value * 500.0) as i16).collect())
        }
        _ => Tensor::from_vec(&shape, values).unwrap().cast(dtype, Overflow::Refuse),
    }
    .unwrap()
}

fn golden(tile: &Tensor, valid: Valid) -> Vec<f64> {
    let (values, width) = (tile.to_f64().unwrap(), tile.shape()[1]);
    (0..valid.columns)
        .map(|column| (0..valid.rows).map(|row| values[row * width + column]).sum())
        .collect()
}

#[track_caller]
fn assert_wide_sums(tile: &Tensor, valid: Valid) {
    let found = match column_sums(tile, Some(valid)).unwrap() {
        ColumnSums::Floats(sums) => sums,
        ColumnSums::Integers(sums) => sums.into_iter().map(|sum| sum as f64).collect(),
    };
    assert_eq!(found.len(), valid.columns);
    assert!(
        found.iter().zip(golden(tile, valid)).all(|(found, golden)| (found - golden).abs() < 1e-9),
        "{tile:?}"
    );
}

#[test]
fn the_reference_tiles_of_a_device() {
    use Order::{Binary, Sequential};
    let shapes = [
        (1, 1, 256, 255, Sequential),
        (16, 16, 128, 127, Sequential),
        (16, 15, 256, 255, Sequential),
        (64, 63, 128, 127, Binary),
        (64, 64, 128, 128, Binary),
    ];
    let cases = [DType::F32, DType::F16, DType::I16, DType::I8]
        .into_iter()
        .flat_map(|dtype| shapes.map(|shape| (dtype, shape)));
    for (dtype, (height, rows, width, columns, order)) in
        cases.chain([(DType::F32, (1, 1, 512, 511, Binary))])
    {
        let (tile, valid) = (tile(dtype, height, width), Valid { rows, columns });
        assert_wide_sums(&tile, valid);

        let row = device_column_sums(&tile, Some(valid), order).unwrap();
        assert_eq!((row.dtype(), row.shape()), (dtype, &[width][..]));
        // In f16 each addition rounds by up to 2^-8, since the sums stay under 16.
        let allowed = match dtype {
            DType::F32 => 1e-5,
            DType::F16 => 0.012,
            _ => 0.0,
        };
        let golden = golden(&tile, valid).into_iter().chain(std::iter::repeat(0.0));
        assert!(
            row.to_f64()
                .unwrap()
                .into_iter()
                .zip(golden)
                .all(|(found, golden)| (found - golden).abs() <= allowed),
            "{tile:?}"
        );
    }
}

#[test]
fn narrow_wide_and_empty_regions() {
    for (height, width, rows, columns) in [
        (400_001, 3, 399_999, 2),
        (5, 40_000, 5, 33_000),
        (300, 5000, 299, 5000),
        (4, 4, 0, 4),
        (4, 4, 4, 0),
    ] {
        assert_wide_sums(&tile(DType::F16, height, width), Valid { rows, columns });
    }
    let too_large =
        column_sums(&tile(DType::F32, 2, 2), Some(Valid { rows: 3, columns: 2 })).unwrap_err();
    assert!(too_large.to_string().contains("3x2 is larger than the matrix, which is 2x2"));
}

#[test]
fn wide_sums_do_not_overflow_and_a_device_wraps() {
    let large = Tensor::from_vec(&[1, 2, 1], vec![u64::MAX; 2]).unwrap();
    assert_eq!(
        column_sums(&large, None).unwrap(),
        ColumnSums::Integers(vec![2 * i128::from(u64::MAX)])
    );
    assert_eq!(
        device_column_sums(&large, None, Order::Binary).unwrap().to_vec::<u64>().unwrap(),
        [u64::MAX - 1]
    );
}

#[test]
fn each_order_adds_as_it_says() {
    let tile = tile(DType::F16, 7, 64);
    let values = tile.to_f16().unwrap();
    for column in 0..64 {
        let [a, b, c, d, e, f, g] = std::array::from_fn(|row| values[row * 64 + column]);
        let expected = [
            (Order::Sequential, a + b + c + d + e + f + g),
            (Order::TwoAtATime, a + (b + c) + (d + e) + (f + g)),
            (Order::Binary, (a + b) + (c + d) + (e + f + g)),
            (Order::BinaryFirst, (a + b + g) + (c + d) + (e + f)),
        ];
        for (order, sum) in expected {
            assert_eq!(
                device_column_sums(&tile, None, order).unwrap().to_f16().unwrap()[column],
                sum,
                "{order:?}"
            );
        }
    }
}
