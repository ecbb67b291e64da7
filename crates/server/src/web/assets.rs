//! The style sheet, the script and the icon, which are compiled in.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;

use crate::http::Node;

const STYLES: &str =
    concat!(include_str!("assets/base.css"), include_str!("assets/controls.css"), include_str!("assets/pages.css"));

const ASSETS: [(&str, &str, &str); 3] = [
    ("/assets/app.css", "text/css; charset=utf-8", STYLES),
    ("/assets/app.js", "text/javascript; charset=utf-8", include_str!("assets/app.js")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
];

pub(super) fn router() -> Router<Arc<Node>> {
    ASSETS.into_iter().fold(Router::new(), |router, (path, media_type, content)| {
        let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "public, max-age=86400")];
        router.route(path, get(async move || (headers, content)))
    })
}

/// Goes into their addresses, so that a browser drops its copies after an upgrade.
pub(super) fn version() -> u64 {
    static VERSION: LazyLock<u64> = LazyLock::new(|| {
        let mut hasher = DefaultHasher::new();
        ASSETS.hash(&mut hasher);
        hasher.finish()
    });
    *VERSION
}
