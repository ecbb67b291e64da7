//! Who is asking, and what they may see.

use crate::sql::Sql;

/// The id and the name of the workspace that every database starts with.
pub const DEFAULT_WORKSPACE: &str = "default";

named_enum! {
    /// A permission that an operation requires.
    Scope {
        AccountRead = "account:read",
        UsageRead = "usage:read",
        BatchesRead = "batches:read",
        BatchesCreate = "batches:create",
        BatchesApprove = "batches:approve",
        BatchesWrite = "batches:write",
        TranslationsWrite = "translations:write",
        GlossariesRead = "glossaries:read",
        GlossariesWrite = "glossaries:write",
        ProjectsRead = "projects:read",
        ProjectsWrite = "projects:write",
        Admin = "admin",
    }
}

#[derive(Debug, Clone)]
pub struct Caller {
    /// A workspace's id.
    pub workspace: String,
    /// The user or key that is recorded as having acted.
    pub actor: String,
    pub scopes: Vec<Scope>,
    /// The projects that the caller can see, or `None` for all of them.
    pub projects: Option<Vec<String>>,
}

impl Caller {
    /// Whoever runs a process with direct access to the database, and so may do everything.
    pub fn local(workspace: impl Into<String>) -> Self {
        Self { workspace: workspace.into(), actor: "local".to_owned(), scopes: Scope::ALL.to_vec(), projects: None }
    }

    /// A condition on the columns `workspace_id` and `project_id`.
    pub(crate) fn can_see(&self) -> Sql {
        let in_workspace = sql!("workspace_id = ?", &self.workspace);
        match &self.projects {
            None => in_workspace,
            Some(projects) => in_workspace
                .then(sql!("AND (project_id IS NULL OR project_id IN"))
                .then(Sql::list(projects))
                .then(sql!(")")),
        }
    }

    /// The `WHERE` clause that finds one batch, if the caller can see it.
    pub(crate) fn where_batch(&self, id: &str) -> Sql {
        sql!("WHERE id = ? AND", id).then(self.can_see())
    }
}
