//! Python's pickle format, read as inert data: a call is recorded and never made.
//!
//! Objects refer to each other by index, so neither nesting nor sharing can cost more than the input's length.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use super::{invalid, read_array};

/// A state dictionary's pickle holds only names and shapes, so a real one is far smaller.
const MAX_LENGTH: u64 = 2 << 20;

pub type Id = usize;

pub enum Object {
    Integer(i64),
    Text(String),
    /// A class or a function, without its module.
    Global(String),
    /// A tuple or a list, or a dictionary as keys alternating with values.
    Items(Vec<Id>),
    Call {
        function: Id,
        arguments: Id,
    },
    /// A reference to data outside the pickle.
    Persistent(Id),
    Other,
}

#[derive(Default)]
pub struct Pickle {
    pub objects: Vec<Object>,
    pub root: Id,
}

impl Pickle {
    /// Reads one pickle, and leaves `reader` just past it.
    pub fn read(reader: impl BufRead) -> io::Result<Self> {
        let mut reader = reader.take(MAX_LENGTH);
        let mut machine = Machine::default();
        loop {
            match read_array(&mut reader)? {
                [b'.'] => return Ok(Self { root: machine.pop()?, ..machine.pickle }),
                [opcode] => machine.step(opcode, &mut reader)?,
            }
        }
    }

    pub fn items(&self, id: Id) -> Option<&[Id]> {
        if let Object::Items(items) = &self.objects[id] { Some(items) } else { None }
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        if let Object::Text(text) = &self.objects[id] { Some(text) } else { None }
    }

    pub fn global(&self, id: Id) -> Option<&str> {
        if let Object::Global(name) = &self.objects[id] { Some(name) } else { None }
    }

    pub fn size(&self, id: Id) -> Option<usize> {
        if let Object::Integer(integer) = self.objects[id] { integer.try_into().ok() } else { None }
    }
}

#[derive(Default)]
struct Machine {
    pickle: Pickle,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<u64, Id>,
}

impl Machine {
    /// The opcodes are those of protocol 2, which PyTorch writes; Python's `pickletools` describes them.
    fn step(&mut self, opcode: u8, reader: &mut impl BufRead) -> io::Result<()> {
        match opcode {
            0x80 => drop(unsigned(reader, 1)?),
            b'(' => self.marks.push(self.stack.len()),
            b'N' | 0x88 | 0x89 => self.push(Object::Other),
            b'G' => self.push(unsigned(reader, 8).map(|_| Object::Other)?),
            b'K' => self.push(Object::Integer(unsigned(reader, 1)? as i64)),
            b'M' => self.push(Object::Integer(unsigned(reader, 2)? as i64)),
            b'J' => self.push(Object::Integer(i32::from_le_bytes(read_array(reader)?).into())),
            0x8a => self.push(long(&counted(reader, 1)?)),
            b'U' => self.push(Object::Text(text(counted(reader, 1)?)?)),
            b'T' | b'X' => self.push(Object::Text(text(counted(reader, 4)?)?)),
            b'c' => self.push(Object::Global(line(reader).and_then(|_module| line(reader))?)),
            b')' | b']' | b'}' => self.push(Object::Items(Vec::new())),
            0x85..=0x87 => {
                let items = self.pop_last(usize::from(opcode - 0x84))?;
                self.push(Object::Items(items));
            }
            b't' => {
                let items = self.pop_marked()?;
                self.push(Object::Items(items));
            }
            b'a' => self.pop_last(1).and_then(|items| self.extend(items))?,
            b's' => self.pop_last(2).and_then(|items| self.extend(items))?,
            b'e' | b'u' => self.pop_marked().and_then(|items| self.extend(items))?,
            b'q' | b'r' => drop(self.memo.insert(unsigned(reader, if opcode == b'q' { 1 } else { 4 })?, self.top()?)),
            b'h' | b'j' => {
                let remembered = self.memo.get(&unsigned(reader, if opcode == b'h' { 1 } else { 4 })?);
                self.stack.push(*remembered.ok_or_else(broken)?);
            }
            b'Q' => {
                let reference = self.pop()?;
                self.push(Object::Persistent(reference));
            }
            b'R' => {
                let (arguments, function) = (self.pop()?, self.pop()?);
                let is_dictionary = self.pickle.global(function) == Some("OrderedDict");
                self.push(if is_dictionary { Object::Items(Vec::new()) } else { Object::Call { function, arguments } });
            }
            b'b' => drop(self.pop()?),
            _ => return Err(invalid("it is not a PyTorch file of plain weights")),
        }
        Ok(())
    }

    fn push(&mut self, object: Object) {
        self.stack.push(self.pickle.objects.len());
        self.pickle.objects.push(object);
    }

    fn top(&self) -> io::Result<Id> {
        self.stack.last().copied().ok_or_else(broken)
    }

    fn pop(&mut self) -> io::Result<Id> {
        self.stack.pop().ok_or_else(broken)
    }

    fn pop_last(&mut self, count: usize) -> io::Result<Vec<Id>> {
        Ok(self.stack.split_off(self.stack.len().checked_sub(count).ok_or_else(broken)?))
    }

    fn pop_marked(&mut self) -> io::Result<Vec<Id>> {
        let count = self.marks.pop().and_then(|mark| self.stack.len().checked_sub(mark));
        self.pop_last(count.ok_or_else(broken)?)
    }

    fn extend(&mut self, more: Vec<Id>) -> io::Result<()> {
        let top = self.top()?;
        let Object::Items(items) = &mut self.pickle.objects[top] else { return Err(broken()) };
        items.extend(more);
        Ok(())
    }
}

fn broken() -> io::Error {
    invalid("its pickle is broken")
}

fn unsigned(reader: &mut impl Read, size: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    reader.read_exact(&mut bytes[..size]).map_err(|_| broken())?;
    Ok(u64::from_le_bytes(bytes))
}

/// Bytes that follow their count. If they are cut short, so is the pickle, which the next opcode finds.
fn counted(reader: &mut impl Read, count_size: usize) -> io::Result<Vec<u8>> {
    let count = unsigned(reader, count_size)?;
    let mut bytes = Vec::new();
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn long(bytes: &[u8]) -> Object {
    match bytes.split_last() {
        Some((&last, rest)) if rest.len() < 8 => {
            Object::Integer(rest.iter().rfold(i64::from(last as i8), |value, &byte| value << 8 | i64::from(byte)))
        }
        _ => Object::Other,
    }
}

fn text(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|_| broken())
}

fn line(reader: &mut impl BufRead) -> io::Result<String> {
    reader.lines().next().ok_or_else(broken)?
}
