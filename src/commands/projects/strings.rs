//! `tolka strings`.

use tolka_client::Client;
use tolka_service::Result;
use tolka_service::operations::projects::{ListStrings, StringState, StringView, TagStrings};

use crate::commands::group::Subcommands;
use crate::commands::options::given;
use crate::commands::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List a project's strings with their translations (the default)
    List(List),
    /// Add tags to strings, or remove them
    Tag {
        /// The project's id
        project: String,
        /// The strings' ids
        #[arg(required = true)]
        strings: Vec<String>,
        /// Tags to add
        #[arg(long, value_name = "TAGS", value_delimiter = ',', required_unless_present = "remove")]
        add: Vec<String>,
        /// Tags to remove
        #[arg(long, value_name = "TAGS", value_delimiter = ',')]
        remove: Vec<String>,
    },
}

#[derive(clap::Args)]
pub struct List {
    /// The project's id
    #[arg(required = true)]
    project: Option<String>,
    /// Part of the key, the source or a translation
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// With any of these tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    tag: Vec<String>,
    /// Only those in this job
    #[arg(long, value_name = "ID")]
    job: Option<String>,
    /// Only this target language
    #[arg(long)]
    language: Option<String>,
    /// pending, stale, flagged, done or reviewed
    #[arg(long)]
    state: Option<StringState>,
    #[command(flatten)]
    paging: PagingArguments,
}

impl Subcommands for Command {
    type List = List;

    fn list(options: List) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        match self {
            Self::List(List { project, search, tag, job, language, state, paging }) => {
                let (project_id, tags, paging) = (project.unwrap_or_default(), given(tag), paging.into());
                let page = client.call(ListStrings { project_id, search, tags, job_id: job, language, state, paging });
                show_page(console, &page.await?, |strings| strings.iter().map(describe).collect::<Vec<_>>().join("\n"))
            }
            Self::Tag { project, strings, add, remove } => {
                let (add, remove) = (given(add), given(remove));
                let tagged = client.call(TagStrings { project_id: project, string_ids: strings, add, remove }).await?;
                console.show(&tagged, || format!("Tags: {} added, {} removed.", tagged.added, tagged.removed))
            }
        }
    }
}

fn describe(string: &StringView) -> String {
    let tags: String = string.tags.iter().map(|tag| format!("  #{tag}")).collect();
    let head = [format!("{}  {}  {}{tags}", string.id, string.filename, string.key), format!("  {}", string.source)];
    let translations = string.translations.iter().map(|(language, translation)| {
        let target = translation.target.as_ref().map(|target| format!(": {target}")).unwrap_or_default();
        format!("  {language} ({}){target}", translation.state.name())
    });
    head.into_iter().chain(translations).map(|line| line.replace('\n', " ")).collect::<Vec<_>>().join("\n")
}
