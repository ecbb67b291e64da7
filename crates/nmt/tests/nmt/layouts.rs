//! Writers for the three checkpoint layouts.

use std::io::{Cursor, Write};

use rten_simd::f16;
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub struct Tensor {
    pub name: String,
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// A file's name, and its writer, which takes whether to write f16.
pub type Layout = (&'static str, fn(&[Tensor], bool) -> Vec<u8>);

pub const LAYOUTS: [Layout; 3] =
    [("model.safetensors", safetensors), ("pytorch_model.bin", torch_zip), ("pytorch_model.bin", torch_legacy)];

impl Tensor {
    fn bytes(&self, half: bool) -> Vec<u8> {
        if half {
            self.values.iter().flat_map(|&value| f16::from_f32(value).to_bits().to_le_bytes()).collect()
        } else {
            self.values.iter().flat_map(|value| value.to_le_bytes()).collect()
        }
    }
}

pub fn safetensors(tensors: &[Tensor], half: bool) -> Vec<u8> {
    let (mut header, mut data) = (json!({ "__metadata__": { "format": "pt" } }), Vec::new());
    for tensor in tensors {
        let start = data.len();
        data.extend(tensor.bytes(half));
        let precision = if half { "F16" } else { "F32" };
        header[&tensor.name] =
            json!({ "dtype": precision, "shape": tensor.shape, "data_offsets": [start, data.len()] });
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}

fn torch_zip(tensors: &[Tensor], half: bool) -> Vec<u8> {
    let storages = tensors.iter().map(|tensor| (format!("data/{}", tensor.name), tensor.bytes(half)));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("data.pkl".to_owned(), dictionary(tensors, half))].into_iter().chain(storages) {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        archive.start_file(format!("archive/{name}"), options).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn torch_legacy(tensors: &[Tensor], half: bool) -> Vec<u8> {
    let mut file = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.\x80\x02M\xe9\x03.\x80\x02}.".to_vec();
    file.extend(dictionary(tensors, half));
    file.extend(b"\x80\x02](");
    file.extend(tensors.iter().rev().flat_map(|tensor| text(&tensor.name)));
    file.extend(b"e.");
    for tensor in tensors.iter().rev() {
        file.extend((tensor.values.len() as u64).to_le_bytes());
        file.extend(tensor.bytes(half));
    }
    file
}

fn dictionary(tensors: &[Tensor], half: bool) -> Vec<u8> {
    let class: &[u8] = if half { b"ctorch\nHalfStorage\n" } else { b"ctorch\nFloatStorage\n" };
    let mut pickle = b"\x80\x02ccollections\nOrderedDict\n)R(".to_vec();
    for Tensor { name, shape, values } in tensors {
        let strides = [&shape[1..], &[1]].concat();
        let storage =
            [b"(", &*text("storage"), class, &text(name), &text("cpu"), &integers(&[values.len()]), b"tQ"].concat();
        let view = [b"K\0(", &*integers(shape), b"t(", &integers(&strides), b"t\x89"].concat();
        pickle.extend([&*text(name), b"ctorch._utils\n_rebuild_tensor_v2\n(", &storage, &view, b"tR"].concat());
    }
    pickle.extend(b"u.");
    pickle
}

fn text(text: &str) -> Vec<u8> {
    [&b"X"[..], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

fn integers(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| [&b"J"[..], &(value as u32).to_le_bytes()].concat()).collect()
}
