//! Sends the segments of any file to a translator's tool as XLIFF, and reads the translations that come back.

use std::borrow::Cow;

use tolka_text::{Content, Language, Piece, Segment};

use crate::xml::{Document, Kind, Node, escape_attribute, escape_text, is_forbidden};
use crate::xml_resources::expect_root;
use crate::{Error, Extraction, File, Limits, Result, Translation, Translations, encoding, find_format};

/// Leads the id of a code that stands for a character which XML cannot hold, as in `U001B-1`.
const CHARACTER_ID: char = 'U';

/// XLIFF 1.2, which more tools read than any other version. A unit's id is its segment's.
pub fn to_xliff(extraction: &Extraction, file_name: &str, target: &Language) -> String {
    // The file goes to someone else, who has no use for the sender's folders.
    let file_name = file_name.rsplit(['/', '\\']).next().unwrap_or(file_name);
    let mut xliff = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <xliff version=\"1.2\" xmlns=\"urn:oasis:names:tc:xliff:document:1.2\">\n  \
         <file original=\"{}\" source-language=\"{}\" target-language=\"{target}\" datatype=\"x-{}\">\n    \
         <body>\n",
        attribute(file_name),
        extraction.source_language,
        extraction.format.name,
    );
    extraction.segments.iter().for_each(|segment| write_unit(segment, &mut xliff));
    xliff + "    </body>\n  </file>\n</xliff>\n"
}

/// Tools would also read a carriage return as a line end.
fn is_unwritable(character: char) -> bool {
    character == '\r' || is_forbidden(character)
}

fn attribute(text: &str) -> String {
    escape_attribute(&text.replace(is_unwritable, " "))
}

fn write_unit(segment: &Segment, out: &mut String) {
    let context = &segment.context;
    out.extend(["      <trans-unit id=\"", &segment.id, "\" resname=\"", &attribute(&segment.location), "\""]);
    out.extend(context.max_length.map(|limit| format!(" maxwidth=\"{limit}\" size-unit=\"char\"")));
    out.push_str(" xml:space=\"preserve\">\n        <source>");
    write_source(segment, out);
    out.push_str("</source>\n");
    let plural = segment.plural.as_ref().map(|form| format!("\"{}\", as for {}", form.category, form.example));
    let notes = [
        ("developer", "", &context.note),
        ("context", "Context: ", &context.disambiguation),
        ("speaker", "Speaker: ", &context.speaker),
        ("plural", "Plural form ", &plural),
    ];
    for (from, lead, note) in notes {
        let Some(note) = note else { continue };
        out.extend(["        <note from=\"", from, "\">", lead]);
        escape_text(&note.replace(is_unwritable, " "), out);
        out.push_str("</note>\n");
    }
    out.push_str("      </trans-unit>\n");
}

fn write_source(segment: &Segment, out: &mut String) {
    let label = |number| attribute(segment.code(number).map_or("", |code| &code.label));
    let mut characters = 0;
    for piece in segment.source.pieces() {
        match *piece {
            Piece::Open(number) => out.push_str(&format!("<g id=\"{number}\" equiv-text=\"{}\">", label(number))),
            Piece::Close(_) => out.push_str("</g>"),
            Piece::Code(number) => out.push_str(&format!("<x id=\"{number}\" equiv-text=\"{}\"/>", label(number))),
            Piece::Text(ref text) => {
                for run in text.split_inclusive(is_unwritable) {
                    let writable = run.trim_end_matches(is_unwritable);
                    escape_text(writable, out);
                    if let Some(point) = run[writable.len()..].chars().next().map(u32::from) {
                        characters += 1;
                        let id = format!("{CHARACTER_ID}{point:04X}-{characters}");
                        out.push_str(&format!("<x id=\"{id}\" equiv-text=\"U+{point:04X}\"/>"));
                    }
                }
            }
        }
    }
}

/// Reads XLIFF 1.2 or 2.x. A unit that is not translated, or only in part, is left out; one that is marked
/// for review comes flagged.
pub fn from_xliff(file: File, target: &Language, limits: &Limits) -> Result<Translations> {
    find_format("translations.xliff")?.check_size(file.name, file.bytes.len() as u64, limits)?;
    read_document(file, target, limits).map_err(|error| error.within(file.name))
}

fn read_document(file: File, target: &Language, limits: &Limits) -> Result<Translations> {
    let text = encoding::decode(file.bytes, true)?.text;
    let document = Document::parse(&text, limits)?;
    let root = expect_root(&document, "xliff", &text)?;
    let files = root.children_named("file").map(|file| file.attribute("target-language"));
    for tag in files.chain([root.attribute("trgLang")]).flatten().filter(|tag| !tag.is_empty()) {
        // Tools add a region of their own accord.
        let serves =
            |named: Language| named.matches(target) || (named.base() == target.tag() && is_script_of(&named, target));
        if !Language::from_tag(&tag).is_some_and(serves) {
            return Err(Error::InvalidArgument(format!(
                "{} holds translations into {tag}, not {target}. Merge it with that target language, or give \
                 the XLIFF file for {target}.",
                file.name
            )));
        }
    }
    let mut translations = Translations::default();
    for unit in root.descendants().filter(|node| matches!(node.local(), "trans-unit" | "unit")) {
        let Some((id, translation)) = unit.attribute("id").zip(read_unit(unit)) else { continue };
        if translations.insert(id.to_string(), translation).is_some() {
            return Err(Error::invalid_at(&text, unit.span().start, format_args!("the unit {id} is there twice")));
        }
    }
    Ok(translations)
}

fn is_script_of(language: &Language, other: &Language) -> bool {
    language.likely_script() == other.likely_script()
}

fn read_unit(unit: Node) -> Option<Translation> {
    let mut pieces: Vec<_> = match unit.local() {
        "unit" => unit.elements().filter(|node| matches!(node.local(), "segment" | "ignorable")).zip(1..).collect(),
        _ => vec![(unit, 1)],
    };
    // A translator may put the sentences of a unit in another order.
    pieces.sort_by_cached_key(|(piece, position)| {
        piece.child("target").and_then(|target| target.attribute("order")?.parse().ok()).unwrap_or(*position)
    });
    let mut translation = Translation { content: Content::default(), flagged: false };
    for (piece, _) in pieces {
        let (source, target) = (piece.child("source"), piece.child("target"));
        if piece.local() == "ignorable" {
            read_inline(target.or(source)?, &mut translation.content);
            continue;
        }
        let target = target?;
        let state = target.attribute("state").or_else(|| piece.attribute("state")).unwrap_or_default();
        // Tools fill a new target with a copy of its source, and people translate without changing the state.
        let is_copy = matches!(&*state, "new" | "needs-translation" | "initial")
            && source.is_some_and(|source| source.text() == target.text());
        let is_segment = |node: &Node| node.attribute("mtype").is_some_and(|kind| kind == "seg");
        if is_copy || target.is_blank() || target.descendants().filter(is_segment).any(Node::is_blank) {
            return None;
        }
        let substate = piece.attribute("subState").unwrap_or_default();
        translation.flagged |= state.starts_with("needs-review") || substate.contains("needs-review");
        read_inline(target, &mut translation.content);
    }
    (!translation.content.pieces().is_empty()).then_some(translation)
}

fn read_inline(parent: Node, content: &mut Content) {
    for node in parent.children() {
        let id = ["startRef", "rid", "id"].iter().find_map(|name| node.attribute(name)).unwrap_or_default();
        // No code has the number 0, so the checks report an id that was never sent.
        let number = id.parse().unwrap_or(0);
        match node.local() {
            _ if matches!(node.kind(), Kind::Text | Kind::CData) => content.push_text(&node.text()),
            "g" | "pc" => {
                content.push(Piece::Open(number));
                read_inline(node, content);
                content.push(Piece::Close(number));
            }
            "bpt" | "bx" | "sc" => content.push(Piece::Open(number)),
            "ept" | "ex" | "ec" => content.push(Piece::Close(number)),
            "x" | "ph" | "it" | "cp" => content.push(read_character(node, &id).unwrap_or(Piece::Code(number))),
            _ => read_inline(node, content),
        }
    }
}

fn read_character(node: Node, id: &str) -> Option<Piece> {
    let in_id = || Some(Cow::Borrowed(id.strip_prefix(CHARACTER_ID)?.split_once('-')?.0));
    let point = u32::from_str_radix(&node.attribute("hex").or_else(in_id)?, 16).ok()?;
    Some(Piece::Text(char::from_u32(point)?.into()))
}
