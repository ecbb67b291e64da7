//! Prints the seconds that it takes to read a file, extract it, put every segment in capitals, merge and write.
//! This is the work that the benchmark's peers time in their own processes.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use tolka_formats::{File, Options, Translation, Translations, extract, merge};
use tolka_text::{Language, Piece, Segment};

/// The one that the `tolka` binary uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: round_trip IN OUT".into());
    };
    let start = Instant::now();
    let (bytes, german) = (fs::read(input)?, Language::parse("de")?);
    let (file, options) =
        (File { name: input, bytes: &bytes }, Options { source: Some(Language::english()), ..Options::default() });
    let translations: Translations = extract(file, &german, &options)?.segments.into_iter().map(capitalize).collect();
    fs::write(output, merge(file, &[(&german, &translations)], &options)?.bytes)?;
    println!("{:.6}", start.elapsed().as_secs_f64());
    Ok(())
}

fn capitalize(segment: Segment) -> (String, Translation) {
    let capitals =
        |piece: &Piece| if let Piece::Text(text) = piece { Piece::Text(text.to_uppercase()) } else { piece.clone() };
    (segment.id, Translation { content: segment.source.pieces().iter().map(capitals).collect(), flagged: false })
}
