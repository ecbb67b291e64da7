//! Finds the exact matches for a plan's segments: for each as a whole, or else sentence by sentence.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::thread::available_parallelism;

use futures_util::future::try_join_all;
use tokio::runtime::Handle;
use tolka_engines::{Pair, Quality};
use tolka_store::memory::{Entries, StoredEntry};
use tolka_store::{Caller, Store};
use tolka_text::{Content, Issue, Language, Segment, errors};

use super::sentences::{Excerpt, Sentence, split};
use super::{Entry, Guide, Reuse, Shelves};
use crate::documents::Sources;
use crate::service::blocking;
use crate::{Origin, Result, Service};

const SEGMENTS_WORTH_A_THREAD: usize = 10_000;

/// A quality that the plan offers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reader {
    pub quality: Quality,
    /// From [`super::engine_recipe`].
    pub recipe: u64,
    /// Whether its engine can be given single sentences. An assistant or a person translates whole segments.
    pub takes_sentences: bool,
}

/// A translation that can be reused, with its warnings and its entry's trust.
type Found = (Content, Vec<Issue>, u8);

#[derive(Clone)]
struct Matcher {
    store: Store,
    caller: Caller,
    pair: Pair,
    shelves: Shelves,
    keep: Vec<String>,
    readers: Vec<Reader>,
    has_trusted: bool,
    /// For each target tag that has come up, whether it serves the plan's.
    serving: HashMap<String, bool>,
}

struct Fetched<'a> {
    /// In the order of their keys.
    entries: Vec<StoredEntry<'a>>,
    by_key: HashMap<i64, Range<usize>>,
}

impl Service {
    /// Fills in the `reuse` of one language's chunks.
    pub(crate) async fn find_reuse(
        &self,
        caller: &Caller,
        (pair, keep): (Pair, &[String]),
        readers: Vec<Reader>,
        chunks: Vec<Sources>,
    ) -> Result<Vec<Sources>> {
        let (store, shelves) = (self.store().await?, Shelves::new(&caller.workspace, (&pair.from, &pair.to)));
        if readers.is_empty() {
            return Ok(chunks);
        }
        let has_trusted = store.has_entries(shelves.trusted()).await?;
        if !has_trusted && !store.has_entries(shelves.of_engines()).await? {
            return Ok(chunks);
        }
        let (store, caller, keep, serving) = (store.clone(), caller.clone(), keep.to_vec(), HashMap::new());
        let matcher = Matcher { store, caller, pair, shelves, keep, readers, has_trusted, serving };
        let segments: usize = chunks.iter().map(|chunk| chunk.segments.len()).sum();
        let threads = match segments / SEGMENTS_WORTH_A_THREAD {
            0 | 1 => 1,
            wanted => available_parallelism().map_or(1, usize::from).min(wanted),
        };
        let (size, mut chunks) = (chunks.len().div_ceil(threads), chunks.into_iter());
        let shares = (0..threads).map(|_| {
            let (mut matcher, mut share) = (matcher.clone(), Vec::from_iter(chunks.by_ref().take(size)));
            blocking(move || matcher.fill(&mut share).map(|()| share))
        });
        let shares: Vec<_> = shares.collect();
        Ok(try_join_all(shares).await?.into_iter().flatten().collect())
    }
}

impl Matcher {
    fn fill(&mut self, chunks: &mut [Sources]) -> Result<()> {
        let (shelves, pair, keep) = (self.shelves, self.pair.clone(), std::mem::take(&mut self.keep));
        // From each start: a segment's own key, and then those of its sentences.
        let (mut keys, mut starts) = (Vec::new(), vec![0]);
        for segment in chunks.iter().flat_map(|chunk| &chunk.segments) {
            keys.push(shelves.key(segment));
            let sentences = split(segment, &segment.source);
            keys.extend(sentences.iter().map(|sentence| shelves.key_within(segment, &sentence.content)));
            starts.push(keys.len());
        }
        let entries = Handle::current().block_on(self.store.entries_by_key(&self.caller, keys.clone()))?;
        let (fetched, mut keys) = (Fetched::new(&entries), starts.windows(2).map(|ends| &keys[ends[0]..ends[1]]));
        for Sources { segments, terms, reuse, .. } in chunks.iter_mut().filter(|_| !fetched.entries.is_empty()) {
            let guide = Guide::new(&pair, &keep, terms)?;
            for ((index, segment), keys) in segments.iter().enumerate().zip(&mut keys) {
                if keys.iter().all(|&key| fetched.under(key).is_empty()) {
                    continue;
                }
                match &mut self.offers(&fetched, &guide, (index, segment), keys)?[..] {
                    [one, other] if one == other => reuse.extend(one.take()),
                    offers => reuse.extend(
                        offers
                            .iter()
                            .zip(&self.readers)
                            .filter_map(|(offer, reader)| Some(offer.as_ref()?.only_for(reader.quality))),
                    ),
                }
            }
        }
        Ok(())
    }

    /// What each reader can reuse.
    fn offers(
        &mut self,
        fetched: &Fetched,
        guide: &Guide,
        (index, segment): (usize, &Segment),
        keys: &[i64],
    ) -> Result<Vec<Option<Reuse>>> {
        let (wholes, sentence_keys) = (self.best(fetched.under(keys[0]), guide, segment)?, &keys[1..]);
        // A person's sentences outrank an engine's paragraph.
        let is_settled =
            |whole: &Option<Found>| whole.as_ref().is_some_and(|(.., trust)| *trust > 0 || !self.has_trusted);
        let tries_sentences =
            !wholes.iter().all(is_settled) && sentence_keys.iter().any(|&key| !fetched.under(key).is_empty());
        let sentences = if tries_sentences { split(segment, &segment.source) } else { Vec::new() };
        let mut by_reader = vec![Vec::new(); self.readers.len()];
        for (sentence, &key) in sentences.iter().zip(sentence_keys) {
            let excerpt = Excerpt::new(segment, &sentence.content);
            for (parts, found) in by_reader.iter_mut().zip(self.best(fetched.under(key), guide, &excerpt.segment)?) {
                parts.push(found.map(|(target, issues, trust)| (excerpt.outward(&target), issues, trust)));
            }
        }
        let offers = wholes.into_iter().zip(by_reader).zip(&self.readers);
        Ok(offers
            .map(|((whole, parts), reader)| self.choose((index, segment), whole, (&sentences, parts), reader))
            .collect())
    }

    fn choose(
        &self,
        (index, segment): (usize, &Segment),
        whole: Option<Found>,
        (sentences, parts): (&[Sentence], Vec<Option<Found>>),
        reader: &Reader,
    ) -> Option<Reuse> {
        let trust = parts.iter().flatten().map(|(.., trust)| *trust).max();
        let is_better = trust.is_some_and(|trust| whole.as_ref().is_none_or(|whole| whole.2 == 0 && trust > 0));
        let pieced = is_better.then(|| {
            let parts = parts.into_iter().map(|part| part.map(|(target, issues, _)| (target, issues)));
            Reuse::of_sentences(index, sentences, parts.collect(), &self.pair.to)
        });
        let pieced = pieced.filter(|reuse| match reuse.whole() {
            Some(target) => errors(segment, target).is_empty(),
            None => whole.is_none() && reader.takes_sentences && reuse.open_words() < segment.words() as u64,
        });
        pieced.or_else(|| whole.map(|(target, issues, _)| Reuse::of_whole(index, target, issues)))
    }

    /// For each reader, the best entry that it may reuse. Importing a file again must not undo a person's correction.
    fn best(&mut self, candidates: &[StoredEntry], guide: &Guide, segment: &Segment) -> Result<Vec<Option<Found>>> {
        let mut entries = Vec::new();
        for stored in candidates {
            let entry: Entry = serde_json::from_str(stored.document)?;
            if entry.segment.source == segment.source && self.serves(&entry.to) {
                entries.push((stored.id, entry));
            }
        }
        entries.sort_by_key(|(id, entry)| {
            let has_same_key = entry.segment.context.key.is_some() && entry.segment.context.key == segment.context.key;
            Reverse((entry.trust(), has_same_key, entry.origin == Origin::Person, entry.updated_at, *id))
        });
        let mut found: Vec<Option<Found>> = Vec::new();
        for reader in &self.readers {
            found.push(match found.first() {
                // Only an engine's entry depends on the reader.
                Some(Some(first)) if first.2 > 0 => Some(first.clone()),
                _ => entries.iter().find_map(|(_, entry)| {
                    let issues = guide.admit(segment, entry, reader.recipe)?;
                    Some((entry.target.clone(), issues, entry.trust()))
                }),
            });
        }
        Ok(found)
    }

    /// Nobody looks at a reused translation, so Brazilian Portuguese must not stand in for European.
    fn serves(&mut self, tag: &str) -> bool {
        let wanted = &self.pair.to;
        let matches = || Language::from_tag(tag).is_some_and(|language| language.matches(wanted));
        tag == wanted.tag() || *self.serving.entry(tag.to_owned()).or_insert_with(matches)
    }
}

impl<'a> Fetched<'a> {
    fn new(entries: &'a Entries) -> Self {
        let mut entries = Vec::from_iter(entries.iter());
        entries.sort_unstable_by_key(|entry| entry.source_key);
        let mut by_key = HashMap::with_capacity(entries.len());
        for (index, entry) in entries.iter().enumerate() {
            by_key.entry(entry.source_key).or_insert(index..index).end = index + 1;
        }
        Self { entries, by_key }
    }

    fn under(&self, key: i64) -> &[StoredEntry<'a>] {
        self.by_key.get(&key).map_or(&[], |range| &self.entries[range.clone()])
    }
}
