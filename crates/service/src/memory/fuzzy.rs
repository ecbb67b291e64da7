//! Finds the entries that resemble a text: the index names candidates, and the edit distance scores them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rapidfuzz::distance::levenshtein::{Args, BatchComparator};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tolka_store::memory::{BLOCK_ENTRIES, BUCKETS, Entries, FULL_BUCKET_BYTES, IndexState};
use tolka_store::{Caller, Store};
use tolka_text::{Content, Language, Piece, Segment};

use super::signature::{BANDS, bands};
use super::{Entry, Shelves};
use crate::service::blocking;
use crate::{Origin, Result, Service};

/// Up to this many entries that are not indexed yet are compared one by one. More are indexed first.
const MOST_UNINDEXED: i64 = 1000;
const CANDIDATES: usize = 100;
/// The edit distance takes quadratic time, so longer texts are compared by their beginnings.
const LONGEST_COMPARED_BYTES: usize = 10_000;
const LOWEST_HINT_SCORE: f64 = 0.7;

/// Two tasks of one process would index the same entries, and one's work would be thrown away.
static INDEXING: Mutex<()> = Mutex::const_new(());

#[derive(Clone)]
pub(crate) struct Similar {
    pub id: i64,
    pub entry: Entry,
    /// One minus the edit distance in characters, over the longer length.
    pub score: f64,
}

/// An earlier translation of a similar text.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct MemoryHint {
    pub source: String,
    pub target: String,
    pub score: f64,
    pub origin: Origin,
}

impl From<Similar> for MemoryHint {
    fn from(Similar { entry, score, .. }: Similar) -> Self {
        Self { source: entry.segment.source.to_wire(), target: entry.target.to_wire(), score, origin: entry.origin }
    }
}

/// The text as it is compared: without formatting, and with one character for each other code.
fn comparable(content: &Content) -> String {
    let mut text = String::from_iter(content.pieces().iter().map(|piece| match piece {
        Piece::Text(text) => text.as_str(),
        Piece::Code(_) => "\u{FFFC}",
        Piece::Open(_) | Piece::Close(_) => "",
    }));
    text.truncate(text.floor_char_boundary(LONGEST_COMPARED_BYTES));
    text
}

impl Service {
    /// Indexes the entries that are not, if there are more than `tolerated`.
    pub(crate) async fn index_memory(&self, tolerated: i64) -> Result<IndexState> {
        let store = self.store().await?;
        let is_behind =
            |state: &IndexState| state.pending.iter().map(|ids| ids.end - ids.start).sum::<i64>() > tolerated;
        let state = store.index_state().await?;
        if !is_behind(&state) {
            return Ok(state);
        }
        let _turn = INDEXING.lock().await;
        let state = store.index_state().await?;
        for ids in &state.pending {
            let (entries, range) = (store.entries_to_index(ids.clone()).await?, ids.clone());
            let postings = blocking(move || postings(&entries, range)).await?;
            store.extend_index(&state, ids.clone(), &postings).await?;
        }
        Ok(store.index_state().await?)
    }

    /// For each segment, what people, imports and assistants have made of similar texts, the best first.
    pub(crate) async fn memory_hints(
        &self,
        caller: &Caller,
        (from, to): (&Language, &Language),
        segments: &[Segment],
    ) -> Result<Vec<Vec<Similar>>> {
        let shelves = Shelves::new(&caller.workspace, (from, to));
        let mut hints = self.similar(caller, shelves, shelves.trusted(), segments, LOWEST_HINT_SCORE).await?;
        for hints in &mut hints {
            hints.retain(|hint| Language::from_tag(&hint.entry.to).is_some_and(|language| language.matches(to)));
            Similar::rank(hints);
        }
        Ok(hints)
    }

    /// For each segment, the entries on one of the shelves that reach the score.
    pub(crate) async fn similar(
        &self,
        caller: &Caller,
        shelves: Shelves,
        shelf: i64,
        segments: &[Segment],
        lowest_score: f64,
    ) -> Result<Vec<Vec<Similar>>> {
        let store = self.store().await?;
        if segments.is_empty() || !store.has_entries(shelf).await? {
            return Ok(vec![Vec::new(); segments.len()]);
        }
        let state = self.index_memory(MOST_UNINDEXED).await?;
        // Among very many near twins, the index may have no room for the equal text.
        let keys = segments.iter().map(|segment| shelves.key(segment)).collect();
        let mut unindexed = read(&store.entries_by_key(caller, keys).await?, shelf)?;
        for ids in &state.pending {
            unindexed.extend(read(&store.entries_on_shelf(caller, shelf, ids.clone()).await?, shelf)?);
        }
        let mut found = Vec::new();
        for segment in segments {
            let text = comparable(&segment.source);
            let ids = candidates(store, state.blocks, shelf, &text).await?;
            let indexed = read(&store.entries_by_id(caller, &ids).await?, shelf)?;
            found.push(scored(&text, unindexed.iter().chain(&indexed), lowest_score));
        }
        Ok(found)
    }
}

impl Similar {
    /// Puts the best first, and keeps each pair of texts once.
    pub fn rank(found: &mut Vec<Self>) {
        let standing = |found: &Self| (found.entry.trust(), found.entry.updated_at, found.id);
        found.sort_by(|one, other| other.score.total_cmp(&one.score).then(standing(other).cmp(&standing(one))));
        let mut seen = HashSet::new();
        found.retain(|Self { entry, .. }| {
            seen.insert((entry.segment.source.clone(), entry.target.clone(), entry.to.clone()))
        });
    }
}

/// An entry with its id and its comparable text.
type Candidate = (i64, Entry, String);

fn read(entries: &Entries, shelf: i64) -> Result<Vec<Candidate>> {
    let candidates = entries.iter().filter(|stored| stored.shelf == shelf).map(|stored| {
        let entry: Entry = serde_json::from_str(stored.document)?;
        let text = comparable(&entry.segment.source);
        Ok((stored.id, entry, text))
    });
    candidates.collect()
}

fn scored<'a>(text: &str, candidates: impl Iterator<Item = &'a Candidate>, lowest_score: f64) -> Vec<Similar> {
    let (comparator, length) = (BatchComparator::new(text.chars()), text.chars().count());
    let reaching = candidates.filter_map(|(id, entry, other)| {
        let longer = length.max(other.chars().count()).max(1) as f64;
        let most_edits = (longer * (1.0 - lowest_score) + 1e-9) as usize;
        let edits = comparator.distance_with_args(other.chars(), &Args::default().score_cutoff(most_edits))?;
        // Rounded down, so that only an equal text scores 1.
        let score = (1000.0 * (longer - edits as f64) / longer).floor() / 1000.0;
        Some(Similar { id: *id, entry: entry.clone(), score })
    });
    reaching.collect()
}

/// The ids that share the most bands with the text. A rare band counts for more than a common one.
async fn candidates(store: &Store, blocks: i64, shelf: i64, text: &str) -> Result<Vec<i64>> {
    let bands = bands(shelf, text);
    let wanted: Vec<_> = (0..blocks).flat_map(|block| bands.map(|band| block * BUCKETS + band.bucket)).collect();
    let mut holders: [Vec<i64>; BANDS] = Default::default();
    for (bucket, postings) in store.buckets(&wanted).await?.lines().filter_map(|line| line.split_once(' ')) {
        let Ok(bucket) = bucket.parse::<i64>() else { continue };
        for (band, ids) in bands.iter().zip(&mut holders).filter(|(band, _)| band.bucket == bucket % BUCKETS) {
            ids.extend(band.places(postings).map(|place| bucket / BUCKETS * BLOCK_ENTRIES + place));
        }
    }
    let mut weights = HashMap::<i64, f32>::with_capacity(holders.iter().map(Vec::len).sum());
    for ids in holders {
        let weight = ((blocks * BLOCK_ENTRIES) as f32 / ids.len() as f32).ln();
        ids.into_iter().for_each(|id| *weights.entry(id).or_default() += weight);
    }
    let mut ranked = Vec::from_iter(weights);
    if ranked.len() > CANDIDATES {
        ranked.select_nth_unstable_by(CANDIDATES, |one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
    }
    Ok(ranked.into_iter().take(CANDIDATES).map(|(id, _)| id).collect())
}

/// What each bucket of one block gains.
fn postings(entries: &Entries, ids: Range<i64>) -> Result<Vec<(i64, String)>> {
    let mut buckets = vec![String::new(); BUCKETS as usize];
    for stored in entries.iter() {
        let entry: Entry = serde_json::from_str(stored.document)?;
        for band in bands(stored.shelf, &comparable(&entry.segment.source)) {
            let postings = &mut buckets[band.bucket as usize];
            if postings.len() < FULL_BUCKET_BYTES {
                band.post(stored.id % BLOCK_ENTRIES, postings);
            }
        }
    }
    Ok((ids.start / BLOCK_ENTRIES * BUCKETS..).zip(buckets).filter(|(_, postings)| !postings.is_empty()).collect())
}
