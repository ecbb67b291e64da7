//! The sentences that wait for a model, from all its callers, and the count of the threads that take them.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;
use std::vec;

use crate::beam::{Breadth, Ending};
use crate::tokenizer::Source;

/// About this many tokens are encoded at a time.
const GROUP_TOKENS: usize = 96;
/// An idle thread stays this long, since a retry or the next chunk often follows and its cache is costly to map.
const LINGER: Duration = Duration::from_secs(1);

pub struct Job {
    /// Its place in the caller's list.
    pub index: usize,
    pub source: Source,
    pub breadth: Breadth,
    pub answer: Sender<(usize, Source, Vec<Ending>)>,
    /// Gone once the caller has stopped waiting.
    pub caller: Weak<()>,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    arrival: Condvar,
}

#[derive(Default)]
struct State {
    /// Callers take turns, so that a short request does not wait for a long one.
    requests: VecDeque<vec::IntoIter<Job>>,
    threads: usize,
    idle_threads: usize,
}

impl Job {
    pub fn is_abandoned(&self) -> bool {
        self.caller.strong_count() == 0
    }
}

impl Queue {
    /// Gives the number of threads that the caller must start.
    pub fn add(&self, mut jobs: Vec<Job>, most_threads: usize) -> usize {
        // With the longest first, the threads end together and their last batches empty quickly.
        jobs.sort_by_key(|job| Reverse(job.source.ids.len()));
        let groups = jobs.iter().map(|job| job.source.ids.len()).sum::<usize>().div_ceil(GROUP_TOKENS);
        let mut state = self.lock();
        state.requests.push_back(jobs.into_iter());
        let more_threads = groups.saturating_sub(state.idle_threads).min(most_threads.saturating_sub(state.threads));
        state.threads += more_threads;
        self.arrival.notify_all();
        more_threads
    }

    /// The next sentences to encode together, if any wait.
    pub fn take(&self) -> Vec<Job> {
        let (requests, mut group, mut tokens) = (&mut self.lock().requests, Vec::new(), 0);
        while tokens < GROUP_TOKENS
            && let Some(mut request) = requests.pop_front()
        {
            if let Some(job) = request.next().filter(|job| !job.is_abandoned()) {
                tokens += job.source.ids.len();
                group.push(job);
                requests.push_back(request);
            }
        }
        group
    }

    /// Waits for a request. `false` if none came, and the thread is no longer counted.
    pub fn wait(&self) -> bool {
        let mut state = self.lock();
        state.idle_threads += 1;
        let waited = self.arrival.wait_timeout_while(state, LINGER, |state| state.requests.is_empty());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        state.idle_threads -= 1;
        state.threads -= usize::from(state.requests.is_empty());
        !state.requests.is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::mpsc::channel;

    use super::*;

    fn jobs(indexes: std::ops::Range<usize>, caller: &Arc<()>) -> Vec<Job> {
        let job = |index| Job {
            index,
            source: Source { ids: vec![0; GROUP_TOKENS / 4], ranges: Vec::new(), align: false },
            breadth: Breadth::new(1, 1),
            answer: channel().0,
            caller: Arc::downgrade(caller),
        };
        indexes.map(job).collect()
    }

    #[test]
    fn callers_share_the_threads_and_take_turns_in_a_group() {
        let (queue, waiting) = (Queue::default(), Arc::new(()));
        assert_eq!(queue.add(jobs(0..100, &waiting), 2), 2);
        assert_eq!(queue.add(jobs(100..101, &waiting), 2), 0);
        assert_eq!(queue.add(jobs(200..300, &Arc::new(())), 2), 0);
        assert!(queue.take().iter().map(|job| job.index).eq([0, 100, 1, 2]));
    }
}
