//! PDF: the one format that keeps a file's layout rather than its bytes. The work is done in `tolka-pdf`.

use std::path::PathBuf;

use serde::Deserialize;
use tolka_pdf::{Content, Document, Findings, Fonts, KeptKind, Paragraph, Span, Translation, Written};
use tolka_text::CodeKind;
use tolka_text::message::{Part, Role};

use crate::inline::Inline;
use crate::pass::Pass;
use crate::registry::Walk;
use crate::unit::Unit;
use crate::{Error, Format, Report, Result};

pub(crate) const FORMATS: &[Format] =
    &[Format { name: "pdf", title: "PDF", extensions: &["pdf"], walk: Walk::Binary(walk) }];

const MOST_NAMED_CHARACTERS: usize = 10;

/// Where fonts for scripts other than Latin, Greek and Cyrillic are looked for.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FontFolders {
    pub folders: Vec<PathBuf>,
    /// Whether the machine's and the user's own font folders follow.
    pub system: bool,
}

impl Default for FontFolders {
    fn default() -> Self {
        Self { folders: Vec::new(), system: true }
    }
}

impl From<tolka_pdf::Error> for Error {
    fn from(error: tolka_pdf::Error) -> Self {
        use tolka_pdf::Error::{Damaged, MissingFont, Password, TooLarge, UnusableFont};
        match error {
            Password | Damaged(_) => Self::invalid(error),
            TooLarge => Self::TooLarge(error.to_string()),
            MissingFont { .. } | UnusableFont(_) => Self::UnsupportedFormat(error.to_string()),
        }
    }
}

#[derive(Clone, Copy)]
enum Mark {
    Style(usize),
    End,
    Kept(usize),
}

fn walk(bytes: &[u8], pass: &mut Pass) -> Result<Option<Vec<u8>>> {
    let (select, FontFolders { folders, system }) = (&pass.options().select, &pass.options().fonts);
    let options = tolka_pdf::Options {
        unpacked_bytes: usize::try_from(pass.limits().unpacked_bytes.saturating_sub(pass.unpacked.0))
            .unwrap_or(usize::MAX),
        joins_pages: [&select.pages, &select.exclude_pages, &select.slides, &select.exclude_slides]
            .iter()
            .all(|list| list.is_empty()),
    };
    let document = Document::read(bytes, &options)?;
    // This comes first, so that nothing is paid for that could not be set.
    let folders = folders.iter().cloned().chain(system.then(Fonts::system_folders).into_iter().flatten());
    let mut fonts = Fonts::new(pass.target(), folders.collect())?;
    let findings = document.findings();
    pass.selector.outline.slides = pass.selector.outline.slides.max(findings.pages);
    report_findings(&findings, &mut pass.report);

    let mut translation = Translation::default();
    let mut first = 0;
    for on_page in document.paragraphs().chunk_by(|one, next| one.page == next.page) {
        for (index, paragraph) in on_page.iter().enumerate() {
            let (location, inline) = (format!("page {}, paragraph {}", paragraph.page, index + 1), inline(paragraph));
            let translated = pass.inline(&Unit { slide: Some(paragraph.page), ..Unit::prose(&location) }, &inline)?;
            // A name that stays as it is also keeps its font.
            let spans =
                translated.map(|translated| spans(translated.value, &inline)).filter(|spans| *spans != paragraph.spans);
            translation.paragraphs.extend(spans.map(|spans| (first + index, spans)));
        }
        first += on_page.len();
    }
    for (index, bookmark) in document.bookmarks().iter().enumerate() {
        let translated = pass.text(&Unit::prose(&format!("bookmark {}", index + 1)), &bookmark.title)?;
        translation.bookmarks.extend(translated.map(|title| (index, title.value)));
    }
    if translation.paragraphs.is_empty() && translation.bookmarks.is_empty() {
        return Ok(None);
    }
    let written = document.write(&translation, &mut fonts)?;
    report_setting(&written, &mut pass.report);
    Ok(Some(written.bytes))
}

fn inline(paragraph: &Paragraph) -> Inline<Mark> {
    let mut inline = Inline::default();
    for run in paragraph.spans.chunk_by(|one, next| one.style == next.style) {
        let style = run[0].style;
        if style != 0 {
            inline.push_mark(Role::Open, paragraph.style_name(style), Mark::Style(style));
        }
        for span in run {
            match span.content {
                Content::Text(ref text) => inline.push_text(text),
                Content::Kept(index) => {
                    let (kind, label) = match paragraph.kept(index) {
                        (KeptKind::Code, text) => (CodeKind::Word, format!("code {text}")),
                        (KeptKind::Formula, text) => (CodeKind::Word, format!("formula {text}")),
                        (KeptKind::Symbol, _) => (CodeKind::Word, "symbol".to_owned()),
                        (KeptKind::Script, text) => (CodeKind::Anchor, format!("mark {text}")),
                    };
                    inline.push_mark(Role::Alone(kind), label, Mark::Kept(index));
                }
            }
        }
        if style != 0 {
            inline.push_mark(Role::Close, "", Mark::End);
        }
    }
    inline
}

fn spans(parts: Vec<Part>, inline: &Inline<Mark>) -> Vec<Span> {
    let (mut spans, mut open) = (Vec::<Span>::new(), Vec::new());
    for part in parts {
        let style = open.last().copied().unwrap_or(0);
        match (part, spans.last_mut()) {
            (Part::Text(text) | Part::Kept(text), Some(Span { style: last, content: Content::Text(so_far) }))
                if *last == style =>
            {
                so_far.push_str(&text);
            }
            (Part::Text(text) | Part::Kept(text), _) => spans.push(Span { style, content: Content::Text(text) }),
            (Part::Mark(mark), _) => match *inline.payload(mark) {
                Mark::Style(style) => open.push(style),
                Mark::End => open.truncate(open.len().saturating_sub(1)),
                Mark::Kept(index) => spans.push(Span { style, content: Content::Kept(index) }),
            },
        }
    }
    spans
}

fn report_findings(findings: &Findings, report: &mut Report) {
    let counts = [
        ("scanned pages, which need text recognition and export as a document first", findings.scanned.len()),
        ("unreadable pages", findings.unreadable.len()),
        ("pages with hidden, mirrored or vertical text", findings.illegible.len()),
        ("pictures", findings.pictures),
        ("code blocks", findings.code_blocks),
        ("formulas", findings.formulas),
        ("comments", findings.comments),
        ("form fields", findings.form_fields),
        ("titles in the document's properties", findings.has_title.into()),
    ];
    counts.into_iter().for_each(|(what, count)| (0..count).for_each(|_| report.skip(what)));
    if let Some(pages) = pages(&findings.scanned) {
        report.warn(format!("The text on {pages} is scanned or drawn as a picture, and stays as it is."));
    }
    if let Some(pages) = pages(&findings.unreadable) {
        report.warn(format!(
            "Text on {pages} cannot be read, and stays as it is. Export the PDF again, or translate the document it was made from."
        ));
    }
    if findings.is_signed {
        report.warn("The PDF is signed. The signature will not be valid in the translation.");
    }
}

fn report_setting(written: &Written, report: &mut Report) {
    if let Some(pages) = pages(&written.overflowing) {
        report.warn(format!("Text on {pages} does not fit its box even at 60% of its size. Shorten its translation."));
    }
    if let Some(pages) = pages(&written.missing.1) {
        let characters: Vec<_> = written.missing.0.iter().take(MOST_NAMED_CHARACTERS).map(char::to_string).collect();
        report.warn(format!(
            "No font has {} on {pages}. Install fonts-noto-core and fonts-noto-cjk, or change the translation.",
            characters.join(" ")
        ));
    }
}

/// "page 2", or "pages 1-3, 7".
fn pages(numbers: &[usize]) -> Option<String> {
    let range =
        |run: &[usize]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    let ranges: Vec<_> = numbers.chunk_by(|one, next| one + 1 == *next).map(range).collect();
    (!numbers.is_empty()).then(|| format!("page{} {}", if numbers.len() > 1 { "s" } else { "" }, ranges.join(", ")))
}
