//! What `tolka translate` and `tolka sync` ask and say around a run.

use std::io::IsTerminal;

use tokio_util::sync::CancellationToken;
use tolka_client::{FileOutcome, Run};
use tolka_service::operations::SegmentView;
use tolka_service::{BatchView, Counts, ErrorCode, Plan, Result, Status};
use tolka_text::Issue;

use super::plan::describe;
use crate::console::{complain, list_segments, say, say_each};
use crate::progress;

/// `--json` has more.
const FLAGGED_SHOWN: usize = 10;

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
    say_each("warning", &plan.warnings);
    say_each("not included", &plan.not_included);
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
    say_each("note", &batch.notes);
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
