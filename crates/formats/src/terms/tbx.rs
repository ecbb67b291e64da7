//! TBX termbases, in the 2008 spelling (`termEntry`, `langSet`) and the 2019 one (`conceptEntry`, `langSec`).

use tolka_text::Language;
use tolka_text::glossary::Term;

use super::{Imported, distance};
use crate::encoding::decode;
use crate::xml::{Document, Node, escape_text};
use crate::{File, Limits, Result};

const DISCOURAGED: [&str; 4] = ["deprecated", "superseded", "notrecommended", "forbidden"];

pub(super) fn read(file: File, [from, to]: [&Language; 2], limits: &Limits) -> Result<Imported> {
    let decoded = decode(file.bytes, true).map_err(|error| error.within(file.name))?;
    let document = Document::parse(&decoded.text, limits).map_err(|error| error.within(file.name))?;
    let mut imported = Imported { terms: Vec::new(), incomplete: 0 };
    for entry in document.root().descendants().filter(|node| ["termEntry", "conceptEntry"].contains(&node.local())) {
        let source_section = section(entry, from, None);
        let allowed = |term: &Node| !DISCOURAGED.iter().any(|status| has_status(*term, status));
        let target = terms(section(entry, to, source_section))
            .filter(allowed)
            .min_by_key(|term| !has_status(*term, "preferred"));
        let before = imported.terms.len();
        if let Some(target) = target {
            imported
                .terms
                .extend(terms(source_section).map(|source| Term { source: words(source), target: words(target) }));
        }
        imported.incomplete += usize::from(imported.terms.len() == before);
    }
    Ok(imported)
}

fn section<'a>(entry: Node<'a>, language: &Language, taken: Option<Node<'a>>) -> Option<Node<'a>> {
    let sections =
        entry.elements().filter(|node| ["langSet", "langSec"].contains(&node.local()) && Some(*node) != taken);
    let ranked = sections.filter_map(|node| Some((distance(&node.attribute("lang")?, language)?, node)));
    ranked.min_by_key(|(distance, _)| *distance).map(|(_, node)| node)
}

fn terms(section: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    section
        .into_iter()
        .flat_map(Node::descendants)
        .filter(|node| node.local() == "term" && !node.text().trim().is_empty())
}

/// The notes that follow a term say whether it is to be used.
fn has_status(term: Node, status: &str) -> bool {
    let notes = std::iter::successors(term.next_sibling(), |node| node.next_sibling())
        .take_while(|node| node.local() != "term");
    let mut statuses =
        notes.filter(|node| ["termNote", "administrativeStatus", "normativeAuthorization"].contains(&node.local()));
    statuses.any(|note| note.text().trim().to_lowercase().starts_with(status))
}

fn words(term: Node) -> String {
    term.text().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn to_tbx(terms: &[Term], from: &Language, to: &Language) -> String {
    let mut out = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<martif type=\"TBX\" xml:lang=\"{from}\">\n\
         <martifHeader><fileDesc><sourceDesc><p>Exported from Tolka</p></sourceDesc></fileDesc></martifHeader>\n\
         <text><body>\n"
    );
    for term in terms {
        out.push_str("<termEntry>");
        for (language, text) in [(from, &term.source), (to, &term.target)] {
            out.extend(["<langSet xml:lang=\"", language.tag(), "\"><tig><term>"]);
            escape_text(text, &mut out);
            out.push_str("</term></tig></langSet>");
        }
        out.push_str("</termEntry>\n");
    }
    out + "</body></text>\n</martif>\n"
}
