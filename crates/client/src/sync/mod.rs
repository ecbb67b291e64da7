//! Keeps a repository's translations in step with their sources.
//!
//! A sync surveys the files, has what is missing translated as batches of chosen segments, and then surveys them again
//! to write the answers in. So an edit that is made while it translates is seen like any other.

mod batches;
mod choices;
mod config;
mod document;
mod init;
mod journal;
mod keyed;
mod lock;
mod orphans;
mod pairing;
mod paths;
mod placeholders;
mod record;
mod root;
mod survey;
mod task;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use tolka_formats::{Limits, Options};
use tolka_service::disk::write_all;
use tolka_service::{Error, ErrorCode, Result};

pub use batches::Order;
use choices::Choices;
use config::{CONFIG_FILE, Config};
pub use init::{Proposal, init};
use lock::{LOCK_FILE, Lock};
use orphans::Abandoned;
use paths::Pair;
use root::{Root, decode};
use survey::{Survey, Surveyor, Terms};
use task::{Answers, Mode};
pub use task::{Fault, Finding, Tally};

/// As much as the main thread has, since files nest.
const STACK_BYTES: usize = 8 << 20;

pub struct Repository {
    root: Root,
    config: Config,
    pairs: Vec<Pair>,
    lock: Lock,
    abandoned: Vec<Abandoned>,
    /// The headings of the lock's sections whose file is gone.
    dead_sections: Vec<String>,
    options: Options,
    threads: rayon::ThreadPool,
}

#[derive(Default)]
pub struct Wishes {
    pub accept: Vec<String>,
    pub retranslate: Vec<String>,
    pub prune: bool,
}

/// A sync that knows what there is to do.
pub struct Plan<'a> {
    repository: &'a Repository,
    terms: Terms,
    /// Of the files that the lock does not vouch for.
    surveys: Vec<Survey<'a>>,
    errors: Vec<Error>,
    answers: Answers,
}

#[derive(Default, Serialize)]
pub struct Report {
    /// Those that were written or, in a preview, would be.
    pub files: Vec<String>,
    #[serde(flatten)]
    pub tally: Tally,
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    /// One file's error does not stop the others.
    pub errors: Vec<Error>,
}

impl Repository {
    /// The one whose `tolka.toml` is in `folder` or above it.
    pub fn find(folder: &Path, limits: &Limits) -> Result<Self> {
        let folder = folder.ancestors().find(|folder| folder.join(CONFIG_FILE).exists()).ok_or_else(|| {
            ErrorCode::NotFound
                .error(format!("There is no {CONFIG_FILE} here or above. Run `tolka init` to write one."))
        })?;
        let root = Root::new(folder)?;
        let config = Config::parse(&root.read_plain(CONFIG_FILE)?.map(decode).unwrap_or_default())?;
        let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let threads = threads.map_err(|error| ErrorCode::Internal.error(format!("Tolka cannot start: {error}.")))?;
        let (pairs, lock) = threads.join(|| paths::pairs(&root, &config), || Lock::read(&root));
        let options = Options { source: Some(config.source.clone()), limits: limits.clone(), ..Options::default() };
        let (abandoned, dead_sections) = Default::default();
        let mut repository =
            Self { root, config, pairs: pairs?, lock: lock?, abandoned, dead_sections, options, threads };
        repository.find_abandoned();
        Ok(repository)
    }

    /// What is missing, stale or broken. It changes nothing.
    pub fn check(&self) -> Vec<Finding> {
        let broken = |file: &str, line, message| Finding {
            kind: Fault::Broken,
            file: file.to_owned(),
            line,
            language: None,
            key: None,
            message,
            needs_decision: false,
        };
        let conflict = self.lock.conflict.map(|line| {
            broken(LOCK_FILE, Some(line), "it has a merge conflict, which `tolka sync` resolves".to_owned())
        });
        let (surveys, errors) = self.survey(self.targets(), &Terms::default(), Mode::Check);
        let unreadable = errors.into_iter().map(|(file, error)| broken(file, error.line, error.message));
        conflict.into_iter().chain(unreadable).chain(Report::of(&surveys).findings).collect()
    }

    pub fn plan(&self, wishes: &Wishes) -> Result<Plan<'_>> {
        let mut terms = Terms { choices: Choices::new(&wishes.accept, &wishes.retranslate), ..Terms::default() };
        if !terms.choices.is_empty() {
            let (_, errors) = self.survey(self.targets(), &terms, Mode::Check);
            let cause = |unmatched| errors.into_iter().next().map_or(unmatched, |(_, error)| error);
            terms.choices.check_matched().map_err(cause)?;
        }
        terms.prunes = wishes.prune;
        let (mut surveys, mut errors) = self.survey(self.targets(), &terms, Mode::Rehearse);
        // Only now is it known what has left each file, so those that lack something are compared once more.
        if surveys.iter().any(Survey::has_needs) {
            let outcomes = surveys.iter_mut().flat_map(|survey| survey.pairs.iter().zip(&mut survey.outcomes));
            let left = outcomes.map(|(pair, outcome)| (&pair.language, std::mem::take(&mut outcome.orphans)));
            let abandoned = self.abandoned.iter().filter_map(|file| Some((&file.language, self.orphans_in(file)?)));
            for (language, orphans) in left.chain(abandoned).filter(|(_, orphans)| !orphans.is_empty()) {
                terms.orphans.entry(language.clone()).or_default().extend(orphans);
            }
        }
        if !terms.orphans.is_empty() {
            let lacking = surveys.extract_if(.., |survey| survey.has_needs()).map(|survey| survey.pairs).collect();
            let (again, more_errors) = self.survey(lacking, &terms, Mode::Rehearse);
            surveys.extend(again);
            surveys.sort_by(|first, second| first.pairs[0].heading.cmp(&second.pairs[0].heading));
            errors.extend(more_errors);
        }
        let errors = errors.into_iter().map(|(_, error)| error).collect();
        Ok(Plan { repository: self, terms, surveys, errors, answers: Answers::new() })
    }

    fn report(&self, surveys: &[Survey]) -> Report {
        let mut report = Report::of(surveys);
        report.warnings.extend(self.abandonment_warnings());
        report
    }

    /// The pairs of each target file.
    fn targets(&self) -> Vec<&[Pair]> {
        self.pairs.chunk_by(|first, second| first.target == second.target).collect()
    }

    /// Each error comes once, with the file that it is in.
    fn survey<'a>(
        &self,
        targets: Vec<&'a [Pair]>,
        terms: &Terms,
        mode: Mode,
    ) -> (Vec<Survey<'a>>, Vec<(&'a str, Error)>) {
        let surveyor = Surveyor { root: &self.root, lock: &self.lock, options: &self.options, terms, mode };
        let names: HashSet<_> = targets.iter().map(|pairs| &*pairs[0].source).collect();
        let results: Vec<_> = self.threads.install(|| {
            let read = |name| {
                (name, self.root.read(name, &self.options.limits).and_then(|read| read.ok_or_else(|| no_source(name))))
            };
            let sources: HashMap<_, _> = names.into_par_iter().map(read).collect();
            let survey = |pairs: &'a [Pair]| {
                let source = sources[&*pairs[0].source].as_ref().map_err(Error::clone);
                source.and_then(|source| surveyor.survey(pairs, source)).map_err(|error| (&pairs[0], error)).transpose()
            };
            targets.into_par_iter().filter_map(survey).collect()
        });
        let (mut surveys, mut errors, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for result in results {
            match result {
                Ok(survey) => surveys.push(survey),
                Err((pair, error)) if seen.insert(error.message.clone()) => {
                    errors.push((
                        &**if error.message.starts_with(&pair.source) { &pair.source } else { &pair.target },
                        error,
                    ));
                }
                Err(_) => {}
            }
        }
        (surveys, errors)
    }
}

/// Only a file that holds its own source texts is expected before it has been seen.
fn no_source(name: &str) -> Error {
    let advice = "Make it with the tool that extracts your texts, such as makemessages or lupdate";
    ErrorCode::NotFound.error(format!("{name} does not exist. {advice}."))
}

impl Plan<'_> {
    /// What [`Self::write`] would do once everything is translated.
    pub fn preview(self) -> Report {
        let changes = |survey: &&Survey| survey.bytes.is_some() || survey.has_needs();
        let files = self.surveys.iter().filter(changes).map(|survey| survey.pairs[0].target.clone()).collect();
        let report = self.repository.report(&self.surveys);
        Report { files, errors: self.errors, tally: Tally { translated: 0, ..report.tally }, ..report }
    }

    /// Writes the files that change, each whole or not at all, and then the lock.
    pub fn write(&mut self) -> Result<Report> {
        let repository @ Repository { root, lock, dead_sections, .. } = self.repository;
        let targets = std::mem::take(&mut self.surveys).into_iter().map(|survey| survey.pairs).collect();
        let (mut surveys, errors) = repository.survey(targets, &self.terms, Mode::Write(&self.answers));
        self.errors.extend(errors.into_iter().map(|(_, error)| error));
        let sections = |surveys: &[Survey]| {
            let own = surveys.iter().flat_map(|survey| survey.pairs.iter().zip(&survey.sections));
            let own = own.map(|(pair, (lines, _))| (pair.heading.clone(), lines.clone()));
            own.chain(dead_sections.iter().map(|heading| (heading.clone(), String::new()))).collect()
        };
        let has_files = surveys.iter().any(|survey| survey.bytes.is_some());
        let has_news = surveys.iter().flat_map(|survey| &survey.sections).any(|(_, is_news)| *is_news);
        if lock.was_interrupted {
            let folders: HashSet<_> =
                surveys.iter().filter_map(|survey| Path::new(&survey.pairs[0].target).parent()).collect();
            folders.into_iter().chain([Path::new("")]).for_each(|folder| root.remove_leftovers(folder));
        }
        if has_files {
            lock.save(&sections(&surveys), true)?;
            let write = |Survey { pairs, bytes, .. }: &Survey| {
                bytes.iter().try_for_each(|bytes| write_all(&[(root.confine(&pairs[0].target)?, bytes)], true))
            };
            let mut written =
                repository.threads.install(|| surveys.par_iter().map(write).collect::<Vec<_>>()).into_iter();
            surveys.retain(|_| written.next().and_then(Result::err).map(|error| self.errors.push(error)).is_none());
        }
        if has_files || has_news || lock.is_unsettled() || !dead_sections.is_empty() {
            lock.save(&sections(&surveys), false)?;
        }
        Ok(Report { errors: self.errors.clone(), ..repository.report(&surveys) })
    }
}

impl Report {
    fn of(surveys: &[Survey]) -> Self {
        let (mut report, mut seen) = (Self::default(), HashSet::new());
        for survey in surveys {
            report.files.extend(survey.bytes.as_ref().map(|_| survey.pairs[0].target.clone()));
            for outcome in &survey.outcomes {
                report.tally += outcome.tally;
                report.findings.extend(outcome.findings.iter().cloned());
                report.warnings.extend(outcome.warnings.iter().filter(|warning| seen.insert(*warning)).cloned());
            }
        }
        report.findings.sort_by(|first, second| (&first.file, first.line).cmp(&(&second.file, second.line)));
        report
    }
}
