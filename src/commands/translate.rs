//! `tolka translate`.

use clap::builder::NonEmptyStringValueParser;
use serde_json::{Value, json};
use tolka_client::{Client, FileOutcome, Request, Run};
use tolka_service::operations::text::TranslateText;
use tolka_service::{ErrorCode, PlanArguments, Result};
use tolka_text::Issue;

use super::Context;
use super::options::{Budget, Planning};
use super::plan::describe;
use super::run::{carry_out, remark_on};
use crate::console::{Console, Exit, say, say_each, short_path};
use crate::progress;
use crate::runtime::on_interrupt;

#[derive(clap::Args)]
pub struct Arguments {
    /// The files to translate
    #[arg(required_unless_present = "text", value_name = "FILE", value_parser = NonEmptyStringValueParser::new())]
    files: Vec<String>,
    /// Translate this text instead of a file, at once; can be repeated
    #[arg(long, conflicts_with_all = ["files", "output", "instruction", "dry_run", "save_batch", "no_remember", "no_reuse"])]
    text: Vec<String>,
    /// The target languages, as in de,fr or German
    #[arg(long, value_name = "LANGUAGES", value_delimiter = ',', required_unless_present = "instruction")]
    to: Vec<String>,
    /// The source language [default: found from the file]
    #[arg(long, value_name = "LANGUAGE")]
    from: Option<String>,
    /// The file to write, which may hold {lang}, or a folder [default: beside the source]
    #[arg(short, long, value_name = "PATH", value_parser = NonEmptyStringValueParser::new())]
    output: Option<String>,
    #[command(flatten)]
    planning: Planning,
    /// Keep the results out of the translation memory
    #[arg(long)]
    no_remember: bool,
    /// Translate afresh, whatever the translation memory has
    #[arg(long)]
    no_reuse: bool,
    #[command(flatten)]
    budget: Budget,
    /// Show the plan and stop
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before using a remote engine or a metered workspace
    #[arg(short, long)]
    yes: bool,
    /// Replace outputs that exist
    #[arg(long)]
    force: bool,
    /// Keep the batch and its documents in the home
    #[arg(long)]
    save_batch: bool,
}

impl Arguments {
    pub async fn run(self, context: Context) -> Result<Exit> {
        if !self.text.is_empty() {
            return context.with_client(async |client| self.translate_text(client, context.console).await).await;
        }
        let (is_dry_run, is_confirmed, is_saved) = (self.dry_run, self.yes, self.save_batch);
        let (client, stop) = (context.client().await?, on_interrupt());
        let mut run = progress::during("Planning", Run::plan(&client, self.into_request(), stop.clone())).await?;
        let go_ahead = carry_out(&mut run, is_dry_run, is_confirmed, &stop).await;
        let outcomes = run.finish().await;
        client.close().await;
        go_ahead?;
        let exit = report(context.console, &outcomes, is_dry_run, is_saved)?;
        Ok(if stop.is_cancelled() { Exit::Interrupted } else { exit })
    }

    async fn translate_text(self, client: &Client, console: Console) -> Result<Exit> {
        let Ok([target_language]) = <[String; 1]>::try_from(self.targets()) else {
            return Err(ErrorCode::InvalidArgument.error("--text takes one target language, as in --to de."));
        };
        let plan = PlanArguments::from(self.planning);
        let request = TranslateText {
            texts: self.text,
            target_language,
            source_language: self.from,
            glossaries: plan.glossaries,
            style_guide: plan.style_guide,
            keep: plan.keep,
            context: plan.custom_instructions,
            quality: Some(self.budget.quality.into()),
            engine: plan.engine,
            max_credits: self.budget.max_credits,
            ..TranslateText::default()
        };
        let answer = progress::during("Translating", client.call(request)).await?;
        let issues = || answer.translations.iter().flat_map(|translation| &translation.issues);
        say_each("not included", &answer.not_included);
        issues().for_each(|issue| {
            say(format!("{}: {}", if issue.is_error() { "not translated" } else { "warning" }, issue.message))
        });
        console
            .show(&answer, || answer.translations.iter().map(|one| one.text.as_str()).collect::<Vec<_>>().join("\n"))?;
        Ok(if issues().any(Issue::is_error) { Exit::Partial } else { Exit::Done })
    }

    fn targets(&self) -> Vec<String> {
        self.to.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
    }

    fn into_request(self) -> Request {
        let targets = self.targets();
        let plan = PlanArguments {
            source_language: self.from,
            target_languages: Some(targets),
            remember: self.no_remember.then_some(false),
            reuse: self.no_reuse.then_some(false),
            ..self.planning.into()
        };
        Request {
            files: self.files.into_iter().map(|path| (path, plan.clone())).collect(),
            output: self.output,
            quality: self.budget.quality.into(),
            max_credits: self.budget.max_credits,
            overwrite: self.force,
            dry_run: self.dry_run,
            save_batch: self.save_batch,
        }
    }
}

fn report(console: Console, outcomes: &[FileOutcome], is_dry_run: bool, is_saved: bool) -> Result<Exit> {
    outcomes.iter().for_each(|outcome| remark_on(outcome, is_saved, "segments that kept their source text"));
    let as_json = |outcome: &FileOutcome| {
        let mut value = json!(outcome);
        outcome.error.iter().for_each(|error| value["error"] = json!(error));
        value
    };
    let value = match outcomes {
        _ if !console.json => Value::Null,
        [FileOutcome { batch: None, error: Some(error), .. }] => error.to_json(),
        [only] => as_json(only),
        several => json!({ "data": several.iter().map(as_json).collect::<Vec<_>>() }),
    };
    console.show(&value, || {
        let plans = outcomes.iter().filter(|_| is_dry_run).filter_map(|outcome| outcome.batch.as_ref()?.plan.as_ref());
        let paths = outcomes.iter().flat_map(|outcome| &outcome.files).filter_map(|file| file.path.as_deref());
        let waiting = outcomes.iter().flat_map(|outcome| &outcome.batch).filter(|batch| batch.waiting_for.is_some());
        plans
            .map(describe)
            .chain(paths.map(short_path))
            .chain(waiting.map(|batch| batch.id.clone()))
            .collect::<Vec<_>>()
            .join("\n")
    })?;
    let failure = outcomes.iter().find_map(|outcome| outcome.error.as_ref()).map(Exit::from);
    let is_partial = outcomes.iter().flat_map(|outcome| &outcome.batch).any(|batch| batch.report.failed > 0);
    let is_waiting = outcomes.iter().flat_map(|outcome| &outcome.batch).any(|batch| batch.waiting_for.is_some());
    Ok(failure.or(is_waiting.then_some(Exit::Waiting)).unwrap_or(if is_partial { Exit::Partial } else { Exit::Done }))
}
