//! Finding the files that can be translated under the roots.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;
use walkdir::{DirEntry, WalkDir};

use super::page::invalid_cursor;
use super::{Page, Paging};
use crate::access::is_hidden;
use crate::service::blocking;
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec, Surface};

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct ListFiles {
    /// A glob such as `*.docx` or `locales/en/*`, or part of a path, in any letter case.
    pub pattern: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileEntry {
    /// As `file_path` takes it.
    pub path: String,
    pub format: &'static str,
    pub size_bytes: u64,
}

impl Operation for ListFiles {
    type Output = Page<FileEntry>;

    const SPEC: Spec = Spec {
        name: "list_files",
        title: "List files",
        description: "List the files in Tolka's root folders that it can translate. Pass one of the paths to \
            create_translation as `file_path`.",
        toolset: "files",
        scope: Scope::BatchesCreate,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: &[Surface::McpStdio],
    };

    async fn run(self, call: Call<'_>) -> Result<Page<FileEntry>> {
        let roots = call.session.files.roots().to_vec();
        blocking(move || self.search(&roots)).await
    }
}

impl ListFiles {
    fn search(&self, roots: &[PathBuf]) -> Result<Page<FileEntry>> {
        let skip: usize = self.paging.cursor.as_deref().map_or(Ok(0), str::parse).map_err(|_| invalid_cursor())?;
        let pattern = self.pattern.as_deref().unwrap_or_default().trim_start_matches("./");
        let is_glob = pattern.contains(['*', '?', '[', '{']);
        let pattern =
            if is_glob { pattern.to_owned() } else { format!("*{pattern}").trim_end_matches('*').to_owned() + "*" };
        let glob = GlobBuilder::new(&pattern).case_insensitive(true).build();
        let glob = glob.map_err(|error| ErrorCode::InvalidArgument.error(format!("Correct `pattern`: {error}.")))?;
        let matcher = &glob.compile_matcher();
        let found = roots.iter().flat_map(|root| {
            walk(root).filter_map(move |entry| {
                let relative = entry.path().strip_prefix(root).ok()?;
                let path = if roots.len() == 1 { relative } else { entry.path() }.to_str()?;
                let is_match = matcher.is_match(relative) || matcher.is_match(entry.file_name());
                let format = tolka_formats::find_format(is_match.then_some(path)?).ok()?.name;
                Some(FileEntry { path: path.to_owned(), format, size_bytes: entry.metadata().ok()?.len() })
            })
        });
        let numbered = found.enumerate().skip(skip).map(|(index, entry)| (entry, (index + 1).to_string()));
        Ok(self.paging.page(numbered.take(self.paging.wanted()).collect()))
    }
}

/// Links are not followed. Installed packages hold thousands of files that nobody translates.
fn walk(root: &Path) -> impl Iterator<Item = DirEntry> {
    let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| !is_hidden(entry.file_name()) && entry.file_name() != "node_modules");
    entries.flatten().filter(|entry| entry.file_type().is_file())
}
