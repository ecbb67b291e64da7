//! The keys and values of every token in flight.
//!
//! A token owns a slot, which has a row in each layer and never moves. A sequence is a list of slots, so beams share
//! their common start and their source by naming the same ones. Attention is bound by the speed of memory, so a
//! sentence takes whole pages of slots, in which a layer's rows are adjacent.

use memmap2::MmapMut;

use crate::compact::{Line, lines_for};
use crate::config::Config;
use crate::kernel::STRETCH_BYTES;

const SLOTS_PER_PAGE: usize = 16;
const PAGES_PER_ARENA: usize = 64;
/// Linux aligns a mapping to huge pages only if it is a whole number of them.
const HUGE_PAGE: usize = 2 << 20;

pub type Slot = u32;

/// A few adjacent slots.
#[derive(Clone, Copy)]
pub struct Stretch {
    first: Slot,
    slots: usize,
}

pub struct Cache {
    layers: usize,
    /// The lines of a key followed by its value.
    row_length: usize,
    arenas: Vec<MmapMut>,
    free_pages: Vec<usize>,
}

/// The pages that one sentence holds.
#[derive(Default)]
pub struct Lease {
    pages: Vec<usize>,
    free: Vec<Slot>,
}

impl Lease {
    pub fn take(&mut self, cache: &mut Cache) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            let page = cache.take_page();
            self.pages.push(page);
            let first = (page * SLOTS_PER_PAGE) as Slot;
            self.free.extend((first + 1..first + SLOTS_PER_PAGE as Slot).rev());
            first
        })
    }

    pub fn release(&mut self, slots: &[Slot]) {
        self.free.extend(slots.iter().rev());
    }

    pub fn end(self, cache: &mut Cache) {
        cache.free_pages.extend(self.pages);
    }
}

impl Cache {
    pub fn new(config: &Config) -> Self {
        Self {
            layers: config.decoder.layers,
            row_length: 2 * lines_for(config.width),
            arenas: Vec::new(),
            free_pages: Vec::new(),
        }
    }

    pub fn row(&self, slot: Slot, layer: usize) -> &[Line] {
        let (arena, start) = self.locate(slot, layer);
        &bytemuck::cast_slice(&self.arenas[arena])[start..][..self.row_length]
    }

    pub fn row_mut(&mut self, slot: Slot, layer: usize) -> &mut [Line] {
        let (arena, start) = self.locate(slot, layer);
        &mut bytemuck::cast_slice_mut(&mut self.arenas[arena])[start..][..self.row_length]
    }

    /// The stretches that hold these slots, each once.
    pub fn stretches<'a>(&self, slots: impl Iterator<Item = &'a Slot>) -> Vec<Stretch> {
        let mut pages = vec![0_u32; self.arenas.len() * PAGES_PER_ARENA];
        slots.for_each(|&slot| pages[slot as usize / SLOTS_PER_PAGE] |= 1 << (slot as usize % SLOTS_PER_PAGE));
        let (mut stretches, most_slots) = (Vec::new(), (STRETCH_BYTES / (self.row_length * size_of::<Line>())).max(1));
        for (page, mut used) in pages.into_iter().enumerate() {
            while used != 0 {
                let start = used.trailing_zeros() as usize;
                let slots = (used.ilog2() as usize + 1 - start).min(most_slots);
                stretches.push(Stretch { first: (page * SLOTS_PER_PAGE + start) as Slot, slots });
                used &= u32::MAX << (start + slots);
            }
        }
        stretches
    }

    pub fn memory(&self, stretch: Stretch, layer: usize) -> *const [u8] {
        let ((arena, start), line) = (self.locate(stretch.first, layer), size_of::<Line>());
        &raw const self.arenas[arena][line * start..][..line * stretch.slots * self.row_length]
    }

    fn locate(&self, slot: Slot, layer: usize) -> (usize, usize) {
        let (page, index) = (slot as usize / SLOTS_PER_PAGE, slot as usize % SLOTS_PER_PAGE);
        let row = (page % PAGES_PER_ARENA * self.layers + layer) * SLOTS_PER_PAGE + index;
        (page / PAGES_PER_ARENA, row * self.row_length)
    }

    fn take_page(&mut self) -> usize {
        self.free_pages.pop().unwrap_or_else(|| {
            let size = PAGES_PER_ARENA * SLOTS_PER_PAGE * self.layers * self.row_length * size_of::<Line>();
            let arena = MmapMut::map_anon(size.next_multiple_of(HUGE_PAGE)).expect("out of memory");
            // Only a hint: where it is refused, attention is a little slower.
            #[cfg(target_os = "linux")]
            arena.advise(memmap2::Advice::HugePage).ok();
            let first = self.arenas.len() * PAGES_PER_ARENA;
            self.arenas.push(arena);
            self.free_pages.extend((first + 1..first + PAGES_PER_ARENA).rev());
            first
        })
    }
}
