//! `tolka init`, `tolka sync` and `tolka check`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tolka_client::FileOutcome;
use tolka_client::sync::{self, Fault, Finding, Order, Report, Repository, Tally, Wishes};
use tolka_service::Result;
use tolka_service::disk::file_error;
use tolka_text::Language;

use super::Context;
use super::options::Budget;
use super::plan::describe;
use super::run::{carry_out, remark_on};
use crate::console::{Console, Exit, complain, say, say_each, table};
use crate::progress;
use crate::runtime::on_interrupt;

/// `tolka check` and `--json` have all.
const FINDINGS_SHOWN: usize = 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find a repository's resource files, and write tolka.toml
    Init(Init),
    /// Translate what is new or changed in a repository
    Sync(Sync),
    /// Report a repository's missing, stale and broken translations
    Check(Check),
}

#[derive(clap::Args)]
pub struct Init {
    /// The source language
    #[arg(long, value_name = "LANGUAGE", default_value = "en")]
    from: String,
    /// The target languages, as in de,fr [default: those that have files]
    #[arg(long, value_name = "LANGUAGES", value_delimiter = ',')]
    to: Vec<String>,
    /// Replace a tolka.toml that exists
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
pub struct Sync {
    /// Show the plan and stop
    #[arg(long)]
    dry_run: bool,
    /// local, pseudo, agent, human or an engine from config.toml [default: the one in tolka.toml]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    #[command(flatten)]
    budget: Budget,
    /// Do not ask before using a remote engine or a metered workspace
    #[arg(short, long)]
    yes: bool,
    /// Also remove keys that the source never had
    #[arg(long)]
    prune: bool,
    /// Keep a stale translation as it is: KEY, LANGUAGE:KEY, FILE:KEY, or a FILE or '*' for all that are stale
    #[arg(long, value_name = "KEY")]
    accept: Vec<String>,
    /// Replace a translation, even a person's; named as for --accept
    #[arg(long, value_name = "KEY")]
    retranslate: Vec<String>,
}

#[derive(clap::Args)]
pub struct Check {
    /// What is listed but does not fail the check
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<Allowance>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Allowance {
    Stale,
    Missing,
}

impl Command {
    pub async fn run(self, context: Context) -> Result<Exit> {
        match self {
            Self::Init(arguments) => arguments.run(&context),
            Self::Sync(arguments) => arguments.run(&context).await,
            Self::Check(arguments) => arguments.run(&context),
        }
    }
}

impl Init {
    fn run(self, context: &Context) -> Result<Exit> {
        let named = self.to.iter().filter(|name| !name.trim().is_empty());
        let targets = named.map(|name| Ok(Language::parse(name)?)).collect::<Result<Vec<_>>>()?;
        let (source, limits) = (Language::parse(&self.from)?, &context.settings.config.limits);
        let proposal = sync::init(&working_folder()?, source, &targets, self.force, limits)?;
        let exit = context.console.show(&proposal, || {
            table(proposal.files.iter().map(|found| {
                let languages = found.languages.iter().cloned().collect::<Vec<_>>().join(" ");
                [found.source.clone(), found.target.clone().unwrap_or_else(|| "(in place)".to_owned()), languages]
            }))
        });
        say(match proposal.targets.is_empty() {
            true => "Wrote tolka.toml. Name your languages in its `targets`, then run `tolka sync`.",
            false => "Wrote tolka.toml. Look it over, then run `tolka sync`.",
        });
        exit
    }
}

impl Sync {
    async fn run(self, context: &Context) -> Result<Exit> {
        let spinner = progress::spinner("Comparing the files");
        let repository = Repository::find(&working_folder()?, &context.settings.config.limits)?;
        let mut plan =
            repository.plan(&Wishes { accept: self.accept, retranslate: self.retranslate, prune: self.prune })?;
        if !plan.needs_service(&context.settings.home) {
            let report = if self.dry_run { plan.preview() } else { plan.write()? };
            drop(spinner);
            return conclude(context.console, &report, &[], self.dry_run);
        }
        let (quality, max_credits, dry_run) = (self.budget.quality.into(), self.budget.max_credits, self.dry_run);
        let order = Order { engine: self.engine, quality, max_credits, dry_run };
        let translate = async |client: &tolka_client::Client| {
            let stop = on_interrupt();
            let ran = plan.run(client, &order, stop.clone(), async |run| {
                drop(spinner);
                carry_out(run, dry_run, self.yes, &stop).await
            });
            let (report, outcomes) = ran.await?;
            let exit = conclude(context.console, &report, &outcomes, dry_run)?;
            Ok(if stop.is_cancelled() { Exit::Interrupted } else { exit })
        };
        context.with_client(translate).await
    }
}

fn conclude(console: Console, report: &Report, outcomes: &[FileOutcome], is_dry_run: bool) -> Result<Exit> {
    let batches = || outcomes.iter().flat_map(|outcome| &outcome.batch);
    let waiting: Vec<_> = batches().filter(|batch| batch.waiting_for.is_some()).map(|batch| &batch.id).collect();
    let errors = || report.errors.iter().chain(outcomes.iter().flat_map(|outcome| &outcome.error));
    outcomes.iter().for_each(|outcome| remark_on(outcome, false, "segments that failed"));
    say_each("warning", &report.warnings);
    report.errors.iter().for_each(complain);
    let stale: Vec<_> = report.findings.iter().filter(|finding| finding.needs_decision).collect();
    stale.iter().take(FINDINGS_SHOWN).for_each(|finding| say(line(finding)));
    if !stale.is_empty() {
        say(format!("{} stale. Keep one with --accept KEY, or replace it with --retranslate KEY.", stale.len()));
    }
    let Tally { translated, adopted, removed } = report.tally;
    let files = format!("{} file{}", report.files.len(), if report.files.len() == 1 { "" } else { "s" });
    if is_dry_run {
        say(format!("A sync would change {files}, adopt {adopted} translations and remove {removed}."));
    } else if !report.files.is_empty() || adopted > 0 {
        say(format!("Wrote {files}: {translated} translated, {adopted} adopted, {removed} removed."));
    } else if report.findings.is_empty() && errors().next().is_none() {
        say("Everything is up to date.");
    }
    let mut value = json!(report);
    (value["batches"], value["batch_id"], value["errors"]) =
        (json!(outcomes), json!(waiting.first()), json!(Vec::from_iter(errors())));
    errors().take(1).for_each(|error| value["error"] = json!(error));
    console.show(&value, || {
        let plans = batches().filter(|_| is_dry_run).filter_map(|batch| batch.plan.as_ref()).map(describe);
        plans.chain(report.files.iter().chain(waiting.iter().copied()).cloned()).collect::<Vec<_>>().join("\n")
    })?;
    let is_partial = report.findings.iter().any(|finding| finding.kind == Fault::Failed);
    let unfinished = (!waiting.is_empty()).then_some(Exit::Waiting).or(is_partial.then_some(Exit::Partial));
    Ok(errors().next().map(Exit::from).or(unfinished).unwrap_or(Exit::Done))
}

impl Check {
    fn run(self, context: &Context) -> Result<Exit> {
        let spinner = progress::spinner("Checking");
        let findings = Repository::find(&working_folder()?, &context.settings.config.limits)?.check();
        drop(spinner);
        let allows = |allowance: &Allowance, kind| {
            matches!((allowance, kind), (Allowance::Stale, Fault::Stale) | (Allowance::Missing, Fault::Missing))
        };
        let passes = findings.iter().all(|finding| self.allow.iter().any(|allowance| allows(allowance, finding.kind)));
        let [missing, stale, broken] = [Fault::Missing, Fault::Stale, Fault::Broken]
            .map(|kind| findings.iter().filter(|one| one.kind == kind).count());
        let value =
            json!({ "passed": passes, "missing": missing, "stale": stale, "broken": broken, "findings": findings });
        context.console.show(&value, || findings.iter().map(line).collect::<Vec<_>>().join("\n"))?;
        say(format!("{missing} missing, {stale} stale, {broken} broken."));
        Ok(if passes { Exit::Done } else { Exit::Failed })
    }
}

/// In the form that editors and pipelines link to the place.
fn line(Finding { kind, file, line, language, key, message, .. }: &Finding) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    let key = key.as_ref().map(|key| format!(" {key}")).unwrap_or_default();
    let language = language.as_ref().map(|language| format!(" ({language})")).unwrap_or_default();
    format!("{file}{line}: {}{key}{language}: {message}", json!(kind).as_str().unwrap_or_default())
}

fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|error| file_error("read", Path::new("."), &error))
}
