//! The manual as web pages.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Redirect, Response};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use tolka_service::ErrorCode;

use super::Node;
use super::failure::Failure;
use crate::manual::{PAGES, Page};

pub(super) async fn home(State(node): State<Arc<Node>>) -> Redirect {
    Redirect::temporary(&format!("{}/docs", node.public_url))
}

pub(super) async fn index() -> Response {
    let mut markdown = "# The Tolka manual\n\n".to_owned();
    markdown.extend(PAGES.iter().map(|page| format!("- [{}](docs/{})\n", page.title(), page.name)));
    markdown.push_str("- [The OpenAPI document](openapi.json)\n");
    render("Manual", &markdown, "docs")
}

pub(super) async fn page(Path(name): Path<String>) -> Result<Response, Failure> {
    let page =
        Page::named(&name).ok_or_else(|| ErrorCode::NotFound.error("There is no such page. /docs lists them."))?;
    let index = format!("{}docs", "../".repeat(page.name.split('/').count()));
    Ok(render(page.title(), page.markdown, &index))
}

/// Links are relative, so that they hold behind a proxy that adds to the path.
fn render(title: &str, markdown: &str, index: &str) -> Response {
    let mut page = "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>"
        .to_owned();
    html::push_html(&mut page, [Event::Text(title.into())].into_iter());
    let style = include_str!("docs.css");
    page.push_str(&format!(" · Tolka</title><style>{style}</style><nav><a href=\"{index}\">Tolka</a></nav><main>"));
    html::push_html(&mut page, with_anchors(Parser::new_ext(markdown, Options::ENABLE_TABLES).collect()).into_iter());
    page.push_str("</main></html>");
    ([(CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'")], Html(page)).into_response()
}

/// Gives an id to each heading, and to each table row that starts with a name in code, such as an error's.
fn with_anchors(mut events: Vec<Event<'_>>) -> Vec<Event<'_>> {
    for index in 0..events.len() {
        match &mut events[index..] {
            [Event::Start(Tag::Heading { id, .. }), rest @ ..] => {
                let inside = rest.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
                let words = inside.filter_map(|event| match event {
                    Event::Text(text) | Event::Code(text) => Some(slug(text)),
                    _ => None,
                });
                *id = Some(words.collect::<String>().into());
            }
            [Event::Start(Tag::TableRow), Event::Start(Tag::TableCell), first, ..] => {
                if let Event::Code(name) = first
                    && slug(name) == **name
                {
                    *first = Event::InlineHtml(format!("<code id=\"{name}\">{name}</code>").into());
                }
            }
            _ => {}
        }
    }
    events
}

/// As GitHub makes them, so that one link works in both places.
fn slug(text: &str) -> String {
    let kept = text.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}
