//! Every role against every operation.

use super::*;

/// Who may call what, as `docs/team.md` says it. It names no scope, so that it does not repeat the code's own table.
const EXPECTED: &[(&str, &str)] = &[
    (
        "owner manager requester translator viewer",
        "get_account get_credit_balance get_usage list_events send_feedback list_workspaces get_batch list_batches \
         get_batch_result_link list_segments show_translation list_glossaries get_glossary search_memory \
         export_memory get_memory list_memory \
         list_style_guides list_projects get_project list_users list_strings list_jobs get_job \
         get_project_file list_connected_apps disconnect_app",
    ),
    (
        "owner manager requester",
        "list_files create_upload_url create_translation plan_translation create_project add_project_file tag_strings \
         create_job update_job add_strings_to_job",
    ),
    ("owner manager translator", "submit_translations"),
    (
        "owner manager",
        "approve_translation translate_text authorize_job cancel_translation cancel_job update_batch delete_batch \
         edit_glossary_terms delete_glossary import_memory set_style_guide delete_style_guide update_project \
         set_project_members remove_project_file delete_project delete_memory",
    ),
    (
        "owner",
        "grant_credits set_confirmation_threshold list_feedback create_key list_keys revoke_key create_workspace \
         add_user update_user remove_user invite_user list_invitations revoke_invitation reset_password",
    ),
];

/// A value that fits the schema, so that the call gets as far as its own checks.
fn sample(schema: &Value) -> Value {
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match (schema["enum"].get(0), schema["type"].as_str()) {
        (Some(choice), _) => choice.clone(),
        (_, Some("object")) => required.map(|name| (name, sample(&schema["properties"][name]))).collect(),
        (_, Some("array")) => json!([]),
        (_, Some("integer")) => json!(1),
        _ => json!("sample"),
    }
}

#[tokio::test]
async fn each_role_may_call_just_its_operations() {
    let app = team().await;
    for role in ["owner", "manager", "requester", "translator", "viewer"] {
        if role != "owner" {
            join(&app, role).await;
        }
        let caller = signed_in(&app, role).await.caller;
        for operation in operations::all() {
            let name = operation.spec.name;
            let row = EXPECTED.iter().find(|(_, names)| names.split(' ').any(|listed| listed == name));
            let (roles, _) = row.unwrap_or_else(|| panic!("say in EXPECTED who may call {name}"));
            for &surface in operation.spec.surfaces {
                let session = Session { caller: caller.clone(), surface, files: app.session.files.clone() };
                let outcome = app.call_as(&session, name, sample(operation.input_schema().as_value())).await;
                let is_refused = outcome.as_ref().is_err_and(|error| error.code == InsufficientScope);
                assert_eq!(is_refused, !roles.contains(role), "{role} calls {name}: {outcome:?}");
            }
        }
    }
}
