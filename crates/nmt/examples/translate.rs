//! Translates the lines of standard input with the runtime alone, and reports its speed on standard error.
//!
//!     translate FOLDER PACKED PREFIX BEAM THREADS [portable]

use std::error::Error;
use std::time::Instant;

use tolka_nmt::{Model, Options, Search, Sentence};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, packed, prefix, beam, threads, rest @ ..] = arguments.as_slice() else {
        return Err("usage: translate FOLDER PACKED PREFIX BEAM THREADS [portable]".into());
    };
    let input = std::io::read_to_string(std::io::stdin())?;
    let sentences: Vec<Sentence> = input.lines().map(|text| Sentence { prefix, text, align: false }).collect();
    let search = Search { beam: beam.parse()?, threads: threads.parse()?, ..Search::default() };

    let start = Instant::now();
    let model = Model::load(folder.as_ref(), packed.as_ref(), Options { portable: rest == ["portable"] })?;
    let loading = start.elapsed();
    let translations = model.translate(&sentences, &search)?;
    let translating = start.elapsed() - loading;

    for hypotheses in translations {
        println!("{}", hypotheses.first().map_or("", |best| &best.text));
    }
    let speed = input.split_whitespace().count() as f64 / translating.as_secs_f64();
    eprintln!("loaded in {loading:.1?}, translated in {translating:.1?}: {speed:.0} words a second");
    Ok(())
}
