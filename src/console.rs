//! Results go to standard output, as text or JSON, and messages to standard error.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;
use tolka_service::{Error, ErrorCode, Result};
use tolka_text::Issue;

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    /// Wrong usage, or no confirmation.
    Usage = 2,
    /// Done, but some segments kept their source text.
    Partial = 3,
    /// Waiting for an assistant or a person.
    Waiting = 4,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        if matches!(error.code, ErrorCode::InvalidArgument | ErrorCode::Declined) { Self::Usage } else { Self::Failed }
    }
}

#[derive(Clone, Copy)]
pub struct Console {
    pub json: bool,
}

impl Console {
    /// Prints a result in the form that was asked for.
    pub fn show(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<Exit> {
        if self.json {
            return print_json(value);
        }
        let text = text();
        print(|output| if text.is_empty() { Ok(()) } else { writeln!(output, "{}", printable(&text)) })
    }

    pub fn fail(self, error: &Error) -> Exit {
        complain(error);
        if self.json {
            // The message has been shown, and the exit status says the rest.
            let _ = print_json(&error.to_json());
        }
        error.into()
    }
}

pub fn print_json(value: &impl Serialize) -> Result<Exit> {
    print(|output| {
        serde_json::to_writer_pretty(&mut *output, value)?;
        writeln!(output)
    })
}

/// A reader that has gone away, as `head` does, is no failure.
pub fn print(write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) -> Result<Exit> {
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(ErrorCode::Internal.error(format!("Cannot write the output: {error}. Check where it is sent.")))
        }
        _ => Ok(Exit::Done),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn say(message: impl AsRef<str>) {
    let _ = io::stderr().write_all(format!("{}\n", printable(message.as_ref())).as_bytes());
}

/// A line for each message, after a label such as `warning`.
pub fn say_each(label: &str, messages: &[String]) {
    messages.iter().for_each(|message| say(format!("{label}: {message}")));
}

pub fn complain(error: &Error) {
    say(format!("error ({}): {error}", error.code));
}

/// Lists segments under a heading, each with its language, its location and its first issue. There are `count` in all.
pub fn list_segments<'a>(heading: &str, count: u64, listed: impl Iterator<Item = (&'a str, &'a str, &'a [Issue])>) {
    if count == 0 {
        return;
    }
    let mut lines = vec![format!("{heading} ({count}):")];
    for (language, location, issues) in listed {
        let reason = issues.first().map_or("No translation was given.", |issue| &issue.message);
        lines.push(format!("  {location} ({language}): {reason}"));
    }
    if let more @ 1.. = (count + 1).saturating_sub(lines.len() as u64) {
        lines.push(format!("  and {more} more"));
    }
    say(lines.join("\n"));
}

/// Rows with their columns lined up.
pub fn table<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A path as short as it can be said from the working folder.
pub fn short_path(path: &Path) -> String {
    let working = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(working).unwrap_or(path).display().to_string()
}

/// Text from a file must not be able to steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{FFFD}")
}

/// An RFC 3339 time in UTC, to the minute.
pub fn time(text: &str) -> String {
    format!("{} UTC", text.get(.."2027-03-01T12:00".len()).unwrap_or(text).replace('T', " "))
}
