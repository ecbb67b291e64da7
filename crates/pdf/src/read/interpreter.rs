//! Runs the content of a page, and of the forms that it uses.

use std::rc::Rc;

use foldhash::HashMap;
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Object as Operand, String as OperandString};
use kurbo::{Affine, BezPath, Point, Rect};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};

use super::font::{Decoders, cleaned};
use super::graphics::{Canvas, as_rect};
use super::paint::{is_hidden, is_special};
use super::text::TextState;
use super::{Color, Content, MarkedContent, Operation, Page, Paint};
use crate::objects::{Budget, Objects, dictionary_of, heir};
use crate::{Error, Result};

const DEEPEST_FORM: usize = 24;
const DEEPEST_STATE: usize = 4096;
/// What each use of a form is charged at least, so that forms that use each other many times run into the limit.
const BYTES_PER_FORM: usize = 1024;
/// Marked content may spell out a ligature or a syllable. A longer text says nothing about where its words are.
const MOST_RESPELLED_GLYPHS: usize = 8;
const LONGEST_EMPTY_STREAM: usize = 32;
const UNIT_SQUARE: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);

pub(super) fn damaged(why: &str) -> Error {
    Error::Damaged(why.to_owned())
}

/// What the pages of a document share.
pub(super) struct Shared<'a> {
    pub(super) decoders: Decoders<'a>,
    pub(super) budget: Budget,
    file: &'a Document,
    forms: HashMap<ObjectId, Rc<[u8]>>,
}

#[derive(Clone)]
struct Ink {
    color: Rc<Color>,
    special_space: Option<Rc<Object>>,
    alpha: f64,
}

#[derive(Clone)]
pub(super) struct State {
    pub(super) matrix: Affine,
    pub(super) clip: Rect,
    pub(super) text: TextState,
    pub(super) is_hidden: bool,
    /// For filling, and for stroking.
    inks: [Ink; 2],
    line_width: f64,
    layer: Option<ObjectId>,
    /// The opacity of the groups around.
    group_alpha: f64,
    /// A mask, a blend mode or a clip that is no rectangle lets what is underneath show.
    is_see_through: bool,
}

impl State {
    pub(super) fn paint(&self, is_stroke: bool) -> Paint {
        let ink = &self.inks[usize::from(is_stroke)];
        Paint { color: ink.color.clone(), alpha: ink.alpha * self.group_alpha, layer: self.layer }
    }
}

struct OpenMark {
    mark: MarkedContent,
    actual_text: Option<String>,
    outer: (Option<ObjectId>, bool),
}

pub(super) struct Interpreter<'s, 'a> {
    pub(super) shared: &'s mut Shared<'a>,
    pub(super) page: Page,
    pub(super) state: State,
    canvas: Canvas,
    path: BezPath,
    clips_next: bool,
    /// The forms being run, outermost first.
    forms: Vec<ObjectId>,
}

impl<'a> Shared<'a> {
    pub(super) fn new(file: &'a Document, decoders: Decoders<'a>, budget: Budget) -> Self {
        Self { decoders, budget, file, forms: HashMap::default() }
    }

    pub(super) fn interpret(&mut self, page: Page) -> Result<Page> {
        let mut bytes = Vec::new();
        for id in self.file.get_page_contents(page.id) {
            let stream = self.file.get_object(id)?.as_stream()?;
            let mut content = self.budget.unpack(stream)?;
            // The library answers a broken stream with as much as it could unpack.
            if content.is_empty() && stream.content.len() > LONGEST_EMPTY_STREAM {
                return Err(damaged("its content is broken"));
            }
            bytes.append(&mut content);
            bytes.push(b'\n');
        }
        let resources = heir(self.file, page.id, b"Resources").map_or(page.id, |(holder, _)| holder);
        let black = Ink { color: Rc::new(Color::Device(vec![0.0])), special_space: None, alpha: 1.0 };
        let state = State {
            matrix: Affine::IDENTITY,
            clip: page.bounds,
            text: TextState::default(),
            is_hidden: false,
            inks: [black.clone(), black],
            line_width: 1.0,
            layer: None,
            group_alpha: 1.0,
            is_see_through: false,
        };
        let (canvas, path) = (Canvas::default(), BezPath::new());
        let mut run = Interpreter { shared: self, page, state, canvas, path, clips_next: false, forms: Vec::new() };
        run.run(bytes.into(), resources, None)?;
        run.canvas.finish(&mut run.page);
        Ok(run.page)
    }
}

impl<'a> Interpreter<'_, 'a> {
    fn run(&mut self, bytes: Rc<[u8]>, holder: ObjectId, form: Option<(ObjectId, Operation)>) -> Result<()> {
        let (file, stream) = (self.shared.file, self.page.streams.len());
        let resources =
            file.get_object(holder).ok().and_then(|holder| file.dictionary(dictionary_of(holder)?, b"Resources"));
        let (surplus, closing) = (Vec::new(), String::new());
        self.page.streams.push(Content { bytes: bytes.clone(), resources: holder, form, surplus, closing });
        let (mut saved, mut marks, mut is_in_text) = (Vec::<State>::new(), Vec::new(), false);
        let (mut instructions, mut numbers, mut end) = (UntypedIter::new(&bytes), Vec::new(), 0);
        // The parser gives no positions, but it lends slices of the stream.
        let end_of = |slice: &[u8]| {
            slice.as_ptr_range().end.addr().checked_sub(bytes.as_ptr().addr()).filter(|end| *end <= bytes.len())
        };
        while let Some(instruction) = instructions.next() {
            let (operator, last): (&[u8], _) = (instruction.operator, instruction.operands().last());
            let next = match last {
                Some(Operand::Stream(image)) => end_of(&image.raw_data()).map(|end| end + b"EI".len()),
                _ => end_of(operator),
            };
            let operation = Operation { stream, bytes: end..next.ok_or_else(|| damaged("an operator is broken"))? };
            end = operation.bytes.end;
            numbers.clear();
            numbers.extend(instruction.operands().filter_map(|operand| match operand {
                Operand::Number(number) => Some(number.as_f64()),
                _ => None,
            }));
            let resource = |kind: &[u8]| {
                let name = instruction.operands().filter_map(name_of).last()?;
                file.dictionary(resources?, kind)?.as_hashmap().get(name)
            };
            match operator {
                b"q" if saved.len() >= DEEPEST_STATE => return Err(damaged("it is nested too deeply")),
                b"q" => saved.push(self.state.clone()),
                b"Q" => match saved.pop() {
                    Some(state) => {
                        self.state = State { layer: self.state.layer, is_hidden: self.state.is_hidden, ..state }
                    }
                    None => self.page.streams[stream].surplus.push(operation.bytes),
                },
                b"Tf" => {
                    let font = resource(b"Font").and_then(|font| self.shared.decoders.find(font.as_reference().ok()?));
                    (self.state.text.font, self.state.text.size) = (font, numbers.last().copied().unwrap_or(0.0));
                }
                b"Tj" | b"TJ" | b"'" | b"\"" => {
                    self.state.text.apply(operator, &numbers);
                    last.map_or(Ok(()), |shown| self.show(operation, operator, shown))?;
                }
                [b'T', _] | b"BT" | b"ET" => {
                    is_in_text = operator == b"BT" || (is_in_text && operator != b"ET");
                    self.state.text.apply(operator, &numbers);
                }
                b"BMC" | b"BDC" if marks.len() >= DEEPEST_STATE => return Err(damaged("it is nested too deeply")),
                b"BMC" | b"BDC" => {
                    let tag = instruction.operands().find_map(name_of).unwrap_or_default();
                    let named =
                        resource(b"Properties").filter(|_| operator == b"BDC" && last.and_then(name_of).is_some());
                    marks.push(self.open_mark(operation, tag, last, named));
                }
                b"EMC" => marks.pop().into_iter().for_each(|mark| self.close_mark(mark)),
                b"gs" => resource(b"ExtGState")
                    .and_then(|set| dictionary_of(file.resolved(set)?))
                    .into_iter()
                    .for_each(|set| self.set_parameters(set)),
                b"cs" | b"CS" | b"g" | b"G" | b"rg" | b"RG" | b"k" | b"K" | b"sc" | b"SC" | b"scn" | b"SCN" => {
                    let is_space = operator.eq_ignore_ascii_case(b"cs");
                    self.set_color(operator, &numbers, resource(if is_space { b"ColorSpace" } else { b"Pattern" }));
                }
                b"Do" => {
                    let id = resource(b"XObject").and_then(|id| id.as_reference().ok());
                    if let Some((id, Ok(object))) = id.map(|id| (id, file.get_object(id).and_then(Object::as_stream))) {
                        self.draw_object(id, object, holder, operation)?;
                    }
                }
                b"BI" => self.draw_picture(false),
                b"sh" => self.draw_area(self.state.clip, false),
                _ => self.build_path(operator, &numbers, operation),
            }
        }
        let rest = bytes.get(end..).unwrap_or_default();
        if rest.split(|byte| b"\r\n".contains(byte)).any(|line| !line.contains(&b'%') && line.trim_ascii().len() > 16) {
            return Err(damaged("its content breaks off"));
        }
        self.page.streams[stream].closing =
            ["ET\n".repeat(is_in_text.into()), "EMC\n".repeat(marks.len()), "Q\n".repeat(saved.len())].concat();
        Ok(())
    }

    fn build_path(&mut self, operator: &[u8], numbers: &[f64], operation: Operation) {
        let (path, matrix) = (&mut self.path, self.state.matrix);
        let at = |x, y| matrix * Point::new(x, y);
        let current = path.elements().last().map(|last| last.end_point());
        match (operator, numbers, current) {
            (b"cm", &[.., a, b, c, d, e, f], _) => self.state.matrix *= Affine::new([a, b, c, d, e, f]),
            (b"w", &[.., width], _) => self.state.line_width = width,
            (b"m", &[.., x, y], _) => path.move_to(at(x, y)),
            (b"l", &[.., x, y], Some(_)) => path.line_to(at(x, y)),
            (b"c", &[.., a, b, c, d, x, y], Some(_)) => path.curve_to(at(a, b), at(c, d), at(x, y)),
            (b"v" | b"y", &[.., a, b, x, y], Some(_)) => path.curve_to(at(a, b), at(a, b), at(x, y)),
            (b"h", _, Some(Some(_))) => path.close_path(),
            (b"re", &[.., x, y, width, height], _) => {
                path.move_to(at(x, y));
                [(x + width, y), (x + width, y + height), (x, y + height)]
                    .into_iter()
                    .for_each(|(x, y)| path.line_to(at(x, y)));
                path.close_path();
            }
            (b"W" | b"W*", ..) => self.clips_next = true,
            (b"n" | b"f" | b"F" | b"f*" | b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*", ..) => {
                if matches!((operator[0], current), (b's' | b'b', Some(Some(_)))) {
                    path.close_path();
                }
                self.paint_path(operator[0].to_ascii_lowercase(), operation);
            }
            _ => {}
        }
    }

    /// `how` is `f` to fill, `s` to stroke, `b` for both and `n` for neither.
    fn paint_path(&mut self, how: u8, operation: Operation) {
        let (state, rect) = (&mut self.state, as_rect(self.path.elements()));
        let paint = state.paint(how != b'f');
        if how != b'n' && !state.is_hidden && paint.alpha > 0.0 && self.path.is_finite() && !self.path.is_empty() {
            let fill = state.paint(false);
            let is_opaque =
                how != b's' && fill.alpha >= 1.0 && !state.is_see_through && !matches!(*fill.color, Color::Pattern(_));
            if let Some(rect) = rect.filter(|_| is_opaque) {
                self.canvas.cover(rect.intersect(state.clip), self.page.glyphs.len());
            }
            let stroke = (how != b'f').then(|| state.line_width.abs() * state.matrix.determinant().abs().sqrt());
            self.canvas.path(&self.path, stroke, (operation, paint), state.clip);
        }
        if std::mem::take(&mut self.clips_next) && !self.path.is_empty() {
            state.clip = state.clip.intersect(self.path.control_box());
            state.is_see_through |= rect.is_none();
        }
        self.path.truncate(0);
    }

    fn set_color(&mut self, operator: &[u8], numbers: &[f64], named: Option<&Object>) {
        let ink = &mut self.state.inks[usize::from(operator[0].is_ascii_uppercase())];
        let family = operator[0].to_ascii_lowercase();
        if family != b's' {
            let is_special = |space: &&Object| family == b'c' && is_special(self.shared.file, space);
            ink.special_space = named.filter(is_special).cloned().map(Rc::new);
        }
        ink.color = Rc::new(match (named, &ink.special_space, numbers.len()) {
            (Some(pattern), _, 0) if family == b's' => Color::Pattern(pattern.clone()),
            (_, Some(space), 1..) => Color::Special(space.clone(), numbers.to_vec()),
            (_, _, 1 | 3 | 4) => Color::Device(numbers.to_vec()),
            _ => Color::Device(vec![0.0]),
        });
    }

    fn set_parameters(&mut self, parameters: &Dictionary) {
        let (file, state) = (self.shared.file, &mut self.state);
        for (ink, key) in state.inks.iter_mut().zip([b"ca", b"CA"]) {
            ink.alpha = file.number(parameters, key).unwrap_or(ink.alpha);
        }
        state.line_width = file.number(parameters, b"LW").unwrap_or(state.line_width);
        state.is_see_through |= file.dictionary(parameters, b"SMask").is_some()
            || !matches!(file.name(parameters, b"BM"), b"" | b"Normal" | b"Compatible")
            || file.entry(parameters, b"op") == Some(&Object::Boolean(true));
    }

    fn enter_layer(&mut self, layer: Option<&Object>) {
        if let Some(&Object::Reference(layer)) = layer {
            self.state.layer = Some(layer);
            self.state.is_hidden |= is_hidden(self.shared.file, layer);
        }
    }

    fn open_mark(
        &mut self,
        operation: Operation,
        tag: &[u8],
        inline: Option<&Operand>,
        named: Option<&Object>,
    ) -> OpenMark {
        let (file, outer) = (self.shared.file, (self.state.layer, self.state.is_hidden));
        self.enter_layer(named.filter(|_| tag == b"OC"));
        let (id, actual_text) = match (inline, named.and_then(|named| dictionary_of(file.resolved(named)?))) {
            (Some(Operand::Dict(properties)), _) => {
                let text = properties.get::<OperandString>(b"ActualText");
                (properties.get::<i64>(b"MCID"), text.map(|text| Object::string_literal(text.as_bytes())))
            }
            (_, Some(properties)) => {
                (file.number(properties, b"MCID").map(|id| id as i64), file.entry(properties, b"ActualText").cloned())
            }
            _ => (None, None),
        };
        let tag = str::from_utf8(tag).ok().filter(|tag| tag.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let (glyphs, has_actual_text) = (self.page.glyphs.len()..0, actual_text.is_some());
        let mark = MarkedContent { operation, glyphs, tag: tag.unwrap_or("Span").to_owned(), id, has_actual_text };
        OpenMark { mark, actual_text: actual_text.and_then(|text| lopdf::decode_text_string(&text).ok()), outer }
    }

    fn close_mark(&mut self, OpenMark { mut mark, actual_text, outer }: OpenMark) {
        (self.state.layer, self.state.is_hidden) = outer;
        mark.glyphs.end = self.page.glyphs.len();
        let glyphs = &mut self.page.glyphs[mark.glyphs.clone()];
        let actual_text = actual_text.filter(|text| glyphs.len() <= MOST_RESPELLED_GLYPHS && !text.trim().is_empty());
        if let (Some(text), [first, rest @ ..]) = (actual_text, glyphs) {
            first.text = cleaned(&text);
            rest.iter_mut().for_each(|glyph| glyph.text = "".into());
        }
        if !mark.glyphs.is_empty() && (mark.id.is_some() || mark.has_actual_text) {
            self.page.marks.push(mark);
        }
    }

    fn draw_area(&mut self, area: Rect, is_opaque: bool) {
        let State { clip, is_hidden, is_see_through, .. } = self.state;
        if !is_hidden && area.is_finite() {
            self.canvas.area(area, clip);
            self.canvas.colour(area.intersect(clip));
            if is_opaque && !is_see_through && self.state.paint(false).alpha >= 1.0 {
                self.canvas.cover(area.intersect(clip), self.page.glyphs.len());
            }
        }
    }

    fn draw_picture(&mut self, is_opaque: bool) {
        let area = self.state.matrix.transform_rect_bbox(UNIT_SQUARE);
        let is_upright = self.state.matrix.determinant().abs() > 0.99 * area.area();
        let share = area.intersect(self.state.clip).area() / self.page.bounds.area();
        self.page.pictured += share;
        self.page.pictures += usize::from(share > 0.005);
        self.draw_area(area, is_opaque && is_upright);
    }

    fn draw_object(&mut self, id: ObjectId, object: &'a Stream, holder: ObjectId, operation: Operation) -> Result<()> {
        let (file, settings, outer) = (self.shared.file, &object.dict, self.state.clone());
        self.enter_layer(settings.as_hashmap().get(b"OC".as_slice()));
        if file.name(settings, b"Subtype") == b"Image" {
            let is_stencil = file.entry(settings, b"ImageMask") == Some(&Object::Boolean(true));
            let masks: [&[u8]; 3] = [b"SMask", b"Mask", b"SMaskInData"];
            self.draw_picture(!is_stencil && !masks.iter().any(|mask| settings.has(mask)));
        } else if self.forms.len() >= DEEPEST_FORM || self.forms.contains(&id) {
            return Err(damaged("a form holds itself"));
        } else {
            let bytes = match self.shared.forms.get(&id) {
                Some(bytes) => bytes.clone(),
                None => self.shared.budget.unpack(object)?.into(),
            };
            self.shared.budget.spend(bytes.len() + BYTES_PER_FORM)?;
            self.shared.forms.insert(id, bytes.clone());
            let state = &mut self.state;
            state.matrix *= file.numbers(settings, b"Matrix").try_into().map_or(Affine::IDENTITY, Affine::new);
            state.clip = file
                .rect(settings, b"BBox")
                .map_or(state.clip, |area| state.clip.intersect(state.matrix.transform_rect_bbox(area)));
            if settings.has(b"Group") {
                state.group_alpha *= state.inks[0].alpha;
                state.inks.iter_mut().for_each(|ink| ink.alpha = 1.0);
            }
            self.forms.push(id);
            self.run(
                bytes,
                if file.dictionary(settings, b"Resources").is_some() { id } else { holder },
                Some((id, operation)),
            )?;
            self.forms.pop();
        }
        self.state = outer;
        Ok(())
    }
}

fn name_of<'o>(operand: &'o Operand) -> Option<&'o [u8]> {
    match operand {
        Operand::Name(name) => Some(name),
        _ => None,
    }
}
