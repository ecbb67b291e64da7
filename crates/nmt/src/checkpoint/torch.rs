//! PyTorch's two layouts. In both, a pickled dictionary describes each tensor as a view of a named storage.
//!
//! The zip layout keeps each storage as an uncompressed entry. The older one is five pickles, the last of which lists
//! the storages, followed by each storage's element count and data.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;

use zip::{CompressionMethod, ZipArchive};

use super::pickle::{Id, Object, Pickle};
use super::{Precision, Tensor, Tensors, invalid, read_array};

const MAX_NAME: usize = 256;

/// Each storage's bytes in the file, by its key.
type Storages = HashMap<String, Range<u64>>;

pub fn list(mut reader: impl BufRead + Seek) -> io::Result<Tensors> {
    let is_zip = reader.fill_buf()?.starts_with(b"PK");
    let (pickle, storages) = if is_zip { read_zip(reader)? } else { read_legacy(reader)? };
    let entries = pickle.items(pickle.root).ok_or_else(|| invalid("it holds no dictionary of weights"))?;
    let tensors = entries
        .as_chunks()
        .0
        .iter()
        .filter_map(|&[key, value]| Some((name(&pickle, key)?.to_owned(), tensor(&pickle, value, &storages)?)));
    Ok(tensors.collect())
}

fn read_zip(reader: impl BufRead + Seek) -> io::Result<(Pickle, Storages)> {
    let mut archive = ZipArchive::new(reader)?;
    let (mut pickle, mut storages) = (None, Storages::new());
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let path = entry.name()?.into_owned();
        if path.ends_with("/data.pkl") && pickle.is_none() {
            pickle = Some(Pickle::read(BufReader::new(entry))?);
        } else if let Some((_, key)) = path.rsplit_once("/data/") {
            let start = entry.data_start().filter(|_| entry.compression() == CompressionMethod::Stored);
            let start = start.ok_or_else(|| invalid("its tensors are compressed"))?;
            storages.insert(key.to_owned(), start..start.saturating_add(entry.size()));
        }
    }
    Ok((pickle.ok_or_else(|| invalid("it holds no data.pkl"))?, storages))
}

fn read_legacy(mut reader: impl BufRead + Seek) -> io::Result<(Pickle, Storages)> {
    for _header in ["magic number", "version", "system"] {
        Pickle::read(&mut reader)?;
    }
    let pickle = Pickle::read(&mut reader)?;
    let order = Pickle::read(&mut reader)?;
    let element_sizes: HashMap<&str, u64> = (0..pickle.objects.len())
        .filter_map(|id| storage(&pickle, id))
        .filter_map(|(class, key)| Some((key, element_size(class)?)))
        .collect();

    let unknown = || invalid("it lists a storage that no tensor describes");
    let mut storages = Storages::new();
    for &key in order.items(order.root).ok_or_else(unknown)? {
        let key = name(&order, key).ok_or_else(unknown)?;
        let count = u64::from_le_bytes(read_array(&mut reader)?);
        let start = reader.stream_position()?;
        let end = start.saturating_add(count.saturating_mul(*element_sizes.get(key).ok_or_else(unknown)?));
        reader.seek(SeekFrom::Start(end))?;
        storages.insert(key.to_owned(), start..end);
    }
    Ok((pickle, storages))
}

fn element_size(class: &str) -> Option<u64> {
    match class {
        "DoubleStorage" | "LongStorage" => Some(8),
        "FloatStorage" | "IntStorage" => Some(4),
        "HalfStorage" | "BFloat16Storage" | "ShortStorage" => Some(2),
        "ByteStorage" | "CharStorage" | "BoolStorage" => Some(1),
        _ => None,
    }
}

/// One long string can be referred to many times, so names are bounded before they are copied or hashed.
fn name(pickle: &Pickle, id: Id) -> Option<&str> {
    pickle.text(id).filter(|name| name.len() <= MAX_NAME)
}

/// A storage's class and key.
fn storage(pickle: &Pickle, id: Id) -> Option<(&str, &str)> {
    let Object::Persistent(reference) = pickle.objects[id] else { return None };
    let &[_, class, key, ..] = pickle.items(reference)? else { return None };
    Some((pickle.global(class)?, name(pickle, key)?))
}

/// The arguments of a call to `function`.
fn call<'a>(pickle: &'a Pickle, id: Id, function: &str) -> Option<&'a [Id]> {
    match pickle.objects[id] {
        Object::Call { function: called, arguments } if pickle.global(called)? == function => pickle.items(arguments),
        _ => None,
    }
}

fn tensor(pickle: &Pickle, id: Id, storages: &Storages) -> Option<Tensor> {
    let id = call(pickle, id, "_rebuild_parameter").and_then(|arguments| arguments.first().copied()).unwrap_or(id);
    let &[reference, offset, shape, strides, ..] = call(pickle, id, "_rebuild_tensor_v2")? else { return None };
    let (class, key) = storage(pickle, reference)?;
    let precision = match class {
        "FloatStorage" => Precision::Single,
        "HalfStorage" => Precision::Half,
        _ => return None,
    };
    let sizes = |id| -> Option<Vec<usize>> {
        pickle.items(id).filter(|items| items.len() <= 2)?.iter().map(|&item| pickle.size(item)).collect()
    };
    let shape = sizes(shape)?;
    let transposed = match (shape.as_slice(), sizes(strides)?.as_slice()) {
        ([_], [1]) | ([1, _], [_, 1]) => false,
        ([_, columns], [row_stride, 1]) if row_stride == columns => false,
        ([rows, _], [1, column_stride]) if column_stride == rows => true,
        _ => return None,
    };
    let bytes = storages.get(key)?;
    let start = (pickle.size(offset)? as u64).checked_mul(precision.size())?.checked_add(bytes.start)?;
    Some(Tensor { precision, shape, transposed, start, end: bytes.end })
}
