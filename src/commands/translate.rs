//! `tolka translate`.

use std::io::IsTerminal;

use clap::builder::NonEmptyStringValueParser;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tolka_client::{FileOutcome, Request, Run};
use tolka_service::operations::SegmentView;
use tolka_service::{BatchView, Counts, ErrorCode, Plan, PlanArguments, Result, Status};
use tolka_text::Issue;

use super::{Context, Tier};
use crate::console::{Console, Exit, complain, list_segments, say, short_path};
use crate::progress;
use crate::runtime::on_interrupt;

/// `--json` has more.
const FLAGGED_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "FILE", value_parser = NonEmptyStringValueParser::new())]
    files: Vec<String>,
    /// The target languages, as in de,fr or German
    #[arg(long, value_name = "LANGUAGES", value_delimiter = ',', required_unless_present = "instruction")]
    to: Vec<String>,
    /// The source language [default: found from the file]
    #[arg(long, value_name = "LANGUAGE")]
    from: Option<String>,
    /// The file to write, which may hold {lang}, or a folder [default: beside the source]
    #[arg(short, long, value_name = "PATH", value_parser = NonEmptyStringValueParser::new())]
    output: Option<String>,
    /// What to translate and how, in plain words
    #[arg(long, value_name = "TEXT")]
    instruction: Option<String>,
    /// A term to leave as it is; can be repeated
    #[arg(long, value_name = "TERM")]
    keep: Vec<String>,
    /// A glossary to apply besides the pair's default one; can be repeated
    #[arg(long, value_name = "NAME")]
    glossary: Vec<String>,
    /// local, pseudo or an engine from config.toml [default: the one for the quality]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// lite is faster and costs a third
    #[arg(long, default_value = "standard")]
    quality: Tier,
    /// Translate nothing if the quote for all files is above this
    #[arg(long, value_name = "N")]
    max_credits: Option<u64>,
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
        let (is_dry_run, is_confirmed, is_saved) = (self.dry_run, self.yes, self.save_batch);
        let (client, stop) = (context.client().await?, on_interrupt());
        let mut run = Run::plan(&client, self.into_request(), stop.clone()).await?;
        let go_ahead = match run.check_budget() {
            Ok(()) if !is_dry_run && !is_confirmed => confirm(&run, &stop).await,
            within_budget => within_budget,
        };
        if go_ahead.is_ok() && !is_dry_run {
            run.planned().for_each(|(batch, plan, _)| announce(batch, plan));
            run.translate(|batch| progress::observer(&batch.file_name)).await;
        }
        let outcomes = run.finish().await;
        client.close().await;
        go_ahead?;
        let exit = report(context.console, &outcomes, is_dry_run, is_saved)?;
        Ok(if stop.is_cancelled() { Exit::Interrupted } else { exit })
    }

    fn into_request(self) -> Request {
        let targets = self.to.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        Request {
            plan: PlanArguments {
                instruction: self.instruction,
                source_language: self.from,
                target_languages: Some(targets.collect()),
                engine: self.engine,
                keep: Some(self.keep),
                glossaries: Some(self.glossary),
                ..PlanArguments::default()
            },
            files: self.files,
            output: self.output,
            quality: self.quality.into(),
            max_credits: self.max_credits,
            overwrite: self.force,
            dry_run: self.dry_run,
            save_batch: self.save_batch,
        }
    }
}

/// Text goes to a remote engine, and granted credits are spent, only with consent.
async fn confirm(run: &Run<'_>, stop: &CancellationToken) -> Result<()> {
    let Some(reason) = run.reason_to_ask().await? else { return Ok(()) };
    run.planned().for_each(|(_, plan, _)| say(describe(plan)));
    if !std::io::stdin().is_terminal() {
        return Err(ErrorCode::Declined.error(format!("{reason} Add --yes to go ahead.")));
    }
    say(format!("{reason} Go ahead? [y/N]"));
    let answer = stop.run_until_cancelled(tokio::task::spawn_blocking(|| std::io::stdin().lines().next())).await;
    match answer {
        Some(Ok(Some(Ok(line)))) if ["y", "yes"].contains(&line.trim().to_lowercase().as_str()) => Ok(()),
        _ => Err(ErrorCode::Declined.error("Nothing was translated or spent.")),
    }
}

/// What the user must know even when not asked to confirm.
fn announce(batch: &BatchView, plan: &Plan) {
    if batch.status == Status::AwaitingApproval {
        say(format!("{} {}", plan.summary, plan.assumptions.join(" ")));
    } else {
        say(format!("Resuming {} at {}%.", batch.file_name, batch.progress.percent));
    }
    plan.warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    plan.not_included.iter().for_each(|reason| say(format!("not included: {reason}")));
}

pub(super) fn describe(plan: &Plan) -> String {
    let engines = plan.engines.iter().map(|tier| {
        let models = if tier.models.is_empty() { String::new() } else { format!(" ({})", tier.models.join(", ")) };
        let name = json!(tier.tier);
        format!(
            "{}: {} credits, {}{models} on {}",
            name.as_str().unwrap_or_default(),
            tier.credits,
            tier.engine,
            tier.host
        )
    });
    let parts = plan.totals.words_by_part.iter().map(|(part, words)| format!("{part}: {words}"));
    let preview = plan.preview.iter().map(|item| format!("{}: {}", item.location, item.source_text.replace('\n', " ")));
    let sections = [
        ("Will translate", plan.will_translate.clone()),
        ("Words by part", parts.collect()),
        ("Will not touch", plan.will_not_touch.clone()),
        ("Rules", plan.special_rules.clone()),
        ("Assumptions", plan.assumptions.clone()),
        ("Warnings", plan.warnings.clone()),
        ("Not included", plan.not_included.clone()),
        ("Price", engines.collect()),
        ("Preview", preview.collect()),
    ];
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    sections.fold(plan.summary.clone(), |text, (title, lines)| format!("{text}\n{title}:\n  {}", lines.join("\n  ")))
}

fn report(console: Console, outcomes: &[FileOutcome], is_dry_run: bool, is_saved: bool) -> Result<Exit> {
    outcomes.iter().for_each(|outcome| remark_on(outcome, is_saved));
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
        plans.map(describe).chain(paths.map(short_path)).collect::<Vec<_>>().join("\n")
    })?;
    let failure = outcomes.iter().find_map(|outcome| outcome.error.as_ref()).map(Exit::from);
    let is_partial = outcomes.iter().flat_map(|outcome| &outcome.batch).any(|batch| batch.report.failed > 0);
    Ok(failure.unwrap_or(if is_partial { Exit::Partial } else { Exit::Done }))
}

fn remark_on(outcome: &FileOutcome, is_saved: bool) {
    outcome.error.iter().for_each(complain);
    let Some(batch) = &outcome.batch else { return };
    let (name, Counts { translated, reused, flagged, failed }) = (&batch.file_name, batch.report);
    fn line(segment: &SegmentView) -> (&str, &str, &[Issue]) {
        (&segment.language, &segment.location, &segment.issues)
    }
    let flagged_lines = outcome.flagged_segments.iter().take(FLAGGED_SHOWN).map(line);
    list_segments(&format!("{name}: segments that need a look"), flagged, flagged_lines);
    list_segments(
        &format!("{name}: segments that kept their source text"),
        failed,
        outcome.failed_segments.iter().map(line),
    );
    batch.notes.iter().for_each(|note| say(format!("note: {note}")));
    if batch.status == Status::Completed && translated > 0 {
        let models =
            if batch.models.is_empty() { String::new() } else { format!(", with {}", batch.models.join(", ")) };
        say(format!("{name}: {translated} translated, {reused} reused, {flagged} flagged, {failed} failed{models}."));
    }
    if outcome.is_resumable {
        say(format!("The finished work is kept in the batch {}. The same command picks it up.", batch.id));
    } else if is_saved {
        say(format!("Saved as the batch {}.", batch.id));
    }
}
