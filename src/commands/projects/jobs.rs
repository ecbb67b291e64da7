//! `tolka jobs`.

use serde_json::json;
use tolka_client::Client;
use tolka_service::operations::projects::*;
use tolka_service::{PlanArguments, Result, readable};

use crate::commands::group::Subcommands;
use crate::commands::options::{Budget, Planning, given};
use crate::commands::paging::{PagingArguments, show_page};
use crate::commands::plan;
use crate::console::{Console, Exit, complain, say, say_each, table};
use crate::progress;
use crate::runtime::on_interrupt;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List jobs, newest first (the default)
    List(List),
    /// Plan the translation of strings: by default, all that are pending or stale
    Create(Box<Create>),
    /// Show a job with its plan
    #[command(alias = "get")]
    Show {
        /// The job's id
        job: String,
    },
    /// Change a job, or take strings out of it
    Update {
        /// The job's id
        job: String,
        /// The new name
        #[arg(long)]
        name: Option<String>,
        /// As in 2027-03-01, or empty for none
        #[arg(long, value_name = "DATE")]
        due: Option<String>,
        /// Replaces the assignees; without a value, leaves none
        #[arg(long, value_name = "EMAIL", value_delimiter = ',', num_args = 0..)]
        assignee: Option<Vec<String>>,
        /// The ids of strings to take out
        #[arg(long, value_name = "STRINGS", value_delimiter = ',')]
        remove: Vec<String>,
    },
    /// Add strings to a job
    Add {
        /// The job's id
        job: String,
        /// The strings' ids
        #[arg(required = true)]
        strings: Vec<String>,
    },
    /// Start a job, and wait for its translations
    Authorize {
        /// The job's id
        job: String,
        /// The revision of the plan that you accept, as `tolka jobs show` gives it
        #[arg(long, value_name = "N")]
        revision: u64,
        #[command(flatten)]
        budget: Budget,
        /// Leave the work to a server or a worker
        #[arg(long)]
        no_wait: bool,
    },
    /// Stop a job for good
    Cancel {
        /// The job's id
        job: String,
    },
}

#[derive(clap::Args)]
pub struct List {
    /// Only those of this project
    #[arg(long, value_name = "ID")]
    project: Option<String>,
    /// awaiting_authorization, translating, in_review, completed, failed or cancelled
    #[arg(long)]
    status: Option<JobStatus>,
    /// Only those of this member
    #[arg(long, value_name = "EMAIL")]
    assignee: Option<String>,
    /// Only open jobs that are past their date
    #[arg(long)]
    overdue: bool,
    #[command(flatten)]
    paging: PagingArguments,
}

#[derive(clap::Args)]
pub struct Create {
    /// The project's id
    project: String,
    /// The job's name
    name: String,
    /// These strings
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    string: Vec<String>,
    /// The strings with any of these tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    tag: Vec<String>,
    /// The target languages [default: all of the project's]
    #[arg(long, value_name = "LANGUAGES", value_delimiter = ',')]
    to: Vec<String>,
    /// As in 2027-03-01
    #[arg(long, value_name = "DATE")]
    due: Option<String>,
    /// Who is to work on it
    #[arg(long, value_name = "EMAIL", value_delimiter = ',')]
    assignee: Vec<String>,
    /// A person must accept every segment
    #[arg(long)]
    review: bool,
    /// Also replace translations, even people's
    #[arg(long)]
    retranslate: bool,
    #[command(flatten)]
    planning: Planning,
}

impl From<Create> for CreateJob {
    fn from(create: Create) -> Self {
        Self {
            project_id: create.project,
            name: create.name,
            string_ids: given(create.string),
            tags: given(create.tag),
            due_date: create.due,
            assignees: given(create.assignee),
            review: Some(create.review),
            retranslate: Some(create.retranslate),
            plan: PlanArguments { target_languages: given(create.to), ..create.planning.into() },
        }
    }
}

impl Subcommands for Command {
    type List = List;

    fn list(options: List) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let job = match self {
            Self::List(List { project, status, assignee, overdue, paging }) => {
                let (overdue, paging) = (overdue.then_some(true), paging.into());
                let page = client.call(ListJobs { project_id: project, status, assignee, overdue, paging }).await?;
                return show_page(console, &page, |jobs| table(jobs.iter().map(row)));
            }
            Self::Authorize { job, revision, budget: Budget { quality, max_credits }, no_wait } => {
                let (expected_plan_revision, quality) = (revision, Some(quality.into()));
                let job =
                    client.call(AuthorizeJob { job_id: job, expected_plan_revision, quality, max_credits }).await?;
                return if no_wait { show_row(console, &job) } else { finish(client, console, job).await };
            }
            Self::Cancel { job } => return show_row(console, &client.call(CancelJob { job_id: job }).await?),
            Self::Create(create) => progress::during("Planning", client.call(CreateJob::from(*create))).await?,
            Self::Show { job } => client.call(GetJob { job_id: job }).await?,
            Self::Add { job, strings } => client.call(AddStringsToJob { job_id: job, string_ids: strings }).await?,
            Self::Update { job, name, due, assignee, remove } => {
                let (due_date, assignees, remove_string_ids) = (due, assignee, given(remove));
                client.call(UpdateJob { job_id: job, name, due_date, assignees, remove_string_ids }).await?
            }
        };
        console.show(&job, || describe(&job))?;
        say_each("note", &job.notes);
        if job.status == JobStatus::AwaitingAuthorization && !console.json {
            say(format!("To start it: tolka jobs authorize {} --revision {}", job.id, job.plan_revision));
        }
        Ok(Exit::Done)
    }
}

async fn finish(client: &Client, console: Console, job: JobView) -> Result<Exit> {
    let stop = on_interrupt();
    client.await_batch(&job.batch_id, &stop, progress::observer(&job.name)).await?;
    let job = client.call(GetJob { job_id: job.id }).await?;
    show_row(console, &job)?;
    job.error.iter().for_each(complain);
    Ok(match job.status {
        _ if stop.is_cancelled() => {
            say("The job stays authorized. The same command goes on with it, and `tolka jobs cancel` stops it.");
            Exit::Interrupted
        }
        JobStatus::Failed | JobStatus::Cancelled => Exit::Failed,
        JobStatus::Completed if job.progress.failed == 0 => Exit::Done,
        JobStatus::Completed => {
            say(format!("Some segments failed. To list them: tolka batches segments {} --state failed", job.batch_id));
            Exit::Partial
        }
        JobStatus::InReview => {
            say(
                "It is translated, and waits for a person to accept its segments in the web app or through an assistant.",
            );
            Exit::Waiting
        }
        _ => {
            say(format!("The batch {} waits for a person or an assistant.", job.batch_id));
            Exit::Waiting
        }
    })
}

fn show_row(console: Console, job: &JobView) -> Result<Exit> {
    console.show(job, || table([row(job)]))
}

fn row(job: &JobView) -> [String; 5] {
    let due = job.due_date.as_ref().map(|date| format!("{} {date}", if job.overdue { "overdue" } else { "due" }));
    let percent = format!("{}%", job.progress.percent);
    [job.id.clone(), job.status.name().to_owned(), percent, due.unwrap_or_default(), job.name.clone()]
}

fn describe(job: &JobView) -> String {
    let mut fields = json!(job);
    // `next_action` speaks of tools, and the others are shown in their own way.
    for field in ["next_action", "plan", "notes"] {
        fields[field].take();
    }
    let plan = job.plan.as_ref().map(|plan| format!("\n\n{}", plan::describe(plan)));
    readable(&fields) + &plan.unwrap_or_default()
}
