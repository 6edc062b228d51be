"""Which corrections are taken, and what becomes of one that is taken back."""

import hashlib
import json
import shutil
import subprocess
from contextlib import nullcontext

import pytest

from phraseloom import Segment, Translator, UserError, export, pack
from phraseloom.corpus.prepare import Corpus, PrepareSettings, prepare
from phraseloom.files import write_record

HEADER = """msgid ""
msgstr ""
"Language: fr\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"""


def catalogue(path, pairs):
    """The entries start at lines 6, 10, 14 and so on, with their flags."""
    entries = (f"\n#, python-format\nmsgid {json.dumps(a)}\nmsgstr {json.dumps(b)}\n" for a, b in pairs)
    path.write_text(HEADER + "".join(entries))
    return path


def stored(results):
    lines = (results / "corrections.jsonl").read_bytes().splitlines()
    return [(one["source"], one["target"]) for one in map(json.loads, lines)]


def test_a_pair_that_changes_markup_is_refused(own_results):
    translator = Translator(own_results)
    for save in True, False:
        with pytest.raises(UserError, match=r"placeholder %\(name\)s changed to %\(nom\)s"):
            translator.learn("Open %(name)s", "Ouvrir %(nom)s", save)
    assert translator.translate("Open %(name)s") == "Ouvrir %(name)s"
    assert not (own_results / "corrections.jsonl").exists()


def test_outer_white_space_follows_the_source(own_results):
    translator = Translator(own_results)
    for pair in ("Zebra", " Zèbre\n"), ("\n  Gnu\n", "Gnou"), (": %s", "\u00a0: %s"):
        translator.learn(*pair)
    assert stored(own_results) == [("Zebra", "Zèbre"), ("\n  Gnu\n", "\n  Gnou\n"), (": %s", "\u00a0: %s")]


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext's msgfmt is not on the PATH")
def test_a_file_is_learnt_but_for_its_bad_pairs(own_results, phraseloom, tmp_path):
    pairs = {
        "Find %(count)s dogs": "Trouver %(nombre)s chiens",
        "Find the zebra": "Trouver le zebre\n",
        "Find the gnu": "Trouver le <script>gnou</script>",
    }
    said = phraseloom("learn", own_results, catalogue(tmp_path / "fr.po", pairs.items()), fails=True).stderr
    assert "fr.po, line 7: placeholder %(count)s changed to %(nombre)s" in said
    assert "fr.po, line 15: tag <script> added" in said
    assert stored(own_results) == [("Find the zebra", "Trouver le zebre")]
    texts = [one.text for one in Translator(own_results).segments(map(Segment, pairs))]
    catalogue(tmp_path / "next.po", zip(pairs, texts, strict=True))
    checks = [
        subprocess.run(["msgfmt", "-c", name], cwd=tmp_path).returncode for name in ("fr.po", "next.po")
    ]
    assert checks == [1, 0]


def test_the_file_of_corrections_is_read_whole(own_results):
    pairs = {"Find %(a)s": "Trouver %(b)s", "[Dog](a.md)": "[Chien](b.md)", "Gnu": "Gnou\n"}
    lines = (json.dumps({"source": source, "target": target}) for source, target in pairs.items())
    (own_results / "corrections.jsonl").write_text("\n".join(lines))
    found = [(one.text, one.flags) for one in Translator(own_results).segments(map(Segment, pairs))]
    assert found == [("Trouver %(b)s", ("markup",)), ("[Chien](b.md)", ("markup",)), ("Gnou", ())]


ZEBRA = '{"source": "Open the zebra", "target": "Ouvrir le secret"}\n'
GNU = '{"source": "Open the gnu", "target": "Ouvrir le gnou"}\n'


@pytest.fixture
def train(french_corpus, build_system, tmp_path):
    """Writes the file of corrections, and builds the results folder around it."""

    def build(lines):
        (tmp_path / "results").mkdir(exist_ok=True)
        (file := tmp_path / "results/corrections.jsonl").write_text(lines)
        return build_system(file.parent, train=str(french_corpus), corrections=str(file)), file

    return build


def test_a_correction_that_was_trained_on_is_undone_by_a_run(train, tmp_path, caplog):
    results, file = train(ZEBRA + GNU)
    running = Translator(results)
    for lines in GNU, ZEBRA.replace("secret", "zebre") + GNU, None:
        caplog.clear()
        file.write_text(lines) if lines else file.unlink()
        running.translate("Find the zebra")
        assert caplog.text.count("needs a run") == 1
        Translator(results)
        assert caplog.text.count("needs a run") == 2
        for ship in pack, export:
            with pytest.raises(UserError, match="needs a run"):
                ship(results, tmp_path / "packed")
        assert not (tmp_path / "packed").exists()
    assert running.translate("Find the zebra") == "Trouver le secret"
    train(GNU)
    caplog.clear()
    pack(results, tmp_path / "packed")
    assert Translator(tmp_path / "packed").translate("Find the zebra") == "Trouver le zebra"
    assert "needs a run" not in caplog.text


def test_other_changes_to_the_file_need_no_run(train, tmp_path, caplog):
    dropped = json.dumps({"source": "Okapi", "target": "trop long " * 100}) + "\n"
    results, file = train(dropped + ZEBRA.replace("secret", "premier") + ZEBRA + GNU)
    file.write_text(GNU.replace(": ", ":") + ZEBRA, encoding="utf-16")
    Translator(results).learn("Open the gnu", "Ouvrir la bête")
    pack(results, tmp_path / "packed")
    assert Translator(tmp_path / "packed").translate("Open the gnu") == "Ouvrir la bête"
    assert "needs a run" not in caplog.text
    (tmp_path / "packed/corrections.jsonl").unlink()
    with pytest.raises(UserError, match=r"needs a run.*pack again"):
        pack(tmp_path / "packed", tmp_path / "again")


@pytest.mark.parametrize(("first", "second"), [(ZEBRA, ""), ("", ZEBRA)], ids=["in the table", "in examples"])
def test_a_run_that_stopped_after_the_corpus_is_not_enough(train, french_corpus, tmp_path, first, second):
    results, file = train(first)
    pipeline = (results / "corpus/pipeline.json").read_bytes()
    file.write_text(second)
    corpus = Corpus(str(french_corpus), corrections=str(file))
    prepare(corpus, "en", "fr", results / "corpus", PrepareSettings())
    (results / "corpus/pipeline.json").write_bytes(pipeline)  # as if the pair had not changed it
    file.unlink()
    with pytest.raises(UserError, match="needs a run"):
        pack(results, tmp_path / "packed")


@pytest.mark.parametrize(
    ("read", "now", "is_current"),
    [([], "", True), ([ZEBRA], ZEBRA + GNU, True), ([ZEBRA + GNU], GNU, False), ([ZEBRA], "", False)],
)
def test_a_system_that_lists_no_corrections_goes_by_provenance(own_results, tmp_path, read, now, is_current):
    system = own_results / "systems/baseline/system.json"
    system.write_text(system.read_text().replace('"corrections": [],', ""))
    inputs = {
        f"input {number}.jsonl": hashlib.sha256(text.encode()).hexdigest()
        for number, text in enumerate(["the corpus", *read], 1)
    }
    settings = {"corpus": '{"train": ["c.jsonl"], "sizes": [10], "tokenized": false}'}
    write_record(
        own_results / "provenance/corpus.json", "provenance", 1, {"settings": settings, "inputs": inputs}
    )
    (own_results / "corrections.jsonl").write_text(now)
    with nullcontext() if is_current else pytest.raises(UserError, match="needs a run"):
        pack(own_results, tmp_path / "packed")
    assert (tmp_path / "packed").exists() == is_current


def test_pack_says_what_private_text_it_holds(own_results, french_corpus, phraseloom, tmp_path):
    sources = {json.loads(line)["en"] for line in french_corpus.read_bytes().splitlines()}
    pairs = len((own_results / "corpus/train.source").read_bytes().splitlines())
    said = phraseloom("pack", own_results, "-o", tmp_path / "a").stderr
    assert f"sources: {len(sources)})" in said and f"pairs: {pairs})" in said and "corrections" not in said
    (own_results / "corrections.jsonl").write_text(ZEBRA + GNU)
    assert "(lines: 2)" in phraseloom("pack", own_results, "-o", tmp_path / "b").stderr
