//! The web app.

use std::sync::Arc;

use axum::Router;

use crate::http::Node;

pub(crate) fn router() -> Router<Arc<Node>> {
    Router::new()
}
