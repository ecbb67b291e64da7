//! Builds the containers around an input. Their checksums, lengths and offsets would turn nearly every mutation away.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Stands before each part of a package, which is then a line with its name, and its content.
const SEPARATOR: u8 = 0x1e;

pub fn unpacked(folder: &Path) -> Vec<u8> {
    let mut input = Vec::new();
    for path in WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path()) {
        if path.is_file() {
            let name = path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
            input.extend([&[SEPARATOR], name.as_bytes(), b"\n", &fs::read(path).unwrap()].concat());
        }
    }
    input
}

pub fn package(input: &[u8]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, content) in input.split(|&byte| byte == SEPARATOR).filter_map(|part| split_once(part, b"\n")) {
        if writer.start_file(String::from_utf8_lossy(name), stored).is_ok() {
            writer.write_all(content).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

/// Numbers the input's objects from 1, the catalogue, and gives them true lengths and a true table.
pub fn pdf(mut input: &[u8]) -> Vec<u8> {
    let (mut file, mut table, mut size) = (b"%PDF-1.4\n".to_vec(), String::new(), 1);
    while let Some((object, rest)) = split_once(input, b" obj").and_then(|(_, rest)| split_once(rest, b"endobj")) {
        table += &format!("{:010} 00000 n \n", file.len());
        write!(file, "{size} 0 obj").unwrap();
        if let Some((entries, stream)) = split_once(object, b">>\nstream\n") {
            let length = format!("/Length {} >>\nstream\n", stream.len().saturating_sub("\nendstream\n".len()));
            file.extend([entries, length.as_bytes(), stream].concat());
        } else {
            file.extend(object);
        }
        file.extend(b"endobj\n");
        (input, size) = (rest, size + 1);
    }
    let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len());
    write!(file, "xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}").unwrap();
    file
}

fn split_once<'a>(bytes: &'a [u8], marker: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at = memchr::memmem::find(bytes, marker)?;
    Some((&bytes[..at], &bytes[at + marker.len()..]))
}
