import random
import unicodedata

import pytest

from phraseloom.errors import UserError
from phraseloom.text.casing import CaseCounts, restore_case
from phraseloom.text.lines import read_lines
from phraseloom.text.pipeline import TextPipeline

PLAIN = TextPipeline("en", "fr")
PARTS = [
    *"ab É1.,'’-%{}<>/\\&;:@$()\"«»!_=￭￮␣⍽⌴文件の。，กเำ\u0301\u00a0\u202f\u3000\u200d\u0600\ufeff\x1b",
    *[
        "  ",
        " ",
        " ",
        "l'",
        "%s",
        "%(n)d",
        "{{ x }}",
        '<a b="c d">',
        "http://a.b/",
        "👩‍👩‍👧",
        "தமிழ்",
        "￮08195",
        "|||",
    ],
]


@pytest.mark.parametrize("language", ["en", "fr", "zh", "tr"])
def test_any_text_comes_back(language):
    pipeline, rng = TextPipeline("xx", language), random.Random(language)
    for _ in range(3000):
        text = unicodedata.normalize("NFC", "".join(rng.choices(PARTS, k=rng.randint(0, 12))))
        tokens = pipeline.encode(text, "target")
        assert pipeline.join(tokens) == " ".join(filter(None, text.split(" "))), tokens
        assert " ".join(tokens).split() == tokens


def test_real_documentation_comes_back(shared):
    for line in list(read_lines(shared / "data/pydocs/all.fr.gz"))[::10]:
        assert PLAIN.join(PLAIN.encode(line, "target")) == PLAIN.normalize(line)


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "L’amitié (aujourd'hui)\u00a0!", "L’￭ amitié (￭ aujourd'hui ￭) ￭⍽!"),
        ("en", "Don't move Ann's e-mail...", "Don't move Ann ￭'s e ￭-￭ mail ￭..."),
        ("en", "<b>50%</b> of 1,000.5", "<b>￭ 50 ￭% ￭</b> of 1,000.5"),
        ("en", "||| <s> NULL @@ ￭", "||| <s> NULL @@ ￮65517"),
        ("zh", "用Python保存 文件。", "用 ￭ Python ￭ 保 存 ␣ 文 件 。"),
        ("th", "เก็บน้ำ ดี", "เก็ บ น้ำ ␣ ดี"),
        ("ta", "கோப்பைச் சேமி.", "கோப்பைச் சேமி ￭."),
        ("ar", "اِحفظ الملف؟", "اِحفظ الملف ￭؟"),
        ("en", "hi👩‍👩‍👧🇫🇷", "hi ￭👩‍👩‍👧 ￭🇫🇷"),
        ("en", " e\u0301\ta\u2028b\x85c\0d\r", "é a b c d"),
    ],
)
def test_tokens(language, text, tokens):
    assert TextPipeline(language, "xx").encode(text, "source") == tokens.split(" ")


@pytest.mark.parametrize(
    ("text", "ordered"),
    [
        *(
            (text, True)
            for text in ["%s", "%.2f", "%lld", "{}", "</b>", "<br />", '<a href="x y">', "{% if a %}"]
        ),
        *(
            (text, False)
            for text in ["%(n)d", "%1$s", "%1", "{name}", "{0:>4}", "{{ x }}", "${x}", "%{n}", "3.14"]
        ),
        *(
            (text, False)
            for text in [
                "https://a.org/b_(c)?d=e&f",
                "jo.b+c@mail.example.org",
                "2024-01-05",
                r"C:\temp\new.txt",
            ]
        ),
    ],
)
def test_protected_text_is_one_token(text, ordered):
    tokens = PLAIN.encode(f"See ({text}), or {text}.", "source")
    assert [found for found in map(PLAIN.protected, tokens) if found] == [(text, ordered)] * 2


def test_prose_is_not_protected():
    tokens = PLAIN.encode("a < b and c > d, <not set>, % of x%", "source")
    assert not any(map(PLAIN.protected, tokens))


@pytest.mark.parametrize(
    ("tokens", "text"),
    [("￭. a (￭", ". a ("), ("␣ a ␣ ␣ b ￭ c ￭", "a b c"), ("use 文 件 now", "use 文件 now"), ("￭ ￭￭", "")],
)
def test_stray_marks_are_ignored(tokens, text):
    assert PLAIN.join(tokens.split()) == text


def test_pretokenized_changes_nothing():
    pipeline = TextPipeline.pretokenized()
    tokens = pipeline.encode("The  e\u0301 a\u00a0b ￭. %s", "source")
    assert tokens == ["The", "e\u0301", "a\u00a0b", "￭.", "%s"]
    assert pipeline.join(tokens) == " ".join(tokens)
    assert pipeline.protected("%s") is None


def test_moses_tokenizer_keeps_placeholders():
    pytest.importorskip("sacremoses")
    pipeline = TextPipeline("en", "fr", "moses")
    tokens = pipeline.encode('Hello, %(name)s & <a b="c d"> co.', "source")
    assert tokens == ["Hello", ",", "%(name)s", "&", '<a␣b="c␣d">', "co", "."]
    assert pipeline.join(tokens) == 'Hello, %(name)s & <a b="c d"> co.'


@pytest.fixture(scope="module")
def cased(tmp_path_factory):
    texts = {
        "source": [
            "Please save the new file in New York.",
            "The URL is new, etc. and a new brown file is old.",
        ],
        "target": ["Veuillez ouvrir le fichier à Paris.", "Voir l'adresse, etc. et ouvrir le fichier."],
    }
    counts = {side: CaseCounts() for side in texts}
    for side, lines in texts.items():
        for line in lines:
            counts[side].add(PLAIN.tokenize(line, side))
    source, target = counts.values()
    path = tmp_path_factory.mktemp("cased") / "pipeline.json"
    TextPipeline(
        "en", "fr", truecasers=[source.truecaser("en", target), target.truecaser("fr", source)]
    ).save(path)
    return TextPipeline.load(path)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('"The file." Please save', '"the file." please save'),
        ("SAVE THE URL %S", "save the URL %S"),
        ("Save the New File", "save the new file"),
        ("New York is old", "New York is old"),
        ("Zorglub Brown is in the File", "Zorglub Brown is in the file"),
    ],
)
def test_truecasing(cased, line, expected):
    assert cased.join(cased.encode(line, "source")) == expected


@pytest.mark.parametrize(
    ("source", "tokens", "expected"),
    [
        ("Save it. Now.", "ouvrir ￭. voir ￭.", "Ouvrir. Voir."),
        ("save", "ouvrir Paris", "ouvrir Paris"),
        ("<b>Save</b>", "<b>￭ l'￭ été ￭</b>", "<b>L'été</b>"),
        ("SAVE %s <b>", "écrire %s <b> www.a.fr", "ÉCRIRE %s <b> www.a.fr"),
        ("URL", "adresse", "Adresse"),
        ("Save %s", "%s ouvert", "%s ouvert"),
        ("Files, etc. and", "fichiers etc ￭. et", "Fichiers etc. et"),
        ("保存", "ouvrir", "Ouvrir"),
        ("The iPhone", "iPhone", "iPhone"),
    ],
)
def test_case_is_restored(cased, source, tokens, expected):
    restored = restore_case(tokens.split(), cased.tokenize(source, "source"), cased.truecasers)
    assert cased.join(restored) == expected


def test_bare_matches_typed_terms():
    assert [PLAIN.bare(token) for token in PLAIN.encode("L’Été", "target")] == ["l'", "été"]


def test_long_lines_are_cut_at_the_best_place():
    def cut(text, limit):
        return [PLAIN.join(piece) for piece in PLAIN.pieces(PLAIN.encode(text, "source"), limit)]

    assert cut("One two. Three four.", 6) == ["One two. Three four."]
    assert cut("One two. Three, four five.", 6) == ["One two.", "Three, four five."]
    assert cut("a b c, d e f g", 6) == ["a b c,", "d e f g"]
    rng = random.Random(1)
    for limit in range(1, 30):
        tokens = rng.choices(["a", "B", "￭.", "￭,", "(￭"], k=100)
        pieces = PLAIN.pieces(tokens, limit)
        assert [token for piece in pieces for token in piece] == tokens
        assert all(0 < len(piece) <= limit for piece in pieces)


def test_damaged_pipeline(tmp_path):
    (tmp_path / "p.json").write_text('{"format": "text pipeline", "version": 1}')
    with pytest.raises(UserError, match="damaged"):
        TextPipeline.load(tmp_path / "p.json")


def test_long_runs_of_openers_and_of_combining_marks(cased):
    """Both once took quadratic time: minutes at these lengths."""
    restored = restore_case(["!"] * 100_000 + ["voir", "￭."] * 300, ["Save", "it", "￭."], cased.truecasers)
    assert cased.join(restored).endswith("! Voir. " + "Voir. " * 298 + "Voir.")
    marks = "a" + "\u0301\u0316" * 150_000
    assert sorted(
        unicodedata.normalize("NFD", PLAIN.normalize(marks)[:1]) + PLAIN.normalize(marks)[1:]
    ) == sorted(marks)
