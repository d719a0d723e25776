//! The value of each code of the types that are read through a table.

use crate::DType;

/// Which codes are not finite numbers.
#[derive(Clone, Copy)]
enum Specials {
    /// None.
    Finite,
    /// The top exponent is infinity or NaN.
    Ieee,
    /// The code with all magnitude bits set is NaN.
    TopIsNan,
    /// The code of negative zero is NaN.
    NegativeZeroIsNan,
}

/// The table of a float of 8 bits or fewer, or of an integer under 8 bits.
pub(super) fn values(dtype: DType) -> &'static [f32; 256] {
    match dtype {
        DType::F8E4M3FN => const { &floats(4, 3, 7, Specials::TopIsNan) },
        DType::F8E4M3FNUZ => const { &floats(4, 3, 8, Specials::NegativeZeroIsNan) },
        DType::F8E5M2 => const { &floats(5, 2, 15, Specials::Ieee) },
        DType::F8E5M2FNUZ => const { &floats(5, 2, 16, Specials::NegativeZeroIsNan) },
        DType::F8E8M0 => const { &powers_of_two() },
        DType::F6E2M3 => const { &floats(2, 3, 1, Specials::Finite) },
        DType::F6E3M2 => const { &floats(3, 2, 3, Specials::Finite) },
        DType::F4E2M1 => const { &floats(2, 1, 1, Specials::Finite) },
        DType::U4 | DType::U2 => const { &integers(256) },
        DType::I4 => const { &integers(8) },
        DType::I2 => const { &integers(2) },
        _ => unreachable!("{dtype} is checked to be real, and is not read through a table"),
    }
}

macro_rules! table {
    (|$code:ident| $value:expr) => {{
        let (mut table, mut $code) = ([0.0; 256], 0_i32);
        while $code < 256 {
            table[$code as usize] = $value;
            $code += 1;
        }
        table
    }};
}

const fn floats(
    exponent_bits: i32,
    mantissa_bits: i32,
    bias: i32,
    specials: Specials,
) -> [f32; 256] {
    let sign_bit = 1 << (exponent_bits + mantissa_bits);
    table!(|code| {
        let magnitude = code & (sign_bit - 1);
        let (exponent, mantissa) =
            (magnitude >> mantissa_bits, magnitude & ((1 << mantissa_bits) - 1));
        let value = match specials {
            Specials::Ieee if exponent == (1 << exponent_bits) - 1 && mantissa == 0 => {
                f32::INFINITY
            }
            Specials::Ieee if exponent == (1 << exponent_bits) - 1 => f32::NAN,
            Specials::TopIsNan if magnitude == sign_bit - 1 => f32::NAN,
            Specials::NegativeZeroIsNan if code == sign_bit => f32::NAN,
            _ if exponent == 0 => mantissa as f32 * power_of_two(1 - bias - mantissa_bits),
            _ => {
                (mantissa | 1 << mantissa_bits) as f32
                    * power_of_two(exponent - bias - mantissa_bits)
            }
        };
        if code & sign_bit == 0 { value } else { -value }
    })
}

const fn powers_of_two() -> [f32; 256] {
    table!(|code| if code == 255 { f32::NAN } else { power_of_two(code - 127) })
}

/// Two's complement: codes from `first_negative` on wrap around.
const fn integers(first_negative: i32) -> [f32; 256] {
    table!(|code| if code < first_negative { code } else { code - 2 * first_negative } as f32)
}

/// Exact for every exponent that an `f32` reaches, subnormal ones too.
pub(super) const fn power_of_two(exponent: i32) -> f32 {
    f64::from_bits(((exponent + 1023) as u64) << 52) as f32
}
