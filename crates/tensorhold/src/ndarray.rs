//! Tensors as arrays of [`ndarray`]'s.
//!
//! ```
//! use tensorhold::Tensor;
//! use tensorhold::ndarray::ToArray;
//!
//! let transposed = Tensor::from_vec(&[2, 3], vec![1_i8, 2, 3, 4, 5, 6])?.permute(&[1, 0])?;
//!
//! let borrowed = transposed.to_array::<i8>()?;
//! assert_eq!((borrowed.is_view(), borrowed.strides()), (true, &[1, 3][..]));
//!
//! let converted = transposed.to_array::<f32>()?.into_dimensionality::<ndarray::Ix2>()?;
//! assert_eq!(converted, ndarray::array![[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use ndarray::{ArrayD, ArrayViewD, CowArray, IxDyn, ShapeBuilder};
use tensorhold_tensor::{Element, Error, Result, StridedSlice, Tensor};

/// Gives a [`Tensor`] as an array. See the [module](self) docs for an example.
pub trait ToArray {
    /// A view with the stored strides, if the elements are of type `T` and lie aligned in memory or in a map.
    fn as_array<T: Element>(&self) -> Option<ArrayViewD<'_, T>>;

    /// That view where there is one, and otherwise a row-major array that [`Tensor::to_vec_strict`] reads.
    fn to_array<T: Element>(&self) -> Result<CowArray<'_, T, IxDyn>>;
}

impl ToArray for Tensor {
    fn as_array<T: Element>(&self) -> Option<ArrayViewD<'_, T>> {
        let StridedSlice { data, mut strides } = self.as_strided()?;
        // A stride that is never taken may be anything, but ndarray checks it.
        for (stride, &len) in strides.iter_mut().zip(self.shape()) {
            if len == 1 || self.is_empty() {
                *stride = 0;
            }
        }
        ArrayViewD::from_shape(IxDyn(self.shape()).strides(IxDyn(&strides)), data).ok()
    }

    fn to_array<T: Element>(&self) -> Result<CowArray<'_, T, IxDyn>> {
        if let Some(view) = self.as_array() {
            return Ok(view.into());
        }
        let array = ArrayD::from_shape_vec(self.shape(), self.to_vec_strict()?);
        array.map(Into::into).map_err(|error| self.locate(Error::unsupported(error)))
    }
}
