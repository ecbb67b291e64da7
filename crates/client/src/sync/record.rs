//! What the lock remembers of one translation, and its line there.

use std::fmt;

use tolka_service::Origin;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// 48 bits: a hash is only ever compared with those of the same file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Hash(pub(super) u64);

impl Hash {
    pub(super) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(if bytes.as_ref().is_empty() { 0 } else { xxh3_64(bytes.as_ref()) >> 16 })
    }

    pub(super) fn of_all(parts: &[&[u8]]) -> Self {
        let mut hasher = Xxh3::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.digest() >> 16)
    }

    /// The same however the text is wrapped or indented.
    pub(super) fn of_words(text: &str) -> Self {
        Self::of(text.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn parse(text: &str) -> Option<Self> {
        if text == "-" { Some(Self(0)) } else { u64::from_str_radix(text, 16).ok().map(Self) }
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { formatter.write_str("-") } else { write!(formatter, "{:012x}", self.0) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    Reviewed,
    #[default]
    Plain,
    Flagged,
    /// It is to be translated again, though its source has not changed.
    Redo,
}

const STATES: [(State, &str); 3] = [(State::Reviewed, "reviewed"), (State::Flagged, "flagged"), (State::Redo, "redo")];

/// In rising order of the care that they deserve.
const ORIGINS: [(Option<Origin>, &str); 6] = [
    (None, "copy"),
    (Some(Origin::Memory), "memory"),
    (Some(Origin::Engine), "engine"),
    (Some(Origin::Agent), "agent"),
    (Some(Origin::Import), "import"),
    (Some(Origin::Person), "person"),
];

pub(super) fn rank(origin: Option<Origin>) -> usize {
    ORIGINS.iter().position(|(known, _)| *known == origin).unwrap_or_default()
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Record {
    /// As the lock spells it.
    pub(super) key: String,
    /// The source that the translation was made for.
    pub(super) source: Hash,
    /// Its note to translators or, in a document, its frame.
    pub(super) note: Hash,
    pub(super) target: Hash,
    /// `None` for what was copied from the source.
    pub(super) origin: Option<Origin>,
    pub(super) state: State,
    /// In a document, the frame that Tolka gives the translation, where that is not the source's.
    pub(super) frame: Option<Hash>,
    /// A hash of the whole source and target files, at a time when nothing was left to do for them.
    pub(super) seal: Option<Hash>,
}

impl Record {
    /// Whether a person wrote it, or may have. Then only a person may have it replaced.
    pub(super) fn is_protected(&self) -> bool {
        matches!(self.origin, Some(Origin::Person | Origin::Import))
    }

    /// The record once the file is seen to hold `target`.
    pub(super) fn seeing(&self, target: Hash) -> Self {
        match self.target == target {
            true => self.clone(),
            false => Self { target, origin: Some(Origin::Person), state: State::Plain, ..self.clone() },
        }
    }

    pub(super) fn parse(line: &str) -> Option<Self> {
        let (key, value) = line.strip_suffix('"')?.rsplit_once('"')?;
        let key = key.trim_end().strip_suffix('=')?.trim_end().to_owned();
        let mut fields = value.split_whitespace();
        let [source, note, target] = [(); 3].map(|()| Hash::parse(fields.next()?));
        let origin = fields.next().and_then(|name| ORIGINS.iter().find(|(_, known)| *known == name))?.0;
        let mut record = Self { key, source: source?, note: note?, target: target?, origin, ..Self::default() };
        for field in fields {
            match field.split_once(':') {
                Some(("frame", hash)) => record.frame = Some(Hash::parse(hash)?),
                Some(("seal", hash)) => record.seal = Some(Hash::parse(hash)?),
                _ => record.state = STATES.iter().find(|(_, name)| *name == field)?.0,
            }
        }
        Some(record)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, source, note, target, .. } = self;
        write!(formatter, "{key} = \"{source} {note} {target} {}", ORIGINS[rank(self.origin)].1)?;
        STATES
            .iter()
            .filter(|(state, _)| *state == self.state)
            .try_for_each(|(_, name)| write!(formatter, " {name}"))?;
        self.frame.iter().try_for_each(|frame| write!(formatter, " frame:{frame}"))?;
        self.seal.iter().try_for_each(|seal| write!(formatter, " seal:{seal}"))?;
        formatter.write_str("\"")
    }
}

/// A gettext key is a whole message, and the lock would repeat it for each language.
const LONGEST_NAME: usize = 48;

/// A path as one of TOML's dotted keys.
pub(super) fn spell_key(path: &[String]) -> String {
    let spell = |name: &String| match name.len() > LONGEST_NAME {
        true => spell_name(&format!("{}…{}", &name[..name.floor_char_boundary(LONGEST_NAME)], Hash::of(name))),
        false => spell_name(name),
    };
    path.iter().map(spell).collect::<Vec<_>>().join(".")
}

pub(super) fn spell_name(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// JSON's escapes are also TOML's.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
