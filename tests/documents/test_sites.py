"""Markdown as documentation sites have it."""

import random
import re
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from phraseloom import UserError, read_pairs
from phraseloom.text.markup.scan import Scan


@pytest.fixture
def page(run, shouter, monkeypatch):
    """Puts into capitals all the letters that the real translator would take for words."""

    def translated(text):
        marks = [one for one in Scan(text).marks if one.role != "text"]
        edges = [0, *(edge for one in marks for edge in (one.start, one.end)), len(text)]
        parts = [text[start:end] for start, end in pairwise(edges)]
        parts[::2] = map(str.upper, parts[::2])
        return "".join(parts)

    original = shouter.segments
    monkeypatch.setattr(
        shouter,
        "segments",
        lambda self, all: original(self, (s._replace(text=translated(s.text)) for s in all)),
    )
    return lambda text, name="a.md": run({f"en/{name}": text}, change=str)[f"pl/{name}"]


@pytest.mark.parametrize(
    "text",
    [
        "[word](my%20page.md 'Title') word [word](<a b.md>)",
        f"word ![word](data:image/png;base64,{'abc+/' * 900})",
        "word\n\n$$\n\\text{total}\n\nsum\n$$\n\nword $a_i + total$ word \\(x^ab\\)\n\n"
        "\\begin{align}\nsum\n\\end{align}",
        "word[^note-a]\n\n[^note-a]: word\n\n    word",
        "word\n: word",
        "::: warning word\nword\n:::\n\n:::tip[word]\n\n- word\n\n:::\n\n::: details word {open}\n:::",
        '!!! warning "word"\n    word\n\n    ```\n    code\n    ```\n\n???+ note\n\n    word\n\n'
        '=== "word"\n\n    word',
        "::: module.user\n    options:\n      show: false\n\n/// note | word\nword\n///",
        "## word {#own-id}\n\n## word { #id .new }\n\n## word {/* own-id */}\n\n"
        "word [word](a){.big}\n{: .note}",
        '{{< figure title="kept" >}}\n\n{% include a.html b="kept" %}\n\n'
        'word {{< ref "a b" >}} {{ page.title }}',
        "{{< highlight go >}}\nfunc main\n\nend\n{{< /highlight >}}\n\nword",
        '[[_TOC_]]\n\n[TOC]\n\n--8<-- "a.md"\n\n<<< @/a.js\n\nword [[Wiki page]] ++ctrl+c++',
        "import A from './a';\nimport {\n  b,\n} from 'c';\n\nexport const d = {\n  e: 'kept',\n\n"
        "  f: 1}\n\nword",
        "import A from './a';\n\n<A b={[{c: 'd > e'}]}\n   f=\"kept\" label=\"word\">\n  <B.C>\n\n"
        "    word {g.h}\n\n  </B.C>\n</A>",
        "word ``a ` b`` word `c\nd` word \\. word\\\nword  \nword",
        "> [!NOTE]\n> word\n\n- [ ] word",
    ],
)
def test_only_the_prose_is_translated(page, text):
    assert page(text) == text.replace("word", "WORD")


def test_a_shortcut_link_keeps_its_target(page):
    assert page("word [a b.js]\n\n[a b.js]: /to\n").startswith("WORD [A b.js][a b.js]\n")


def test_a_linked_heading_keeps_its_address(run):
    pages = {
        "en/a.md": "# Top\n\n## What's new?\n\n## Use\n\n## Use\n\n[x](#use-1)\n",
        "en/b/c.md": "[x](../a#what-s-new)",
    }
    headings = re.findall("#+ (.*)", run(pages, change=lambda text: text.replace("e", "é"))["pl/a.md"])
    assert headings == ["Top", '<a id="what-s-new"></a>What\'s néw?', "Usé", '<a id="use-1"></a>Usé']


def test_a_site_that_writes_ids_gets_them_on_every_heading(run):
    out = run(
        {"en/a.md": "# Use `x`\n", "pl/b.md": "# Tak {#yes}\n", "en/b.md": "# Yes\n"},
        change=lambda t: t.replace("e", "é"),
    )
    assert out["pl/a.md"] == "# Usé `x` {#use-x}\n"


@pytest.mark.parametrize("translation", ["**警告：**此页", "保存_新页面_吧", "见**「页」**吧", "a ***b:***c"])
def test_emphasis_outlasts_a_script_without_spaces(run, translation):
    (text,) = run({"en/a.md": "**a** _b_ c"}, change=lambda _: translation).values()
    assert not re.search("[*_]", MarkdownIt().render(text))


def test_blocks_are_paired_though_the_translation_lags(tmp_path):
    rng = random.Random(1)
    blocks = []
    for n in range(300):
        mark, code = rng.choice(["", "", "", "## ", "- "]), f" `f{n}`" * (rng.random() < 0.4)
        size, name = rng.randint(2, 40), "".join(rng.choices("abcdefgh", k=8))
        blocks.append([f"{mark}{name}{word * size}{code}" for word in (" ab", " wxyz")])
    for language, side in ("en", 0), ("es", 1):
        (path := tmp_path / language / "a/b/c/d.md").parent.mkdir(parents=True)
        path.write_text("\n\n".join(block[side] for block in blocks if rng.random() < 0.95))
    pairs = list(read_pairs(tmp_path, "en", "es"))
    assert len(pairs) > 250 and sum(source[:8] != target[:8] for source, target in pairs) < 0.02 * len(pairs)


def test_a_drafted_page_is_not_learnt(run):
    run({"en/a.md": "# Open\n\nOpen the door.\n"}, output=None, in_place=True)
    for languages in ("en", "pl"), ("pl", "en"):
        with pytest.raises(UserError, match="draft page 1"):
            list(read_pairs("in", *languages))
