//! The table of formats, and the one way in which any of them is run over a file.

use std::path::Path;

use crate::limits::describe_size;
use crate::package::Package;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::{Error, File, Limits, Result, encoding};
use crate::{markup, office, pdf, plain, resources, subtitles, tables, xml_resources};

const FAMILIES: [&[Format]; 8] = [
    plain::FORMATS,
    markup::FORMATS,
    resources::FORMATS,
    xml_resources::FORMATS,
    subtitles::FORMATS,
    office::FORMATS,
    tables::FORMATS,
    pdf::FORMATS,
];

/// Formats that people hand over by mistake, and what to save them as.
const CONVERTIBLE: [(&[&str], &str); 3] = [
    (&["doc", "dot", "rtf", "pages"], "docx"),
    (&["xls", "xlsb", "numbers"], "xlsx"),
    (&["ppt", "pps", "key"], "pptx"),
];

pub struct Format {
    pub name: &'static str,
    /// What people call it: "gettext catalogue".
    pub title: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    pub(crate) walk: Walk,
}

pub(crate) enum Walk {
    Text(fn(&mut Splice, &mut Pass) -> Result<()>),
    /// Text that names its own encoding near its start, as XML, HTML and PO do.
    DeclaredText(fn(&mut Splice, &mut Pass) -> Result<()>),
    Package(fn(&mut Package, &mut Pass) -> Result<()>),
    /// A file that is written anew as a whole.
    Binary(fn(&[u8], &mut Pass) -> Result<Rewritten>),
}

/// While merging, the file's new bytes if anything changed.
type Rewritten = Option<Vec<u8>>;

pub fn formats() -> impl Iterator<Item = &'static Format> {
    FAMILIES.into_iter().flatten()
}

/// The format of a file, by its extension in any letter case.
pub fn find_format(name: &str) -> Result<&'static Format> {
    let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    formats().find(|format| format.extensions.contains(&extension.as_str())).ok_or_else(|| {
        let advice = match CONVERTIBLE.iter().find(|(old, _)| old.contains(&extension.as_str())) {
            Some((_, modern)) => format!("Open it, save it as .{modern} and translate that."),
            None => {
                let known: Vec<_> = formats().map(|format| format.extensions[0]).collect();
                format!("Give a file whose name ends in one of: {}.", known.join(", "))
            }
        };
        Error::UnsupportedFormat(format!("{name} is not in a format that Tolka translates. {advice}"))
    })
}

impl Format {
    /// Whether its files are text rather than a package or a PDF.
    pub fn is_text(&self) -> bool {
        matches!(self.walk, Walk::Text(_) | Walk::DeclaredText(_))
    }

    pub(crate) fn declares_encoding(&self) -> bool {
        matches!(self.walk, Walk::DeclaredText(_))
    }

    pub fn max_bytes(&self, limits: &Limits) -> u64 {
        if self.is_text() { limits.text_bytes } else { limits.package_bytes }
    }

    /// Refuses a file by its size alone, so that it need not be read first.
    pub fn check_size(&self, name: &str, bytes: u64, limits: &Limits) -> Result<()> {
        if bytes <= self.max_bytes(limits) {
            return Ok(());
        }
        let (size, limit) = (describe_size(bytes), describe_size(self.max_bytes(limits)));
        Err(Error::TooLarge(format!("{name} is {size}, and the limit for this format is {limit}. Split the file.")))
    }

    /// Walks a file. While merging, gives its new bytes if anything changed.
    pub(crate) fn run(&self, file: File, pass: &mut Pass) -> Result<Option<Vec<u8>>> {
        self.check_size(file.name, file.bytes.len() as u64, pass.limits())?;
        let merged = match self.walk {
            Walk::Text(walk) => encoding::edit_text(file.bytes, false, pass, walk),
            Walk::DeclaredText(walk) => encoding::edit_text(file.bytes, true, pass, walk),
            Walk::Package(walk) => Package::open(file.bytes, pass).and_then(|mut package| {
                walk(&mut package, pass)?;
                package.finish()
            }),
            Walk::Binary(walk) => walk(file.bytes, pass),
        };
        merged.map_err(|error| error.within(file.name))
    }
}
