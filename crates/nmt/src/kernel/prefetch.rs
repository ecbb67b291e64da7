//! Fetching memory ahead of its use from inside the kernels, which leave the memory bus almost idle.

use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

use crate::aligned::CACHE_LINE;

/// Walks over a stretch of memory in a given number of steps, or as far as a cache line a step gets.
#[derive(Clone, Copy)]
pub struct Stream {
    address: *const i8,
    stride: usize,
}

impl Stream {
    pub fn over(address: *const i8, size: usize, steps: usize) -> Self {
        Self { address, stride: size.div_ceil(steps.max(1)).min(CACHE_LINE) }
    }

    /// Over the memory after a panel, where the next one lies.
    pub fn after<T>(panel: &[T], steps: usize) -> Self {
        Self::over(panel.as_ptr_range().end.cast(), size_of_val(panel), steps)
    }

    #[inline]
    #[target_feature(enable = "sse")]
    pub fn advance(&mut self) {
        _mm_prefetch::<_MM_HINT_T1>(self.address);
        self.address = self.address.wrapping_add(self.stride);
    }
}
