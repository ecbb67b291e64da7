//! Tests that run the real binary in a scratch folder, with a home of its own.

mod chat;
mod commands;
mod exchange;
#[cfg(unix)]
mod interruption;
mod local;
mod mcp;
mod memory;
mod projects;
mod providers;
mod reference;
mod remote;
mod sync;
mod team;
mod text;
mod translate;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

struct Sandbox {
    folder: TempDir,
    environment: Vec<(&'static str, OsString)>,
}

#[derive(Debug)]
struct Finished {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self { folder: tempfile::tempdir().unwrap(), environment: Vec::new() };
        std::fs::create_dir(sandbox.path("")).unwrap();
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("work").join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every file in the working folder, in order.
    fn files(&self) -> Vec<String> {
        let relative = |path: PathBuf| path.strip_prefix(self.path("")).unwrap().to_string_lossy().replace('\\', "/");
        files_under(&self.path("")).into_iter().map(relative).collect()
    }

    fn home_holds(&self, text: &str) -> bool {
        let holds =
            |path: &PathBuf| std::fs::read(path).unwrap().windows(text.len()).any(|bytes| bytes == text.as_bytes());
        files_under(&self.home()).iter().any(holds)
    }

    /// `line` is split at spaces. A `~` stands for a space within an argument.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tolka"));
        command.args(line.split(' ').map(|argument| argument.replace('~', " ")));
        command.current_dir(self.path("")).env("TOLKA_HOME", self.home());
        for variable in ["TOLKA_DATABASE_URL", "TOLKA_STORAGE_URL", "TOLKA_URL", "TOLKA_PUBLIC_URL"] {
            command.env_remove(variable);
        }
        command.envs(self.environment.clone());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, line: &str) -> Finished {
        self.command(line).output().unwrap().into()
    }

    fn ok(&self, line: &str) -> Finished {
        self.run(line).expect(0, "")
    }
}

impl Finished {
    /// Checks the exit status, and that standard error holds `words`.
    #[track_caller]
    fn expect(self, status: i32, words: &str) -> Self {
        assert!(self.status == status && self.stderr.contains(words), "expected {status} and {words:?}: {self:#?}");
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl From<std::process::Output> for Finished {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}
