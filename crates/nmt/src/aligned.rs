//! A buffer that starts on a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut};

pub const CACHE_LINE: usize = 64;

#[derive(Default)]
pub struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// Sets the length and gives the elements, whose values are left over from earlier uses.
    pub fn reuse(&mut self, len: usize) -> &mut [T] {
        if self.start + len > self.storage.len() {
            self.storage = vec![T::default(); len + CACHE_LINE];
            self.start = self.storage.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        }
        self.len = len;
        self
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.storage[self.start..self.start + self.len]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..self.start + self.len]
    }
}
