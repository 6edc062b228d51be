"""What a translation holds beyond its source's markup stays text, as real parsers judge it."""

import random
import re
from collections import Counter
from html.parser import HTMLParser
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from phraseloom.formats.base import Request
from phraseloom.formats.codes import Code, Coded
from phraseloom.formats.document import Draft
from phraseloom.formats.prose import markdown, webpage
from phraseloom.server.fragments import Fragment

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.validateLink = lambda url: True
FOREIGN = [
    *(
        "<script>alert(1)</script>",
        "<img src=x onerror=a()>",
        "<!-- a -->",
        "<?php a ?>",
        "<script",
        "<div\nb",
    ),
    *("[a](http://x.org)", "[a](javascript:b)", "![a](b.png)", "[ref]", "[a][ref]", "[[a](b)](c)", "[a]: /b"),
    *(
        "<http://x.org>",
        "<a@x.org>",
        '<a title="<b>">',
        '" onclick="a',
        "' onclick='a",
        "</p></title></noscript>",
    ),
    *("Autor*innen und Leser*innen", "__a__", "~~a~~", "l`a d`b", "a  \nb", "a | b", "a\n\n# b", "a\r- b"),
    *(
        "# a",
        "a #",
        "- a",
        "+\ta",
        "1) a",
        "> a",
        "***",
        "_ _ _",
        "~~~",
        "```",
        "    a",
        "a\n===",
        "a|b\n-|-",
    ),
]
MARKDOWN_PLACES = [
    *("word", "word\nword", "# word", "word\n===", "> word", "- word\n- 2", "1. > word\n   > word"),
    *(
        "|word|1|\n|-|-|\n|2|word|",
        "1|2\n-|-\nword|3",
        "<div>word</div>",
        '<p title="word">1</p>',
        "- <p>word</p>",
    ),
]
HTML_PLACES = [
    *("<p>word</p>", "<title>word</title>", '<img alt="word">', "<img alt='word'>", "<img alt=word>"),
    *('<p>word <img alt="word"> <i>word</i></p>', '<noscript><img alt="word"></noscript>', "<p>1 < word</p>"),
]


class Seen(HTMLParser):
    """The markup of a page, and the words that a reader sees."""

    def __init__(self, page):
        super().__init__()
        self.markup, self.text = [], ""
        self.feed(page)
        self.close()
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.markup.append((tag, *((name, name in ("alt", "title") or value) for name, value in attrs)))
        self.text += "".join(f" {value} " for name, value in attrs if name in ("alt", "title"))

    def handle_endtag(self, tag):
        self.markup.append(f"/{tag}")

    def handle_data(self, data):
        self.text += data

    def handle_comment(self, data):
        self.markup.append(data)

    handle_pi = handle_decl = handle_comment


@pytest.fixture
def fill(tmp_path):
    def fill(module, page, change):
        if module is Fragment:
            fragment = Fragment(page)
            return fragment.filled(SimpleNamespace(text=change(one.text)) for one in fragment.segments)
        (tmp_path / "page").write_bytes(page.encode())
        document = module.load(tmp_path / "page", Request("en", "de"))
        for entry in document.entries:
            document.fill(entry, Draft({0: change(entry.segments[0].text)}))
        return document.content().decode()

    return fill


def is_same_but_for(page, out, text):
    old, new = Seen(page), Seen(out)
    return (new.markup, new.text) == (old.markup, " ".join(old.text.replace("word", text).split()))


@pytest.mark.parametrize("place", MARKDOWN_PLACES)
def test_foreign_markup_is_text_in_markdown(fill, place):
    page = f"{place}\n\n[ref]: /to\n"
    for text in FOREIGN:
        out = fill(markdown, page, lambda source, text=text: source.replace("word", text))
        assert is_same_but_for(PARSER.render(page), PARSER.render(out), text), out


@pytest.mark.parametrize("module", [webpage, Fragment])
@pytest.mark.parametrize("page", HTML_PLACES)
def test_foreign_markup_is_text_in_html(fill, module, page):
    for text in FOREIGN:
        out = fill(module, page, lambda source, text=text: re.sub('word(?!")', lambda _: text, source))
        assert is_same_but_for(page, out, text), out
        assert out.count("</noscript") == page.count("</noscript")


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("A b", "Für 5 * 3 < 20 & a_b_c [sic] (so!) C:\\Pfad #1 ~5 -3 a|b, l`un"),
        ("A b", "-5 Grad\n#1 und 2.5\n[Hinweis]: zwei Wörter"),
        ("A b", "[Hinweis]: zwei Wörter"),
        ("A *b* and **c** `d`", "_B_ ein *b* und __c__ `<d>`"),
        ('See [a](/b "Tip") ![c](d.png) <http://e.org>', '<http://e.org> ![C](d.png) [A](/b "Tipp") sehen'),
        ('An <img src="a" alt="cat"> <b>b</b>', "<b>B</b> eine <img alt='Katze' src=\"a\"/>"),
        ("See https://x.org/a.", "Unter https://x.org/a, bitte"),
        ("A note[^1] and\\\nmore", "Notiz[^1] und\\\nmehr"),
        ("Use ```a``` now", "```a``` nutzen"),
    ],
)
def test_an_ordinary_translation_is_written_as_it_is(fill, source, translation):
    assert fill(markdown, source, lambda _: translation) == translation


@pytest.mark.parametrize(
    ("source", "translation", "written"),
    [
        ("[a](/b) c", "[A](/b) [C](/d)", "[A](/b) \\[C](/d)"),
        ("[a](/b) c", "![A](/b)", "!\\[A](/b)"),
        ("a `<script>`", "A <script>", "A &lt;script>"),
        ('<a href="b">c</a>', '<a href="b" onclick="d">C</a>', '&lt;a href="b" onclick="d">C</a>'),
        ("a <script>b()</script>", "A <script>c()</script>", "A &lt;script>c()</script>"),
        ("**a** b", "**A** Autor*in, Leser*in", "**A** Autor\\*in, Leser\\*in"),
        ("a", "https://x.org und www.x.org", "https\\://x.org und www\\.x.org"),
        ("a <!-- b --> *c*", "<!-- b --> *C*", "&#32;<!-- b --> *C*"),
        ("<br>\nsome words", "[A](b) <br>", "\\[A](b) <br>"),
        ("<div>\na\nb\n</div>", "\n[A](b)\n\nC\n", "<div>\n[A](b) C\n</div>"),
        ("- a", "[x] A", "- \\[x] A"),
        ("!!! note\n    - a\n    - b", "- A", "!!! note\n    - \\- A\n    - \\- A"),
    ],
)
def test_the_sources_markup_stays_beside_what_is_escaped(fill, source, translation, written):
    assert fill(markdown, source, lambda _: translation) == written


def test_random_translations_add_no_markup(fill):
    rng = random.Random(1)
    signs = [*FOREIGN, *"<>[]()!*_`~\\|#-:&\"' \n", "\n", "a", "<b>", "</b>", "[a](/b)", "<br>"]
    pages = [
        *MARKDOWN_PLACES,
        "a <b>c</b> [a](/b)",
        "<br>\nword",
        "<!-- a --> word",
        "- a\n\n  <p>b\n  c</p>",
    ]
    for _ in range(1500):
        page, text = rng.choice(pages) + "\n\n[ref]: /to\n", "".join(rng.choices(signs, k=rng.randint(1, 8)))
        out = fill(markdown, page, lambda _, text=text: text + "a" * (not text.strip()))
        added = Counter(Seen(PARSER.render(out)).markup) - Counter(Seen(PARSER.render(page)).markup)
        assert added.keys() <= ({("p",), "/p"} if page.startswith(("<br>", "<!--")) else set()), (page, text)


def test_xhtml_stays_well_formed(fill):
    out = fill(webpage, '<p title="tip">a &amp; b</p>', lambda source: f"{source} Q&A <3 ]]>")
    root = ElementTree.fromstring(out)
    assert (root.get("title"), root.text) == ("tip Q&A <3 ]]>", "a & b Q&A <3 ]]>")
    assert fill(webpage, "<p>&copy 2020 by a < b</p>", str) == "<p>&copy 2020 by a < b</p>"


def test_each_attribute_goes_into_its_own_tag(fill):
    def change(source):
        if tags := re.findall("<.*?>", source):
            return 'alt="cat" ' + " ".join(reversed(tags))
        return f"<{source.upper()}>"

    out = fill(webpage, '<p>see <img alt="cat"> <img\nalt=dog title=cat></p>', change)
    assert out == '<p>alt="cat" <img\nalt="&lt;DOG>" title="&lt;CAT>"> <img alt="&lt;CAT>"></p>'


def test_a_withdrawn_passage_stays_in_the_source_language(fill):
    assert fill(markdown, "# A title\n", lambda _: "") == "# A title\n"


def test_a_code_is_found_though_its_name_starts_another():
    coded = Coded([Code("A", "%1"), " ", Code("B", "%10"), " %2", Code("C", "%2")], str)
    assert coded.text == "%1 %10 %2<x1/>"
    assert coded.restore("%2<x1/>%10%12") == ("%2CBA2", True)
