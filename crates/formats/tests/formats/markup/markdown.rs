use super::*;

#[test]
fn blocks_keep_their_marks() {
    check_shouted(
        "a.md",
        &[
            ("# One #\n\nTwo\n===\n", "# ONE #\n\nTWO\n===\n"),
            ("- one\n  - [x] two\n\n3) three\n", "- ONE\n  - [x] TWO\n\n3) THREE\n"),
            ("> one  \n> two\\\n> three\n", "> ONE  \n> TWO\\\n> THREE\n"),
            ("one | two\n--|--\n`a\\|b` c | d \\| e\n", "ONE | TWO\n--|--\n`a\\|b` C | D \\| E\n"),
            ("one[^n] two[^none]\n\n[^n]: note\n", "ONE[^n] TWO[^none]\n\n[^n]: NOTE\n"),
            ("term\n:   meaning\n: other\n", "TERM\n:   MEANING\n: OTHER\n"),
            ("*[html]: a language\n\n[TOC]\n", "*[html]: A LANGUAGE\n\n[TOC]\n"),
            ("\\# one \\* two &copy; a&nbsp;b\n", "\\# ONE * TWO © A&nbsp;B\n"),
        ],
    );
}

#[test]
fn code_formulas_and_shortcodes_stay() {
    check_shouted(
        "a.md",
        &[
            ("one\n```\ntwo {{ x\n```\n\n    three }}\n", "ONE\n```\ntwo {{ x\n```\n\n    three }}\n"),
            (
                "if $a_b$ or \\(c_d\\) holds\n$$\nx\n- y\n$$\nend\n",
                "IF $a_b$ OR \\(c_d\\) HOLDS\n$$\nx\n- y\n$$\nEND\n",
            ),
            ("from $5-$10 a day, h~2~o\n", "FROM $5-$10 A DAY, H~2~O\n"),
            (
                "see https://a.example/x_y_?a=1&b=2 :tada: [[Wiki page]]\n",
                "SEE https://a.example/x_y_?a=1&b=2 :tada: [[Wiki page]]\n",
            ),
            ("{{< note \"a *b*\" >}}\none\n{{< /note >}}\n", "{{< note \"a *b*\" >}}\nONE\n{{< /note >}}\n"),
            ("[one]({{< ref \"a b\" >}}) {{ a | b }} two\n", "[ONE]({{< ref \"a b\" >}}) {{ a | b }} TWO\n"),
            (
                "{% highlight c %}\nint a;\n\nint b;\n{% endhighlight %}\none\n",
                "{% highlight c %}\nint a;\n\nint b;\n{% endhighlight %}\nONE\n",
            ),
            (
                "{{< code a >}}\none\n{{< code >}}\nb\n{{< /code >}}\n",
                "{{< code a >}}\nONE\n{{< code >}}\nb\n{{< /code >}}\n",
            ),
            ("![one](a.png){ width=5 } two\n{: .wide }\n", "![ONE](a.png){ width=5 } TWO\n{: .wide }\n"),
            ("**$5** or\nUS$6, not ($2x$)\n", "**\\$5** OR US\\$6, NOT ($2x$)\n"),
            ("[a :tada:]\n\n[a :tada:]: /u\n", "[A :tada:][a :tada:]\n\n[a :tada:]: /u\n"),
            ("use [`Vec`] or [pkg.Type][] [@doe]\n", "USE [`Vec`] OR [pkg.Type][] [@doe]\n"),
        ],
    );
    assert_eq!(
        skipped("a.md", "Hi $x$ {{ y }}\n\n    a\n\n```\nb\n```\n"),
        ["1 formulas", "1 template tags", "2 code blocks"]
    );
}

#[test]
fn admonitions_keep_their_marks() {
    check_shouted(
        "a.md",
        &[
            ("!!! note\n    one\n\n    two\n\n        code\n", "!!! note\n    ONE\n\n    TWO\n\n        code\n"),
            ("???+ tip \"use `x` now\"\n\n    one\n", "???+ tip \"USE `x` NOW\"\n\n    ONE\n"),
            (
                "=== \"one\"\n    two\n\n=== \"three\"\n\n    four\n",
                "=== \"ONE\"\n    TWO\n\n=== \"THREE\"\n\n    FOUR\n",
            ),
            (
                ":::tip[one]{icon=a}\ntwo\n:::\n::: info three\n:::\n",
                ":::tip[ONE]{icon=a}\nTWO\n:::\n::: info THREE\n:::\n",
            ),
            ("> [!tip]- one\n> two\n", "> [!tip]- ONE\n> TWO\n"),
            ("    :::tip[code]\n", "    :::tip[code]\n"),
        ],
    );
    check("a.md", "!!! tip \"Say\"\n", &[("Say", "Sag \"ja\"")], "!!! tip \"Sag &quot;ja&quot;\"\n");
}

#[test]
fn links_still_resolve() {
    let definitions = "\n\n[one]: /a\n[two]: /b 'a title'\n[`c`]: /c\n";
    let expected = "\n\n[one]: /a\n[two]: /b 'A TITLE'\n[`c`]: /c\n";
    for (text, shouted) in [
        ("see [one], [Two][] and [three][one]", "SEE [ONE][one], [TWO][Two] AND [THREE][one]"),
        ("see [`c`] and ![one]", "SEE [`c`] AND ![ONE][one]"),
        ("[![badge](a.svg (its title))](/d \"a \\\"b\\\"\")", "[![BADGE](a.svg (ITS TITLE))](/d \"A \\\"B\\\"\")"),
        ("see [this][elsewhere]", "SEE [THIS][elsewhere]"),
    ] {
        check_shouted("a.md", &[(&format!("{text}{definitions}"), &format!("{shouted}{expected}"))]);
    }
    assert_eq!(sources("a.md", "[Home](/) | [About us](/a)", "de"), ["Home", "About us"]);
}

#[test]
fn translated_headings_keep_their_anchors() {
    let pairs = [("Jump", "Los"), ("First steps", "Erste Schritte"), ("Other", "Anderes")];
    for (text, expected) in [
        (
            "[Jump](#first-steps)\n\n## First steps\n\n## Other\n",
            "[Los](#first-steps)\n\n## <a id=\"first-steps\"></a>Erste Schritte\n\n## Anderes\n",
        ),
        (
            "[Jump](#other-1)\n\n# Other\n\nOther\n---\n\n# First steps {#own}\n",
            "[Los](#other-1)\n\n# Anderes\n\n<a id=\"other-1\"></a>Anderes\n---\n\n# Erste Schritte {#own}\n",
        ),
        (
            "# Other\n\n[Jump](next.md)\n\n## First steps\n",
            "# Anderes\n\n[Los](next.md)\n\n## <a id=\"first-steps\"></a>Erste Schritte\n",
        ),
    ] {
        check("a.md", text, &pairs, expected);
    }
}

#[test]
fn wrapped_lines_join_and_wrap_again_in_their_container() {
    let long = "Diese Zeile ist gerade so lang, dass sie am Rand bricht, am ";
    let expected = format!("> - {long}Tag - 1.\n>   Ende gut\n");
    check(
        "a.md",
        "> - one line and\n>   another line\n",
        &[("one line and another line", &format!("{long}Tag - 1. Ende gut"))],
        &expected,
    );
}

#[test]
fn html_is_read_as_in_a_page() {
    check_shouted(
        "a.md",
        &[
            ("> <p title=\"one\">two\n> three<br>\n> four</p>\n", "> <p title=\"ONE\">TWO THREE<br>\n> FOUR</p>\n"),
            (
                "<div translate=\"no\">\n\n*one*\n\n</div>\n\ntwo\n",
                "<div translate=\"no\">\n\n*one*\n\n</div>\n\nTWO\n",
            ),
            ("a <code>*b*</code> c <var> d\n\ne\n", "A <code>*b*</code> C <var> d\n\nE\n"),
            (
                "<details>\n<summary>one</summary>\n\ntwo\n</details>\n",
                "<details>\n<summary>ONE</summary>\n\nTWO\n</details>\n",
            ),
        ],
    );
    check(
        "a.md",
        "One <!-- c --> *two*",
        &[("One <x1/> <g2>two</g2>", "<x1/>Eins <g2>zwei</g2>")],
        "Eins <!-- c -->*zwei*",
    );
}

#[test]
fn front_matter_stays_valid() {
    let yaml = "---\ntitle: Kettle setup\nslug: setup\nlang: en\n---\n";
    let expected = "---\ntitle: \"Kettle: Aufbau\"\nslug: setup\nlang: de\n---\n";
    check("a.md", yaml, &[("Kettle setup", "Kettle: Aufbau")], expected);
    check_shouted(
        "a.md",
        &[
            (
                "+++\ndescription = 'one'\nurl = 'two'\n+++\nthree\n",
                "+++\ndescription = 'ONE'\nurl = 'two'\n+++\nTHREE\n",
            ),
            ("---\n---\none\n", "---\n---\nONE\n"),
            ("---\n\none\n\n---\n", "---\n\nONE\n\n---\n"),
            ("---\ntitle: one: two\n---\nthree\n", "---\ntitle: one: two\n---\nTHREE\n"),
        ],
    );
    check_shouted(
        "a.html",
        &[("---\ntitle: one\nlayout: two\n---\n<p>three", "---\ntitle: ONE\nlayout: two\n---\n<p>THREE")],
    );
}

#[test]
fn old_mac_line_ends_change_nothing_else() {
    for name in ["md/guide.md", "mdx/page.mdx"] {
        let text = String::from_utf8(fixture(name)).unwrap();
        // TOML allows no such line ends.
        let text = text.rsplit("+++").next().unwrap();
        assert_eq!(shout(name, &text.replace('\n', "\r"), "de"), shout(name, text, "de").replace('\n', "\r"));
    }
}
