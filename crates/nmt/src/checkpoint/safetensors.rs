//! The safetensors layout: a length, a JSON table of tensors, and their data.

use std::collections::HashMap;
use std::io::{self, Read};

use serde::Deserialize;

use super::{Precision, Tensor, Tensors, invalid, read_array};

const MAX_HEADER: u64 = 16 << 20;

/// Every field is optional because the table also holds an entry of free-form metadata.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

pub fn list(mut reader: impl Read) -> io::Result<Tensors> {
    let header_length = u64::from_le_bytes(read_array(&mut reader)?);
    if header_length > MAX_HEADER {
        return Err(invalid("it is not a safetensors file"));
    }
    let entries: HashMap<String, Entry> = serde_json::from_reader(reader.take(header_length))?;
    let tensors = entries.into_iter().filter_map(|(name, entry)| {
        let precision = match entry.dtype.as_str() {
            "F32" => Precision::Single,
            "F16" => Precision::Half,
            _ => return None,
        };
        let [start, end] = entry.data_offsets.map(|offset| offset.saturating_add(8 + header_length));
        Some((name, Tensor { precision, shape: entry.shape, transposed: false, start, end }))
    });
    Ok(tensors.collect())
}
