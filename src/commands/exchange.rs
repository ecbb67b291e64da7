//! `tolka extract` and `tolka merge`, which take a file's text elsewhere and bring it back. They use no database.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use tolka_formats::interchange::{from_xliff, to_xliff};
use tolka_formats::{File, Limits, Options, Skipped, Translation, Translations};
use tolka_service::disk::{file_error, read_source, write_all};
use tolka_service::{Error, ErrorCode, Result};
use tolka_text::{Code, Content, Language, PluralForm, Segment};

use super::Context;
use crate::console::{Exit, list_segments, print, print_json, say_each};

#[derive(clap::Args)]
struct Source {
    /// The source file
    file: PathBuf,
    /// The target language. It decides which plural forms there are
    #[arg(long, value_name = "LANGUAGE")]
    to: String,
    /// The source language [default: found from the file]
    #[arg(long, value_name = "LANGUAGE")]
    from: Option<String>,
}

impl Source {
    fn read<T>(&self, context: &Context, then: impl FnOnce(File, &Language, &Options) -> Result<T>) -> Result<T> {
        let (target, source) = (Language::parse(&self.to)?, self.from.as_deref().map(Language::parse).transpose()?);
        let options = Options { source, ..context.settings.config.format_options() };
        let bytes = read_source(&self.file, &options.limits)?;
        then(File { name: &self.file.to_string_lossy(), bytes: &bytes }, &target, &options)
    }
}

#[derive(clap::Args)]
pub struct Extract {
    #[command(flatten)]
    source: Source,
    /// The form to print the segments in
    #[arg(long = "as", value_name = "FORM", default_value = "json")]
    form: Form,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Json,
    /// XLIFF 1.2, for a translator's tool
    Xliff,
}

#[derive(Serialize)]
struct Extracted<'a> {
    format: &'a str,
    source_language: &'a Language,
    segments: Vec<ExtractedSegment<'a>>,
    skipped: &'a [Skipped],
}

#[derive(Serialize)]
struct ExtractedSegment<'a> {
    id: &'a str,
    location: &'a str,
    text: String,
    #[serde(serialize_with = "by_number")]
    codes: &'a [Code],
    note: Option<&'a str>,
    words: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plural: Option<&'a PluralForm>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_length: Option<usize>,
}

impl<'a> From<&'a Segment> for ExtractedSegment<'a> {
    fn from(segment: &'a Segment) -> Self {
        Self {
            id: &segment.id,
            location: &segment.location,
            text: segment.source.to_wire(),
            codes: &segment.codes,
            note: segment.context.note.as_deref(),
            words: segment.words(),
            context: segment.context.disambiguation.as_deref(),
            plural: segment.plural.as_ref(),
            max_length: segment.context.max_length,
        }
    }
}

fn by_number<S: Serializer>(codes: &&[Code], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map((1_usize..).zip(codes.iter().map(|code| &code.label)))
}

impl Extract {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.source.read(context, |file, target, options| {
            let extraction = tolka_formats::extract(file, target, options)?;
            say_each("warning", &extraction.report.warnings);
            match self.form {
                Form::Xliff => {
                    let xliff = to_xliff(&extraction, file.name, target);
                    if context.console.json {
                        return print_json(&json!({ "xliff": xliff }));
                    }
                    print(|output| output.write_all(xliff.as_bytes()))
                }
                Form::Json => print_json(&Extracted {
                    format: extraction.format.name,
                    source_language: &extraction.source_language,
                    segments: extraction.segments.iter().map(Into::into).collect(),
                    skipped: &extraction.report.skipped,
                }),
            }
        })
    }
}

#[derive(clap::Args)]
pub struct Merge {
    #[command(flatten)]
    source: Source,
    /// JSON with a text for each segment id, or the translated JSON or XLIFF of `tolka extract`
    translations: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "PATH")]
    output: String,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
}

impl Merge {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.source.read(context, |file, target, options| {
            let translations = read_translations(&self.translations, target, &options.limits)?;
            let merged = tolka_formats::merge(file, &[(target, &translations)], options)?;
            let path = tolka_service::with_languages(&self.output, std::slice::from_ref(target));
            write_all(&[(path.clone(), &merged.bytes)], self.force)?;
            say_each("warning", &merged.warnings);
            let kept = merged.kept.iter().map(|kept| (kept.language.tag(), &*kept.location, &*kept.issues));
            list_segments("Segments that kept their source text", merged.kept.len() as u64, kept);
            let path = path.to_string_lossy();
            context.console.show(&json!({ "path": path, "failed_segments": merged.kept }), || path.to_string())?;
            Ok(if merged.kept.is_empty() { Exit::Done } else { Exit::Partial })
        })
    }
}

/// What `tolka extract` printed, with each text replaced by its translation.
#[derive(Deserialize)]
struct Edited {
    segments: Vec<EditedSegment>,
}

#[derive(Deserialize)]
struct EditedSegment {
    id: String,
    text: String,
}

fn read_translations(path: &Path, target: &Language, limits: &Limits) -> Result<Translations> {
    let bytes = std::fs::read(path).map_err(|error| file_error("read", path, &error))?;
    // This follows a byte-order mark, which Windows tools write.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if text.trim_start().starts_with('<') {
        return Ok(from_xliff(File { name: &path.to_string_lossy(), bytes: &bytes }, target, limits)?);
    }
    if is_damaged {
        return Err(ErrorCode::InvalidFile.error(format!("{} is not in UTF-8. Save it as UTF-8.", path.display())));
    }
    let translation =
        |(id, text): (String, String)| (id, Translation { content: Content::from_wire(&text), flagged: false });
    let error = match serde_json::from_str::<HashMap<String, String>>(&text) {
        Ok(texts) => return Ok(texts.into_iter().map(translation).collect()),
        Err(error) => error,
    };
    match serde_json::from_str::<Edited>(&text) {
        Ok(edited) => Ok(edited.segments.into_iter().map(|segment| translation((segment.id, segment.text))).collect()),
        Err(other) => Err(malformed(path, if other.is_data() { error } else { other })),
    }
}

fn malformed(path: &Path, error: serde_json::Error) -> Error {
    let message = format!("{}: {error}. Give a JSON object with a text for each segment id.", path.display());
    Error { line: Some(error.line()), column: Some(error.column().max(1)), ..ErrorCode::InvalidFile.error(message) }
}
