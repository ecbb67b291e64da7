//! `tolka translate`.

use std::io::IsTerminal;

use clap::builder::NonEmptyStringValueParser;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tolka_client::{Client, FileOutcome, Request, Run};
use tolka_service::operations::SegmentView;
use tolka_service::operations::text::TranslateText;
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
    /// What to translate and how, in plain words
    #[arg(long, value_name = "TEXT")]
    instruction: Option<String>,
    /// A term to leave as it is; can be repeated
    #[arg(long, value_name = "TERM")]
    keep: Vec<String>,
    /// A glossary to apply besides the pair's default one; can be repeated
    #[arg(long, value_name = "NAME")]
    glossary: Vec<String>,
    /// A style guide to follow in place of the default one
    #[arg(long, value_name = "NAME")]
    style_guide: Option<String>,
    /// Guidance on tone or wording, for engines that can follow it
    #[arg(long, value_name = "TEXT")]
    custom_instructions: Option<String>,
    /// Keep the results out of the translation memory
    #[arg(long)]
    no_remember: bool,
    /// Translate afresh, whatever the translation memory has
    #[arg(long)]
    no_reuse: bool,
    /// local, pseudo, agent, human or an engine from config.toml [default: the one for the quality]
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
        if !self.text.is_empty() {
            return context.with_client(async |client| self.translate_text(client, context.console).await).await;
        }
        let (is_dry_run, is_confirmed, is_saved) = (self.dry_run, self.yes, self.save_batch);
        let (client, stop) = (context.client().await?, on_interrupt());
        let mut run = Run::plan(&client, self.into_request(), stop.clone()).await?;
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
        let request = TranslateText {
            texts: self.text,
            target_language,
            source_language: self.from,
            glossaries: Some(self.glossary),
            style_guide: self.style_guide,
            keep: Some(self.keep),
            context: self.custom_instructions,
            quality: Some(self.quality.into()),
            engine: self.engine,
            max_credits: self.max_credits,
            ..TranslateText::default()
        };
        let answer = client.call(request).await?;
        let issues = || answer.translations.iter().flat_map(|translation| &translation.issues);
        answer.not_included.iter().for_each(|reason| say(format!("not included: {reason}")));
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
            instruction: self.instruction,
            source_language: self.from,
            target_languages: Some(targets),
            engine: self.engine,
            keep: Some(self.keep),
            glossaries: Some(self.glossary),
            style_guide: self.style_guide,
            custom_instructions: self.custom_instructions,
            remember: self.no_remember.then_some(false),
            reuse: self.no_reuse.then_some(false),
            ..PlanArguments::default()
        };
        Request {
            files: self.files.into_iter().map(|path| (path, plan.clone())).collect(),
            output: self.output,
            quality: self.quality.into(),
            max_credits: self.max_credits,
            overwrite: self.force,
            dry_run: self.dry_run,
            save_batch: self.save_batch,
        }
    }
}

/// Translates a run that is within its budget and has the user's consent.
pub(super) async fn carry_out(
    run: &mut Run<'_>,
    is_dry_run: bool,
    is_confirmed: bool,
    stop: &CancellationToken,
) -> Result<()> {
    run.check_budget()?;
    if is_dry_run {
        return Ok(());
    }
    if !is_confirmed {
        confirm(run, stop).await?;
    }
    run.planned().for_each(|(batch, plan, _)| announce(batch, plan));
    run.translate(|batch| progress::observer(&batch.name)).await;
    Ok(())
}

/// Text goes to a remote engine, and granted credits are spent, only with consent.
async fn confirm(run: &Run<'_>, stop: &CancellationToken) -> Result<()> {
    let Some(reason) = run.reason_to_ask().await? else { return Ok(()) };
    run.planned().for_each(|(_, plan, _)| say(describe(plan)));
    if run.planned().count() > 1 {
        say(format!("In all: {} credits.", run.planned().map(|(.., tier)| tier.credits).sum::<u64>()));
    }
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
        say(format!("Resuming {} at {}%.", batch.name, batch.progress.percent));
    }
    plan.warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    plan.not_included.iter().for_each(|reason| say(format!("not included: {reason}")));
}

pub(super) fn describe(plan: &Plan) -> String {
    let engines = plan.engines.iter().map(|tier| {
        let models = if tier.models.is_empty() { String::new() } else { format!(" ({})", tier.models.join(", ")) };
        let name = json!(tier.tier);
        let memory = (tier.memory_words > 0).then(|| format!(", {} words from the memory", tier.memory_words));
        format!(
            "{}: {} credits, {}{models} on {}{}",
            name.as_str().unwrap_or_default(),
            tier.credits,
            tier.engine,
            tier.host,
            memory.unwrap_or_default()
        )
    });
    let parts = plan.totals.words_by_part.iter().map(|(part, words)| format!("{part}: {words}"));
    let preview = plan.preview.iter().map(|item| format!("{}: {}", item.location, item.source_text.replace('\n', " ")));
    let sections = [
        ("Will translate", plan.will_translate.clone()),
        ("Words by part", parts.collect()),
        ("Will not touch", plan.will_not_touch.clone()),
        ("Rules", plan.special_rules.clone()),
        ("Terms that recur", plan.suggested_terms.iter().map(|suggested| suggested.term.clone()).collect()),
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

/// `failures` says what became of the segments that failed.
pub(super) fn remark_on(outcome: &FileOutcome, is_saved: bool, failures: &str) {
    outcome.error.iter().for_each(complain);
    let Some(batch) = &outcome.batch else { return };
    let (name, Counts { translated, reused, flagged, failed, pending, .. }) = (&batch.name, batch.report);
    fn line(segment: &SegmentView) -> (&str, &str, &[Issue]) {
        (&segment.language, &segment.location, &segment.issues)
    }
    let flagged_lines = outcome.flagged_segments.iter().take(FLAGGED_SHOWN).map(line);
    list_segments(&format!("{name}: segments that need a look"), flagged, flagged_lines);
    list_segments(&format!("{name}: {failures}"), failed, outcome.failed_segments.iter().map(line));
    batch.notes.iter().for_each(|note| say(format!("note: {note}")));
    if batch.status == Status::Completed && translated > 0 {
        let models =
            if batch.models.is_empty() { String::new() } else { format!(", with {}", batch.models.join(", ")) };
        say(format!("{name}: {translated} translated, {reused} reused, {flagged} flagged, {failed} failed{models}."));
    }
    if !batch.tokens.is_zero() {
        say(format!("The provider counted {} tokens in and {} out.", batch.tokens.input, batch.tokens.output));
    }
    if let Some(engine) = &batch.waiting_for {
        let who = if engine == "agent" { "Ask your assistant to translate it" } else { "Translate it in the web app" };
        say(format!("The batch {} waits for {pending} translations. {who}, then run this again.", batch.id));
    } else if outcome.is_resumable {
        say(format!("The finished work is kept in the batch {}. The same command picks it up.", batch.id));
    } else if is_saved {
        say(format!("Saved as the batch {}.", batch.id));
    }
}
