//! MinHash: two texts share a band with a chance that rises steeply with the runs of characters that they share.

use tolka_store::memory::BUCKETS;
use tolka_text::is_unspaced;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(super) const BANDS: usize = 24;
const HASHES_PER_BAND: usize = 2;
const HASHES: usize = BANDS * HASHES_PER_BAND;
/// In letters. A Chinese, Japanese or Korean character counts as two.
const RUN_WIDTH: usize = 4;

/// A posting is a band's mark, then an entry's place in its block. Each is a number in three digits of base 64.
pub(super) const POSTING_BYTES: usize = 6;
type Digits = [u8; 3];

const MULTIPLIERS: [u32; HASHES] = {
    let (mut multipliers, mut index) = ([0; HASHES], 0);
    while index < HASHES {
        multipliers[index] = scramble(index as u64 + 1) | 1;
        index += 1;
    }
    multipliers
};

#[derive(Clone, Copy)]
pub(super) struct Band {
    /// Within a block.
    pub bucket: i64,
    /// Tells the band from the others in its bucket.
    mark: Digits,
}

impl Band {
    pub fn post(self, place: i64, postings: &mut String) {
        postings.extend(self.mark.into_iter().chain(digits(place as u64)).map(char::from));
    }

    /// The places of the entries that have this band.
    pub fn places(self, postings: &str) -> impl Iterator<Item = i64> {
        let own = postings.as_bytes().chunks_exact(POSTING_BYTES).filter(move |posting| posting[..3] == self.mark);
        own.map(|posting| posting[3..].iter().fold(0, |place, digit| place * 64 + i64::from(digit - b'0')))
    }
}

pub(super) fn bands(shelf: i64, text: &str) -> [Band; BANDS] {
    // The spaces give a text's first and last letters as much weight as the others.
    let mut characters = vec![' '];
    text.split_whitespace().for_each(|word| characters.extend(word.chars().flat_map(char::to_lowercase).chain([' '])));
    let mut least = [u32::MAX; HASHES];
    for start in 0..characters.len() - 1 {
        let run = run_hash(&characters[start..]);
        for (least, multiplier) in least.iter_mut().zip(MULTIPLIERS) {
            *least = (*least).min(run.wrapping_mul(multiplier));
        }
    }
    std::array::from_fn(|band| {
        let hashes = &least[band * HASHES_PER_BAND..][..HASHES_PER_BAND];
        let seed = (shelf as u64).wrapping_add(band as u64);
        let hash = hashes.iter().fold(seed, |hash, least| xxh3_64_with_seed(&least.to_le_bytes(), hash));
        Band { bucket: (hash >> 32) as i64 % BUCKETS, mark: digits(hash) }
    })
}

fn run_hash(characters: &[char]) -> u32 {
    let (mut run, mut width) = (0_u64, 0);
    for &character in characters {
        run = run.rotate_left(16) ^ u64::from(character);
        width += if is_unspaced(character) || ('\u{AC00}'..='\u{D7A3}').contains(&character) { 2 } else { 1 };
        if width >= RUN_WIDTH {
            break;
        }
    }
    scramble(run)
}

const fn scramble(number: u64) -> u32 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let spread = (number ^ number >> 32).wrapping_mul(ODD);
    ((spread ^ spread >> 29).wrapping_mul(ODD) >> 32) as u32
}

fn digits(number: u64) -> Digits {
    [12, 6, 0].map(|shift| b'0' + (number >> shift & 63) as u8)
}
