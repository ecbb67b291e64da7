//! An operation's arguments, gathered from a request's path, query and body.

use axum::RequestExt;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, RawPathParams, Request};
use axum::http::StatusCode;
use serde_json::Value;
use tolka_service::{Descriptor, Error, ErrorCode, Operation, Result, Service, Session};
use url::form_urlencoded;

use super::routes::Route;
use crate::http::{read_body, too_large};
use crate::{Arguments, MAX_REQUEST_BYTES};

/// Far more than any operation has arguments, even with a list given item by item.
pub(crate) const MAX_FORM_FIELDS: usize = 1000;

pub(super) async fn read(
    route: &Route,
    service: &Service,
    session: &Session,
    mut request: Request,
) -> Result<Arguments> {
    let mut arguments = Arguments::new();
    let path = request.extract_parts::<RawPathParams>().await.map_err(|_| invalid("Write the path in UTF-8."))?;
    for (name, text) in &path {
        add_text(route, &mut arguments, name, text)?;
    }
    for (name, text) in form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()) {
        add_text(route, &mut arguments, &name, &text)?;
    }
    if let Some(key) =
        header(&request, "idempotency-key").filter(|_| route.argument_schema("idempotency_key").is_some())
    {
        add(&mut arguments, "idempotency_key", key.into())?;
    }
    if header(&request, "content-type").is_some_and(|media_type| media_type.starts_with("multipart/form-data")) {
        let form = Multipart::from_request(request, &()).await.map_err(|error| malformed_form(&error.body_text()))?;
        read_form(route, service, session, form, &mut arguments).await?;
    } else {
        for (name, value) in from_json(&read_body(request.into_body()).await?)? {
            add(&mut arguments, &name, value)?;
        }
    }
    Ok(arguments)
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name)?.to_str().ok()
}

/// An empty body has no arguments. The media type is not looked at, since `curl -d` sends a wrong one.
pub(super) fn from_json(body: &[u8]) -> Result<Arguments> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    if body.trim_ascii().is_empty() {
        return Ok(Arguments::new());
    }
    serde_json::from_slice(body)
        .map_err(|error| invalid(format!("The body is not a JSON object ({error}). Send the arguments as one.")))
}

/// For a route that gives a file, and so calls the service itself. Its own `format` is left out.
pub(super) fn typed<O: Operation>(session: &Session, mut arguments: Arguments) -> Result<O> {
    arguments.remove("format");
    Descriptor::named(O::SPEC.name)?.admit(session, &mut arguments)?;
    serde_json::from_value(arguments.into()).map_err(|error| invalid(format!("The arguments are not valid: {error}.")))
}

async fn read_form(
    route: &Route,
    service: &Service,
    session: &Session,
    mut form: Multipart,
    arguments: &mut Arguments,
) -> Result<()> {
    let mut room = MAX_REQUEST_BYTES;
    for _ in 0..MAX_FORM_FIELDS {
        let Some(field) = form.next_field().await.map_err(form_error)? else { return Ok(()) };
        let name = field.name().unwrap_or_default().to_owned();
        if name != "file" || !route.takes_file() {
            let text = read_text(field, &mut room).await?;
            add_text(route, arguments, &name, &text)?;
            continue;
        }
        if arguments.contains_key("upload_id") {
            return Err(invalid("Send one file in each request. Put several in a ZIP."));
        }
        let given = arguments.shift_remove("filename");
        let filename = given.as_ref().and_then(Value::as_str).or(field.file_name()).map(str::to_owned);
        let filename = filename.ok_or_else(|| invalid("The part `file` has no name. With curl, use -F file=@PATH."))?;
        add(arguments, "upload_id", service.stage_upload(session, &filename, field).await?.upload_id.into())?;
    }
    Err(ErrorCode::TooLarge
        .error(format!("A form can have {MAX_FORM_FIELDS} fields. Give a long list as JSON in one.")))
}

pub(crate) async fn read_text(mut field: Field<'_>, room: &mut usize) -> Result<String> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(form_error)? {
        *room = room.checked_sub(chunk.len()).ok_or_else(too_large)?;
        bytes.extend_from_slice(&chunk);
    }
    String::from_utf8(bytes).map_err(|_| invalid("A field is not UTF-8 text. Send a file as the part `file`."))
}

/// Reads text as its argument's type. What does not fit stays text, for the operation to refuse by name.
fn add_text(route: &Route, arguments: &mut Arguments, name: &str, text: &str) -> Result<()> {
    let as_json = || serde_json::from_str::<Value>(text).ok();
    match route.argument_schema(name).and_then(|schema| schema["type"].as_str()) {
        Some("array") => {
            let items = match as_json() {
                Some(Value::Array(items)) => items,
                _ => text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Value::from).collect(),
            };
            if let Value::Array(list) = arguments.entry(name).or_insert(Value::Array(Vec::new())) {
                list.extend(items);
            }
            Ok(())
        }
        Some("boolean" | "integer" | "number" | "object") => add(arguments, name, as_json().unwrap_or(text.into())),
        _ => add(arguments, name, text.into()),
    }
}

pub(super) fn add(arguments: &mut Arguments, name: &str, value: Value) -> Result<()> {
    match arguments.get(name) {
        Some(earlier) if *earlier != value => Err(invalid(format!("`{name}` has two different values. Give one."))),
        _ => {
            arguments.insert(name.to_owned(), value);
            Ok(())
        }
    }
}

pub(crate) fn form_error(error: MultipartError) -> Error {
    if error.status() == StatusCode::PAYLOAD_TOO_LARGE { too_large() } else { malformed_form(&error.body_text()) }
}

fn malformed_form(cause: &str) -> Error {
    invalid(format!("The form cannot be read ({cause}). Let your HTTP library write it and its Content-Type."))
}

fn invalid(message: impl Into<String>) -> Error {
    ErrorCode::InvalidArgument.error(message)
}
