"""The translation memory: exact and repaired matches, held-out pairs, corrections and terms."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import phraseloom as library
from phraseloom import Segment, Translator, UserError
from phraseloom.corpus.folder import Written, read_set
from phraseloom.corpus.memory import Store, write_memory
from phraseloom.corpus.prepare import PrepareSettings
from phraseloom.memory.links import Linked
from phraseloom.memory.matches import Memory
from phraseloom.memory.repair import Hole, Kept, templates


def memory_of(folder, pairs):
    write_memory([Written(*pair) for pair in pairs], folder)
    return Memory(Store.load(folder))


def test_an_exact_match_by_context_and_form_and_else_the_commonest(tmp_path):
    pairs = [("May", "Darf"), ("May", "Mai", "month"), *[("Open", "Öffnen")] * 2, ("Open", "Offen")]
    pairs += [("%d files", "%d pliki", "", "few"), ("%d files", "%d plików", "", "many")]
    memory = memory_of(tmp_path, pairs)
    asked = [("May",), ("May", "month"), ("Open", "menu"), ("%d  files", "", "many"), ("%d files", "", "few")]
    found = [memory.exact(Segment(*one)).pair.target for one in asked]
    assert found == ["Darf", "Mai", "Öffnen", "%d plików", "%d pliki"]
    assert memory.exact(Segment("%d files", form="two")) is None
    assert memory.exact(Segment("open")) is None


def test_every_real_source_comes_back_as_stored(german_results, shared):
    stored = {}
    for source, target in library.read_pairs(shared / "data/releases/de/old", "en", "de"):
        stored.setdefault(source, set()).add(target)
    for source, best in zip(stored, Translator(german_results).segments(map(Segment, stored)), strict=True):
        assert (best.origin, best.match, best.text.strip() in stored[source]) == ("memory", 100, True), source


def test_the_index_finds_what_comparing_with_everything_finds(tmp_path):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdeéfgh文件", k=rng.randint(2, 8))) for _ in range(400)]
    sources = sorted({" ".join(rng.choices(words, k=rng.randint(3, 10))) for _ in range(1500)})
    memory = memory_of(tmp_path, [(source, "x") for source in sources])
    queries = [" ".join([*source.split()[1:], rng.choice(words)]) for source in sources[:150]]
    for query, (similarity, _) in zip(queries, memory.close(list(map(Segment, queries)), 0.5), strict=True):
        best = max(Levenshtein.normalized_similarity(query, source) for source in sources)
        assert similarity == pytest.approx(best) or best < 0.6


def test_a_template_keeps_the_matchs_order():
    match = Linked(
        ["delete", "the", "old", "page", "now"],
        ["die", "alte", "Seite", "jetzt", "löschen"],
        [[4], [0], [1], [2], [3]],
    )
    assert next(templates(["delete", "the", "old", "user", "file", "now"], match)) == (
        Kept(("die", "alte"), (1, 2)),
        Hole(3, 5),
        Kept(("jetzt", "löschen"), (5, 0)),
    )
    assert not list(templates(["open", "a", "new", "page"], match))


def test_a_close_match_is_repaired(own_results):
    translator = Translator(own_results)
    translator.learn(
        "Kindly would you perhaps find the black cat", "Le chat noir, prière de bien vouloir le trouver"
    )
    best = translator.explain("Kindly would you perhaps find the black dog")
    assert (best.text, best.origin) == ("Le chien noir, prière de bien vouloir le trouver", "repaired")
    assert 90 < best.match < 100


def test_held_out_pairs_are_delivered_but_not_scored(build_system, toy_pairs, tmp_path, write_lines):
    """Each target holds a word of its own, which only a system that has seen the pair can write."""
    pairs = dict(toy_pairs(200))
    secrets = {source: "secret" + "".join(chr(97 + int(d)) for d in str(n)) for n, source in enumerate(pairs)}
    rows = [f"{source}\t{secrets[source]} {target}" for source, target in pairs.items()]
    results = build_system(
        tmp_path / "results", train=str(write_lines(tmp_path / "c.tsv", ["en\tfr", *rows]))
    )
    for name in "dev", "test":
        content = read_set(results / "corpus", name)
        scored = (results / f"systems/baseline/{name}.txt").read_text(encoding="utf-8").splitlines()
        assert not any(secrets[source] in " ".join(scored).split() for source in content.source)
        assert Translator(results, as_scored=True).translate(content.source) == scored
        assert Translator(results).translate(content.source) == content.references[0]


def test_without_a_memory(build_system, french_corpus, tmp_path):
    translator = Translator(
        build_system(tmp_path, settings=PrepareSettings(memory=False), train=str(french_corpus))
    )
    best = translator.explain("Delete the dog")
    assert (best.text, best.origin, best.match) == ("Supprimer le chien", "table", 0)
    with pytest.raises(UserError, match="no memory"):
        translator.learn("a", "b")


def test_a_correction_wins_teaches_and_can_be_undone(own_results):
    translator, other = Translator(own_results), Translator(own_results)
    translator.learn("Delete the dog", "Effacer le chien")
    translator.learn("Open the zebra", "Ouvrir le zèbre")
    assert other.translate(["Delete the dog", " Delete the dog"]) == ["Effacer le chien", " Effacer le chien"]
    assert other.translate("A red zebra sees the cat.") == "Un zèbre rouge voit le chat."
    file = own_results / "corrections.jsonl"
    file.write_text(file.read_text(encoding="utf-8").split("\n", 1)[1], encoding="utf-8")
    assert translator.translate(["Delete the dog", "Open the zebra"]) == [
        "Supprimer le chien",
        "Ouvrir le zèbre",
    ]


def test_an_unsaved_correction_stays_with_its_object(own_results):
    translator = Translator(own_results)
    translator.learn("Delete the dog", "Premier", save=False)
    translator.learn("Delete the dog", "Second", save=False)
    assert translator.translate("Delete the dog") == "Second"
    assert Translator(own_results).translate("Delete the dog") == "Supprimer le chien"


def test_corrections_are_packed_and_trained_on(
    own_results, french_corpus, build_system, tmp_path, write_lines
):
    reviewed = write_lines(
        tmp_path / "reviewed.tsv", ["en\tfr", "Open the zebra\tOuvrir le zèbre", "Open\tOuvrir"]
    )
    assert [library.learn(own_results, reviewed) for _ in range(2)] == [1, 0]
    library.pack(own_results, tmp_path / "packed")
    packed = Translator(tmp_path / "packed")
    assert packed.explain("Open the zebra").origin == "memory"
    packed.learn("Find", "Chercher")
    assert Translator(own_results).translate("Find") == "Trouver"
    held_out = read_set(own_results / "corpus", "test").source[0]
    Translator(own_results).learn(held_out, "Le secret voit un chat noir.")
    build_system(own_results, train=str(french_corpus), corrections=str(own_results / "corrections.jsonl"))
    trained = (own_results / "corpus/train.target").read_text(encoding="utf-8")
    assert "zèbre" in trained and "secret" not in trained


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_corrections_as_an_editor_saves_them(own_results, encoding):
    line = '{"source": "Zebra", "target": "Le zèbre âgé est très énervé", "context": null}'
    (own_results / "corrections.jsonl").write_bytes(f"\r\n{line}".encode(encoding))
    Translator(own_results).learn("Okapi", "霍加狓")
    assert Translator(own_results).translate(["Zebra", "Okapi"]) == ["Le zèbre âgé est très énervé", "霍加狓"]


def test_half_a_character_harms_only_its_line(own_results):
    (own_results / "corrections.jsonl").write_bytes(b'{"source": "Zebra", "target": "Z\xc3')
    for source, target in ("Okapi", "Été"), ("Gnu", "Ñu"):
        Translator(own_results).learn(source, target)
    assert Translator(own_results).translate(["Okapi", "Gnu"]) == ["Été", "Ñu"]


def test_a_corrected_message_corrects_its_branches(own_results):
    translator = Translator(own_results)
    branches = "=0 {Rien à nourrir} one {Nourrir # zèbre} other {Nourrir # zèbres}"
    source = "Feed {n, plural, =0 {nothing} one {# zebra} other {# zebras}}"
    translator.learn(source, f"{{n, plural, {branches}}}")
    assert translator.translate(source) == f"{{n, plural, {branches}}}"
    assert translator.translate(source.replace("{n,", "{total,")) == f"{{total, plural, {branches}}}"


def test_a_reviewed_xliff_wins_with_its_inline_codes(own_results, tmp_path):
    def xliff(name, target):
        source = '<g id="1">Red</g> <x id="2"/> <bpt id="3">[</bpt>zebra<ept id="3">]</ept>'
        (tmp_path / name).write_text(
            '<xliff version="1.2"><file source-language="en" target-language="fr"><body><trans-unit id="a">'
            f"<source>{source}</source>{target}</trans-unit></body></file></xliff>"
        )
        return tmp_path / name

    reviewed = '<bpt id="3">[</bpt>Okapi<ept id="3">]</ept> <x id="2"/> tout <g id="1">roux</g>'
    library.learn(own_results, xliff("reviewed.xlf", f"<target>{reviewed}</target>"))
    library.translate_files(own_results, xliff("new.xlf", ""), tmp_path / "out.xlf")
    written = (tmp_path / "out.xlf").read_text()
    assert f">{reviewed}</target>" in written and "origin=memory" in written


def test_taking_corrections_back_loses_none_that_are_added_meanwhile(own_results):
    translator, file = Translator(own_results), own_results / "corrections.jsonl"
    code = (
        "import sys; from pathlib import Path; from phraseloom.corpus.corrections import *\n"
        "for n in range(200): append_corrections(Path(sys.argv[1]), [checked(f'a {n}', 'b')])"
    )
    with subprocess.Popen([sys.executable, "-c", code, file]) as writer:
        while writer.poll() is None:
            translator.learn("Gnu", "Gnou", context="zoo")
            assert not translator.forget("Gnu", "Gnou") and translator.forget("Gnu", "Gnou", context="zoo")
    assert [json.loads(line)["source"] for line in file.read_text().splitlines()] == [
        f"a {n}" for n in range(200)
    ]


def test_writers_and_a_kill_lose_nothing(own_results, caplog):
    file = own_results / "corrections.jsonl"
    file.write_text('{"source": "cut sho')
    code = (
        "import sys; from pathlib import Path; from phraseloom.corpus.corrections import *\n"
        "for n in range(40):\n"
        "    append_corrections(Path(sys.argv[1]), [checked(f'{sys.argv[2]} {n}', 'é' * 9000)])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, file, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    sources = [f"{name} {n}" for name in "ab" for n in range(40)]
    assert Translator(own_results).translate(sources) == ["é" * 9000] * 80
    assert "corrections.jsonl, line 1: passed over" in caplog.text


@pytest.mark.parametrize("pair", [("", "a"), ("a", None), ("a" * 20_000, "b"), ("a", "\ud83d")])
def test_a_bad_correction_is_refused(own_results, pair):
    with pytest.raises(UserError):
        Translator(own_results).learn(*pair)
    assert not (own_results / "corrections.jsonl").exists()


def test_a_damaged_memory_is_noticed(own_results):
    path = own_results / "corpus/memory/postings.npy"
    np.save(path, np.load(path) + 10**6)
    with pytest.raises(UserError, match="damaged"):
        Translator(own_results)


def test_terms_inflect_and_keep_their_case(french_results):
    glossary = {"document": "fichier", "dog": "iChien", "IT": "informatique", "black\u00a0cat": "Félix"}
    translator = Translator(french_results, glossary=glossary)
    expected = {
        "Open two documents": "Ouvrir deux fichiers",
        "Open the document": "Ouvrir le fichier",
        "Delete the dog": "Supprimer le iChien",  # although the memory has this source
        "Dog": "iChien",
        "OPEN THE DOG": "OUVRIR LE iChien",
        "Open it": "Ouvrir it",
        "Find a black cat": "Trouver un Félix",
    }
    assert translator.translate(expected) == list(expected.values())
    translator.learn("Find the dog", "Trouver le toutou", save=False)
    assert translator.explain("Find the dog").flags == ("term",)


def test_a_glossary_in_other_languages_gets_a_warning(french_results, caplog):
    Translator(french_results, glossary={"dog": "toutou", "zebra": "zèbre"})
    assert "glossary" not in caplog.text
    Translator(french_results, glossary={"chien": "dog", "oiseau": "bird"})
    assert "No term of the glossary" in caplog.text


def test_confidence_is_lower_for_unknown_words(german_results, phraseloom):
    done = phraseloom(
        "translate", german_results, "--json", stdin="Delete this image\nQuaff the gibbous elixir\n"
    )
    known, unknown = map(json.loads, done.stdout.splitlines())
    assert 0 < unknown["confidence"] < 0.5 < known["confidence"] <= 1
    assert "unknown-word" in unknown["flags"]


def answers(memory, *asked):
    return [memory.exact(Segment(*one)).pair.target for one in asked]


def test_a_correction_keeps_to_its_context(tmp_path):
    pairs = [("S", "Sa", "Saturday"), ("S", "So", "Sunday"), ("May", "Darf"), ("Trash", "Müll", "menu.trash")]
    memory, days = memory_of(tmp_path, pairs), [("S", "Saturday"), ("S", "Sunday"), ("S",), ("S", "size")]
    memory.learn([Written("S", "Klein"), Written("May", "Mai", "month"), Written("Trash", "Ablage")], False)
    assert answers(memory, *days) == ["Sa", "So", "Klein", "Klein"]
    assert answers(memory, ("May",), ("May", "month"), ("Trash", "menu.trash")) == ["Darf", "Mai", "Ablage"]
    memory.learn([Written("S", "Sbd", "Saturday")], False)
    assert answers(memory, *days) == ["Sbd", "So", "Klein", "Klein"]


def test_a_correction_with_no_plural_form_replaces_the_form_most_like_it(tmp_path):
    forms = {"%d files": ["%d pliki", "%d plików"], "%d days": ["%d dni", "%d dni"]}
    pairs = [(one, text, "", form) for one in forms for text, form in zip(forms[one], ["few", "many"])]  # noqa: B905
    memory, asked = memory_of(tmp_path, pairs), [(source, "", form) for source, _, _, form in pairs]
    memory.learn([Written("%d files", "%d zbiorów"), Written("%d days", "%d d.")], False)
    assert answers(memory, *asked) == ["%d pliki", "%d zbiorów", "%d d.", "%d d."]
    memory.learn(
        [Written("%d files", "%d zbiory", "", "few"), Written("%d days", "%d dób", "", "many")], False
    )
    assert answers(memory, *asked) == ["%d zbiory", "%d zbiorów", "%d d.", "%d dób"]


def test_a_masked_text_matches_as_its_raw_one(tmp_path):
    pairs = [
        ("Move %(a)s to <b>%(folder)s</b>", "Nach <b>%(folder)s</b>: %(a)s"),
        ("%s of %s, 5%%", "%s von %s, 5 %%"),
        ("Delete image", "Bild löschen"),
        ("%(done)s of %(all)s, 5%%", "%(done)s aus %(all)s, 5 %%"),
        ("Ask %s and %s", "Frag %2$s und %1$s"),
    ]
    memory = memory_of(tmp_path, pairs)
    asked = ("Move [X5X] to [X14X][X17X][X27X]",), ("[X0X] of [X6X], 5[X11X]",)
    assert answers(memory, *asked) == ["Nach [X14X][X17X][X27X]: [X5X]", "[X0X] von [X6X], 5 [X11X]"]
    assert answers(memory, ("[X0X] of [X12X], 5[X22X]",)) == ["[X0X] aus [X12X], 5 [X22X]"]
    for other in "Delete [X7X]", "Move [X5X] to [X14X]", "Ask [X4X] and [X11X]":
        assert memory.exact(Segment(other)) is None
    memory.learn([Written("Delete {name}", "{name} tilgen")], False)
    assert answers(memory, ("Delete [X7X]",)) == ["[X7X] tilgen"]


def test_a_taught_sentence_is_used_inside_a_paragraph(own_results):
    translator, dog, chien = Translator(own_results), "The dog sees a cat.", "Le chien voit un chat."
    taught = {"Mind the %s gap!": "Gare à la « marche » %s !", "Hush. Sleep.": "Dodo.", "Sleep.": "Dors."}
    for pair in taught.items():
        translator.learn(*pair)
    for source, target in taught.items():
        for layout in "{0} {1}", " {1}  {0}\n", "{0}\n\n{1} {0}":
            assert next(translator.segments([Segment(layout.format(dog, source))])).text == layout.format(
                chien, target
            )
    assert translator.explain(f"{dog} Sleep.").origin != "memory"
    assert not translator.explain(f"<b>{dog} Sleep. {dog}</b>").flags.count("markup")
