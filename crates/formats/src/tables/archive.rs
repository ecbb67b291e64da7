//! ZIP archives: every member in a supported format is translated, and the others are copied.

use crate::package::Package;
use crate::pass::Pass;
use crate::{Error, File, Format, Result, find_format};

/// Each level holds its whole archive in memory.
const DEEPEST_ARCHIVE: usize = 3;

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    for name in package.names().into_iter().filter(|name| !name.ends_with('/') && !is_debris(name)) {
        let Ok(format) = find_format(&name) else {
            pass.report.skip("files in other formats");
            continue;
        };
        let is_archive = format.name == "zip";
        if !is_archive && !pass.selector.admits_file(&name) {
            pass.report.skip("files outside the selection");
        } else if is_archive && pass.selector.archives.len() + 1 >= DEEPEST_ARCHIVE {
            leave(&format!("{name} is an archive more than {DEEPEST_ARCHIVE} archives deep."), pass);
        } else if let Some(bytes) = package.read(&name)?
            && let Some(translated) = walk_member(format, File { name: &name, bytes: &bytes }, pass)?
        {
            package.replace(&name, translated);
        }
    }
    // Each language gets an archive of its own, whatever the members could hold.
    pass.report.holds_all_languages = false;
    Ok(())
}

fn walk_member(format: &Format, file: File, pass: &mut Pass) -> Result<Option<Vec<u8>>> {
    if let Err(too_large) = format.check_size(file.name, file.bytes.len() as u64, pass.limits()) {
        leave(&too_large.to_string(), pass);
        return Ok(None);
    }
    let (segments, kept, notes) = (pass.segments.len(), pass.kept.len(), pass.report.notes.len());
    pass.selector.archives.push(file.name.to_owned());
    let result = pass.within_member(file.name, |pass| format.run(file, pass));
    pass.selector.archives.pop();
    match result {
        Err(fault @ (Error::InvalidFile { .. } | Error::UnsupportedFormat(_))) => {
            pass.segments.truncate(segments);
            pass.kept.truncate(kept);
            pass.report.notes.truncate(notes);
            let fault = fault.to_string();
            leave(&if fault.starts_with(file.name) { fault } else { format!("{}: {fault}", file.name) }, pass);
            Ok(None)
        }
        result => {
            pass.report.members += usize::from(format.name != "zip" && pass.segments.len() > segments);
            pass.report.notes[notes..].iter_mut().for_each(|note| *note = format!("{}: {note}", file.name));
            result
        }
    }
}

fn leave(why: &str, pass: &mut Pass) {
    pass.report.skip("files that cannot be read");
    pass.report.warn(format!("A file in the archive stays as it is. {why}"));
}

/// What macOS and office programs leave beside a file, under a name with the same ending.
fn is_debris(path: &str) -> bool {
    path.split(['/', '\\']).any(|name| name == "__MACOSX" || name.starts_with("._") || name.starts_with("~$"))
}
