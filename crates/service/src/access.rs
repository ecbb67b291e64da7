//! Which of this machine's files a caller may read and write.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::disk::file_error;
use crate::{ErrorCode, Result};

#[derive(Debug, Clone)]
pub enum FileAccess {
    /// The caller is on another machine.
    None,
    /// Inside these canonical folders, except hidden files. Relative paths start at the first that holds them.
    Roots(Vec<PathBuf>),
    /// The caller is the person who runs the process.
    Anywhere,
}

impl FileAccess {
    /// The given folders or, with none, the working folder. Desktop hosts start a server in the file system's root or
    /// the home folder, which nobody means to share; then it is `Tolka` in the user's documents.
    pub fn within(folders: &[PathBuf]) -> Result<Self> {
        let roots = match folders {
            [] => vec![default_root()?],
            folders => folders.iter().map(|folder| canonical_folder(folder)).collect::<Result<_>>()?,
        };
        Ok(Self::Roots(roots))
    }

    pub fn roots(&self) -> &[PathBuf] {
        match self {
            Self::Roots(roots) => roots,
            Self::None | Self::Anywhere => &[],
        }
    }

    /// Where the caller's path leads, if they may go there. The file need not exist.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let refuse = |reason: String| Err(ErrorCode::PathNotAllowed.error(reason));
        let roots =
            match self {
                Self::None => return refuse(
                    "This server cannot reach your files. Leave out the path, and use `content`, uploads and links."
                        .into(),
                ),
                Self::Anywhere => return Ok(path.to_owned()),
                Self::Roots(roots) => roots,
            };
        let root = roots.iter().find(|root| root.join(path).exists()).or(roots.first());
        let resolved = follow_links(&root.map_or_else(|| path.to_owned(), |root| root.join(path)));
        let insides = || roots.iter().filter_map(|root| resolved.as_ref().ok()?.strip_prefix(root).ok());
        if insides().next().is_none() {
            let roots: Vec<_> = roots.iter().map(|root| root.display().to_string()).collect();
            return refuse(format!(
                "{} is outside the folders that Tolka may use ({}). Use a path in there, or start tolka mcp with --root.",
                path.display(),
                roots.join(", ")
            ));
        }
        if insides().all(|inside| inside.iter().any(is_hidden)) {
            return refuse(format!(
                "{} is hidden, and so out of reach. Use a visible file and folder.",
                path.display()
            ));
        }
        resolved.map_err(|error| file_error("use", path, &error))
    }
}

pub(crate) fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Canonicalises the part of the path that exists. The rest must be plain names.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let found =
        path.ancestors().find_map(|ancestor| Some((ancestor.canonicalize().ok()?, path.strip_prefix(ancestor).ok()?)));
    let (mut resolved, rest) = found.ok_or(io::ErrorKind::NotFound)?;
    for component in rest.components() {
        let Component::Normal(name) = component else { return Err(io::ErrorKind::NotFound.into()) };
        resolved.push(name);
    }
    Ok(resolved)
}

fn canonical_folder(folder: &Path) -> Result<PathBuf> {
    folder.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
        ErrorCode::InvalidArgument.error(format!("{} is not a folder. Give --root one that exists.", folder.display()))
    })
}

fn default_root() -> Result<PathBuf> {
    let working = canonical_folder(Path::new("."))?;
    let home = dirs::home_dir().map(|home| home.canonicalize().unwrap_or(home));
    if working.parent().is_some() && home.as_ref() != Some(&working) {
        return Ok(working);
    }
    let documents = dirs::document_dir().or_else(|| Some(home?.join("Documents")));
    let folder = documents.ok_or_else(|| ErrorCode::InvalidArgument.error("Name a folder with --root."))?.join("Tolka");
    std::fs::create_dir_all(&folder).map_err(|error| file_error("create", &folder, &error))?;
    canonical_folder(&folder)
}
