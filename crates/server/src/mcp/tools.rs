//! Operations as MCP tools.

use std::sync::LazyLock;

use rmcp::ErrorData;
use rmcp::model::*;
use serde_json::Value;
use tolka_service::{Descriptor, Effect, ErrorCode, FileLink, Reply, Spec, Surface, operations, readable};
use url::Url;

use super::confirmation::Consent;
use super::{Context, Server, card, resources, speaks, tasks};
use crate::{MAX_REQUEST_BYTES, schema};

pub(super) fn check_toolsets(toolsets: &[String]) -> tolka_service::Result<()> {
    let for_mcp = operations::all().iter().filter(|operation| {
        operation.spec.surfaces.iter().any(|surface| matches!(surface, Surface::McpStdio | Surface::McpHttp))
    });
    let known = for_mcp.map(|operation| operation.spec.toolset);
    let Some(unknown) = toolsets.iter().find(|name| known.clone().all(|toolset| toolset != *name)) else {
        return Ok(());
    };
    let mut known: Vec<&str> = known.collect();
    known.dedup();
    let message = format!("There is no toolset \"{unknown}\". Choose from: {}.", known.join(", "));
    Err(ErrorCode::InvalidArgument.error(message))
}

type Tools = Vec<(&'static Spec, Tool)>;

static STDIO_TOOLS: LazyLock<Tools> = LazyLock::new(|| tools_of(Surface::McpStdio));
static HTTP_TOOLS: LazyLock<Tools> = LazyLock::new(|| tools_of(Surface::McpHttp));

fn tools_of(surface: Surface) -> Tools {
    let offered = operations::all().iter().filter(|operation| operation.spec.surfaces.contains(&surface));
    offered.map(|&operation| (&operation.spec, tool(operation, surface))).collect()
}

fn is_read_only(spec: &Spec, surface: Surface) -> bool {
    spec.effect == Effect::ReadOnly || (spec.effect == Effect::WritesLocalFile && surface == Surface::McpHttp)
}

fn tool(operation: &Descriptor, surface: Surface) -> Tool {
    let (spec, input_schema) = (&operation.spec, schema::input(operation, surface));
    let annotations = ToolAnnotations::new()
        .read_only(is_read_only(spec, surface))
        .destructive(spec.effect == Effect::Destructive)
        .idempotent(spec.idempotent)
        .open_world(input_schema["properties"].get("file_url").is_some());
    let mut tool = Tool::new(spec.name, spec.description, input_schema).with_title(spec.title);
    tool.meta = card::tool_meta(spec.name);
    tool.with_annotations(annotations)
}

impl Server {
    pub(super) fn tools(&self) -> Vec<Tool> {
        let tools = if self.is_http() { &HTTP_TOOLS } else { &STDIO_TOOLS };
        let offered = tools.iter().filter(|(spec, _)| self.has_toolset_of(spec) && spec.admit(&self.session).is_ok());
        offered.map(|(_, tool)| tool.clone()).collect()
    }

    fn has_toolset_of(&self, spec: &Spec) -> bool {
        self.toolsets.is_empty() || self.toolsets.iter().any(|name| name == spec.toolset)
    }

    /// Only an unknown tool is a protocol error. Any other failure is a result, which the model gets to read.
    pub(super) async fn call(
        &self,
        request: CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let spec = Descriptor::named(&request.name).ok().map(|operation| &operation.spec);
        let Some(spec) = spec.filter(|spec| spec.surfaces.contains(&self.session.surface) && self.has_toolset_of(spec))
        else {
            return Err(ErrorData::invalid_params(format!("There is no tool named {}.", request.name), None));
        };
        // Only a call that changes nothing is safe to drop half-way.
        let outcome = tokio::select! {
            outcome = self.run(spec, request, context) => outcome,
            () = context.ct.cancelled(), if is_read_only(spec, self.session.surface) => {
                Err(ErrorCode::Declined.error("The call was cancelled."))
            }
        };
        Ok(outcome.unwrap_or_else(|error| {
            let reply = Reply { value: error.to_json(), links: Vec::new() };
            self.result(reply, true, context).into()
        }))
    }

    async fn run(
        &self,
        spec: &Spec,
        request: CallToolRequestParams,
        context: &Context,
    ) -> tolka_service::Result<CallToolResponse> {
        let texts = request.arguments.iter().flat_map(JsonObject::values).filter_map(Value::as_str);
        if texts.map(str::len).sum::<usize>() > MAX_REQUEST_BYTES {
            return Err(ErrorCode::TooLarge.error("A request can hold 8 MiB. Pass the file as `file_path`."));
        }
        // The rarer paths are boxed, or their large futures would be copied with every call.
        if spec.may_ask(request.arguments.as_ref().unwrap_or(&JsonObject::new()))
            && let Consent::Asked(question) = Box::pin(self.consent(&request, context)).await?
        {
            return Ok(question.into());
        }
        let arguments = request.arguments.unwrap_or_default();
        let reply = match context.meta.get_progress_token().filter(|_| arguments.contains_key("wait_seconds")) {
            Some(token) => Box::pin(self.call_with_progress(spec.name, arguments, token, context)).await?,
            None => self.backend.call(&self.session, spec.name, arguments).await?,
        };
        Ok(match tasks::started(spec, &reply.value, &self.session, context) {
            Some(task) => CreateTaskResult::new(task).into(),
            None => self.result(reply, false, context).into(),
        })
    }

    pub(super) fn result(&self, reply: Reply, is_error: bool, context: &Context) -> CallToolResult {
        let value = self.with_docs_link(reply.value);
        let mut content = vec![ContentBlock::text(readable(&value))];
        // Clients from before resource links reject a result that holds one.
        if speaks(context, ProtocolVersion::V_2025_06_18) {
            // A result with one file has its link at the top.
            let download_url =
                |index: usize| value["files"][index]["download_url"].as_str().or(value["download_url"].as_str());
            content.extend(reply.links.into_iter().enumerate().map(|(index, file)| link(file, download_url(index))));
        }
        let mut result = if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
        result.structured_content = Some(value);
        result
    }
}

fn link(file: FileLink, download_url: Option<&str>) -> ContentBlock {
    let on_disk = file.path.and_then(|path| Url::from_file_path(path).ok()).map(String::from);
    let uri = on_disk
        .or(download_url.map(str::to_owned))
        .unwrap_or_else(|| resources::result_uri(&file.batch_id, &file.language));
    ContentBlock::resource_link(Resource::new(uri, file.file_name).with_size(file.size_bytes))
}
