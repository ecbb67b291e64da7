//! Bounds how many files are in memory and being parsed at once. Small files have a lane of their own, so that they
//! never wait behind a large one.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{ErrorCode, Result};

const LARGEST_SMALL_FILE: u64 = 256 << 10;
/// For each place in a lane.
const WAITING: usize = 16;
/// Hosts give up on a call after about a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

tokio::task_local! {
    static PLACE: RefCell<Option<OwnedSemaphorePermit>>;
}

pub(crate) struct Lanes {
    small: Lane,
    large: Lane,
}

struct Lane {
    places: Arc<Semaphore>,
    queue: Semaphore,
}

impl Lane {
    fn new(places: usize) -> Self {
        Self { places: Arc::new(Semaphore::new(places)), queue: Semaphore::new(places * WAITING) }
    }
}

impl Lanes {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { small: Lane::new(4 * cores), large: Lane::new(cores.div_ceil(2)) }
    }

    /// Runs an operation. A place that it takes is held until it ends, as the file is.
    pub async fn run<T>(operation: impl Future<Output = T>) -> T {
        PLACE.scope(RefCell::new(None), operation).await
    }

    /// Waits until the running operation may work on a file of this size.
    pub async fn enter(&self, bytes: u64) -> Result<()> {
        if PLACE.try_with(|place| place.borrow().is_some()).unwrap_or(true) {
            return Ok(());
        }
        let lane = if bytes > LARGEST_SMALL_FILE { &self.large } else { &self.small };
        let busy = || ErrorCode::RateLimited.error("The server is busy with other files. Try again shortly.");
        let _waiting = lane.queue.try_acquire().map_err(|_| busy())?;
        let place = tokio::time::timeout(LONGEST_WAIT, lane.places.clone().acquire_owned()).await;
        PLACE.with(|held| place.map(|place| held.replace(place.ok())).map(drop).map_err(|_| busy()))
    }
}
