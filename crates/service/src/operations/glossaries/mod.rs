//! Glossaries: the translations that a workspace has fixed for its terms.

mod edit;
mod name;
mod read;

pub use edit::{DeleteGlossary, EditGlossaryTerms, EditedGlossary};
pub(crate) use name::DEFAULT_NAME;
pub use name::GlossaryName;
pub use read::{GetGlossary, GlossaryView, ListGlossaries};

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 4] = [
    Descriptor::of::<ListGlossaries>(),
    Descriptor::of::<GetGlossary>(),
    Descriptor::of::<EditGlossaryTerms>(),
    Descriptor::of::<DeleteGlossary>(),
];
