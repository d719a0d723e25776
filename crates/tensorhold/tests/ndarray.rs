//! Tensors as ndarray's arrays.

use ndarray::{Array, array, s};
use tensorhold::ndarray::ToArray;
use tensorhold::{DType, OpenOptions, Region, Tensor, f16, open};

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn a_checkpoints_views_borrow_one_storage() {
    let model = open(format!("{CRATES}/pytorch/tests/fixtures/views.pt")).unwrap();
    let view = |name| model.tensor(name).unwrap().as_array::<f32>().unwrap();
    let base = view("base");
    let expected = [
        ("transposed", base.t()),
        ("window", base.slice(s![1..3, 1..;2]).into_dyn()),
        ("scalar", base.slice(s![2, 3]).into_dyn()),
    ];
    for (name, expected) in expected {
        assert_eq!((view(name).as_ptr(), view(name)), (expected.as_ptr(), expected), "{name}");
    }
    assert_eq!(view("broadcast").strides(), [0, 1]);
    assert_eq!(view("empty").shape(), [0, 6]);
    for name in ["broadcast", "negative", "channels_last"] {
        let tensor = model.tensor(name).unwrap();
        let array = tensor.to_array::<f32>().unwrap();
        assert_eq!(array.is_view(), name == "broadcast");
        assert_eq!(array.iter().copied().collect::<Vec<_>>(), tensor.to_f32().unwrap());
    }
}

#[test]
fn fortran_order_is_borrowed_from_a_map_and_copied_from_a_file() {
    let cube = Array::from_iter(0..24_i16).into_shape_with_order(vec![2, 3, 4]).unwrap();
    for (mmap, strides) in [(true, [1, 2, 6]), (false, [12, 4, 1])] {
        let path = format!("{CRATES}/numpy/tests/fixtures/fortran.npy");
        let model = OpenOptions::new().memory_map(mmap).open(path).unwrap();
        let array = model.tensor("tensor").unwrap().to_array::<i16>().unwrap();
        assert_eq!((array.is_view(), array.strides()), (mmap, &strides[..]));
        assert_eq!(array, cube);
    }
}

#[test]
fn what_is_not_aligned_is_copied() {
    let aligned = Tensor::from_vec(&[2], vec![0x0100_u16, 0x0302]).unwrap();
    let odd = Tensor::dense(DType::U16, &[1], aligned.region().slice(1, 2).unwrap()).unwrap();
    assert!(odd.as_array::<u16>().is_none());
    assert_eq!(odd.to_array::<u16>().unwrap(), array![0x0201].into_dyn());
}

#[test]
fn a_stride_that_is_never_taken_may_be_anything() {
    let storage = Region::from(vec![1, 2, 3]);
    let tensor = Tensor::strided(DType::U8, &[1, 2], &[usize::MAX, 2], 0, storage).unwrap();
    assert_eq!(tensor.as_array::<u8>().unwrap(), array![[1, 3]].into_dyn());
}

#[test]
fn a_value_that_does_not_fit_is_an_error() {
    assert!(Tensor::from_vec(&[], vec![1e6_f32]).unwrap().to_array::<f16>().is_err());
}
