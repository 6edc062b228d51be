"""Formats whose output is the target's own file."""

import json
import random

import javaproperties
import pytest
from markdown_it import MarkdownIt

from phraseloom import read_pairs

NOTE = "phraseloom: origin=table match=40 confidence=0.75"
JSON = """{
\t"open": "Open",  "size": 1.50,
\t"menu": {
\t\t"file_one": "{{count}} file",
\t\t"file_other": "{{count}} files",
\t\t"days": ["Mon", "Tue"]
\t},
\t"hi": {"message": "Hi", "description": "A greeting"},
\t"@open": {"description": "A button"}
}"""
ANDROID = r"""<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <string name="app" translatable="false">Acme</string>
    <string name="link">@string/app</string>
    <string name="hi">Don\'t <b>go</b>, <xliff:g id="who">%1$s</xliff:g>\n</string>
    <string name="raw"><![CDATA[<i>a</i> & b]]></string>
    <plurals name="files">
        <item quantity="one">%d file</item>
        <item quantity="other">%d files</item>
    </plurals>
    <string-array name="days"><item>"Mon "</item></string-array>
</resources>
"""
FILLED_ANDROID = rf"""<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- {NOTE} -->
    <string name="hi">DON\'T <b>GO</b>, <xliff:g id="who">%1$s</xliff:g>\n</string>
    <!-- {NOTE} -->
    <string name="raw"><![CDATA[<i>A</i> & B]]></string>
    <!-- {NOTE} -->
    <plurals name="files">
        <item quantity="one">%d FILE one</item>
        <item quantity="few">%d FILES few</item>
        <item quantity="many">%d FILES many</item>
        <item quantity="other">%d FILES other</item>
    </plurals>
    <!-- {NOTE} -->
    <string-array name="days"><item>MON\u0020</item></string-array>
</resources>
"""
MARKDOWN = """---
title: front matter
---
# A title {#anchor}

> Quoted `code` and
> a [link](http://x.org/a), or [guide].

- [ ] a task
  1. nested a

    indented

```sh
fenced code
```

| a | a \\| b |
|---|---|
| 1 | cell |

<p align="center">raw <b>html</b></p>

[guide]: http://x.org/guide
"""
HTML = """<!DOCTYPE html>
<html lang="en"><head><title>a title</title><meta name=description content='for search'>
<style>p { color: red }</style><script>if (a < b) say("<p>")</script></head>
<body><nav><a href="/">home</a> | <a href="/x">away</a></nav>
<P class=x>
  press <kbd>enter</kbd>&nbsp;to <a href="/go" title="a tip">see <img src=a.png alt="a cat"></a><!-- note -->.
<pre>verbatim</pre><div translate="no"><div>acme</div> inc</div>
<ul><li>first<li translate=no>x<li>second</ul></body></html>
"""


def shouted(text, *phrases):
    for phrase in phrases:
        assert text.count(phrase) == 1, phrase
        text = text.replace(phrase, phrase.upper())
    return text


def test_json_is_a_copy_of_the_source_with_the_target_forms(run):
    forms = "".join(f'"file_{form}": "{{{{count}}}} FILES {form}",\n\t\t' for form in ("few", "many"))
    expected = (
        shouted(JSON, "Open", "Mon", "Tue", "Hi")
        .replace('file"', 'FILE one"')
        .replace("files", "FILES other")
    )
    assert run({"en.json": JSON}) == {"pl.json": expected.replace('"file_other', forms + '"file_other')}


@pytest.mark.parametrize("given", ["in", "in/en/app.json", "in/pl"])
def test_json_keeps_what_the_target_has(run, given):
    existing = '{\n  "extra": "Własne",\n  "open": "Otw\\u00f3rz"\n}\n'
    (text,) = run({"en/app.json": JSON, "pl/app.json": existing, "de/app.json": "{}"}, given).values()
    assert text.startswith(existing[:-3] + ',\n  "menu": {\n    "file_one"')
    assert json.loads(text)["menu"]["days"] == ["MON", "TUE"]
    assert json.loads(text)["hi"] == {"message": "HI", "description": "A greeting"}
    assert (run.summary.filled, run.summary.kept) == (4, 1)


def test_any_part_of_a_json_tree_can_be_missing(run):
    rng = random.Random(1)

    def tree(depth):
        if depth == 0 or rng.random() < 0.3:
            return "x" + "".join(rng.choices('a "\\\nż', k=3))
        items = [tree(depth - 1) for _ in range(rng.randint(1, 3))]
        return items if rng.random() < 0.3 else dict(zip("abc", items, strict=False))

    def part(value):
        if isinstance(value, dict):
            return {key: part(item) for key, item in value.items() if rng.random() < 0.6}
        return rng.choice([value, ""] if isinstance(value, str) else [list(map(part, value)), []])

    trees = [{"k": tree(4)} for _ in range(60)]
    files = {f"en/{n}.json": json.dumps(value) for n, value in enumerate(trees)}
    files |= {f"pl/{n}.json": json.dumps(part(value), indent=n % 3 or None) for n, value in enumerate(trees)}
    out = run(files, change=str)
    assert [json.loads(out[f"pl/{n}.json"]) for n in range(len(trees))] == trees


def test_android(run):
    assert run({"values/strings.xml": ANDROID}) == {"values-pl/strings.xml": FILLED_ANDROID}
    assert run.asked[0] == ("Don't <b>go</b>, %1$s\n", "hi", "")


def test_android_keeps_what_the_target_has(run):
    plurals = '<plurals name="files"><item quantity="few">%d pliki</item></plurals>'
    files = {"values/strings.xml": ANDROID, "values-pl/strings.xml": f"<resources>{plurals}\n</resources>"}
    out = run(files)["values-pl/strings.xml"]
    assert '%d FILE one</item><item quantity="few">%d pliki</item><item quantity="many">' in out
    assert "xmlns:xliff" in out and "DON\\'T" in out and "Acme" not in out
    assert list(read_pairs("in", "en", "pl")) == [("%d files", "%d pliki")]


def test_properties(run):
    source = "# Buttons\r\nopen = Open \\\r\n   now\r\nhi:It''s {0}\r\nkept=Kept\r\nasks=Why?"
    files = {"m.properties": source, "n.properties": source, "n_pl.properties": "kept=Żółć"}
    out = run(files, change=lambda text: text.replace("o", "ó"), min_confidence=0.5)
    lines = [
        "# Buttons",
        f"# {NOTE}",
        "open = Open n\\u00f3w",
        f"# {NOTE}",
        "hi:It''s {0}",
        f"# {NOTE}",
        "kept=Kept",
        "",
    ]
    assert out["m_pl.properties"] == "\r\n".join(lines)
    assert javaproperties.loads(out["n_pl.properties"]) == {
        "kept": "Żółć",
        "open": "Open nów",
        "hi": "It''s {0}",
    }
    assert ("It's {0}", "hi", "") in run.asked
    assert list(read_pairs(["in/n.properties", "in/n_pl.properties"], "en", "pl")) == [("Kept", "Żółć")]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_markdown(run, end):
    phrases = (
        "A title",
        "Quoted",
        " and",
        "a [link]",
        " or ",
        "a task",
        "nested a",
        "indented",
        "| a | a \\| b",
        "cell",
    )
    expected = shouted(MARKDOWN, *phrases, "raw ", "html").replace("[guide].", "[GUIDE][guide].")
    assert run({"x.md": MARKDOWN.replace("\n", end)})["x.md"] == expected.replace("\n", end)


@pytest.mark.parametrize("start", ["- ", "# ", "1. ", "> ", "```"])
def test_a_translation_starts_no_markdown_block(run, start):
    out = run({"x.md": "text\n"}, change=lambda text: start + text)["x.md"]
    assert MarkdownIt().render(out) == f"<p>{start.replace('>', '&gt;')}text</p>\n"


def test_html(run):
    phrases = (
        "a title",
        "for search",
        "home",
        "away",
        "press",
        "to ",
        "a tip",
        "see",
        "a cat",
        "first",
        "second",
    )
    assert run({"x.html": HTML})["x.html"] == shouted(HTML, *phrases).replace('"en"', '"pl"')
    assert "home" in [segment.text for segment in run.asked]


def test_plain_text(run):
    assert run({"notes.en.txt": "  one \r\n\r\n---\r\ntwo"}) == {"notes.pl.txt": "  ONE \r\n\r\n---\r\nTWO"}
