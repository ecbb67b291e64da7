//! Sheds load before it can use up the memory: only so many requests, and so many bytes of theirs, at a time.

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{HeaderValue, RETRY_AFTER};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tolka_service::ErrorCode;

use super::failure::Failure;
use crate::MAX_REQUEST_BYTES;

const SMALL_REQUESTS: usize = 1024;
const LARGEST_SMALL_BODY: u64 = 64 << 10;
/// For the larger ones together. One that is streamed counts as much as it may buffer.
const BODY_BYTES: usize = 128 << 20;
const TIME_TO_DISCARD: std::time::Duration = std::time::Duration::from_secs(10);

pub(super) struct Admission {
    small_requests: Semaphore,
    body_bytes: Semaphore,
}

impl Admission {
    pub fn new() -> Self {
        Self { small_requests: Semaphore::new(SMALL_REQUESTS), body_bytes: Semaphore::new(BODY_BYTES) }
    }

    pub fn admit(&self, request: &Request) -> Option<SemaphorePermit<'_>> {
        match request.body().size_hint().upper().unwrap_or(u64::MAX).min(MAX_REQUEST_BYTES as u64) {
            ..=LARGEST_SMALL_BODY => self.small_requests.try_acquire().ok(),
            bytes => self.body_bytes.try_acquire_many(bytes as u32).ok(),
        }
    }
}

/// The body is read and dropped, since a client that is cut off while it sends never sees the answer.
pub(super) async fn turn_away(body: Body) -> Response {
    let _ = tokio::time::timeout(TIME_TO_DISCARD, body.into_data_stream().all(async |piece| piece.is_ok())).await;
    let error =
        ErrorCode::RateLimited.error("The server is busy, and did nothing with this request. Try again shortly.");
    let mut response = Failure::new(StatusCode::SERVICE_UNAVAILABLE, error).into_response();
    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
    response
}
