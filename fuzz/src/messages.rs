//! The target for single texts: placeholders, ICU messages, the wire form, language names and the checks.

use tolka_text::message::{Marked, Message, Rules, Syntax};
use tolka_text::{Content, Language, Piece, Segment, check, errors};

const SYNTAXES: [Syntax; 4] = [
    Syntax::PROSE,
    Syntax::MESSAGE,
    Syntax { always_printf: true, accelerator: Some('&'), ..Syntax::PRINTF },
    Syntax { java_message_format: true, accelerator: Some('_'), ..Syntax::PRINTF },
];

pub fn run(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    let (language, answer) = (language_for(input), Content::from_wire(text));
    assert_eq!(Content::from_wire(&answer.to_wire()), answer);
    Language::parse(text).ok();
    let rules = Rules::new(&language);
    for syntax in SYNTAXES {
        let Ok(mut message) = Message::parse(Marked { text, marks: &[] }, syntax, None, &rules) else { return false };
        let mut targets = Vec::new();
        for segment in message.segments_mut() {
            check(segment, &answer, &Language::english(), &language);
            let candidates = [answer.clone(), translate(segment)];
            targets.push(candidates.into_iter().find(|target| errors(segment, target).is_empty()));
        }
        message.render(&Vec::from_iter(targets.iter().map(Option::as_ref)));
    }
    true
}

/// Languages with two, four and six plural forms. Choosing by length leaves a saved input a plain file.
pub fn language_for(input: &[u8]) -> Language {
    Language::parse(["de", "ru", "ar"][input.len() % 3]).unwrap()
}

/// The source, with characters that most formats must escape between its words.
pub fn translate(segment: &Segment) -> Content {
    let rewrite = |piece: &Piece| match piece {
        Piece::Text(text) => Piece::Text(text.to_uppercase().replacen("E ", "É l'\"a\" & b: ", 1)),
        code => code.clone(),
    };
    segment.source.pieces().iter().map(rewrite).collect()
}
