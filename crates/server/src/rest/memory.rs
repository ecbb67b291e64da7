//! The translation memory as one TMX file, streamed a piece at a time.

use axum::body::Body;
use axum::response::Response;
use tolka_service::operations::memory::ExportMemory;
use tolka_service::{ErrorCode, Result, Session};

use super::arguments::typed;
use crate::Arguments;
use crate::http::files::named_file;
use crate::http::visitor::Visitor;

pub(super) async fn tmx(visitor: &Visitor, session: Session, arguments: Arguments) -> Result<Response> {
    let export: ExportMemory = typed(&session, arguments)?;
    if export.cursor.is_some() {
        return Err(ErrorCode::InvalidArgument.error("`format=tmx` gives the whole file, so leave out `cursor`."));
    }
    let pieces = visitor.node.service.export_memory(session, export.filter).await?;
    Ok(named_file("memory.tmx", "application/xml", Body::from_stream(pieces)))
}
