//! The addresses of the operations. One that is not named here is still served, at `/v1/operations/{name}`.

use axum::http::Method;
use serde_json::{Map, Value};
use tolka_service::{Descriptor, Surface, operations};

use crate::schema;

/// A `{name}` in a path is the operation's argument of that name.
const NAMED: &[(Method, &str, &str, Special)] = &[
    (Method::GET, "/account", "get_account", Special::None),
    (Method::GET, "/credits", "get_credit_balance", Special::None),
    (Method::POST, "/credits/grants", "grant_credits", Special::None),
    (Method::PUT, "/credits/confirmation-threshold", "set_confirmation_threshold", Special::None),
    (Method::GET, "/usage", "get_usage", Special::None),
    (Method::GET, "/events", "list_events", Special::EventsAsCsv),
    (Method::POST, "/feedback", "send_feedback", Special::None),
    (Method::GET, "/feedback", "list_feedback", Special::None),
    (Method::POST, "/uploads", "create_upload_url", Special::None),
    (Method::POST, "/batches", "create_translation", Special::None),
    (Method::GET, "/batches", "list_batches", Special::None),
    (Method::GET, "/batches/{batch_id}", "get_batch", Special::None),
    (Method::PATCH, "/batches/{batch_id}", "update_batch", Special::None),
    (Method::DELETE, "/batches/{batch_id}", "delete_batch", Special::None),
    (Method::POST, "/batches/{batch_id}/plan", "plan_translation", Special::None),
    (Method::POST, "/batches/{batch_id}/approve", "approve_translation", Special::None),
    (Method::POST, "/batches/{batch_id}/cancel", "cancel_translation", Special::None),
    (Method::GET, "/batches/{batch_id}/result", "get_batch_result_link", Special::ResultAsFile),
    (Method::GET, "/batches/{batch_id}/segments", "list_segments", Special::None),
    (Method::POST, "/batches/{batch_id}/segments", "submit_translations", Special::None),
    (Method::POST, "/translate", "translate_text", Special::None),
    (Method::GET, "/style-guides", "list_style_guides", Special::None),
    (Method::PUT, "/style-guides/{name}", "set_style_guide", Special::None),
    (Method::DELETE, "/style-guides/{name}", "delete_style_guide", Special::None),
    (Method::GET, "/memory", "get_memory", Special::None),
    (Method::GET, "/memory/search", "search_memory", Special::None),
    (Method::GET, "/memory/entries", "list_memory", Special::None),
    (Method::DELETE, "/memory/entries", "delete_memory", Special::None),
    (Method::POST, "/memory/import", "import_memory", Special::None),
    (Method::GET, "/memory/export", "export_memory", Special::MemoryAsTmx),
    (Method::GET, "/glossaries", "list_glossaries", Special::None),
    (Method::GET, "/glossaries/{language_pair}", "get_glossary", Special::None),
    (Method::PATCH, "/glossaries/{language_pair}", "edit_glossary_terms", Special::None),
    (Method::PUT, "/glossaries/{language_pair}", "edit_glossary_terms", Special::ReplacesAll),
    (Method::DELETE, "/glossaries/{language_pair}", "delete_glossary", Special::None),
    (Method::GET, "/projects", "list_projects", Special::None),
    (Method::POST, "/projects", "create_project", Special::None),
    (Method::GET, "/projects/{project_id}", "get_project", Special::None),
    (Method::PATCH, "/projects/{project_id}", "update_project", Special::None),
    (Method::DELETE, "/projects/{project_id}", "delete_project", Special::None),
    (Method::PUT, "/projects/{project_id}/members", "set_project_members", Special::None),
    (Method::POST, "/projects/{project_id}/files", "add_project_file", Special::None),
    (Method::GET, "/projects/{project_id}/files/{filename}", "get_project_file", Special::ResultAsFile),
    (Method::DELETE, "/projects/{project_id}/files/{filename}", "remove_project_file", Special::None),
    (Method::GET, "/projects/{project_id}/strings", "list_strings", Special::None),
    (Method::POST, "/projects/{project_id}/strings/tags", "tag_strings", Special::None),
    (Method::POST, "/projects/{project_id}/jobs", "create_job", Special::None),
    (Method::GET, "/jobs", "list_jobs", Special::None),
    (Method::GET, "/jobs/{job_id}", "get_job", Special::None),
    (Method::PATCH, "/jobs/{job_id}", "update_job", Special::None),
    (Method::POST, "/jobs/{job_id}/strings", "add_strings_to_job", Special::None),
    (Method::POST, "/jobs/{job_id}/authorize", "authorize_job", Special::None),
    (Method::POST, "/jobs/{job_id}/cancel", "cancel_job", Special::None),
    (Method::GET, "/keys", "list_keys", Special::None),
    (Method::POST, "/keys", "create_key", Special::None),
    (Method::DELETE, "/keys/{key_id}", "revoke_key", Special::None),
    (Method::GET, "/users", "list_users", Special::None),
    (Method::POST, "/users", "add_user", Special::None),
    (Method::PATCH, "/users/{user_id}", "update_user", Special::None),
    (Method::DELETE, "/users/{user_id}", "remove_user", Special::None),
    (Method::POST, "/users/{user_id}/password-reset", "reset_password", Special::None),
    (Method::GET, "/invitations", "list_invitations", Special::None),
    (Method::POST, "/invitations", "invite_user", Special::None),
    (Method::DELETE, "/invitations/{invitation_id}", "revoke_invitation", Special::None),
    (Method::GET, "/apps", "list_connected_apps", Special::None),
    (Method::DELETE, "/apps/{app_id}", "disconnect_app", Special::None),
    (Method::GET, "/workspaces", "list_workspaces", Special::None),
    (Method::POST, "/workspaces", "create_workspace", Special::None),
];

/// What a route does besides calling its operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Special {
    None,
    /// With `format=csv`.
    EventsAsCsv,
    /// With `format=file`.
    ResultAsFile,
    /// With `format=tmx`.
    MemoryAsTmx,
    ReplacesAll,
    /// The route is `/v1/operations/{name}`, where a list too comes inside `data`.
    ByName,
}

pub(super) struct Route {
    pub method: Method,
    pub path: String,
    pub operation: &'static Descriptor,
    pub special: Special,
    /// The schema of the arguments.
    pub input: Map<String, Value>,
}

impl Route {
    fn new(method: Method, path: &str, operation: &'static Descriptor, special: Special) -> Self {
        let input = schema::input(operation, Surface::Rest);
        Self { method, path: format!("/v1{path}"), operation, special, input }
    }

    pub fn argument_schema(&self, name: &str) -> Option<&Value> {
        self.input["properties"].get(name)
    }

    pub fn takes_file(&self) -> bool {
        self.argument_schema("upload_id").is_some()
    }
}

/// In the registry's order. Each operation's named routes come before its route by name.
pub(super) fn all() -> Vec<Route> {
    let mut routes = Vec::new();
    for &operation in operations::all().iter().filter(|operation| operation.spec.surfaces.contains(&Surface::Rest)) {
        let name = operation.spec.name;
        let named = NAMED.iter().filter(|(_, _, listed, _)| *listed == name);
        routes.extend(named.map(|(method, path, _, special)| Route::new(method.clone(), path, operation, *special)));
        routes.push(Route::new(Method::POST, &format!("/operations/{name}"), operation, Special::ByName));
    }
    routes
}
