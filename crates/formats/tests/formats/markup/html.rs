use super::*;

#[test]
fn a_block_is_one_segment_with_balanced_tags() {
    check(
        "a.html",
        "<p>\n  <em>Turn the</em>\n  <em><b>light</b> off</em>\n</p>",
        &[("<g1>Turn the</g1> <g2><g3>light</g3> off</g2>", "<g2><g3>Licht</g3> aus</g2><g1>machen</g1> &amp; gehen")],
        "<p>\n  <em><b>Licht</b> aus</em><em>machen</em> &amp; gehen\n</p>",
    );
    assert_eq!(sources("a.html", "<a href=a>Home</a> · <button>Sign in</button>", "de"), ["Home", "Sign in"]);
    assert_eq!(sources("a.html", "One<br>two<br>\n<br>Three", "de"), ["One<x1/>two", "Three"]);
}

#[test]
fn attributes_move_with_their_tags() {
    check(
        "a.html",
        "Ask <a title='Help'>us</a> or <img alt=me> now",
        &[("Ask <g1>us</g1> or <x2/> now", "<x2/> oder <g1>uns</g1>"), ("Help", "l'aide"), ("me", "\"mich\" hier")],
        "<img alt=\"&quot;mich&quot; hier\"> oder <a title='l&#39;aide'>uns</a>",
    );
}

#[test]
fn what_is_not_prose_stays() {
    check_shouted(
        "a.html",
        &[
            (
                "<script>a</b>'<p>'</SCRIPT >b<!-- c --><textarea><p>d</textarea>",
                "<script>a</b>'<p>'</SCRIPT >B<!-- c --><textarea><p>d</textarea>",
            ),
            (
                "a <code title=b>c <i>d</i></code> e <svg><title>f</title></svg> g",
                "A <code title=B>c <i>d</i></code> E <svg><title>f</title></svg> G",
            ),
            (
                "<div translate=no title=a>b <i translate=yes>c</i> d</div>e",
                "<div translate=no title=a>b <i translate=yes>C</i> d</div>E",
            ),
            (
                "<a href=\"{{ u(\"a\") }}\" title=\"b {{ c > 1 }}\">d</a>",
                "<a href=\"{{ u(\"a\") }}\" title=\"B {{ c > 1 }}\">D</a>",
            ),
            ("<?php if ($a > 1) { ?>b <%= c %> d<?php } ?>", "<?php if ($a > 1) { ?>B <%= c %> D<?php } ?>"),
            (
                "<input type=submit value=a><input type=submit name=n value=b>",
                "<input type=submit value=A><input type=submit name=n value=b>",
            ),
            ("a &lt;b&gt; &eacute;&nbsp;c &own; 1 < 2", "A &lt;b&gt; É&nbsp;C &own; 1 &lt; 2"),
        ],
    );
    assert_eq!(
        skipped("a.html", "<pre><code>a</code></pre><!-- b -->{{ c }}"),
        ["1 code blocks", "1 comments", "1 template tags"]
    );
}

#[test]
fn implied_end_tags_end_a_protected_element() {
    check_shouted(
        "a.html",
        &[
            ("<p translate=no>a<div>b</div>", "<p translate=no>a<div>B</div>"),
            ("<ul><li translate=no>a<ul><li>b</ul><li>c</ul>", "<ul><li translate=no>a<ul><li>b</ul><li>C</ul>"),
            (
                "<table><tr translate=no><td>a<tr><td translate=no>b<td>c</table>",
                "<table><tr translate=no><td>a<tr><td translate=no>b<td>C</table>",
            ),
            ("<p>a <code>b</p>c <b>d<p>e</b>", "<p>A <code>b</p>C <b>D<p>E</b>"),
        ],
    );
    assert_eq!(sources("a.html", "<p><font>Text".repeat(1000), "de").len(), 1000);
}

#[test]
fn language_direction_and_encoding_follow_the_target() {
    let page = "<html lang=en><head>\n <title>a</title></head><p lang=en-GB dir=ltr>b <i lang=la>c</i><pre>d</pre>";
    assert_eq!(
        shout("a.html", page, "ar"),
        "<html lang=ar dir=\"rtl\"><head>\n <meta charset=\"utf-8\"/>\n <title>A</title></head>\
         <p lang=ar dir=rtl>B <i lang=la>C</i><pre dir=\"ltr\">d</pre>"
    );
    check_shouted(
        "a.html",
        &[
            ("<html dir=rtl><meta charset=latin1>a", "<html dir=ltr lang=\"de\"><meta charset=UTF-8>A"),
            ("<html lang=\"{{ l }}\"><meta charset=utf-8>a", "<html lang=\"{{ l }}\"><meta charset=utf-8>A"),
        ],
    );
    assert_eq!(extract("a.html", "<html lang=fr>Chat", "de").source_language, language("fr"));
}

#[test]
fn broken_pages_are_refused() {
    assert_eq!(fault("a.html", "<p>One\n<a href=\"two>three"), (2, 1));
    let nested = try_extract("a.html", "<div>".repeat(300), "de", &Default::default());
    assert_eq!(nested.err().map(|error| error.code()), Some("too_large"));
}
