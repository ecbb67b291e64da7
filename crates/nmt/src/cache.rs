//! The keys and values of every token in flight, in f16.
//!
//! A token owns a slot, which has a row in each layer and never moves. A sequence is a list of slots, so beams share
//! their common start and their source by naming the same ones.

use rten_simd::f16;

use crate::aligned::Aligned;
use crate::config::Config;

const SLOTS_PER_PAGE: usize = 32;

pub type Slot = u32;

pub struct Cache {
    layers: usize,
    /// The length of a key followed by its value.
    row_length: usize,
    pages: Vec<Aligned<f16>>,
    free: Vec<Slot>,
}

impl Cache {
    pub fn new(config: &Config) -> Self {
        Self { layers: config.decoder.layers, row_length: 2 * config.width, pages: Vec::new(), free: Vec::new() }
    }

    pub fn take(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            let first = (self.pages.len() * SLOTS_PER_PAGE) as Slot;
            let mut page = Aligned::default();
            page.reuse(SLOTS_PER_PAGE * self.layers * self.row_length);
            self.pages.push(page);
            self.free.extend((first + 1..first + SLOTS_PER_PAGE as Slot).rev());
            first
        })
    }

    pub fn release(&mut self, slots: &[Slot]) {
        self.free.extend(slots.iter().rev());
    }

    pub fn row(&self, slot: Slot, layer: usize) -> &[f16] {
        let (page, start) = self.locate(slot, layer);
        &self.pages[page][start..][..self.row_length]
    }

    pub fn row_mut(&mut self, slot: Slot, layer: usize) -> &mut [f16] {
        let (page, start) = self.locate(slot, layer);
        &mut self.pages[page][start..][..self.row_length]
    }

    fn locate(&self, slot: Slot, layer: usize) -> (usize, usize) {
        let slot = slot as usize;
        (slot / SLOTS_PER_PAGE, (layer * SLOTS_PER_PAGE + slot % SLOTS_PER_PAGE) * self.row_length)
    }
}
