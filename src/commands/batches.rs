//! `tolka batches`: each subcommand is one operation.

use serde_json::json;
use tolka_client::Client;
use tolka_service::operations::*;
use tolka_service::{BatchView, Result, Status, readable};

use super::group::Subcommands;
use super::options::{Destination, Tier, named};
use super::paging::{PagingArguments, show_page};
use super::plan;
use crate::console::{Console, Exit, short_path, table, time};
use crate::progress;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List batches, newest first (the default)
    List(List),
    /// Show a batch with its plan
    #[command(alias = "get")]
    Show {
        /// The batch's id
        id: String,
        /// Wait up to this long for it to stop running
        #[arg(long, value_name = "SECONDS")]
        wait: Option<u64>,
    },
    /// List a batch's segments and their translations
    Segments {
        /// The batch's id
        id: String,
        /// Only this target language
        #[arg(long)]
        language: Option<String>,
        /// pending, flagged, failed, done or reviewed
        #[arg(long, value_parser = named::<SegmentState>)]
        state: Option<SegmentState>,
        /// Part of the source, the translation or the location
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
        #[command(flatten)]
        paging: PagingArguments,
    },
    /// Write a completed batch's files, by default beside the source
    Result {
        /// The batch's id
        id: String,
        /// Only the file for this language
        #[arg(long)]
        language: Option<String>,
        #[command(flatten)]
        destination: Destination,
    },
    /// Give a batch another name
    Rename {
        /// The batch's id
        id: String,
        /// The new name
        name: String,
    },
    /// Hide a batch from the list
    Archive {
        /// The batch's id
        id: String,
    },
    /// Bring an archived batch back
    Unarchive {
        /// The batch's id
        id: String,
    },
    /// Stop a batch for good
    Cancel {
        /// The batch's id
        id: String,
    },
    /// Erase a batch with its documents
    Delete {
        /// The batch's id
        id: String,
        /// Leave its translations in the memory
        #[arg(long)]
        keep_memory: bool,
    },
}

#[derive(clap::Args)]
pub struct List {
    /// awaiting_instructions, awaiting_approval, translating, completed, failed or cancelled
    #[arg(long)]
    status: Option<Status>,
    /// List the archived batches instead
    #[arg(long)]
    archived: bool,
    /// Part of the name or the file name
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Only those of this quality
    #[arg(long)]
    quality: Option<Tier>,
    /// A date, which means midnight UTC, or an RFC 3339 time
    #[arg(long, value_name = "DATE")]
    created_after: Option<String>,
    /// A date or a time, as for --created-after
    #[arg(long, value_name = "DATE")]
    created_before: Option<String>,
    #[command(flatten)]
    paging: PagingArguments,
}

impl Subcommands for Command {
    type List = List;

    fn list(options: List) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let update = |batch_id, name, archived| client.call(UpdateBatch { batch_id, name, archived });
        let changed = match self {
            Self::List(list) => return list.run(client, console).await,
            Self::Show { id, wait } => {
                let batch = client.call(GetBatch { batch_id: id, wait_seconds: wait }).await?;
                return console.show(&batch, || describe(batch.clone()));
            }
            Self::Segments { id, language, state, search, paging } => {
                let list =
                    ListSegments { batch_id: id, language, state, search, segment_id: None, paging: paging.into() };
                let SegmentPage { data, has_more, next_cursor, .. } = client.call(list).await?;
                return show_page(console, &Page { data, has_more, next_cursor }, |segments| {
                    readable(&json!(segments))
                });
            }
            Self::Result { id, language, destination: Destination { output, force } } => {
                let (output_path, overwrite) = (output, Some(force));
                let get = GetBatchResultLink { batch_id: id, format: None, language, output_path, overwrite };
                let delivery = progress::during("Fetching the result", client.call(get)).await?;
                let paths = delivery.files.iter().filter_map(|file| file.path.as_deref()).map(short_path);
                return console.show(&delivery, || paths.collect::<Vec<_>>().join("\n"));
            }
            Self::Delete { id, keep_memory } => {
                let deleted = client.call(DeleteBatch { batch_id: id, keep_memory: Some(keep_memory) }).await?;
                return console.show(&deleted, || format!("Deleted {}.", deleted.id));
            }
            Self::Rename { id, name } => update(id, Some(name), None).await?,
            Self::Archive { id } => update(id, None, Some(true)).await?,
            Self::Unarchive { id } => update(id, None, Some(false)).await?,
            Self::Cancel { id } => client.call(CancelTranslation { batch_id: id }).await?,
        };
        console.show(&changed, || table([row(&changed)]))
    }
}

impl List {
    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let list = ListBatches {
            status: self.status,
            archived: Some(self.archived),
            search: self.search,
            quality_tier: self.quality.map(Into::into),
            created_after: self.created_after,
            created_before: self.created_before,
            paging: self.paging.into(),
        };
        show_page(console, &client.call(list).await?, |batches| table(batches.iter().map(row)))
    }
}

fn row(batch: &BatchView) -> [String; 5] {
    let created = time(&batch.created_at);
    let percent = format!("{}%", batch.progress.percent);
    [batch.id.clone(), created, batch.status.name().to_owned(), percent, batch.name.clone()]
}

fn describe(mut batch: BatchView) -> String {
    let plan = batch.plan.take().map(|plan| format!("\n\n{}", plan::describe(&plan)));
    let mut fields = json!(batch);
    // It speaks of tools, not of commands.
    fields["next_action"].take();
    readable(&fields) + &plan.unwrap_or_default()
}
