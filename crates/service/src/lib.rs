//! Every business rule: the operations that all surfaces call, and the worker that does what they enqueue.

mod access;
mod backup;
pub mod catalogue;
pub mod disk;
mod documents;
mod error;
pub mod instruction;
mod lanes;
mod memory;
pub mod network;
mod operation;
pub mod operations;
mod outputs;
mod plan;
mod readable;
mod results;
mod runs;
mod segment_set;
mod service;
mod settings;
mod spreadsheet;
mod view;
mod waiting;
mod worker;

pub use access::FileAccess;
pub use backup::BackupReport;
pub use documents::Origin;
pub use error::{Error, ErrorCode, Result};
pub use memory::MemoryHint;
pub use operation::{Call, Confirmation, Descriptor, Effect, FileLink, Operation, Reply, Session, Spec, Surface};
pub use operations::access::{Download, StoredUpload};
pub use outputs::{Output, Placement, telling_part, with_languages};
pub use plan::{
    Credits, LanguagePlan, MatchedGlossary, Plan, PlanArguments, PreviewItem, SuggestedTerm, TierPlan, Totals,
};
pub use readable::readable;
pub use runs::RunLock;
pub use segment_set::{SegmentResult, SegmentResults, SegmentSet};
pub use service::{Role, Service};
pub use settings::{Config, Settings, Tiers};
pub use spreadsheet::csv_rows;
pub use tolka_engines::{Formality, Quality};
pub use tolka_store::{Caller, Counts, Scope, Status, TokenCounts};
pub use view::{BatchProgress, BatchView};
pub use waiting::Waiting;
pub use worker::{Observer, Progress, Worker};
