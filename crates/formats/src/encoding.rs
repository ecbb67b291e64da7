//! Bytes to text and back. UTF-8 and UTF-16 stay as they are; an older encoding comes out as UTF-8,
//! because it could not hold every translation.

use std::borrow::Cow;
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::pass::Pass;
use crate::splice::Splice;
use crate::{Error, Result};

/// A gettext header can follow a long list of translators.
const DECLARATION_REACH: usize = 8192;

pub(crate) struct Decoded<'a> {
    pub(crate) text: Cow<'a, str>,
    encoding: &'static Encoding,
    has_byte_order_mark: bool,
}

pub(crate) fn decode(bytes: &[u8], is_declared: bool) -> Result<Decoded<'_>> {
    let has_byte_order_mark = Encoding::for_bom(bytes).is_some();
    let (text, encoding, is_malformed) = match str::from_utf8(bytes) {
        Ok(text) => (text.strip_prefix('\u{FEFF}').unwrap_or(text).into(), UTF_8, false),
        // The library follows the mark.
        Err(_) if has_byte_order_mark => UTF_8.decode(bytes),
        Err(_) => {
            let declared = declaration(bytes).filter(|_| is_declared).and_then(|at| Encoding::for_label(&bytes[at]));
            let declared = declared.filter(|declared| declared.output_encoding() != UTF_8);
            declared.unwrap_or_else(|| guess(bytes)).decode(bytes)
        }
    };
    if let Some(at) = is_malformed.then(|| text.find('\u{FFFD}')).flatten() {
        return Err(Error::invalid_at(&text, at, format_args!("these bytes are not valid {}", encoding.name())));
    }
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        return Err(Error::invalid_at(
            &text,
            at,
            "this is binary data, or UTF-16 without a byte-order mark; save it as UTF-8",
        ));
    }
    Ok(Decoded { text, encoding, has_byte_order_mark })
}

/// The detector is slow, and learns nothing from a line that is all ASCII.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    detector.guess(None, Utf8Detection::Deny)
}

impl Decoded<'_> {
    fn is_utf16(&self) -> bool {
        self.encoding == UTF_16LE || self.encoding == UTF_16BE
    }

    fn is_legacy(&self) -> bool {
        self.encoding != UTF_8 && !self.is_utf16()
    }

    /// The bytes of `text`, saved as this file was.
    pub(crate) fn encode(&self, mut text: String) -> Vec<u8> {
        if self.has_byte_order_mark {
            text.insert(0, '\u{FEFF}');
        }
        if !self.is_utf16() {
            return text.into_bytes();
        }
        let (mut bytes, is_little) = (Vec::with_capacity(2 * text.len()), self.encoding == UTF_16LE);
        text.encode_utf16()
            .for_each(|unit| bytes.extend(if is_little { unit.to_le_bytes() } else { unit.to_be_bytes() }));
        bytes
    }
}

/// Decodes a file or a part, lets `walk` edit it, and while merging gives its new bytes if anything changed.
pub(crate) fn edit_text(
    bytes: &[u8],
    is_declared: bool,
    pass: &mut Pass,
    walk: impl FnOnce(&mut Splice, &mut Pass) -> Result<()>,
) -> Result<Option<Vec<u8>>> {
    let decoded = decode(bytes, is_declared)?;
    if decoded.is_legacy() {
        pass.report.note(format!("The file is in {}; the translation is saved as Unicode.", decoded.encoding.name()));
    }
    let mut splice = Splice::new(&decoded.text, decoded.is_legacy());
    walk(&mut splice, pass)?;
    if let Some(edits) = &mut pass.edits {
        *edits = splice.into_edits();
        return Ok(None);
    }
    if !pass.is_merging() || splice.is_unchanged() {
        return Ok(None);
    }
    let text = splice.finish()?;
    // A translation that is edited in place keeps its bytes, as long as its encoding holds the new entries.
    if decoded.is_legacy()
        && pass.reads_entries()
        && let (bytes, _, false) = decoded.encoding.encode(&text)
    {
        return Ok(Some(bytes.into_owned()));
    }
    Ok(Some(encode_text(&decoded, text, is_declared)))
}

/// The bytes of a file's new text, with its declaration brought in line.
pub(crate) fn encode_text(decoded: &Decoded, mut text: String, is_declared: bool) -> Vec<u8> {
    if is_declared
        && !decoded.is_utf16()
        && let Some(label) = declaration(text.as_bytes())
        && Encoding::for_label(text[label.clone()].as_bytes()) != Some(UTF_8)
    {
        text.replace_range(label, "UTF-8");
    }
    decoded.encode(text)
}

/// Where an XML declaration, an HTML `meta` element or a gettext header names the encoding.
pub(crate) fn declaration(bytes: &[u8]) -> Option<Range<usize>> {
    let head = bytes[..bytes.len().min(DECLARATION_REACH)].to_ascii_lowercase();
    let find = |needle: &[u8], within: Range<usize>| {
        memchr::memmem::find(&head[within.clone()], needle).map(|at| within.start + at + needle.len())
    };
    let up_to = |end: u8, from: usize| from..memchr::memchr(end, &head[from..]).map_or(head.len(), |at| from + at);
    let after_name = if head.starts_with(b"<?xml") {
        find(b"encoding", up_to(b'>', 0))?
    } else if let Some(header) = find(b"\"content-type: text/", 0..head.len()) {
        find(b"charset", up_to(b'\n', header))?
    } else {
        memchr::memmem::find_iter(&head, b"<meta").find_map(|meta| find(b"charset", up_to(b'>', meta)))?
    };
    let start = after_name + head[after_name..].iter().take_while(|byte| b" =\"'".contains(byte)).count();
    let length = head[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
    (length > 0 && head[after_name..start].contains(&b'=')).then_some(start..start + length)
}

/// The text of a file, however it was saved.
pub fn decode_text(file: crate::File) -> Result<String> {
    Ok(decode(file.bytes, false).map_err(|error| error.within(file.name))?.text.into_owned())
}
