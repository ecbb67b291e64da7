//! One thread's decoder batch, kept full: as sentences end, the next ones are encoded and take their place.

use crate::beam::Beam;
use crate::queue::{Job, Queue};
use crate::tokenizer::Tokenizer;
use crate::transformer::{Pass, Row, Transformer};

/// No sentence is added to a batch with this many rows, which is enough to hide the reading of the weights.
const FULL_ROWS: usize = 30;
/// No sentence is added to a batch with this many source tokens, which bounds its cache.
const FULL_SOURCE_TOKENS: usize = 2048;

pub struct Batch<'a> {
    transformer: Transformer<'a>,
    tokenizer: &'a Tokenizer,
    pass: Pass<'a>,
    beams: Vec<(Job, Beam<'a>)>,
}

impl<'a> Batch<'a> {
    pub fn new(transformer: Transformer<'a>, tokenizer: &'a Tokenizer) -> Self {
        Self { transformer, tokenizer, pass: Pass::new(transformer), beams: Vec::new() }
    }

    /// Returns once the queue has stayed empty for a while.
    pub fn serve(mut self, queue: &Queue) {
        loop {
            let group = if self.has_room() { queue.take() } else { Vec::new() };
            if !group.is_empty() {
                self.admit(group);
            } else if !self.beams.is_empty() {
                self.step();
                self.answer();
            } else if !queue.wait() {
                return;
            }
        }
    }

    fn has_room(&self) -> bool {
        self.beams.iter().map(|(_, beam)| beam.rows().len()).sum::<usize>() < FULL_ROWS
            && self.beams.iter().map(|(job, _)| job.source.ids.len()).sum::<usize>() < FULL_SOURCE_TOKENS
    }

    fn admit(&mut self, group: Vec<Job>) {
        let encoded = self.pass.encode(&group.iter().map(|job| job.source.ids.as_slice()).collect::<Vec<_>>());
        for (job, encoded) in group.into_iter().zip(encoded) {
            let beam = Beam::new(self.transformer.config, job.breadth, &job.source, encoded, &mut self.pass.cache);
            self.beams.push((job, beam));
        }
    }

    fn step(&mut self) {
        let Self { pass, beams, tokenizer, .. } = self;
        pass.decode(&beams.iter().flat_map(|(_, beam)| beam.rows()).collect::<Vec<Row>>());
        let most_choices = beams.iter().map(|(job, _)| job.breadth.choices()).max().unwrap_or_default();
        let choices = pass.choices(&|token| tokenizer.is_writable(token), most_choices);
        let mut rows = 0..0;
        for (_, beam) in beams {
            rows = rows.end..rows.end + beam.rows().len();
            beam.advance(&choices[rows.clone()], &pass.alignments[rows.clone()], &mut pass.cache);
        }
    }

    fn answer(&mut self) {
        for (job, beam) in self.beams.extract_if(.., |(job, beam)| beam.rows().len() == 0 || job.is_abandoned()) {
            // It fails only if the caller has stopped waiting.
            let _ = job.answer.send((job.index, job.source, beam.finish(&mut self.pass.cache)));
        }
    }
}
