//! Element types: their names and sizes.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The family that a [`DType`] belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// True or false, a byte each.
    Bool,
    /// Integers from zero up.
    Unsigned,
    /// Two's complement integers.
    Signed,
    /// Floating-point numbers of any width.
    Float,
    /// Real numbers stored in blocks that share their scales.
    Quantized,
    /// Pairs of floats, the real part first.
    Complex,
    /// Byte strings of any length.
    String,
    /// A type that a file names and this library does not know.
    Unknown,
}

macro_rules! dtypes {
    ($($variant:ident $name:literal $class:ident $elements:literal / $bytes:literal $doc:literal,)*) => {
        /// The type of a tensor's elements.
        ///
        /// ```
        /// use tensorhold_tensor::DType;
        ///
        /// let dtype: DType = "i4".parse()?;
        /// assert_eq!(dtype, DType::I4);
        /// assert_eq!(dtype.bytes_for(5), Some(3));
        /// # Ok::<(), tensorhold_tensor::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(non_camel_case_types, reason = "block types keep the names that ggml gives them")]
        pub enum DType {
            $(#[doc = $doc] $variant,)*
        }

        impl DType {
            /// Every type.
            pub const ALL: &[DType] = &[$(Self::$variant),*];

            /// The name that the command line and JSON use, such as `f16` or `q4_k`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The type's family.
            pub const fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)* }
            }

            /// How many elements make a block: the smallest run that fills whole bytes and can be
            /// decoded alone. It is 1 but for quantized types and those under 8 bits.
            pub const fn block_len(self) -> usize {
                match self { $(Self::$variant => $elements,)* }
            }

            /// The size of a block in bytes; 0 for strings and unknown types.
            pub const fn block_bytes(self) -> usize {
                match self { $(Self::$variant => $bytes,)* }
            }
        }
    };
}

// Variant, name, class, elements / bytes in a block.
dtypes! {
    Bool "bool" Bool 1/1 "A byte that is true unless it is zero.",
    U8 "u8" Unsigned 1/1 "An unsigned 8-bit integer.",
    I8 "i8" Signed 1/1 "A signed 8-bit integer.",
    U16 "u16" Unsigned 1/2 "An unsigned 16-bit integer.",
    I16 "i16" Signed 1/2 "A signed 16-bit integer.",
    U32 "u32" Unsigned 1/4 "An unsigned 32-bit integer.",
    I32 "i32" Signed 1/4 "A signed 32-bit integer.",
    U64 "u64" Unsigned 1/8 "An unsigned 64-bit integer.",
    I64 "i64" Signed 1/8 "A signed 64-bit integer.",
    F16 "f16" Float 1/2 "An IEEE half-precision float.",
    BF16 "bf16" Float 1/2 "The upper half of an `f32`.",
    F32 "f32" Float 1/4 "An IEEE single-precision float.",
    F64 "f64" Float 1/8 "An IEEE double-precision float.",
    C32 "c32" Complex 1/4 "A complex number of two `f16`.",
    C64 "c64" Complex 1/8 "A complex number of two `f32`.",
    C128 "c128" Complex 1/16 "A complex number of two `f64`.",
    String "string" String 1/0 "A byte string, stored as its length in a `u64` and then its bytes.",
    F8E4M3FN "f8e4m3fn" Float 1/1 "An 8-bit float with 4 exponent bits and no infinity.",
    F8E4M3FNUZ "f8e4m3fnuz" Float 1/1 "An 8-bit float with 4 exponent bits, no infinity and no negative zero.",
    F8E5M2 "f8e5m2" Float 1/1 "The upper half of an `f16`.",
    F8E5M2FNUZ "f8e5m2fnuz" Float 1/1 "An 8-bit float with 5 exponent bits, no infinity and no negative zero.",
    F8E8M0 "f8e8m0" Float 1/1 "A power of two, from 2⁻¹²⁷ to 2¹²⁷, or NaN.",
    F6E2M3 "f6e2m3" Float 4/3 "A finite 6-bit float with 2 exponent bits.",
    F6E3M2 "f6e3m2" Float 4/3 "A finite 6-bit float with 3 exponent bits.",
    F4E2M1 "f4e2m1" Float 2/1 "A finite 4-bit float.",
    U4 "u4" Unsigned 2/1 "An unsigned 4-bit integer.",
    I4 "i4" Signed 2/1 "A signed 4-bit integer.",
    U2 "u2" Unsigned 4/1 "An unsigned 2-bit integer.",
    I2 "i2" Signed 4/1 "A signed 2-bit integer.",
    Q4_0 "q4_0" Quantized 32/18 "GGUF blocks of 4-bit codes and a scale.",
    Q4_1 "q4_1" Quantized 32/20 "GGUF blocks of 4-bit codes, a scale and an offset.",
    Q5_0 "q5_0" Quantized 32/22 "GGUF blocks of 5-bit codes and a scale.",
    Q5_1 "q5_1" Quantized 32/24 "GGUF blocks of 5-bit codes, a scale and an offset.",
    Q8_0 "q8_0" Quantized 32/34 "GGUF blocks of 8-bit codes and a scale.",
    Q8_1 "q8_1" Quantized 32/36 "GGUF blocks of 8-bit codes, a scale and their sum.",
    Q1_0 "q1_0" Quantized 128/18 "GGUF blocks of signs and a scale.",
    Q2_K "q2_k" Quantized 256/84 "GGUF blocks of 2-bit codes in groups with scales and offsets.",
    Q3_K "q3_k" Quantized 256/110 "GGUF blocks of 3-bit codes in groups with scales.",
    Q4_K "q4_k" Quantized 256/144 "GGUF blocks of 4-bit codes in groups with scales and offsets.",
    Q5_K "q5_k" Quantized 256/176 "GGUF blocks of 5-bit codes in groups with scales and offsets.",
    Q6_K "q6_k" Quantized 256/210 "GGUF blocks of 6-bit codes in groups with scales.",
    Q8_K "q8_k" Quantized 256/292 "GGUF blocks of 8-bit codes, an `f32` scale and their sums.",
    IQ1_S "iq1_s" Quantized 256/50 "GGUF blocks of rows of a grid, at 1.56 bits an element.",
    IQ1_M "iq1_m" Quantized 256/56 "GGUF blocks of rows of a grid, at 1.75 bits an element.",
    IQ2_XXS "iq2_xxs" Quantized 256/66 "GGUF blocks of rows of a grid, at 2.06 bits an element.",
    IQ2_XS "iq2_xs" Quantized 256/74 "GGUF blocks of rows of a grid, at 2.31 bits an element.",
    IQ2_S "iq2_s" Quantized 256/82 "GGUF blocks of rows of a grid, at 2.56 bits an element.",
    IQ3_XXS "iq3_xxs" Quantized 256/98 "GGUF blocks of rows of a grid, at 3.06 bits an element.",
    IQ3_S "iq3_s" Quantized 256/110 "GGUF blocks of rows of a grid, at 3.44 bits an element.",
    IQ4_NL "iq4_nl" Quantized 32/18 "GGUF blocks of 4-bit codes of uneven steps, and a scale.",
    IQ4_XS "iq4_xs" Quantized 256/136 "GGUF blocks of 4-bit codes of uneven steps, in groups with scales.",
    TQ1_0 "tq1_0" Quantized 256/54 "GGUF blocks of ternary digits, five to a byte, and a scale.",
    TQ2_0 "tq2_0" Quantized 256/66 "GGUF blocks of ternary digits, four to a byte, and a scale.",
    MXFP4 "mxfp4" Quantized 32/17 "GGUF blocks of 4-bit floats and a power of two.",
    NVFP4 "nvfp4" Quantized 64/36 "GGUF blocks of 4-bit floats in groups with 8-bit scales.",
    Unknown "unknown" Unknown 1/0 "The type of a tensor that is listed but cannot be read.",
}

impl DType {
    /// The number type that NumPy writes as this kind and size in bytes, without the byte order.
    ///
    /// ```
    /// use tensorhold_tensor::DType;
    ///
    /// assert_eq!(DType::from_numpy_code("u8"), Some(DType::U64));
    /// assert_eq!(DType::from_numpy_code("U8"), None);
    /// ```
    pub fn from_numpy_code(code: &str) -> Option<Self> {
        match code.split_at_checked(1)? {
            ("b", "1") => Some(Self::Bool),
            ("c", "4") => None,
            (kind @ ("u" | "i" | "f" | "c"), bytes) => {
                format!("{kind}{}", 8 * u16::from(bytes.parse::<u8>().ok()?)).parse().ok()
            }
            _ => None,
        }
    }

    /// NumPy's code for the type, without a byte order, if NumPy has the type.
    ///
    /// ```
    /// assert_eq!(tensorhold_tensor::DType::F32.numpy_code().as_deref(), Some("f4"));
    /// assert_eq!(tensorhold_tensor::DType::BF16.numpy_code(), None);
    /// ```
    pub fn numpy_code(self) -> Option<String> {
        let code = format!("{}{}", &self.name()[..1], self.block_bytes());
        (Self::from_numpy_code(&code) == Some(self)).then_some(code)
    }

    /// The size of `count` elements; `None` for strings, unknown types, a quantized block that is
    /// not full, and a size past 64 bits.
    pub fn bytes_for(self, count: usize) -> Option<u64> {
        let (elements, bytes) = (self.block_len(), self.block_bytes());
        if bytes == 0 || (self.class() == Class::Quantized && !count.is_multiple_of(elements)) {
            return None;
        }
        let (blocks, rest) = (count / elements, count % elements);
        (blocks as u64)
            .checked_mul(bytes as u64)?
            .checked_add((rest * bytes).div_ceil(elements) as u64)
    }

    /// Whether each element is one real number, so that it can be read as `f32`.
    pub const fn is_real(self) -> bool {
        self.is_float() || self.is_integer()
    }

    /// Whether this is a floating-point or a quantized type.
    pub const fn is_float(self) -> bool {
        matches!(self.class(), Class::Float | Class::Quantized)
    }

    /// Whether this is an integer type or `bool`.
    pub const fn is_integer(self) -> bool {
        matches!(self.class(), Class::Bool | Class::Unsigned | Class::Signed)
    }

    /// The type of each half of a complex number; any other type itself.
    pub const fn component(self) -> DType {
        match self {
            Self::C32 => Self::F16,
            Self::C64 => Self::F32,
            Self::C128 => Self::F64,
            other => other,
        }
    }

    /// The width of an element in bits, for the types that are narrower than a byte.
    pub const fn packed_bits(self) -> Option<usize> {
        match self.class() {
            Class::Quantized => None,
            _ if self.block_len() > 1 => Some(self.block_bytes() * 8 / self.block_len()),
            _ => None,
        }
    }

    /// The size of elements that are known to be in memory already, where no overflow can occur.
    pub(crate) fn size_of(self, count: usize) -> usize {
        let (elements, bytes) = (self.block_len(), self.block_bytes());
        count / elements * bytes + (count % elements * bytes).div_ceil(elements)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|dtype| dtype.name().eq_ignore_ascii_case(name));
        found
            .copied()
            .ok_or_else(|| Error::invalid_request(format_args!("no element type is named {name}")))
    }
}
