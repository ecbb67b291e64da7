//! How an operation is defined, and the one path by which every surface calls it.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::OnceLock;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::generate::{Contract, SchemaSettings};
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tolka_store::{Caller, Scope};

use crate::lanes::Lanes;
use crate::{Error, ErrorCode, FileAccess, Result, Service};

/// A way to reach the operations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    CommandLine,
    McpStdio,
    McpHttp,
    Rest,
}

impl Surface {
    pub const ALL: &[Self] = &[Self::CommandLine, Self::McpStdio, Self::McpHttp, Self::Rest];

    pub fn is_mcp(self) -> bool {
        matches!(self, Self::McpStdio | Self::McpHttp)
    }
}

/// What an operation does to the things that exist.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    ReadOnly,
    /// Reads only, except that it writes a file where the caller shares a disk with Tolka.
    WritesLocalFile,
    Changes,
    /// Spends or erases.
    Destructive,
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub toolset: &'static str,
    pub scope: Scope,
    pub effect: Effect,
    /// Repeating the call changes nothing more.
    pub idempotent: bool,
    pub surfaces: &'static [Surface],
}

/// Who calls, by which way, and which of this machine's files they may touch.
#[derive(Debug, Clone)]
pub struct Session {
    pub caller: Caller,
    pub surface: Surface,
    pub files: FileAccess,
}

/// Proof that the permission check has passed, for this operation or for one that it is a step of.
pub struct Call<'a> {
    pub(crate) service: &'a Service,
    pub(crate) session: &'a Session,
}

/// Implemented by the operation's input. To add one, list it in its area's `mod.rs`.
pub trait Operation: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    type Output: Serialize + JsonSchema + Send;

    const SPEC: Spec;

    fn run(self, call: Call<'_>) -> impl Future<Output = Result<Self::Output>> + Send;

    /// What a person should agree to before this call runs. It changes nothing, and each
    /// surface asks in its own way.
    fn confirmation(&self, _call: Call<'_>) -> impl Future<Output = Result<Option<Confirmation>>> + Send {
        async { Ok(None) }
    }

    /// The files that a result refers to, for surfaces that can link to them.
    fn links(_output: &Self::Output) -> Vec<FileLink> {
        Vec::new()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confirmation {
    /// The question, which names what will be spent or lost.
    pub message: String,
    /// The state that the question describes, such as a plan's revision. An answer holds only while it is the same.
    pub binding: String,
}

#[derive(Debug, Clone)]
pub struct FileLink {
    pub batch_id: String,
    pub language: String,
    pub file_name: String,
    pub size_bytes: u64,
    /// Where it was written, if it was.
    pub path: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Reply {
    pub value: Value,
    pub links: Vec<FileLink>,
}

type JsonCall<T> = for<'a> fn(&'a Service, &'a Session, Map<String, Value>) -> BoxFuture<'a, Result<T>>;

/// An operation with its types erased, for surfaces that speak JSON.
pub struct Descriptor {
    pub spec: Spec,
    input_schema: OnceLock<Schema>,
    make_input_schema: fn() -> Schema,
    make_output_schema: fn() -> Schema,
    call: JsonCall<Reply>,
    confirmation: JsonCall<Option<Confirmation>>,
}

impl Descriptor {
    pub(crate) const fn of<O: Operation>() -> Self {
        Self {
            spec: O::SPEC,
            input_schema: OnceLock::new(),
            make_input_schema: || inlined_schema::<O>(Contract::Deserialize),
            make_output_schema: || inlined_schema::<O::Output>(Contract::Serialize),
            call: |service, session, arguments| {
                Box::pin(async move {
                    let output = service.call(session, read_arguments::<O>(arguments)?).await?;
                    Ok(Reply { links: O::links(&output), value: serde_json::to_value(output)? })
                })
            },
            confirmation: |service, session, arguments| {
                Box::pin(async move { service.confirmation(session, &read_arguments::<O>(arguments)?).await })
            },
        }
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        let found = crate::operations::all().iter().find(|operation| operation.spec.name == name);
        found.copied().ok_or_else(|| unknown_operation(name))
    }

    pub fn input_schema(&self) -> &Schema {
        self.input_schema.get_or_init(self.make_input_schema)
    }

    pub fn output_schema(&self) -> Schema {
        (self.make_output_schema)()
    }

    /// An argument that is `null` counts as not given. A misspelt one must not be dropped in silence, and serde cannot
    /// refuse it beside a flattened field.
    pub fn admit(&self, session: &Session, arguments: &mut Map<String, Value>) -> Result<()> {
        self.spec.admit(session)?;
        arguments.retain(|_, value| !value.is_null());
        let properties = self.input_schema().get("properties").and_then(Value::as_object);
        let known: Vec<&str> = properties.into_iter().flat_map(Map::keys).map(String::as_str).collect();
        match arguments.keys().find(|name| !known.contains(&name.as_str())) {
            None => Ok(()),
            Some(name) => Err(ErrorCode::InvalidArgument.error(format!(
                "{} has no argument `{name}`. It takes: {}.",
                self.spec.name,
                if known.is_empty() { "none".to_owned() } else { known.join(", ") }
            ))),
        }
    }
}

impl Spec {
    /// Whether such a call can have a [`Confirmation`]: it spends, erases, or accepts segments in a person's name.
    pub fn may_ask(&self, arguments: &Map<String, Value>) -> bool {
        self.effect == Effect::Destructive || arguments.contains_key("accept")
    }

    /// The permission check.
    pub fn admit(&self, session: &Session) -> Result<()> {
        if !self.surfaces.contains(&session.surface) {
            return Err(unknown_operation(self.name));
        }
        if !session.caller.scopes.contains(&self.scope) {
            let message = format!("{} needs the scope {}. Use a credential that has it.", self.name, self.scope.name());
            return Err(ErrorCode::InsufficientScope.error(message));
        }
        Ok(())
    }
}

impl Service {
    pub async fn call<O: Operation>(&self, session: &Session, input: O) -> Result<O::Output> {
        O::SPEC.admit(session)?;
        contain_panic(input.run(Call { service: self, session })).await
    }

    pub async fn confirmation<O: Operation>(&self, session: &Session, input: &O) -> Result<Option<Confirmation>> {
        O::SPEC.admit(session)?;
        contain_panic(input.confirmation(Call { service: self, session })).await
    }

    pub async fn call_json(&self, session: &Session, name: &str, mut arguments: Map<String, Value>) -> Result<Reply> {
        let operation = Descriptor::named(name)?;
        operation.admit(session, &mut arguments)?;
        (operation.call)(self, session, arguments).await
    }

    pub async fn confirmation_json(
        &self,
        session: &Session,
        name: &str,
        mut arguments: Map<String, Value>,
    ) -> Result<Option<Confirmation>> {
        let operation = Descriptor::named(name)?;
        operation.admit(session, &mut arguments)?;
        (operation.confirmation)(self, session, arguments).await
    }
}

/// A panic ends only this call, and its end frees whatever room it took.
async fn contain_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(Lanes::run(work)).catch_unwind().await.unwrap_or_else(|_| Err(Error::panicked()))
}

fn unknown_operation(name: &str) -> Error {
    ErrorCode::NotFound.error(format!("There is no operation named {name} here. List the tools to see what there is."))
}

fn inlined_schema<T: JsonSchema>(contract: Contract) -> Schema {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
        settings.contract = contract;
    });
    settings.into_generator().into_root_schema_for::<T>()
}

fn read_arguments<O: Operation>(arguments: Map<String, Value>) -> Result<O> {
    O::deserialize(&arguments).map_err(|error| {
        // serde's message names no field. The culprit is the one without which the complaint changes.
        let complaint = error.to_string();
        let culprit = arguments.keys().find(|name| {
            let mut others = arguments.clone();
            others.shift_remove(*name);
            O::deserialize(&others).err().is_none_or(|other| other.to_string() != complaint)
        });
        let subject = match culprit.filter(|_| !complaint.starts_with("missing field")) {
            Some(name) => format!("The argument `{name}` is"),
            None => "The arguments are".to_owned(),
        };
        ErrorCode::InvalidArgument
            .error(format!("{subject} not valid: {complaint}. See the schema of {}.", O::SPEC.name))
    })
}
