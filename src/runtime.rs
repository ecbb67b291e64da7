//! The async runtime and the signals that stop it, for the commands that need them.

use tokio_util::sync::CancellationToken;
use tolka_service::{ErrorCode, Result};

use crate::console::Exit;

/// As much as the main thread has, so that a deeply nested file behaves the same in every command.
const STACK_BYTES: usize = 8 << 20;

/// One executor thread is enough, since all heavy work goes to the blocking pool.
pub fn run(command: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread().thread_stack_size(STACK_BYTES).enable_all().build();
    let runtime = runtime.map_err(|error| ErrorCode::Internal.error(format!("Tolka cannot start: {error}.")))?;
    let outcome = runtime.block_on(command);
    // A thread may be waiting for standard input, or finishing work that was cancelled.
    runtime.shutdown_background();
    outcome
}

/// Cancelled by the first Ctrl-C. The second ends the process at once.
pub fn on_interrupt() -> CancellationToken {
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() {
            if signalled.is_cancelled() {
                std::process::exit(Exit::Interrupted as i32);
            }
            signalled.cancel();
        }
    });
    stop
}
