//! Prints token ids and logits, for comparing the runtime with another.
//!
//!     logits FOLDER PACKED [portable]
//!
//! Each line of standard input is a JSON object with `prefix`, `text` and, if logits are wanted, `target` ids.

use std::error::Error;

use serde::Deserialize;
use serde_json::json;
use tolka_nmt::{Model, Options, Sentence};

#[derive(Deserialize)]
struct Request {
    prefix: String,
    text: String,
    target: Option<Vec<u32>>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, packed, rest @ ..] = arguments.as_slice() else {
        return Err("usage: logits FOLDER PACKED [portable]".into());
    };
    let model = Model::load(folder.as_ref(), packed.as_ref(), Options { portable: rest == ["portable"] })?;
    for line in std::io::stdin().lines() {
        let Request { prefix, text, target } = serde_json::from_str(&line?)?;
        let sentence = Sentence { prefix: &prefix, text: &text, align: false };
        let logits = target.map(|target| model.logits(&sentence, &target)).transpose()?;
        println!("{}", json!({ "ids": model.token_ids(&sentence)?, "logits": logits }));
    }
    Ok(())
}
