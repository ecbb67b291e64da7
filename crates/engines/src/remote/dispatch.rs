//! Packs a chunk's items into requests, and divides a request that proves too much for the provider.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join, join_all};
use tokio::sync::Semaphore;
use tolka_llm::Provider;
use tolka_text::{Content, Issue, IssueCode, Language, Segment};

use super::{emoji, halves};
use crate::{Attempt, Error, Item, Reply, Tokens};

/// The share of an item that fills a request by itself.
pub(super) const WHOLE_REQUEST: usize = 1_000_000;

/// One attempt's way to a provider.
#[async_trait]
pub(super) trait Sender: Sync {
    fn provider(&self) -> &Provider;

    /// How much of a request the item takes. One above [`WHOLE_REQUEST`] is sent in pieces.
    fn share(&self, item: &Item) -> usize;

    async fn send(&self, items: &[Item<'_>]) -> Result<Sent, tolka_llm::Error>;
}

pub(super) struct Sent {
    /// One for each item. `None` is an item that the answer leaves out.
    pub targets: Vec<Target>,
    /// The answer ends at the token limit.
    pub is_cut: bool,
    pub tokens: Tokens,
}

pub(super) type Target = Option<Result<Content, Issue>>;

pub(super) async fn attempt(sender: &dyn Sender, from: &Language, items: &[Item<'_>]) -> Attempt {
    let hidden: Vec<Cow<Segment>> = items.iter().map(|item| emoji::hide(item.segment)).collect();
    let sent: Vec<Item> = items.iter().zip(&hidden).map(|(item, segment)| Item { segment, ..*item }).collect();
    let slots = Semaphore::new(sender.provider().parallelism());
    let dispatch = Dispatch { sender, from, slots, tokens: Mutex::default(), stopped: OnceLock::new() };
    let targets = join_all(pack(sender, &sent).into_iter().map(|items| dispatch.translate(items))).await;
    let replies = targets.into_iter().flatten().zip(items).zip(&hidden).filter_map(|((target, item), hidden)| {
        Some(Reply { id: item.id, target: target?.and_then(|target| emoji::reveal(item.segment, hidden, target)) })
    });
    Attempt {
        replies: replies.collect(),
        tokens: dispatch.tokens.into_inner().unwrap_or_default(),
        stopped: dispatch.stopped.into_inner(),
        ..Attempt::default()
    }
}

/// Neighbours stay together, since they are each other's context.
fn pack<'a>(sender: &dyn Sender, items: &'a [Item<'a>]) -> Vec<&'a [Item<'a>]> {
    let (mut requests, mut start, mut filled) = (Vec::new(), 0, 0);
    for (at, item) in items.iter().enumerate() {
        let share = sender.share(item).max(1);
        if at > start && filled + share > WHOLE_REQUEST {
            requests.push(&items[start..at]);
            (start, filled) = (at, 0);
        }
        filled += share;
    }
    requests.extend((start < items.len()).then(|| &items[start..]));
    requests
}

struct Dispatch<'a> {
    sender: &'a dyn Sender,
    from: &'a Language,
    /// Requests wait here and not at the provider, so that they see `stopped` before they leave.
    slots: Semaphore,
    tokens: Mutex<Tokens>,
    /// Once it is set, no request leaves. Those under way are paid for, so they finish.
    stopped: OnceLock<Error>,
}

impl Dispatch<'_> {
    fn translate<'a>(&'a self, items: &'a [Item<'a>]) -> BoxFuture<'a, Vec<Target>> {
        async move {
            if let [item] = items
                && self.sender.share(item) > WHOLE_REQUEST
                && let Some(target) = self.in_halves(item).await
            {
                return vec![target];
            }
            let mut targets = vec![None; items.len()];
            let issue = match self.send(items).await {
                None => return targets,
                Some(Err(issue)) => issue,
                Some(Ok(Sent { targets: answered, is_cut: true, .. })) => {
                    targets = answered;
                    Issue::new(IssueCode::CutOff, "the answer ends at the engine's token limit")
                }
                Some(Ok(sent)) if sent.targets.iter().any(Option::is_some) => return sent.targets,
                // One item may have made the model refuse or stray, and dividing frees its neighbours.
                Some(Ok(_)) => Issue::new(IssueCode::Refusal, "the answer holds no translation in the required form"),
            };
            let open = items.iter().zip(&targets).filter(|(_, target)| target.is_none());
            let open: Vec<Item> = open.map(|(item, _)| *item).collect();
            let found = match items {
                _ if open.is_empty() => Vec::new(),
                [item] if issue.code == IssueCode::CutOff => {
                    vec![self.in_halves(item).await.unwrap_or(Some(Err(issue)))]
                }
                [_] => vec![Some(Err(issue))],
                _ => join_all(open.chunks(open.len().div_ceil(2)).map(|half| self.translate(half))).await.concat(),
            };
            for (target, found) in targets.iter_mut().filter(|target| target.is_none()).zip(found) {
                *target = found;
            }
            targets
        }
        .boxed()
    }

    /// `None` if the attempt has stopped.
    async fn send(&self, items: &[Item<'_>]) -> Option<Result<Sent, Issue>> {
        let _slot = self.slots.acquire().await;
        if self.stopped.get().is_some() {
            return None;
        }
        match self.sender.send(items).await {
            Ok(sent) => {
                *self.tokens.lock().ok()? += sent.tokens;
                Some(Ok(sent))
            }
            Err(tolka_llm::Error::TooLong(reason)) => Some(Err(Issue::new(IssueCode::CutOff, reason))),
            Err(tolka_llm::Error::Rejected(reason)) => Some(Err(Issue::new(IssueCode::Refusal, reason))),
            Err(tolka_llm::Error::Unavailable(reason)) => {
                self.stopped.get_or_init(|| Error::Unavailable(reason));
                None
            }
        }
    }

    /// Translates a long item in two parts. `None` if it cannot be divided.
    async fn in_halves(&self, item: &Item<'_>) -> Option<Target> {
        let (first, gap, second) = halves::divide(&item.segment.source, self.from)?;
        let half = async |source| {
            let segment = Segment { source, ..item.segment.clone() };
            self.translate(&[Item { segment: &segment, issues: &[], ..*item }]).await.pop().flatten()
        };
        let (first, second) = join(half(first), half(second)).await;
        Some(first.zip(second).map(|(first, second)| Ok(halves::join(first?, &gap, &second?))))
    }
}
