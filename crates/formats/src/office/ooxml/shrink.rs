//! Makes text that has outgrown its shape on a slide smaller, and warns where that is not enough.

use super::template::{Frame, UNITS_PER_POINT};
use super::{find, insert_child, number};
use crate::office::Visitor;
use crate::office::fit::{Growth, Room, SMALLEST_SCALE, overflow_warning};
use crate::xml::Node;

const FITTING_RULES: [&str; 3] = ["noAutofit", "normAutofit", "spAutoFit"];
/// The default inner margins, in points: at each side, and above and below.
const MARGINS: (f64, f64) = (7.2, 3.6);
/// A table's rows grow by themselves, and a little of that upsets nothing.
const TOLERATED_TABLE_GROWTH: f64 = 1.1;

pub(super) fn fit_shape(shape: Node, frame: &Frame, paragraphs: &[Growth], visitor: &mut Visitor) {
    let Some(settings) = find(shape, &["txBody", "bodyPr"]) else { return };
    let rule = settings.elements().find(|rule| FITTING_RULES.contains(&rule.local()));
    let current = rule.and_then(font_scale).unwrap_or(1.0);
    let scale = room(settings, frame).scale_to_fit(paragraphs, current);
    if scale.is_none() {
        warn(shape, visitor);
    }
    let scale = scale.unwrap_or(SMALLEST_SCALE);
    if scale >= current {
        return;
    }
    let root = shape.ancestors().last().unwrap_or(shape);
    let is_strict = visitor.splice.text()[root.start_tag()].contains("//purl.oclc.org/ooxml/");
    let (percent, prefix) = ((scale * 100.0).round(), settings.prefix());
    let spacing = rule.and_then(|rule| rule.attribute_span("lnSpcReduction"));
    let spacing = spacing.map(|span| format!(" lnSpcReduction={}", &visitor.splice.text()[span.start - 1..=span.end]));
    let (unit, spacing) = (if is_strict { "%" } else { "000" }, spacing.unwrap_or_default());
    let xml = format!("<{prefix}normAutofit fontScale=\"{percent}{unit}\"{spacing}/>");
    match rule {
        Some(rule) => visitor.splice.replace(rule.span(), xml),
        None => insert_child(settings, &["prstTxWarp"], xml, visitor.splice),
    }
}

fn font_scale(rule: Node) -> Option<f64> {
    let scale = rule.attribute("fontScale")?;
    let scale = match scale.strip_suffix('%') {
        Some(percent) => percent.parse::<f64>().ok()? / 100.0,
        None => number(rule, "fontScale")? / 100_000.0,
    };
    (0.01..=1.0).contains(&scale).then_some(scale)
}

/// A shape of unknown size is taken to be as wide as its source text.
fn room(settings: Node, frame: &Frame) -> Room {
    let Some((width, height)) = frame.size else { return Room { width: 0.0, height: 0.0, wraps: false } };
    let margin = |side, default| number(settings, side).map_or(default, |units| units / UNITS_PER_POINT);
    let width = width - margin("lIns", MARGINS.0) - margin("rIns", MARGINS.0);
    let height = height - margin("tIns", MARGINS.1) - margin("bIns", MARGINS.1);
    let is_turned = settings.attribute("vert").is_some_and(|direction| direction != "horz");
    let (width, height) = if is_turned { (height, width) } else { (width, height) };
    Room { width, height, wraps: !frame.is_unwrapped }
}

/// The height of a table before and after translation, added up row by row.
pub(super) struct TableHeight {
    columns: Vec<f64>,
    before: f64,
    after: f64,
}

impl TableHeight {
    pub(super) fn new(table: Node) -> Self {
        let columns = table.child("tblGrid").into_iter().flat_map(Node::elements);
        let columns = columns.map(|column| number(column, "w").unwrap_or_default() / UNITS_PER_POINT).collect();
        Self { columns, before: 0.0, after: 0.0 }
    }

    pub(super) fn add_row(&mut self, row: Node, cells: &[(Node, Vec<Growth>)]) {
        let least = number(row, "h").unwrap_or_default() / UNITS_PER_POINT;
        let height = |side: fn(&Growth) -> &String| {
            let heights = cells.iter().enumerate().map(|(column, (cell, paragraphs))| {
                let span = (number(*cell, "gridSpan").unwrap_or(1.0) as usize).min(cells.len());
                let width = self.columns.iter().skip(column).take(span).sum::<f64>() - 2.0 * MARGINS.0;
                Room { width, height: least, wraps: true }.extent(paragraphs, side, 1.0).1 + 2.0 * MARGINS.1
            });
            heights.fold(least, f64::max)
        };
        let (before, after) = (height(|paragraph| &paragraph.before), height(|paragraph| &paragraph.after));
        (self.before, self.after) = (self.before + before, self.after + after);
    }

    pub(super) fn check(&self, table: Node, visitor: &mut Visitor) {
        if self.after > self.before * TOLERATED_TABLE_GROWTH {
            warn(table.ancestors().find(|node| node.local() == "graphicFrame").unwrap_or(table), visitor);
        }
    }
}

fn warn(shape: Node, visitor: &mut Visitor) {
    let name = shape.elements().next().and_then(|identity| identity.child("cNvPr")?.attribute("name"));
    let name = name.filter(|name| !name.is_empty()).map_or("a shape".to_owned(), |name| format!("\"{name}\""));
    visitor.pass.report.warn(overflow_warning(&visitor.place.locate(&name)));
}
