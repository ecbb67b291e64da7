//! The packed file: a model in the form that the runtime maps into memory.
//!
//! It is a list of unnamed sections, each a length and its data on cache-line boundaries, and then a checksum. One
//! walk over the model's parts both writes and reads it, so the two cannot disagree. The checksum is seeded with the
//! layout's version and a fingerprint of the model's files, so it catches a stale file as well as a damaged one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::Mmap;
use tempfile::NamedTempFile;
use zlib_rs::crc32::crc32;

use crate::Error;
use crate::aligned::CACHE_LINE;
use crate::checkpoint::Checkpoint;
use crate::config::Config;
use crate::tokenizer::Tokenizer;

/// Raise this with every change to the order or the meaning of the sections.
const LAYOUT_VERSION: u32 = 4;

/// An array in the packed file. While the file is being written, it is empty.
pub struct Section<T> {
    file: Option<Arc<Mmap>>,
    bytes: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Deref for Section<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.file.as_ref().map_or(&[], |file| bytemuck::cast_slice(&file[self.bytes.clone()]))
    }
}

/// A walk over the packed file's sections.
pub struct Sections<'a> {
    path: &'a Path,
    direction: Direction<'a>,
}

enum Direction<'a> {
    Read { file: Arc<Mmap>, position: usize },
    Write { writer: &'a mut Writer, checkpoint: Checkpoint },
}

impl Sections<'_> {
    /// Runs `make` only if the file is being written, to prepare what the next sections hold.
    pub fn prepare<T: Default>(&self, make: impl FnOnce(&Checkpoint) -> Result<T, Error>) -> Result<T, Error> {
        match &self.direction {
            Direction::Read { .. } => Ok(T::default()),
            Direction::Write { checkpoint, .. } => make(checkpoint),
        }
    }

    /// Gives the next section, or writes `prepared` as that section.
    pub fn next<T: Pod>(&mut self, prepared: &[T]) -> Result<Section<T>, Error> {
        match &mut self.direction {
            Direction::Read { file, position } => {
                let bytes = section_at(file, *position).filter(|bytes| bytes.len().is_multiple_of(size_of::<T>()));
                let bytes = bytes.ok_or_else(|| Error::malformed(self.path, "a section is cut short"))?;
                *position = bytes.end.next_multiple_of(CACHE_LINE);
                Ok(Section { file: Some(file.clone()), bytes, element: PhantomData })
            }
            Direction::Write { writer, .. } => {
                writer.section(bytemuck::cast_slice(prepared)).map_err(|cause| Error::write(self.path, cause))?;
                Ok(Section { file: None, bytes: 0..0, element: PhantomData })
            }
        }
    }

    /// Gives the next section, or writes what `make` returns as that section.
    pub fn next_from<T: Pod>(
        &mut self,
        make: impl FnOnce(&Checkpoint) -> Result<Vec<T>, Error>,
    ) -> Result<Section<T>, Error> {
        let prepared = self.prepare(make)?;
        self.next(&prepared)
    }
}

fn section_at(file: &[u8], position: usize) -> Option<Range<usize>> {
    let length = usize::from_ne_bytes(*file.get(position..)?.first_chunk()?);
    let start = position + CACHE_LINE;
    let end = start.checked_add(length)?;
    (end <= file.len()).then_some(start..end)
}

struct Writer {
    file: NamedTempFile,
    checksum: u32,
}

impl Writer {
    fn section(&mut self, bytes: &[u8]) -> io::Result<()> {
        for part in [&bytes.len().to_ne_bytes(), bytes] {
            let padding = &[0; CACHE_LINE][..part.len().wrapping_neg() % CACHE_LINE];
            self.checksum = crc32(crc32(self.checksum, part), padding);
            self.file.write_all(part)?;
            self.file.write_all(padding)?;
        }
        Ok(())
    }
}

/// Walks the packed file at `path`, after writing it if need be. Also tells whether it was written.
pub fn open<T>(
    folder: &Path,
    path: &Path,
    config: &Config,
    walk: impl Fn(&mut Sections) -> Result<T, Error>,
) -> Result<(T, bool), Error> {
    let checkpoint = Checkpoint::find(folder)?;
    let tokenizer = Tokenizer::files(config).iter().map(|name| folder.join(name));
    let seed = fingerprint(tokenizer.chain([folder.join(Config::FILE), checkpoint.clone()]))?;
    let read = |file| walk(&mut Sections { path, direction: Direction::Read { file: Arc::new(file), position: 0 } });

    let existing = File::open(path).and_then(|file| map(&file)).ok().filter(|file| is_intact(file, seed));
    if let Some(Ok(parts)) = existing.map(read) {
        return Ok((parts, false));
    }

    let checkpoint = Checkpoint::open(&checkpoint)?;
    let cannot_write = |cause| Error::write(path, cause);
    let mut writer = Writer { file: temporary_beside(path).map_err(cannot_write)?, checksum: seed };
    walk(&mut Sections { path, direction: Direction::Write { writer: &mut writer, checkpoint } })?;
    writer.file.write_all(&writer.checksum.to_ne_bytes()).map_err(cannot_write)?;
    let file = writer.file.persist(path).map_err(|error| cannot_write(error.error))?;
    Ok((read(map(&file).map_err(|cause| Error::read(path, cause))?)?, true))
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default, but a cache may be filled by one user and read by another.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    builder.prefix(".packing").tempfile_in(folder)
}

/// Sums up the files' sizes and dates; reading them would cost more than the rest of a load.
fn fingerprint(files: impl Iterator<Item = impl AsRef<Path>>) -> Result<u32, Error> {
    let mut checksum = crc32(0, &[LAYOUT_VERSION, usize::BITS].map(u32::to_ne_bytes).concat());
    for file in files {
        let metadata = fs::metadata(&file).map_err(|cause| Error::read(file.as_ref(), cause))?;
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        checksum = crc32(checksum, &metadata.len().to_ne_bytes());
        checksum = crc32(checksum, &modified.unwrap_or_default().as_nanos().to_ne_bytes());
    }
    Ok(checksum)
}

fn is_intact(file: &[u8], seed: u32) -> bool {
    file.split_last_chunk().is_some_and(|(sections, checksum)| crc32(seed, sections) == u32::from_ne_bytes(*checksum))
}

#[expect(unsafe_code)]
fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: a packed file is never changed in place; a new one is renamed over it.
    unsafe { Mmap::map(file) }
}
