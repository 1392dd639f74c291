//! Chooses the processor's best instructions at run time.

/// Runs `work` with AVX2 and the bit-manipulation instructions, where the processor has them.
///
/// Only code that is inlined into `work` gains, and `work` itself must be marked `#[inline(always)]`.
#[inline(always)]
pub fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, work);
    }
    work()
}
