//! Asks for memory ahead of its use. A large world does not fit in any cache, and a pass that met each miss as it
//! came would spend most of its time waiting.

/// Starts loading every cache line of `value`.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        let load = |offset: usize| {
            #[allow(unsafe_code, reason = "there is no safe prefetch")]
            // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads a value nor faults.
            unsafe {
                _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
            }
        };
        (0..size_of::<T>()).step_by(64).for_each(load);
        // A value need not start at the start of a line, so its last byte may be in one more.
        if size_of::<T>() > 8 {
            load(size_of::<T>() - 1);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
