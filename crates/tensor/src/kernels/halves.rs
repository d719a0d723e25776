//! `f16` to `f32` with the processor's own instruction.
//!
//! `half` has that too, but wants aligned input and makes a call for each eight values.

use half::f16;

/// Widens half-precision floats in a kernel's inner loop: with one instruction, where the kernel
/// is compiled for F16C and this was made outside the loop.
///
/// ```
/// use tensorhold_tensor::{HalfWidener, f16};
///
/// assert_eq!(HalfWidener::detect().widen(bytemuck::cast([f16::ONE; 16])), [1.0; 16]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct HalfWidener {
    #[cfg(target_arch = "x86_64")]
    has_f16c: bool,
}

impl HalfWidener {
    /// Asks what the processor can do.
    #[inline(always)]
    pub fn detect() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            has_f16c: std::arch::is_x86_feature_detected!("f16c"),
        }
    }

    /// The values of sixteen halves, given as little-endian bytes.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn widen(self, bytes: [u8; 32]) -> [f32; 16] {
        #[cfg(target_arch = "x86_64")]
        if self.has_f16c {
            use std::arch::x86_64::_mm256_cvtph_ps;

            let [low, high] = bytemuck::cast(bytes);
            // SAFETY: the processor has the instruction, which touches no memory.
            return bytemuck::cast(unsafe { [_mm256_cvtph_ps(low), _mm256_cvtph_ps(high)] });
        }
        bytemuck::cast::<_, [f16; 16]>(bytes).map(f16::to_f32)
    }
}

/// One value. Inside a kernel that is compiled for F16C, this is no call.
#[inline(always)]
pub(super) fn widen_one(bits: u16) -> f32 {
    HalfWidener::detect().widen(bytemuck::cast([bits; 16]))[0]
}

#[inline(always)]
pub(super) fn widen_all(bytes: &[u8], out: &mut [f32]) {
    let ((whole, rest), (slots, last_slots)) = (bytes.as_chunks(), out.as_chunks_mut());
    let widener = HalfWidener::detect();
    for (&sixteen, slot) in whole.iter().zip(slots) {
        *slot = widener.widen(sixteen);
    }
    super::map(rest, last_slots, |bits| f16::from_le_bytes(bits).to_f32());
}
