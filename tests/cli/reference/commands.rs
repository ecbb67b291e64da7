//! The commands, from their help.

use super::*;

/// The page's introduction explains these.
const GLOBAL_OPTIONS: [&str; 3] = ["--json", "--workspace <NAME>", "-h, --help"];

pub(super) fn page(sandbox: &Sandbox) -> String {
    let help = sandbox.ok("-h").stdout;
    let link = |&(name, about): &(&str, &str)| [format!("[`{name}`](#tolka-{name})"), prose(about)];
    let commands = subcommands(&help);
    let sections: String = commands.iter().map(|(name, _)| section(sandbox, name)).collect();
    table(["Command", "Does"], commands.iter().map(link)) + &sections
}

/// `path` is a command, or a command and its subcommand.
fn section(sandbox: &Sandbox, path: &str) -> String {
    let help = sandbox.ok(&format!("{path} -h")).stdout.replace("tolka.exe", "tolka");
    let mut paragraphs = help.split("\n\n");
    let (about, usage) = (prose(paragraphs.next().unwrap()), paragraphs.next().unwrap().trim_start_matches("Usage:"));
    let usage: String = usage.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let subcommands = subcommands(&help);
    let mut options = [entries(&help, "Arguments:"), entries(&help, "Options:")].concat();
    // Where there are subcommands, the options are those of the default one.
    options.retain(|(name, _)| subcommands.is_empty() && !GLOBAL_OPTIONS.contains(name));
    let row = |(name, meaning): (&str, &str)| {
        assert!(!meaning.is_empty() && !meaning.starts_with('['), "{name} of `tolka {path}` has no help");
        [format!("`{name}`"), prose(meaning)]
    };
    let options = table(["Argument", "Meaning"], options.into_iter().map(row));
    let inner: String = subcommands.iter().map(|(name, _)| section(sandbox, &format!("{path} {name}"))).collect();
    format!("\n#{} tolka {path}\n\n{about}.\n\n{usage}{options}{inner}", "#".repeat(path.split(' ').count()))
}

fn subcommands(help: &str) -> Vec<(&str, &str)> {
    entries(help, "Commands:").into_iter().filter(|(name, _)| *name != "help").collect()
}

/// The names under a heading, each with its explanation.
fn entries<'a>(help: &'a str, heading: &str) -> Vec<(&'a str, &'a str)> {
    let lines = help.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.is_empty());
    let entries = lines.map(str::trim).map(|line| line.split_once("  ").unwrap_or((line, "")));
    entries.map(|(name, meaning)| (name, meaning.trim())).collect()
}
