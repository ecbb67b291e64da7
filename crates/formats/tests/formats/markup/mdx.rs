use super::*;

#[test]
fn prose_in_and_around_jsx_is_translated() {
    check_shouted(
        "a.mdx",
        &[
            (
                "import A from 'a'\nexport const b = {\n\n c: 'd e' }\n\none\n",
                "import A from 'a'\nexport const b = {\n\n c: 'd e' }\n\nONE\n",
            ),
            ("we\nimport tea\n", "WE IMPORT TEA\n"),
            (
                "one {a > '}' ? <b>it's</b> : c} two {/* three */}\n",
                "ONE {a > '}' ? <b>it's</b> : c} TWO {/* three */}\n",
            ),
            (
                "<A title=\"one\" id=\"b\" {...c}\n\n  on={() => d > 1}>two</A>\n",
                "<A title=\"ONE\" id=\"b\" {...c}\n\n  on={() => d > 1}>TWO</A>\n",
            ),
            (
                "<A>\n      one  \n      two\n\n      1. three\n\n          four\n      2. five\n</A>\n",
                "<A>\n      ONE  \n      TWO\n\n      1. THREE\n\n          FOUR\n      2. FIVE\n</A>\n",
            ),
            ("<ul>\n  <li>one</li>\n  <li>two</li>\n</ul>\n", "<ul>\n  <li>ONE</li>\n  <li>TWO</li>\n</ul>\n"),
            ("<pre>\n\n  one\n\n</pre>\n\ntwo `<a {`\n", "<pre>\n\n  one\n\n</pre>\n\nTWO `<a {`\n"),
            (
                "<Q all={[{text: 'it\\'s', id: 'a b'}]} label={\"one\"} />\n",
                "<Q all={[{text: 'IT\\'S', id: 'a b'}]} label={\"ONE\"} />\n",
            ),
            (
                "# one[[first]]\n\n{#if a}\ntwo\n{:else}\nthree\n{/if}\n",
                "# ONE[[first]]\n\n{#if a}\nTWO\n{:else}\nTHREE\n{/if}\n",
            ),
        ],
    );
}

#[test]
fn a_translation_never_becomes_javascript() {
    check("a.mdx", "One", &[("One", "import a { b c &lt;3 }")], "&#105;mport a \\{ b c &lt;3 \\}");
    check("a.mdx", "<A text={'One'} />", &[("One", "l'un \\")], "<A text={'l\\'un \\\\'} />");
}

#[test]
fn an_unclosed_expression_is_named() {
    assert_eq!(fault("a.mdx", "One\n\ntwo { three\n"), (3, 5));
}
