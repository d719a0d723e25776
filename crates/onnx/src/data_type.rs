//! ONNX's numbers for the element types.

use tensorhold_onnx_proto::tensor_proto::DataType;
use tensorhold_tensor::DType;

macro_rules! data_types {
    ($($variant:ident = $schema:ident as $dtype:ident,)*) => {
        /// An element type, under ONNX's name for it.
        ///
        /// ```
        /// use tensorhold_onnx::OnnxDataType;
        ///
        /// assert_eq!(OnnxDataType::from_i32(10), OnnxDataType::Float16);
        /// assert_eq!(OnnxDataType::Float16.element_size(), 2);
        /// assert_eq!(OnnxDataType::from_i32(213), OnnxDataType::Unknown(213));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum OnnxDataType {
            $(#[doc = concat!("[`DType::", stringify!($dtype), "`].")] $variant,)*
            /// A number that IR version 14 gives to no type.
            Unknown(i32),
        }

        impl OnnxDataType {
            /// The type with this number in a file.
            pub fn from_i32(number: i32) -> Self {
                match DataType::try_from(number) {
                    $(Ok(DataType::$schema) => Self::$variant,)*
                    Ok(DataType::Undefined) | Err(_) => Self::Unknown(number),
                }
            }

            /// The same type as the rest of tensorhold knows it.
            pub fn dtype(self) -> DType {
                match self {
                    $(Self::$variant => DType::$dtype,)*
                    Self::Unknown(_) => DType::Unknown,
                }
            }

            pub(crate) fn from_dtype(dtype: DType) -> Self {
                match dtype {
                    $(DType::$dtype => Self::$variant,)*
                    _ => Self::Unknown(0),
                }
            }
        }
    };
}

data_types! {
    Float = Float as F32,
    Uint8 = Uint8 as U8,
    Int8 = Int8 as I8,
    Uint16 = Uint16 as U16,
    Int16 = Int16 as I16,
    Int32 = Int32 as I32,
    Int64 = Int64 as I64,
    String = String as String,
    Bool = Bool as Bool,
    Float16 = Float16 as F16,
    Double = Double as F64,
    Uint32 = Uint32 as U32,
    Uint64 = Uint64 as U64,
    Complex64 = Complex64 as C64,
    Complex128 = Complex128 as C128,
    BFloat16 = Bfloat16 as BF16,
    Float8E4M3FN = Float8e4m3fn as F8E4M3FN,
    Float8E4M3FNUZ = Float8e4m3fnuz as F8E4M3FNUZ,
    Float8E5M2 = Float8e5m2 as F8E5M2,
    Float8E5M2FNUZ = Float8e5m2fnuz as F8E5M2FNUZ,
    Uint4 = Uint4 as U4,
    Int4 = Int4 as I4,
    Float4E2M1 = Float4e2m1 as F4E2M1,
    Float8E8M0 = Float8e8m0 as F8E8M0,
    Uint2 = Uint2 as U2,
    Int2 = Int2 as I2,
    Float6E2M3 = Float6e2m3 as F6E2M3,
    Float6E3M2 = Float6e3m2 as F6E3M2,
}

impl OnnxDataType {
    /// The size of an element in bytes. It is 0 where there is no such whole number: for
    /// `Unknown`, for `String`, and for the types under 8 bits.
    pub fn element_size(&self) -> usize {
        self.dtype().block_bytes() / self.dtype().block_len()
    }
}
