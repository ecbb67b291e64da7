//! PDFs made of a few operators. How the results look is checked with real readers in `tests/python/test_pdf.py`.

mod reading;
mod refusals;
mod writing;

use tolka_formats::{File, Merged, Options, Translation, Translations};
use tolka_text::Content;

use crate::support::*;

const NAME: &str = "sample.pdf";
const FONTS: [(&str, &str); 5] =
    [("R", "Helvetica"), ("B", "Helvetica-Bold"), ("I", "Helvetica-Oblique"), ("C", "Courier"), ("M", "Symbol")];

/// Pages of 400 by 400 points, on which the font `/R` is chosen at size 10 with lines 12 apart.
#[derive(Default)]
struct Sample<'a> {
    pages: &'a [&'a str],
    /// `/X0`, `/X1` and so on.
    forms: &'a [&'a str],
    /// More entries for each page.
    page_entries: &'a str,
}

impl Sample<'_> {
    fn bytes(&self) -> Vec<u8> {
        let stream = |entries: &str, content: &str| {
            format!("<< {entries} /Length {} >>\nstream\n{content}\nendstream", content.len())
        };
        let fonts = FONTS.map(|(name, font)| {
            let encoding = if font == "Symbol" { "" } else { "/Encoding /WinAnsiEncoding" };
            format!("/{name} << /Type /Font /Subtype /Type1 /BaseFont /{font} {encoding} >>")
        });
        let forms: String = (0..self.forms.len()).map(|at| format!("/X{at} {} 0 R ", 3 + at)).collect();
        let first_page = 3 + self.forms.len();
        let kids: String = (0..self.pages.len()).map(|at| format!("{} 0 R ", first_page + 2 * at)).collect();
        let resources = format!("/Resources << /Font << {} >> /XObject << {forms} >> >>", fonts.concat());
        let mut objects = vec![
            "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
            format!(
                "<< /Type /Pages /Count {} /Kids [{kids}] /MediaBox [0 0 400 400] {resources} >>",
                self.pages.len()
            ),
        ];
        objects.extend(self.forms.iter().map(|form| stream("/Subtype /Form /BBox [0 0 400 400]", form)));
        for page in self.pages {
            objects.push(format!(
                "<< /Type /Page /Parent 2 0 R /Contents {} 0 R {} >>",
                objects.len() + 2,
                self.page_entries
            ));
            objects.push(stream("", &format!("/R 10 Tf 12 TL {page}")));
        }
        let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
        for (object, number) in objects.iter().zip(1..) {
            table += &format!("{:010} 00000 n \n", file.len());
            file += &format!("{number} 0 obj\n{object}\nendobj\n");
        }
        let (size, start) = (objects.len() + 1, file.len());
        format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n").into()
    }
}

fn page(content: &str) -> Vec<u8> {
    Sample { pages: &[content], ..Sample::default() }.bytes()
}

/// Lines of text under each other.
fn lines(x: u32, y: u32, lines: &[&str]) -> String {
    let shown: String = lines.iter().map(|line| format!("({line}) Tj T* ")).collect();
    format!("BT {x} {y} Td {shown} ET ")
}

/// Merges pairs of wire texts. Other segments keep their source.
fn merged(bytes: &[u8], target: &str, options: &Options, pairs: &[(&str, &str)]) -> Merged {
    let segments = try_extract(NAME, bytes, target, options).unwrap().segments;
    let mut translations = Translations::default();
    for (source, wire) in pairs {
        let matching: Vec<_> = segments.iter().filter(|segment| segment.source.to_wire() == *source).collect();
        assert!(!matching.is_empty(), "no segment is {source:?}: {:#?}", sources(NAME, bytes, target));
        let translation = Translation { content: Content::from_wire(wire), flagged: false };
        translations.extend(matching.iter().map(|segment| (segment.id.clone(), translation.clone())));
    }
    tolka_formats::merge(File { name: NAME, bytes }, &[(&language(target), &translations)], options).unwrap()
}
