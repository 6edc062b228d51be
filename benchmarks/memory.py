"""The translation memory on a release's new strings: match bands, confidence, and learning as it goes.

    python benchmarks/memory.py RESULTS WITHOUT RELEASES/de
    python benchmarks/memory.py --million RELEASES/de

RESULTS was trained on RELEASES/de/old, and WITHOUT likewise with `memory: false`.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from sacrebleu import corpus_chrf, sentence_chrf
from scipy.stats import spearmanr

from phraseloom import Segment, Translator, read_pairs
from phraseloom.corpus.folder import Written
from phraseloom.corpus.memory import Store, write_memory
from phraseloom.formats.base import Request
from phraseloom.formats.corpora.reading import read_units
from phraseloom.memory.matches import Memory

BANDS = {"95 and up": 0.95, "85 to 94": 0.85, "75 to 84": 0.75, "below 75": 0.0}


def chrf(texts, references):
    return corpus_chrf(list(texts), [list(references)]).score


def milliseconds(function, items):
    times = []
    for item in items:
        started = time.perf_counter()
        function(item)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def nearest(source, others):
    """By comparing with every source."""
    return process.extractOne(source, others, scorer=Levenshtein.normalized_similarity)


def own_sources(translator, release):
    stored = defaultdict(set)
    for unit in read_units(release / "old", Request("en", release.name)):
        stored[Segment(unit.source, unit.context, unit.form)].add(unit.targets[0])
    right = sum(
        best.text in stored[one] for one, best in zip(stored, translator.segments(stored), strict=True)
    )
    print(f"The memory's own sources: {right:,} of {len(stored):,} as stored")


def bands(found, without, release, sources, references):
    known, translations = zip(*read_pairs(release / "old", "en", release.name), strict=True)
    rows = defaultdict(list)
    for source, *texts in zip(sources, references, (best.text for best in found), without, strict=True):
        _, similarity, at = nearest(source, known)
        row = *texts, translations[at]
        rows[next(name for name, least in BANDS.items() if similarity >= least)].append(row)
        rows["all"].append(row)
    print("| Match | Strings | With memory | Without | Fuzzy match alone |\n| --- | --- | --- | --- | --- |")
    for name in (*BANDS, "all"):
        wanted, *outputs = zip(*rows[name], strict=True)
        print(f"| {name} | {len(wanted):,} |", *(f"{chrf(output, wanted):.1f} |" for output in outputs))


def learning(translator, sources, references):
    texts, translating, learning = [], [], []
    for source, reference in zip(sources, references, strict=True):
        translating.append(milliseconds(lambda text: texts.append(translator.translate(text)), [source]))
        learning.append(milliseconds(lambda pair: translator.learn(*pair, save=False), [(source, reference)]))
    print(
        f"Learning each reference in turn: chrF {chrf(texts, references):.1f}; medians of "
        f"{statistics.median(translating):.1f} ms to translate, {statistics.median(learning):.2f} to learn"
    )


def million(release):
    """Each source joins the start of one real string to the end of another. A query has one word changed."""
    rng, real = (
        random.Random(1),
        [pair.source.split() for pair in read_pairs(release / "old", "en", release.name)],
    )
    real, sources = [words for words in real if 3 < len(words) < 30], set()
    while len(sources) < 1_000_000:
        first, second = rng.sample(real, 2)
        sources.add(" ".join(first[: rng.randint(2, len(first))] + second[rng.randint(0, len(second) - 2) :]))
    sources, queries = sorted(sources), []
    for words in map(str.split, rng.sample(sources, 200)):
        words[rng.randrange(len(words))] = rng.choice(rng.choice(real))
        queries.append(" ".join(words))
    with tempfile.TemporaryDirectory() as folder:
        seconds = (
            milliseconds(
                lambda path: write_memory((Written(one, one) for one in sources), path), [Path(folder)]
            )
            / 1000
        )
        memory, found = Memory(Store.load(folder)), []
        each = milliseconds(lambda query: found.append(next(memory.close([Segment(query)], 0.5))[0]), queries)
    same = sum(ours >= nearest(query, sources)[1] for query, ours in zip(queries, found, strict=True))
    print(f"Built in {seconds:.0f} s. {each:.1f} ms a search, nearest found for {same} of {len(queries)}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--million", action="store_true")
    options = parser.parse_args()
    *systems, release = options.folders
    if options.million:
        return million(release)
    translator, without = map(Translator, systems)
    sources, references = zip(*read_pairs(release / "test", "en", release.name), strict=True)
    found = list(translator.segments(map(Segment, sources)))
    own_sources(translator, release)
    bands(found, without.translate(sources), release, sources, references)
    qualities = [
        sentence_chrf(best.text, [wanted]).score for best, wanted in zip(found, references, strict=True)
    ]
    correlation = spearmanr([best.confidence for best in found], qualities)[0]
    print(f"Rank correlation of confidence with chrF: {correlation:.3f}")
    learning(translator, sources, references)


if __name__ == "__main__":
    main()
