//! Documents written in a markup language.
//!
//! Each reader feeds text, tags and codes to a `Flow`, which gathers them into runs. A run is one paragraph.

mod epub;
mod flow;
mod front_matter;
mod html;
mod markdown;
mod run;
mod template;
mod write;

use crate::Format;
use crate::registry::Walk;

pub(crate) const FORMATS: &[Format] = &[
    Format { name: "md", title: "Markdown", extensions: &["md", "markdown"], walk: Walk::Text(markdown::walk) },
    Format { name: "mdx", title: "MDX", extensions: &["mdx"], walk: Walk::Text(markdown::walk_mdx) },
    Format { name: "html", title: "HTML", extensions: &["html", "htm", "xhtml"], walk: Walk::DeclaredText(html::walk) },
    Format { name: "epub", title: "EPUB book", extensions: &["epub"], walk: Walk::Package(epub::walk) },
];
