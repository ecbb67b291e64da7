//! The text crate, through its public interface.

mod checks;
mod languages;
mod messages;

use tolka_text::message::{Marked, Message, Part, Rules, Syntax};
use tolka_text::{Content, Language, Segment, errors};

fn language(tag: &str) -> Language {
    Language::parse(tag).unwrap()
}

fn parse<'a>(text: &'a str, syntax: Syntax, target: &str) -> Message<'a> {
    thread_local! {
        static RULES: [(&'static str, Rules); 4] = ["de", "ru", "ja", "ar"].map(|tag| (tag, Rules::new(&language(tag))));
    }
    RULES.with(|all| {
        let (_, rules) = all.iter().find(|(tag, _)| *tag == target).unwrap();
        Message::parse(Marked { text, marks: &[] }, syntax, None, rules).unwrap()
    })
}

fn segments(text: &str, syntax: Syntax, target: &str) -> Vec<Segment> {
    parse(text, syntax, target).into_segments().collect()
}

/// Renders a message with what `translate` gives for each segment, which must pass the checks.
fn render(text: &str, syntax: Syntax, target: &str, mut translate: impl FnMut(&Segment) -> Content) -> String {
    let checked = |segment: &Segment| {
        let content = translate(segment);
        assert_eq!(errors(segment, &content), [], "{text:?}: {content}");
        content
    };
    let targets: Vec<_> = segments(text, syntax, target).iter().map(checked).collect();
    let parts = parse(text, syntax, target).render(&targets.iter().map(Some).collect::<Vec<_>>());
    parts.into_iter().map(|part| if let Part::Text(text) | Part::Kept(text) = part { text } else { panic!() }).collect()
}
