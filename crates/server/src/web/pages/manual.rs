//! The manual as web pages, which anyone may read.

use axum::response::Response;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use tolka_service::ErrorCode;
use url::Url;

use crate::manual::{PAGES, Page};
use crate::web::arrival::Arrival;
use crate::web::layout::{Layout, MenuGroup, MenuItem};

/// Each folder of the manual, with its heading.
const SECTIONS: [(&str, &str); 3] = [("", "Guides"), ("formats", "Formats"), ("reference", "Reference")];

fn pages_in(folder: &str) -> Vec<&'static Page> {
    let mut pages: Vec<_> = PAGES.iter().filter(|page| page.folder() == folder).collect();
    pages.sort_by_key(|page| page.title().to_lowercase());
    pages
}

pub async fn index(arrival: Arrival) -> Response {
    let mut markdown = "# The Tolka manual\n".to_owned();
    for (folder, heading) in SECTIONS {
        markdown.push_str(&format!("\n## {heading}\n\n"));
        markdown.extend(pages_in(folder).iter().map(|page| format!("- [{}]({})\n", page.title(), page.name)));
    }
    markdown.push_str("- [The OpenAPI document](../openapi.json)\n");
    render(&arrival, "", "Manual", &markdown)
}

pub async fn show(arrival: Arrival) -> Response {
    match Page::named(arrival.route.text("page")) {
        Some(page) => render(&arrival, page.name, page.title(), page.markdown),
        None => layout(&arrival, "").refuse(&ErrorCode::NotFound.error("The manual has no such page.")),
    }
}

fn layout<'a>(arrival: &'a Arrival, current: &str) -> Layout<'a> {
    let item = |page: &Page| MenuItem {
        title: page.title(),
        path: format!("docs/{}", page.name),
        is_current: current == page.name,
    };
    let groups = SECTIONS
        .map(|(folder, heading)| MenuGroup { heading, items: pages_in(folder).into_iter().map(item).collect() });
    let app = MenuItem { title: "Open the app", path: String::new(), is_current: false };
    Layout::with_menu(arrival, [MenuGroup { heading: "", items: vec![app] }].into_iter().chain(groups).collect())
}

fn render(arrival: &Arrival, name: &str, title: &str, markdown: &str) -> Response {
    let here = Url::parse(&format!("{}/docs/{name}", arrival.node.public_url)).ok();
    let (mut events, mut parser) = (Vec::new(), Parser::new_ext(markdown, Options::ENABLE_TABLES));
    while let Some(mut event) = parser.next() {
        match &mut event {
            // Of the repository, only the pages are served. So a picture is left out, and a link beyond them is plain text.
            Event::Start(Tag::Image { .. }) => {
                parser.find(|inside| *inside == Event::End(TagEnd::Image));
                continue;
            }
            Event::Start(Tag::Link { dest_url, .. }) if !is_served(dest_url, name) => {
                events.extend(parser.by_ref().take_while(|inside| *inside != Event::End(TagEnd::Link)));
                continue;
            }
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
        events.push(event);
    }
    let mut body = "<article class=\"prose\">".to_owned();
    html::push_html(&mut body, with_anchors(events).into_iter());
    body.push_str("</article>");
    layout(arrival, name).render_html(title, &body, None)
}

/// The index, which has no name, links only to what is served.
fn is_served(link: &str, page: &str) -> bool {
    page.is_empty() || link.matches("../").count() <= page.matches('/').count()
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
