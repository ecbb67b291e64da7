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

impl Scope {
    /// Separated by spaces, as in OAuth.
    pub fn join(scopes: &[Self]) -> String {
        scopes.iter().map(|scope| scope.name()).collect::<Vec<_>>().join(" ")
    }

    /// A scope that this release does not know grants nothing.
    pub fn split(text: &str) -> Vec<Self> {
        text.split(' ').flat_map(str::parse).collect()
    }
}

#[derive(Debug, Clone)]
pub struct Caller {
    /// A workspace's id.
    pub workspace: String,
    /// Who is recorded as having acted: a user's email address, or a key's id.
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

    /// An expression for the id of the user who calls, or whose key does. It is NULL if there is none.
    pub(crate) fn user_behind(&self) -> Sql {
        sql!(
            "(SELECT id FROM users WHERE workspace_id = ? AND id IN (?, (SELECT maker_id FROM api_keys WHERE id = ?)))",
            &self.workspace,
            &self.actor,
            &self.actor,
        )
    }

    /// The `WHERE` clause that finds one batch, if the caller can see it.
    pub(crate) fn where_batch(&self, id: &str) -> Sql {
        sql!("WHERE id = ? AND", id).then(self.can_see())
    }
}
