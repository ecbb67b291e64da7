//! The process in which a script runs: QuickJS with the language's own objects, and one line to the server.
//!
//! It is a process because QuickJS cannot be interrupted within a built-in function, and some of those can be made to
//! run for hours. The server trusts nothing that comes from here.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;

use rquickjs::context::EvalOptions;
use rquickjs::promise::MaybePromise;
use rquickjs::{Context, Ctx, Function, Object, Runtime, Value};
use serde::{Deserialize, Serialize};

use crate::Arguments;

/// The hidden command of the binary that calls [`run_script`].
pub const SCRIPT_COMMAND: &str = "run-script";
const MEMORY_BYTES: usize = 64 << 20;
const PRELUDE: &str = include_str!("prelude.js");

/// The first line from the server. Each later one answers a [`Message`].
#[derive(Serialize, Deserialize)]
pub(super) struct Script {
    pub code: String,
    pub operations: Vec<String>,
}

/// A line from the script.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Message {
    Call { name: String, input: Arguments },
    Log(String),
    Returned { value: Option<serde_json::Value> },
    Threw { message: String, code: Option<String> },
    OutOfMemory,
}

/// Runs the script on standard input. The process ends when the server does.
pub fn run_script() -> Result<(), Box<dyn std::error::Error>> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = io::stdin().lock().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        std::process::exit(0);
    });
    let script: Script = serde_json::from_str(&lines.recv()?)?;
    let exchange = move |line: String| send(&line).ok().and_then(|()| lines.recv().ok());

    let runtime = Runtime::new()?;
    let context = Context::full(&runtime)?;
    runtime.set_memory_limit(MEMORY_BYTES);
    let outcome = context.with(|context| evaluate(&context, script, Function::new(context.clone(), exchange)?));
    // Reading the exception takes memory too.
    runtime.set_memory_limit(2 * MEMORY_BYTES);
    let threw = |message| Message::Threw { message, code: None };
    let message = match outcome {
        Ok(()) => return Ok(()),
        Err(rquickjs::Error::Exception) => context.with(|context| describe(&context.catch())),
        Err(rquickjs::Error::WouldBlock) => threw("it awaits a promise that nothing will settle".to_owned()),
        Err(error) => threw(error.to_string()),
    };
    Ok(send(&serde_json::to_string(&message)?)?)
}

fn send(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Models write a script that ends in an expression, a function's body, or a whole function. All three work.
fn evaluate<'js>(context: &Ctx<'js>, script: Script, exchange: Function<'js>) -> rquickjs::Result<()> {
    // Under a name of its own, its lines are not taken for the script's.
    let mut options = EvalOptions::default();
    options.filename = Some("prelude".to_owned());
    let hand_in: Function =
        context.eval_with_options::<Function, _>(PRELUDE, options)?.call((exchange, script.operations))?;
    // Only a syntax error is thrown at once, so nothing has run when the other form is tried.
    let value: Value = match context.eval_promise(script.code.as_str()) {
        Ok(completion) => completion.finish::<Object>()?.get("value")?,
        Err(_) => {
            context.catch();
            context.eval(format!("async () => {{{}\n}}", script.code))?
        }
    };
    let result: MaybePromise = match value.as_function() {
        Some(function) => function.call(())?,
        None => value.get()?,
    };
    let result: Value = result.finish()?;
    // Work that was started and not awaited, as under `forEach`, is not dropped in silence.
    context
        .drain_jobs()
        .map_err(|error| error.into_value(context).map_or_else(|error| error, |thrown| context.throw(thrown)))?;
    hand_in.call((result,))
}

fn describe(thrown: &Value) -> Message {
    let text = |value: Value| value.get::<rquickjs::Coerced<String>>().map(|text| text.0).unwrap_or_default();
    let field = |name| thrown.as_object().and_then(|object| object.get::<_, String>(name).ok());
    // QuickJS throws `null` when there is no room left for an error.
    if thrown.is_null() || field("message").is_some_and(|message| message.starts_with("out of memory")) {
        return Message::OutOfMemory;
    }
    if let Some((code, message)) = field("code").zip(field("message")) {
        return Message::Threw { message, code: Some(code) };
    }
    let stack = field("stack").unwrap_or_default();
    let line =
        stack.split("eval_script:").nth(1).and_then(|rest| rest.split(|letter: char| !letter.is_ascii_digit()).next());
    let place = line.map(|line| format!(" (line {line})")).unwrap_or_default();
    Message::Threw { message: text(thrown.clone()) + &place, code: None }
}
