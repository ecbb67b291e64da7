//! Progress bars on standard error. They show only on a terminal; elsewhere a download is announced in one line.

use std::io::IsTerminal;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tolka_service::{Observer, Progress};

use crate::console::say;

const WORDS: &str = "{msg} {wide_bar} {human_pos}/{human_len} words, {elapsed}";
const BYTES: &str = "{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left";
const UNMEASURED: &str = "{spinner} {msg}, {elapsed}";

#[derive(Default)]
struct Display {
    /// It is cleared when it is dropped.
    bar: Option<ProgressBar>,
    announced_model: String,
}

/// Shows that work of an unknown length goes on, until it is dropped.
pub fn spinner(label: &str) -> Option<ProgressBar> {
    std::io::stderr().is_terminal().then(|| start(label, UNMEASURED, 0, 0))
}

pub async fn during<T>(label: &str, work: impl Future<Output = T>) -> T {
    let _spinner = spinner(label);
    work.await
}

/// Shows the progress of translating the named file. The bar goes when the observer is dropped.
pub fn observer(file_name: &str) -> Observer {
    let (translating, display) = (format!("Translating {file_name}"), Mutex::new(Display::default()));
    let is_terminal = std::io::stderr().is_terminal();
    Arc::new(move |progress| {
        let mut display = display.lock().unwrap_or_else(PoisonError::into_inner);
        match progress {
            Progress::Words { done, total } if is_terminal => display.advance(&translating, WORDS, done, total),
            Progress::Words { .. } => {}
            Progress::Download { model, file, done, total } => {
                if display.announced_model != model {
                    display.bar = None;
                    say(format!("Downloading the model {model}. This happens once."));
                    display.announced_model = model;
                }
                if is_terminal && done < total {
                    display.advance(&file, BYTES, done, total);
                } else if is_terminal {
                    // After its last file, a model is checked, packed and tested.
                    display.advance("Preparing the model", UNMEASURED, 0, 0);
                }
            }
        }
    })
}

impl Display {
    fn advance(&mut self, label: &str, template: &str, done: u64, total: u64) {
        self.bar.take_if(|bar| bar.message() != label);
        let bar = self.bar.get_or_insert_with(|| start(label, template, done, total));
        bar.set_position(done.max(bar.position()));
    }
}

fn start(label: &str, template: &str, done: u64, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear);
    let bar = bar.with_message(label.to_owned()).with_position(done);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}
