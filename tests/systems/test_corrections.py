"""Which corrections are taken, and what becomes of one that is taken back."""

import json
import shutil
import subprocess

import pytest

from phraseloom import Segment, Translator, UserError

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
