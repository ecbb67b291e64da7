//! An XML file of any size as a stream of UTF-8, which knows the line and column that it has reached.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::Position;
use crate::encoding::declaration;

const HEAD_BYTES: u64 = 256;
const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Utf8Stream<R> {
    bytes: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    decoder: Decoder,
    state: State,
    decoded: Vec<u8>,
    start: usize,
    pub(super) position: Position,
    /// The bytes that may still be read. It keeps one endless text from filling the memory.
    pub(super) allowance: usize,
}

#[derive(PartialEq)]
enum State {
    Reading,
    /// Reported once the text before the fault has been read.
    Malformed,
    Finished,
}

impl<R: Read> Utf8Stream<R> {
    pub(super) fn new(mut bytes: R) -> io::Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let encoding = match head[..] {
            [b'<', 0, ..] => UTF_16LE,
            [0, b'<', ..] => UTF_16BE,
            // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
            _ => declaration(&head)
                .and_then(|at| Encoding::for_label(&head[at]))
                .map_or(UTF_8, Encoding::output_encoding),
        };
        Ok(Self {
            bytes: BufReader::with_capacity(BUFFER_BYTES, Cursor::new(head).chain(bytes)),
            // It follows a byte-order mark, and removes it.
            decoder: encoding.new_decoder(),
            state: State::Reading,
            decoded: Vec::new(),
            start: 0,
            position: Position { line: 1, column: 1 },
            allowance: usize::MAX,
        })
    }
}

impl<R: Read> BufRead for Utf8Stream<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.allowance == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        while self.start == self.decoded.len() && self.state != State::Finished {
            if self.state == State::Malformed {
                let message = format!("these bytes are not valid {}", self.decoder.encoding().name());
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
            let bytes = self.bytes.fill_buf()?;
            let is_last = bytes.is_empty();
            self.decoded.resize(BUFFER_BYTES, 0);
            let (result, read, written) =
                self.decoder.decode_to_utf8_without_replacement(bytes, &mut self.decoded, is_last);
            self.bytes.consume(read);
            self.decoded.truncate(written);
            self.start = 0;
            self.state = match result {
                DecoderResult::Malformed(..) => State::Malformed,
                _ if is_last => State::Finished,
                _ => State::Reading,
            };
        }
        Ok(&self.decoded[self.start..])
    }

    fn consume(&mut self, amount: usize) {
        for &byte in &self.decoded[self.start..self.start + amount] {
            match byte {
                b'\n' => self.position = Position { line: self.position.line + 1, column: 1 },
                0x80..0xC0 => {}
                _ => self.position.column += 1,
            }
        }
        self.start += amount;
        self.allowance = self.allowance.saturating_sub(amount);
    }
}

impl<R: Read> Read for Utf8Stream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}
