//! The manual as web pages, which anyone may read.

use axum::response::Response;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use tolka_service::ErrorCode;
use url::Url;

use crate::manual::{PAGES, Page};
use crate::web::arrival::Arrival;
use crate::web::layout::{Layout, MenuGroup, MenuItem};

pub async fn index(arrival: Arrival) -> Response {
    let mut markdown = "# The Tolka manual\n\n".to_owned();
    markdown.extend(PAGES.iter().map(|page| format!("- [{}](docs/{})\n", page.title(), page.name)));
    markdown.push_str("- [The OpenAPI document](openapi.json)\n");
    render(&arrival, "Manual", &markdown)
}

pub async fn show(arrival: Arrival) -> Response {
    match Page::named(arrival.route.text("page")) {
        Some(page) => render(&arrival, page.title(), page.markdown),
        None => layout(&arrival).refuse(&ErrorCode::NotFound.error("The manual has no such page.")),
    }
}

fn layout(arrival: &Arrival) -> Layout<'_> {
    let current = Page::named(arrival.route.text("page")).map(|page| page.name);
    let group = |heading, is_format| {
        let pages = PAGES.iter().filter(|page| page.name.starts_with("formats/") == is_format);
        let items = pages.map(|page| MenuItem {
            title: page.title(),
            path: format!("docs/{}", page.name),
            is_current: current == Some(page.name),
        });
        MenuGroup { heading, items: items.collect() }
    };
    let app = MenuItem { title: "Open the app", path: String::new(), is_current: false };
    let menu = vec![MenuGroup { heading: "", items: vec![app] }, group("Manual", false), group("Formats", true)];
    Layout::with_menu(arrival, menu)
}

fn render(arrival: &Arrival, title: &str, markdown: &str) -> Response {
    let here = Url::parse(&format!("{}{}", arrival.node.public_url, arrival.path)).ok();
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).map(|mut event| {
        match &mut event {
            // A link is written from its page, and a browser would read it from the base of the app.
            Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains(':') => {
                if let Some(target) = here.as_ref().and_then(|here| here.join(dest_url).ok()) {
                    *dest_url = target[url::Position::BeforePath..].to_owned().into();
                }
            }
            // An aligned column would get a `style` attribute, which the content security policy forbids.
            Event::Start(Tag::Table(alignments)) => alignments.fill(pulldown_cmark::Alignment::None),
            _ => {}
        }
        event
    });
    let mut body = "<article class=\"prose\">".to_owned();
    html::push_html(&mut body, with_anchors(events.collect()).into_iter());
    body.push_str("</article>");
    layout(arrival).render_html(title, &body, None)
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
