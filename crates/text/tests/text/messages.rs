//! Placeholders, escapes and ICU choices, out of a text and back into it.

use fastrand::Rng;
use tolka_text::message::{Marked, Message, Rules, Syntax};
use tolka_text::{CodeKind, Content, Piece, Segment};

use crate::{language, render, segments};

const QT: Syntax = Syntax { accelerator: Some('&'), ..Syntax::MESSAGE };
const JAVA: Syntax = Syntax { java_message_format: true, ..Syntax::PRINTF };

fn upper(segment: &Segment) -> Content {
    let shout =
        |piece: &Piece| if let Piece::Text(text) = piece { Piece::Text(text.to_uppercase()) } else { piece.clone() };
    segment.source.pieces().iter().map(shout).collect()
}

#[test]
fn placeholders_are_codes() {
    for placeholder in [
        "%s",
        "%d",
        "%1$s",
        "%2$.2f",
        "%lld",
        "%@",
        "%(name)s",
        "%#@files@",
        "%<n>d",
        "%1",
        "%L1",
        "%n",
        "%arg",
        "{0}",
        "{0:N2}",
        "{}",
        "{name}",
        "{ $name }",
        "{n, number}",
        "{d, date, ::yMd}",
        "{{name}}",
        "{{- name}}",
        "{{{html}}}",
        "{{ .Name }}",
        "{% now %}",
        "%{colour}",
        "${user.name}",
        "$NAME$",
        "$1",
        "%name%",
        "$t(key, {\"a\": 1})",
        "<br/>",
        "<img src=\"a>b\">",
        "&copy;",
        "https://example.com/a_(b)?c=%20d",
        "www.example.com",
        "ann@example.com",
        "`ls -l`",
        "🎉",
        "👩‍👩‍👧",
        "❤️",
        ":name",
        "@:general.off",
        "@.lower:{'key'}",
    ] {
        let found = segments(&format!("Use {placeholder}, please."), Syntax::MESSAGE, "de");
        assert_eq!(found[0].source.to_wire(), "Use <x1/>, please.", "{placeholder}");
        assert_eq!(found[0].codes[0].label, placeholder);
    }
}

#[test]
fn prose_is_not() {
    for prose in [
        "100% sure",
        "50%off today",
        "Pay $5.99 now",
        "a < b > c",
        "<no name given>",
        "R&D; and",
        "Acme™ tea",
        "At 12:30 sharp",
        "a {b c} d",
    ] {
        assert_eq!(segments(prose, Syntax::MESSAGE, "de")[0].source, Content::from_text(prose));
    }
}

#[test]
fn a_translation_is_written_in_the_syntax_of_its_message() {
    for (syntax, text, source, target, expected) in [
        (Syntax::MESSAGE, " <b>Save</b> 🎉\n", "Save", "Sichern", " <b>Sichern</b> 🎉\n"),
        (
            Syntax::MESSAGE,
            "<0>Read</0> [this](/a) **now**",
            "<g1>Read</g1> <g2>this</g2> <g3>now</g3>",
            "<g3>Jetzt</g3> <g2>das</g2> <g1>lesen</g1>",
            "**Jetzt** [das](/a) <0>lesen</0>",
        ),
        (
            Syntax::MESSAGE,
            "<b>Tea</b> &amp; cake",
            "<g1>Tea</g1> &amp; cake",
            "<g1>Tee</g1> &amp; &lt; Kuchen",
            "<b>Tee</b> &amp; &lt; Kuchen",
        ),
        (Syntax::MESSAGE, "Open the {tool}", "Open the <x1/>", "Ouvrir l'<x1/>", "Ouvrir l’{tool}"),
        (Syntax::MESSAGE, "Delete '{name}'?", "Delete '<x1/>'?", "'<x1/>' löschen?", "'{name}' löschen?"),
        (Syntax::PRINTF, "%d%% of %s", "<x1/>% of <x2/>", "<x2/> zu <x1/> %", "%2$s zu %1$d %%"),
        (Syntax::PRINTF, "%d of %s", "<x1/> of <x2/>", "<x1/> von <x2/>", "%d von %s"),
        (Syntax::PROSE, "Use %s here", "Use <x1/> here", "<x1/> 100 %", "%s 100 %"),
        (JAVA, "The tool {0}", "The tool <x1/>", "L'outil <x1/>", "L''outil {0}"),
        (JAVA, "The tool", "The tool", "L'outil", "L'outil"),
        (QT, "E&xit", "Exit", "Beenden & gehen", "&Beenden && gehen"),
        (QT, "Save &as", "Save as", "Sichern als", "Sichern &als"),
        (QT, "&Quit", "Quit", "Sichern & gehen", "&Sichern && gehen"),
        (QT, "T&ags", "Tags", "Tags aller", "T&ags aller"),
        (QT, "&File", "File", "ファイル", "ファイル(&F)"),
        (QT, "R&D budget", "R&amp;D budget", "F&amp;E-Etat", "F&E-Etat"),
    ] {
        assert_eq!(segments(text, syntax, "de")[0].source.to_wire(), source);
        assert_eq!(render(text, syntax, "de", |_| Content::from_wire(target)), expected);
    }
}

#[test]
fn choices_become_whole_sentences_in_the_forms_of_the_target() {
    for (text, target, expected) in [
        (
            "{n, plural, one {Add # seat} other {Add # seats}}",
            "de",
            "{n, plural, one {ADD # SEAT} other {ADD # SEATS}}",
        ),
        ("{n, plural, =0 {No keys} one {# key} other {# keys}}", "ja", "{n, plural, =0 {NO KEYS} other {# KEYS}}"),
        (
            "{n,plural, one{A key} other{# keys}}",
            "ru",
            "{n,plural, one{# KEYS} few{# KEYS} many{# KEYS} other{# KEYS}}",
        ),
        ("{n, plural, =1{A key} other{{n} keys}}", "de", "{n, plural, =1{A KEY} other{{n} KEYS}}"),
        ("Room #3 has {n, plural, one {# key} other {# keys}}.", "ja", "{n, plural, other {ROOM '#'3 HAS # KEYS.}}"),
        ("{n, selectordinal, one {#st} two {#nd} other {#th}} day", "de", "{n, selectordinal, other {#TH DAY}}"),
        (
            "{a, plural, other {# cats}} and {b, plural, other {# dogs}}",
            "ja",
            "{a, plural, other {{b, plural, other {{a, number} CATS AND # DOGS}}}}",
        ),
        (
            "{g, select, she {Her {n, plural, offset:1 other {# pals}}} other {Theirs}}",
            "ja",
            "{g, select, she {{n, plural, offset:1 other {HER # PALS}}} other {THEIRS}}",
        ),
    ] {
        assert_eq!(render(text, Syntax::MESSAGE, target, upper), expected);
    }
}

#[test]
fn the_count_may_be_left_out_only_where_the_form_covers_one_number() {
    let optional = |target| {
        let found = segments("{n, plural, one {# key} other {# keys}}", Syntax::MESSAGE, target);
        assert!(found.iter().all(|segment| segment.codes[0].kind == CodeKind::Count));
        found.iter().map(|segment| segment.codes[0].optional).collect::<Vec<_>>()
    };
    assert_eq!((optional("de"), optional("ru")), (vec![true, false], vec![false; 4]));
}

#[test]
fn icu_syntax_in_a_translation_stays_text() {
    let rendered =
        render("{n, plural, other {# keys}}", Syntax::MESSAGE, "ja", |_| Content::from_wire("a } #b d'<x1/> e'"));
    assert_eq!(rendered, "{n, plural, other {a '}' '#'b d’# e’}}");
    assert_eq!(segments(&rendered, Syntax::MESSAGE, "ja")[0].source.to_wire(), "a } #b d’<x1/> e’");
}

#[test]
fn many_choices_do_not_multiply_without_bound() {
    let text = "and {n, plural, one {# key} other {# keys}} ".repeat(40);
    assert_eq!(segments(&text, Syntax::MESSAGE, "ar").len(), 40 * 7);
}

#[test]
fn any_text_comes_back_from_its_own_segments() {
    let atoms = [
        "word", " ", "é", "日", "%", "%s", "%%", "{", "}", "{a}", "{{", "<", ">", "<b>", "</b>", "&", "&amp;", "&lt;",
        "'", "$", "`", "**", "[", "](x)", "|", "\n", "🎉", "://", "@", ".", "www", "#", "1", "\\n", "(", ")", ":",
        "&&", "_",
    ];
    let choices = ["{n, plural,", "{g, select,", " one {", " other {", "}", "}}", " offset:1"];
    let (mut rng, rules) = (Rng::with_seed(7), Rules::new(&language("ru")));
    for round in 0..5000 {
        let has_choices = round % 4 == 0;
        let atom = |rng: &mut Rng| if has_choices && rng.bool() { rng.choice(choices) } else { rng.choice(atoms) };
        let text: String = (0..rng.usize(1..14)).filter_map(|_| atom(&mut rng)).collect();
        for syntax in [Syntax::PROSE, Syntax::MESSAGE, JAVA, QT] {
            if Message::parse(Marked { text: &text, marks: &[] }, syntax, None, &rules).is_err() {
                continue;
            }
            let rendered = render(&text, syntax, "ru", |segment| {
                assert_eq!(Content::from_wire(&segment.source.to_wire()), segment.source);
                segment.source.clone()
            });
            // A choice gains forms, and an access key moves to the start of a word.
            assert!(has_choices || syntax == QT || rendered == text, "{text:?} became {rendered:?}");
        }
    }
}
