//! Java properties.

use super::*;

#[test]
fn a_file_that_a_stream_could_read_stays_ascii() {
    check_spelling(
        "a.properties",
        "=é\\日\nx",
        &[
            ("a b", "a \\=\\u00e9\\\\\\u65e5\\nx"),
            ("a=\\u00C4", "a=\\=\\u00E9\\\\\\u65E5\\nx"),
            ("a=ä", "a=\\=é\\\\日\\nx"),
        ],
    );
    let latin =
        translate_with("a.properties", b"# caf\xE9\nd\xE9j\xE0=caf\xE9 ferm\xE9\n", "de", &Options::default(), upper);
    assert_eq!(String::from_utf8_lossy(&latin), "# caf\\u00e9\nd\\u00e9j\\u00e0=CAF\\u00c9 FERM\\u00c9\n");
}

#[test]
fn continuation_lines_join() {
    let (long, loud) = ("word ".repeat(12), "WORD ".repeat(12));
    check(
        "a.properties",
        "de",
        &[(&format!("a=\\\n  {long}\\\n  # end\nb=c\\\\\nd=e"), &format!("a=\\\n  {loud}\\\n  # END\nb=C\\\\\nd=E"))],
    );
}

#[test]
fn apostrophes_are_doubled_only_for_message_format() {
    let pairs = [("The tool", "L'outil"), ("The tool <x1/>", "L'outil <x1/>")];
    assert_eq!(translate("a.properties", "a=The tool\nb=The tool {0}", "fr", &pairs), "a=L'outil\nb=L''outil {0}");
}

#[test]
fn a_choice_becomes_whole_sentences() {
    let text = "a=It''s {0,choice,1#one cup|1<{0} cups}.";
    let pairs = [("It's one cup.", "C'est #1."), ("It's <x1/> cups.", "C'est <x1/> tasses.")];
    assert_eq!(translate("a.properties", text, "fr", &pairs), "a={0,choice,1#C''est '#'1.|1<C''''est {0} tasses.}");
}

#[test]
fn access_keys_move_to_the_translation() {
    let text = "a=&File\nb=R&D\nc=_Open\nd=_Save\ne=Missing user_id\nf.mnemonic=F";
    assert_eq!(sources("a.properties", text, "de"), ["File", "R&amp;D", "Open", "Save", "Missing user_id"]);
}

#[test]
fn a_broken_escape_is_a_fault() {
    assert_eq!(fault("a.properties", "a=b\nc=C:\\users"), (2, 5));
}
