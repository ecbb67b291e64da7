//! A translation's characters never become Markdown syntax, and its emphasis always parses.

use fastrand::Rng;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use tolka_text::{Content, Piece, errors};

use super::*;

#[test]
fn only_what_would_be_syntax_is_escaped() {
    for (text, written) in [
        ("2 * 3 < 7 & snake_case [sic] (so)! #1 ~5 $5 a|b C:\\dir", None),
        ("*a* _b_ `c` [d](e) ~f~", Some("\\*a\\* \\_b\\_ \\`c\\` \\[d\\](e) \\~f\\~")),
        ("x<y &copy; 5$ und 6$", Some("x&lt;y &amp;copy; 5\\$ und 6\\$")),
        ("1. Mai", Some("1\\. Mai")),
        ("- eins", Some("\\- eins")),
        ("# eins\n\n    zwei", Some("\\# eins      zwei")),
        ("::: eins", Some("\\::: eins")),
    ] {
        let content = Content::from_text(text);
        let merged = translate_with("a.md", "Text", "de", &Default::default(), |_| Some(content.clone()));
        assert_eq!(String::from_utf8(merged).unwrap(), written.unwrap_or(text));
    }
    check("a.md", "# Title\n", &[("Title", "Titel #")], "# Titel \\#\n");
    check("a.md", "| One |\n|-|\n", &[("One", "- a|b")], "| - a\\|b |\n|-|\n");
}

#[test]
fn emphasis_parses_wherever_it_moves() {
    for (target, written) in [
        ("これは<g1>重要</g1>です", "これは**重要**です"),
        ("これは<g1>「重要」</g1>です", "これ&#12399;**「重要」**&#12391;す"),
        ("Es ist<g1> wichtig </g1>so", "Es ist __wichtig__ so"),
        ("l'<g1>important</g1>, oui", "l'__important__, oui"),
    ] {
        check("a.md", "It is __vital__ now", &[("It is <g1>vital</g1> now", target)], written);
    }
    check("a.md", "*a* or *b*", &[("<g1>a</g1> or <g2>b</g2>", "<g1>x</g1><g2>y</g2>")], "<em>x</em><em>y</em>");
}

/// What a reader sees: each character but white space, with the number of pairs around it.
fn rendered(markdown: &str) -> Vec<(char, usize)> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    let (mut seen, mut depth) = (Vec::new(), 0);
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. }) => depth += 1,
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => depth -= 1,
            Event::InlineHtml(tag) => depth = if tag.starts_with("</") { depth - 1 } else { depth + 1 },
            Event::Text(text) | Event::Code(text) => {
                seen.extend(text.chars().filter(|c| !c.is_whitespace()).map(|c| (c, depth)))
            }
            _ => {}
        }
    }
    seen
}

#[test]
fn any_text_in_any_order_renders_as_itself() {
    let atoms: Vec<_> = "a b é 日 「 」 。 1 . * _ ~ ` \\ [ ] ( ) < > & ; # ! | - + = : \" ^ x amp ref"
        .split(' ')
        .chain([" ", " ", " ", "\n"])
        .collect();
    let sentence = "w *w* w __w__ w ~~w~~ w [w](/u) w `c` w [ref] w";
    let frames = ["@", "> - w\n>   @", "## @", "@\n===", "| @ |\n|-|"];
    for seed in 0..std::env::var("ROUNDS").map_or(200, |rounds| rounds.parse::<u64>().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let text = rng.choice(frames).unwrap().replace('@', sentence) + "\n\n[ref]: /r\n";
        let (mut pieces, mut open, mut expected) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = vec![1, 2, 3, 4, 5, 6];
        rng.shuffle(&mut numbers);
        while !numbers.is_empty() || !open.is_empty() {
            let must_fill = matches!(pieces.last(), Some(Piece::Open(_)));
            let mut words: String = (0..rng.usize(..4)).map(|_| *rng.choice(&atoms).unwrap()).collect();
            if must_fill && words.trim().is_empty() {
                words.push('z');
            }
            expected.extend(words.chars().filter(|c| !c.is_whitespace()).map(|c| (c, open.len())));
            pieces.push(Piece::Text(words));
            let is_link = |number: &usize| [4, 6].contains(number);
            let would_nest_links = numbers.last().is_some_and(is_link) && open.iter().any(is_link);
            if !open.is_empty() && (numbers.is_empty() || would_nest_links || rng.bool()) {
                pieces.extend(open.pop().map(Piece::Close));
            } else if numbers.pop_if(|number| *number == 5).is_some() {
                expected.push(('c', open.len()));
                pieces.push(Piece::Code(5));
            } else {
                open.extend(numbers.pop());
                pieces.extend(open.last().copied().map(Piece::Open));
            }
        }
        let content: Content = pieces.into_iter().collect();
        if errors(&extract("a.md", &text, "de").segments[0], &content).is_empty() {
            let merged = translate_with("a.md", &text, "de", &Default::default(), |_| Some(content.clone()));
            let merged = String::from_utf8(merged).unwrap();
            assert!(rendered(&merged) == expected, "seed {seed}: {:?} became {merged:?}", content.to_wire());
        }
    }
}
