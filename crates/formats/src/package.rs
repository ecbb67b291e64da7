//! A ZIP package whose parts can be edited. The others are copied raw, and no part ever touches the disk.

use std::collections::HashMap;
use std::io::{Cursor, Read, Write};

use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::limits::describe_size;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::xml::{Document, Node};
use crate::{Error, Result, encoding};

/// Old Office files, and new ones with a password, are compound files rather than ZIPs.
const COMPOUND_FILE_SIGNATURE: [u8; 4] = [0xD0, 0xCF, 0x11, 0xE0];
/// The fastest level that still searches for matches properly; the default takes twice as long for a few percent.
const COMPRESSION_LEVEL: i64 = 2;

pub(crate) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    changed: HashMap<usize, Vec<u8>>,
}

impl<'a> Package<'a> {
    pub(crate) fn open(bytes: &'a [u8], pass: &mut Pass) -> Result<Self> {
        if bytes.starts_with(&COMPOUND_FILE_SIGNATURE) {
            return Err(Error::invalid(
                "it has a password, or is in an old binary Office format. Open it, remove any password, \
                 and save it as .docx, .xlsx or .pptx.",
            ));
        }
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (unpacked, entries) = &mut pass.unpacked;
        *entries += archive.len();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(damaged)?;
            *unpacked = unpacked.saturating_add(entry.size());
        }
        let limits = pass.limits();
        if pass.unpacked.0 > limits.unpacked_bytes || pass.unpacked.1 > limits.package_entries {
            let (size, count) = (describe_size(limits.unpacked_bytes), limits.package_entries);
            return Err(Error::TooLarge(format!(
                "The package unpacks to more than {size} or {count} entries. Split it."
            )));
        }
        if archive.has_duplicate_names() {
            return Err(damaged("two entries have the same name"));
        }
        Ok(Self { archive, changed: HashMap::new() })
    }

    /// The names of the entries, in their order.
    pub(crate) fn names(&self) -> Vec<String> {
        self.archive.file_names().flatten().map(Into::into).collect()
    }

    /// A part's original bytes, or `None` if there is no such part.
    pub(crate) fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.archive.index_for_name(name) else { return Ok(None) };
        if self.archive.by_index_data(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(Error::invalid("it has a password. Save it again without one."));
        }
        let entry = self.archive.by_index(index).map_err(|error| damaged(error).within(name))?;
        // The limits were checked against the stated size, so reading stops there.
        let size = entry.size();
        let mut bytes = Vec::with_capacity(size.min(entry.compressed_size().saturating_mul(32)).min(1 << 26) as usize);
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(error).within(name))?;
        if bytes.len() as u64 > size {
            return Err(damaged("it is larger than the package says").within(name));
        }
        Ok(Some(bytes))
    }

    /// Gives an existing part new bytes.
    pub(crate) fn replace(&mut self, name: &str, bytes: Vec<u8>) {
        self.changed.extend(self.archive.index_for_name(name).map(|index| (index, bytes)));
    }

    /// Lets `walk` read and edit an XML part, given its root element. A missing or empty part is passed over.
    /// Edit each part once: a second call starts from the original again.
    pub(crate) fn edit_xml(
        &mut self,
        name: &str,
        pass: &mut Pass,
        walk: impl FnOnce(Node, &mut Splice, &mut Pass) -> Result<()>,
    ) -> Result<()> {
        let Some(bytes) = self.read(name)?.filter(|bytes| !bytes.trim_ascii().is_empty()) else { return Ok(()) };
        let edited = encoding::edit_text(&bytes, true, pass, |splice, pass| {
            walk(Document::parse(splice.text(), pass.limits())?.root(), splice, pass)
        });
        if let Some(edited) = edited.map_err(|error| error.within(name))? {
            self.replace(name, edited);
        }
        Ok(())
    }

    /// The new package, if any part changed.
    pub(crate) fn finish(mut self) -> Result<Option<Vec<u8>>> {
        if self.changed.is_empty() {
            return Ok(None);
        }
        self.write().map(Some).map_err(damaged)
    }

    fn write(&mut self) -> zip::result::ZipResult<Vec<u8>> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        writer.set_raw_comment(self.archive.comment().into())?;
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_raw(index)?;
            let Some(bytes) = self.changed.remove(&index) else {
                writer.raw_copy_file(entry)?;
                continue;
            };
            let level = (entry.compression() == CompressionMethod::Deflated).then_some(COMPRESSION_LEVEL);
            writer.start_file(entry.name()?, entry.options().compression_level(level))?;
            writer.write_all(&bytes)?;
        }
        Ok(writer.finish()?.into_inner())
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format_args!("it is not a readable ZIP package ({cause}). Save or download it again."))
}
