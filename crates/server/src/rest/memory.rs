//! The translation memory as one TMX file, streamed a piece at a time.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use tolka_service::operations::memory::ExportMemory;
use tolka_service::{Descriptor, ErrorCode, Operation, Result, Session};

use crate::Arguments;
use crate::http::files::disposition;
use crate::http::visitor::Visitor;

pub(super) async fn tmx(visitor: &Visitor, session: Session, mut arguments: Arguments) -> Result<Response> {
    arguments.remove("format");
    Descriptor::named(ExportMemory::SPEC.name)?.admit(&session, &mut arguments)?;
    let invalid = |cause: String| ErrorCode::InvalidArgument.error(format!("The arguments are not valid: {cause}."));
    let export: ExportMemory = serde_json::from_value(arguments.into()).map_err(|error| invalid(error.to_string()))?;
    if export.cursor.is_some() {
        return Err(invalid("`format=tmx` gives the whole file, so leave out `cursor`".to_owned()));
    }
    let pieces = visitor.node.service.export_memory(session, export.filter).await?;
    let headers = [(CONTENT_TYPE, "application/xml".to_owned()), (CONTENT_DISPOSITION, disposition("memory.tmx"))];
    Ok((headers, Body::from_stream(pieces)).into_response())
}
