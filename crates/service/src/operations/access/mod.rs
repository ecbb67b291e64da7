//! Who may call, and how files come in and go out: workspaces, keys, uploads, URLs and signed links.

mod address;
mod cleaning;
mod credentials;
mod downloads;
mod fetch;
mod input;
mod keys;
mod lifetimes;
mod uploads;
mod workspaces;

pub use address::UrlRules;
pub use credentials::new_secret;
pub(crate) use credentials::{Credentials, TRUSTED_FOR, hash_secret, signature};
pub use downloads::Download;
pub(super) use downloads::Granted;
pub(super) use fetch::fetch_document;
pub(super) use input::check_file_name;
pub use input::{FileInput, ReceivedFile};
pub(super) use keys::WITHOUT_MCP;
pub use keys::{CreateKey, KeyView, ListKeys, NewKey, RevokeKey};
pub use lifetimes::Lifetimes;
pub(super) use lifetimes::deadline;
pub use tolka_store::access::Workspace;
pub use uploads::{CreateUploadUrl, StoredUpload, UploadTicket};
pub use workspaces::{CreateWorkspace, ListWorkspaces, NewWorkspace};

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 6] = [
    Descriptor::of::<CreateUploadUrl>(),
    Descriptor::of::<CreateKey>(),
    Descriptor::of::<ListKeys>(),
    Descriptor::of::<RevokeKey>(),
    Descriptor::of::<CreateWorkspace>(),
    Descriptor::of::<ListWorkspaces>(),
];
