//! Files on their way in and out, streamed. An upload's secret or a link's signature stands in for a key.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use tolka_service::{Download, ErrorCode};

use super::failure::Failure;
use super::visitor::bearer;
use super::{Node, json_response};

pub(super) async fn upload(
    State(node): State<Arc<Node>>,
    Path(upload_id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    let (secret, length) = (bearer(&headers).unwrap_or_default(), body.size_hint().exact());
    let stored = node.service.receive_upload(&upload_id, secret, length, body.into_data_stream()).await?;
    Ok(json_response(&json!({ "data": stored })))
}

pub(super) async fn download(State(node): State<Arc<Node>>, Path(token): Path<String>) -> Result<Response, Failure> {
    node.service.open_download(&token).await.map(attachment).map_err(|error| match error.code {
        // 401 would ask for a key, which is of no use here.
        ErrorCode::Unauthorized => Failure::new(StatusCode::FORBIDDEN, error),
        _ => error.into(),
    })
}

pub(crate) fn attachment(download: Download) -> Response {
    let file = named_file(&download.file_name, "application/octet-stream", Body::from_stream(download.body));
    ([(CONTENT_LENGTH, download.size_bytes.to_string())], file).into_response()
}

/// Never shown by a browser, so that a translated web page cannot run as a page of this server.
pub(crate) fn named_file(name: &str, media_type: &str, body: Body) -> Response {
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition(name))], body).into_response()
}

/// The name in full, and in plain ASCII for clients that know no better.
fn disposition(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !" .-_()".contains(letter), "_");
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC))
}
