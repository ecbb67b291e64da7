//! Operations as MCP tools.

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tolka_service::{Descriptor, Effect, ErrorCode, FileLink, Session, Surface, operations, readable};
use url::Url;

use super::{Server, resources, schema};

const MAX_REQUEST_BYTES: usize = 8 << 20;

pub(super) fn list(session: &Session, toolsets: &[String]) -> tolka_service::Result<Vec<Tool>> {
    let mut known: Vec<&str> = operations::all().iter().map(|operation| operation.spec.toolset).collect();
    known.dedup();
    if let Some(unknown) = toolsets.iter().find(|name| !known.contains(&name.as_str())) {
        let message = format!("There is no toolset \"{unknown}\". Choose from: {}.", known.join(", "));
        return Err(ErrorCode::InvalidArgument.error(message));
    }
    let is_chosen = |toolset| toolsets.is_empty() || toolsets.iter().any(|name| name == toolset);
    let offered = operations::all().iter().filter(|operation| operation.spec.admit(session).is_ok());
    Ok(offered
        .filter(|operation| is_chosen(operation.spec.toolset))
        .map(|operation| tool(operation, session))
        .collect())
}

fn tool(operation: &Descriptor, session: &Session) -> Tool {
    let spec = &operation.spec;
    let writes_file = spec.effect == Effect::WritesLocalFile && session.surface == Surface::McpStdio;
    let annotations = ToolAnnotations::with_title(spec.title)
        .read_only(matches!(spec.effect, Effect::ReadOnly | Effect::WritesLocalFile) && !writes_file)
        .destructive(spec.effect == Effect::Destructive)
        .idempotent(spec.idempotent)
        .open_world(false);
    let input_schema = schema::normalised(operation.input_schema());
    Tool::new(spec.name, spec.description, input_schema).with_title(spec.title).with_annotations(annotations)
}

impl Server {
    /// Only an unknown tool is a protocol error. Any other failure is a result, which the model gets to read.
    pub(super) async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("There is no tool named {}.", request.name), None));
        };
        let arguments = request.arguments.unwrap_or_default();
        let call = async {
            if arguments.values().filter_map(Value::as_str).map(str::len).sum::<usize>() > MAX_REQUEST_BYTES {
                return Err(ErrorCode::TooLarge.error("A request can hold 8 MiB. Pass the file as `file_path`."));
            }
            self.service.call_json(&self.session, &request.name, arguments).await
        };
        // Only a call that changes nothing is safe to drop half-way.
        let is_read_only = tool.annotations.as_ref().is_some_and(|hints| hints.read_only_hint == Some(true));
        let outcome = tokio::select! {
            outcome = call => outcome,
            () = context.ct.cancelled(), if is_read_only => Err(ErrorCode::Declined.error("The call was cancelled.")),
        };
        let (value, links, is_error) = match outcome {
            Ok(reply) => (reply.value, reply.links, false),
            Err(error) => (error.to_json(), Vec::new(), true),
        };
        let mut content = vec![ContentBlock::text(readable(&value))];
        // Clients from before resource links reject a result that holds one.
        if context.protocol_version().is_none_or(|version| version.as_str() >= ProtocolVersion::V_2025_06_18.as_str()) {
            content.extend(links.into_iter().map(link));
        }
        let mut result = if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
        result.structured_content = Some(value);
        Ok(result)
    }
}

fn link(file: FileLink) -> ContentBlock {
    let on_disk = file.path.and_then(|path| Url::from_file_path(path).ok());
    let uri = on_disk.map_or_else(|| resources::result_uri(&file.batch_id, &file.language), String::from);
    ContentBlock::resource_link(Resource::new(uri, file.file_name).with_size(file.size_bytes))
}
