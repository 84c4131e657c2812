/// Starts loading the cache line at an address, which need not be valid. It is only a hint.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    #[allow(unsafe_code)]
    // SAFETY: the target has SSE, and a prefetch neither reads nor faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(value.cast());
    }
    let _ = value;
}

/// Like [`prefetch`], but passes `token` through unchanged. If the caller never uses the result,
/// the compiler removes the prefetch too.
#[inline(always)]
#[allow(unused_mut)]
pub(crate) fn prefetch_for(mut token: usize, address: *const u8) -> usize {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    #[allow(unsafe_code)]
    // SAFETY: as above. It changes no register, flag or memory, so it is pure and `token` is as it was.
    unsafe {
        std::arch::asm!(
            "prefetcht0 [{address}] /* {token} */",
            address = in(reg) address.addr(),
            token = inout(reg) token,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    let _ = address;
    token
}
