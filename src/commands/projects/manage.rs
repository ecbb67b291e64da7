//! `tolka projects`.

use serde_json::json;
use tolka_client::Client;
use tolka_service::operations::access::FileInput;
use tolka_service::operations::projects::*;
use tolka_service::{Result, readable};

use crate::commands::group::Subcommands;
use crate::commands::options::{Destination, given};
use crate::commands::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit, say, say_each, short_path, table};
use crate::progress;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the projects (the default)
    List(PagingArguments),
    /// Make a project
    Create {
        /// The project's name
        name: String,
        /// The language of its files
        #[arg(long, value_name = "LANGUAGE")]
        from: String,
        /// The target languages, as in de,fr
        #[arg(long, value_name = "LANGUAGES", value_delimiter = ',', required = true)]
        to: Vec<String>,
        /// Who can see it; can be repeated
        #[arg(long, value_name = "EMAIL", value_delimiter = ',')]
        member: Vec<String>,
    },
    /// Show a project with the progress of each language
    Show {
        /// The project's id
        project: String,
    },
    /// Rename a project, or replace its target languages
    Update {
        /// The project's id
        project: String,
        /// The new name
        #[arg(long)]
        name: Option<String>,
        /// The new target languages
        #[arg(long, value_name = "LANGUAGES", value_delimiter = ',')]
        to: Vec<String>,
    },
    /// Show or change who can see a project
    Members {
        /// The project's id
        project: String,
        /// Members to add
        #[arg(long, value_name = "EMAIL", value_delimiter = ',')]
        add: Vec<String>,
        /// Members to remove
        #[arg(long, value_name = "EMAIL", value_delimiter = ',')]
        remove: Vec<String>,
    },
    /// Add a source file, or its next version
    Add {
        /// The project's id
        project: String,
        /// The file's path
        file: String,
        /// Its name in the project [default: the path]
        #[arg(long)]
        name: Option<String>,
    },
    /// Write a file with the translations that it has, by default into the working folder
    Download {
        /// The project's id
        project: String,
        /// Its name in the project
        file: String,
        /// The target language
        #[arg(long, value_name = "LANGUAGE")]
        to: String,
        /// Leave out what no person has accepted
        #[arg(long)]
        reviewed_only: bool,
        #[command(flatten)]
        destination: Destination,
    },
    /// Erase a file with its strings and their translations
    Remove {
        /// The project's id
        project: String,
        /// Its name in the project
        file: String,
    },
    /// Erase a project with its files, strings and jobs
    Delete {
        /// The project's id
        project: String,
    },
}

impl Subcommands for Command {
    type List = PagingArguments;

    fn list(options: PagingArguments) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let project = match self {
            Self::List(paging) => {
                let page = client.call(ListProjects { paging: paging.into() }).await?;
                return show_page(console, &page, |projects| table(projects.iter().map(row)));
            }
            Self::Show { project } => {
                let project = client.call(GetProject { project_id: project }).await?;
                return console.show(&project, || readable(&json!(project)));
            }
            Self::Members { project, add, remove } => return members(client, console, project, add, remove).await,
            Self::Add { project, file, name } => {
                let file = FileInput { file_path: Some(file), ..FileInput::default() };
                let add = client.call(AddProjectFile { project_id: project, file, name });
                return show_added(console, &progress::during("Adding the file", add).await?);
            }
            Self::Download { project, file, to, reviewed_only, destination: Destination { output, force } } => {
                let get = GetProjectFile {
                    project_id: project,
                    filename: file,
                    language: to,
                    reviewed_only: Some(reviewed_only),
                    format: None,
                    output_path: output,
                    overwrite: Some(force),
                };
                return show_written(console, &progress::during("Making the file", client.call(get)).await?);
            }
            Self::Delete { project } => {
                let deleted = client.call(DeleteProject { project_id: project }).await?;
                return console.show(&deleted, || format!("Deleted {}.", deleted.id));
            }
            Self::Create { name, from, to, member } => {
                let members = given(member);
                client.call(CreateProject { name, source_language: from, target_languages: to, members }).await?
            }
            Self::Update { project, name, to } => {
                client.call(UpdateProject { project_id: project, name, target_languages: given(to) }).await?
            }
            Self::Remove { project, file } => {
                client.call(RemoveProjectFile { project_id: project, filename: file }).await?
            }
        };
        say_each("note", &project.notes);
        console.show(&project, || table([row(&project)]))
    }
}

async fn members(client: &Client, console: Console, id: String, add: Vec<String>, remove: Vec<String>) -> Result<Exit> {
    let mut project = client.call(GetProject { project_id: id }).await?;
    if !add.is_empty() || !remove.is_empty() {
        let stays = |member: &String| !remove.iter().any(|email| email.trim().to_lowercase() == *member);
        let members = project.members.into_iter().filter(stays).chain(add).collect();
        project = client.call(SetProjectMembers { project_id: project.id, members }).await?;
    }
    console.show(&project, || project.members.join("\n"))
}

fn show_added(console: Console, file: &AddedFile) -> Result<Exit> {
    let AddedFile { filename, version, strings, added, changed, removed, imported, notes, .. } = file;
    say_each("note", notes);
    console.show(file, || {
        let held = if *imported > 0 { format!(" It holds {imported} translations.") } else { String::new() };
        format!(
            "{filename}, version {version}, has {strings} strings: {added} new, {changed} changed, {removed} removed.{held}"
        )
    })
}

fn show_written(console: Console, written: &ProjectDelivery) -> Result<Exit> {
    console.show(written, || written.delivery.path.as_deref().map(short_path).unwrap_or_default())?;
    if written.untranslated == 0 {
        return Ok(Exit::Done);
    }
    say(format!("Strings that kept their source text: {}. `tolka strings` shows their states.", written.untranslated));
    Ok(Exit::Partial)
}

fn row(project: &ProjectView) -> [String; 4] {
    let languages = format!("{} to {}", project.source_language, project.target_languages.join(","));
    let strings: u64 = project.files.iter().map(|file| file.strings).sum();
    [project.id.clone(), languages, format!("{strings} strings"), project.name.clone()]
}
