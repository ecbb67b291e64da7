//! The server's end of a script's process, which is killed when this is dropped.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{Semaphore, SemaphorePermit};
use tolka_service::{Error, ErrorCode, Result};

use super::sandbox::{Message, SCRIPT_COMMAND};
use crate::MAX_REQUEST_BYTES;

const COMPUTING_TIME: Duration = Duration::from_secs(5);
const LONGEST_WAIT_FOR_A_PLACE: Duration = Duration::from_secs(10);

/// Bounds the memory that all scripts together can take.
static PLACES: Semaphore = Semaphore::const_new(8);

pub(super) struct Process {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    time_left: Duration,
    _child: Child,
    _place: SemaphorePermit<'static>,
}

impl Process {
    pub async fn start() -> Result<Self> {
        let place =
            tokio::time::timeout(LONGEST_WAIT_FOR_A_PLACE, PLACES.acquire()).await.ok().and_then(|place| place.ok());
        let place =
            place.ok_or_else(|| ErrorCode::RateLimited.error("Too many scripts are running. Try again shortly."))?;
        let spawn = || {
            let mut command = Command::new(std::env::current_exe()?);
            command.arg(SCRIPT_COMMAND).env_clear().kill_on_drop(true);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
        };
        let mut child = spawn().map_err(|error| {
            ErrorCode::Internal
                .error(format!("A script cannot be started ({error}). If Tolka was upgraded, restart it."))
        })?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or_else(Error::panicked)?;
        Ok(Self { input, output: BufReader::new(output), time_left: COMPUTING_TIME, _child: child, _place: place })
    }

    /// Lets the script run until it next has something to say.
    pub async fn resume(&mut self, with: &impl Serialize) -> Result<Message> {
        let (request, mut line, started) = (serde_json::to_string(with)? + "\n", Vec::new(), Instant::now());
        let exchange = async {
            self.input.write_all(request.as_bytes()).await?;
            (&mut self.output).take(MAX_REQUEST_BYTES as u64).read_until(b'\n', &mut line).await
        };
        let read = tokio::time::timeout(self.time_left, exchange).await.map_err(|_| {
            let seconds = COMPUTING_TIME.as_secs();
            ErrorCode::TooLarge.error(format!(
                "The script was stopped at its time limit, after {seconds} s of computing. Look for an endless loop."
            ))
        })?;
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        match read {
            Ok(MAX_REQUEST_BYTES) => {
                Err(ErrorCode::TooLarge.error("The script passed on more than 8 MiB at once. Pass or return less."))
            }
            Ok(1..) => serde_json::from_slice(&line).map_err(|error| {
                let next = "Give an operation one object, and use only what JSON can hold.";
                ErrorCode::InvalidArgument
                    .error(format!("The script passed on a value that cannot be used ({error}). {next}"))
            }),
            _ => Err(ErrorCode::Internal.error("The script's process ended without an answer. Try a simpler script.")),
        }
    }
}
