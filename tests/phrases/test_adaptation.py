import random

import pyarrow.parquet as pq
import pytest

from phraseloom import extract
from phraseloom.corpus.folder import PooledFolder
from phraseloom.phrases.adaptation import adapt_table
from phraseloom.phrases.wording import WordCounts, Wording
from phraseloom.text.pipeline import TextPipeline


def adapted(folder, own, other):
    """The rows of the pooled, the own and the adapted table, of pairs that are linked word for word."""
    text = PooledFolder(folder / "text")
    text.own.path.mkdir(parents=True)
    TextPipeline.pretokenized("en", "de").save(text.pipeline)
    for place, pairs in (text.own, own), (text, own + other):
        for side, path in enumerate((place.source, place.target)):
            path.write_text("".join(f"{pair[side]}\n" for pair in pairs))
    links = (" ".join(f"{n}-{n}" for n in range(len(source.split()))) for source, _ in own + other)
    (folder / "links").write_text("".join(f"{line}\n" for line in links))
    extract(text.source, text.target, folder / "links", folder / "all")
    adapt_table(folder / "all", text.path, folder / "links", folder / "own", folder / "adapted")
    tables = (pq.read_table(folder / name).to_pylist() for name in ("all", "own", "adapted"))
    return [{(row["source"], row["target"]): row for row in rows} for rows in tables]


@pytest.mark.parametrize("seed", range(4))
def test_probabilities_are_the_users_counts_over_a_prior(tmp_path, seed):
    rng = random.Random(seed)

    def pairs(count):
        sizes = [rng.randint(1, 3) for _ in range(count)]
        return [tuple(" ".join(rng.choices(words, k=n)) for words in ("1234", "5678")) for n in sizes]

    every, own, found = adapted(tmp_path, pairs(15 * seed), pairs(80))
    assert list(found) == list(every) == sorted(every)
    for (source, target), row in found.items():
        both, prior = own.get((source, target), {"count": 0})["count"], every[source, target]
        sources = sum(one["count"] for one in own.values() if one["source"] == source)
        targets = sum(one["count"] for one in own.values() if one["target"] == target)
        forward, backward = ((prior["count"] - 0.7) / prior[f"{side}_count"] for side in ("source", "target"))
        assert row["p_target_given_source"] == pytest.approx((both + 2 * forward) / (sources + 2))
        assert row["p_source_given_target"] == pytest.approx((both + 2 * backward) / (targets + 2))
        assert (row["count"], row["source_count"], row["outside"]) == (both, sources, 0 if both else -1)


def test_a_phrase_with_a_rival_term_is_left_out(tmp_path):
    other = [("new folders", "neue Verzeichnisse"), ("old folder", "alten Ordners")] * 50
    _, _, found = adapted(tmp_path, [("folder", "Ordner")] * 2, other)
    assert set(found) == {
        *[("folder", "Ordner"), ("folder", "Ordners"), ("old folder", "alten Ordners")],
        *[("new", "neue"), ("old", "alten")],
    }


def counts(*pairs):
    found = WordCounts("en")
    for source, target, links in pairs:
        found.add(source.split(), target.split(), links)
    return found


def test_the_form_of_address_is_the_users():
    formal = counts(*[("choose your file", "wählen Sie Ihre Datei", [(0, 0), (1, 2), (2, 3)])] * 100)
    informal = counts(*[("open your page", "öffne deine Seite", [(0, 0), (1, 1), (2, 2)])] * 8)
    wording = Wording(informal, formal)
    assert not wording.allows(["choose"], ["wählen", "Sie"]) and not wording.allows(["your"], ["Ihre"])
    assert wording.allows(["file"], ["Datei"]) and wording.allows(["start", "page"], ["Startseite"])
    assert Wording(formal, formal).allows(["choose", "your"], ["wählen", "Sie", "Ihre"])


@pytest.mark.parametrize(("times", "allowed"), [(1, False), (4, True)])
def test_a_stray_translation_of_a_term_does_not_let_the_backgrounds_in(times, allowed):
    own = counts(*[("alert", "Warnung", [(0, 0)])] * 8, *[("alert", "Alarm", [(0, 0)])] * times)
    assert Wording(own, counts()).allows(["alert", "sent"], ["Alarm", "gesendet"]) == allowed


def test_one_use_or_a_word_of_many_senses_is_no_term():
    own = counts(
        *((word, target, [(0, 0)]) for word, target in [("tag", "Marke"), ("set", "Satz"), ("set", "lege")])
    )
    assert Wording(own, counts()).allows(["tag", "set"], ["Schlagwort", "Menge"])
