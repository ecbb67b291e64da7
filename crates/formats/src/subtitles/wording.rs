//! What the wording of captions shows: where a speaker's turn starts, and whether a sentence goes on.

use tolka_text::has_words;

const MUSIC: [char; 3] = ['♪', '♫', '♬'];
const DASHES: [char; 4] = ['-', '‐', '–', '—'];
const CLOSING_QUOTES: [char; 11] = ['"', '\'', '”', '’', '“', '»', '«', ')', '」', '』', ' '];
const SENTENCE_ENDS: [char; 13] = ['.', '!', '?', '…', ':', '。', '！', '？', '؟', '۔', '।', '։', '።'];
const CLAUSE_ENDS: [char; 6] = [',', ';', '，', '、', '；', '،'];
/// Padding, as the formats spell it.
const HARD_SPACES: [&str; 2] = ["\\h", "&nbsp;"];
const TURN_MARKS: [&str; 4] = [">>>", ">>", "&gt;&gt;&gt;", "&gt;&gt;"];
const TITLES: [&str; 12] = ["Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Sr", "Sra", "Hr", "Mme", "vs"];
/// English words that have a capital only at the start of a sentence.
const OPENERS: [&str; 36] = [
    "A", "An", "And", "Are", "But", "Can", "Do", "He", "Here", "How", "If", "In", "Is", "It", "Let", "My", "No", "Now",
    "Oh", "Our", "She", "So", "That", "The", "Then", "There", "They", "This", "We", "Well", "What", "When", "Where",
    "Why", "Yes", "You",
];
/// In bytes, with the colon.
const LONGEST_SPEAKER_LABEL: usize = 32;

/// A text without the padding, dialogue dash or note sign that leads it.
pub(super) fn without_lead(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let padding = HARD_SPACES.iter().find_map(|space| text.strip_prefix(space));
        match padding.or_else(|| after_turn_mark(text)) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

pub(super) fn without_trail(mut text: &str) -> &str {
    loop {
        text = text.trim_end();
        match HARD_SPACES.iter().find_map(|space| text.strip_suffix(space)).or_else(|| text.strip_suffix(MUSIC)) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

fn after_turn_mark(text: &str) -> Option<&str> {
    // In "-5 degrees" the dash is a minus.
    let after_dash = text.strip_prefix(DASHES).filter(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()));
    after_dash
        .or_else(|| text.strip_prefix(MUSIC))
        .or_else(|| TURN_MARKS.iter().find_map(|mark| text.strip_prefix(mark)))
}

/// Whether a line starts with another speaker, a sound or a line of a song.
pub(super) fn starts_turn(line: &str) -> bool {
    let head = &line[..line.floor_char_boundary(LONGEST_SPEAKER_LABEL)];
    let has_label = memchr::memchr(b':', head.as_bytes()).is_some_and(|at| {
        let (label, rest) = (&head[..at], &head[at + 1..]);
        let is_name = || label.split(' ').all(|word| word.starts_with(|c: char| c.is_uppercase() || c.is_numeric()));
        let is_role = || ["man", "woman", "both", "all", "narrator"].contains(&label);
        (rest.is_empty() || rest.starts_with(' ')) && has_words(label) && (is_name() || is_role())
    });
    has_label || line.starts_with(['[', '【']) || after_turn_mark(line).is_some()
}

/// Whether a text is a sound in brackets or a line of a song, which nothing continues.
pub(super) fn is_self_contained(text: &str) -> bool {
    let brackets = [('[', ']'), ('(', ')'), ('（', '）'), ('【', '】')];
    text.ends_with(MUSIC)
        || brackets.iter().any(|&(open, close)| text.ends_with(close) && without_lead(text).starts_with(open))
}

pub(super) fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end_matches(CLOSING_QUOTES);
    let is_abbreviation =
        text.strip_suffix('.').and_then(|text| text.rsplit(' ').next()).is_some_and(|w| TITLES.contains(&w));
    (text.ends_with(SENTENCE_ENDS) || text.ends_with(DASHES)) && !is_abbreviation
}

pub(super) fn ends_clause(text: &str) -> bool {
    text.trim_end_matches(CLOSING_QUOTES).ends_with(CLAUSE_ENDS)
}

fn first_word(text: &str) -> &str {
    text.split(|character: char| !character.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default()
}

/// Whether a text starts with a capital that may begin a sentence, or only a name.
pub(super) fn is_capitalized(text: &str) -> bool {
    first_word(text).starts_with(char::is_uppercase) && first_word(text) != "I"
}

/// Whether the sentence of `text` may go on in `next`.
pub(super) fn runs_into(text: &str, next: &str) -> bool {
    if text.is_empty()
        || next.is_empty()
        || starts_turn(next)
        || is_self_contained(text)
        || is_self_contained_sound(next)
    {
        return false;
    }
    let word = first_word(next);
    word.starts_with(char::is_lowercase) || ends_clause(text) || !(ends_sentence(text) || OPENERS.contains(&word))
}

fn is_self_contained_sound(text: &str) -> bool {
    is_self_contained(text) && !text.ends_with(MUSIC)
}
