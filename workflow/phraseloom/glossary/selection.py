"""Choosing the phrase pairs that deserve a place in a glossary."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from phraseloom.glossary import shape
from phraseloom.glossary.forms import Pair, families
from phraseloom.glossary.halves import halves
from phraseloom.glossary.locate import TableFiles, direction_columns
from phraseloom.glossary.plausibility import plausibility
from phraseloom.glossary.polarity import opposites
from phraseloom.glossary.settings import GlossarySettings
from phraseloom.glossary.significance import significance
from phraseloom.glossary.usage import PhraseUsage, Usage, commonest_short_words, survey
from phraseloom.phrases.scores import LEXICAL_COLUMNS
from phraseloom.phrases.table import COUNT_COLUMNS, open_pairs
from phraseloom.text.languages import clues
from phraseloom.text.negation import negations
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.scripts import find_unspaced

_MOST_CANDIDATES = 200_000  # the most significant are kept, which bounds memory
_ROUNDING = 1e-6  # Johnson et al.'s epsilon: a pair exactly at the threshold is out


@dataclass
class TermPair:
    """A phrase pair, as tokens while it is a candidate and as text once it is chosen."""

    source: str
    target: str
    probability: float
    reverse_probability: float
    count: int | None
    rnn: float | None
    significance: float | None = None
    source_example: str | None = None
    target_example: str | None = None
    lexical: tuple[float, float] | None = None  # lex(source | target) and lex(target | source)
    source_forms: str | None = None  # other inflected forms, with "; " between
    target_forms: str | None = None


def _pair(entry: TermPair) -> Pair:
    return entry.source, entry.target


def _total_count(path: Path) -> int:
    table = open_pairs(path)
    if "count" not in table.schema_arrow.names:
        return 0
    return sum(pc.sum(batch["count"]).as_py() or 0 for batch in table.iter_batches(columns=["count"]))


def _candidates(path: Path, settings: GlossarySettings, total: int) -> Iterator[TermPair]:
    """Likely pairs in the shape of terms, with their significance among `total` extracted pairs."""
    table = open_pairs(path)
    names = table.schema_arrow.names
    forward, backward = direction_columns(names, path)
    used = {"source", "target", forward, backward, *COUNT_COLUMNS, *LEXICAL_COLUMNS, "alignment", "rnn"}
    for batch in table.iter_batches(columns=[name for name in names if name in used]):
        keep = pc.greater_equal(
            pc.min_element_wise(batch[forward], batch[backward]), settings.min_probability
        )
        if "count" in names:
            keep = pc.and_(keep, pc.greater_equal(batch["count"], settings.min_count).fill_null(True))
        for row in batch.filter(keep).to_pylist():
            source, target = row["source"], row["target"]
            if (
                shape.size(source.split(" ")) <= settings.max_words
                and shape.is_whole(source)
                and shape.is_whole(target)
                and shape.has_aligned_edges(row.get("alignment"), source, target)
            ):
                entry = TermPair(
                    source, target, row[forward], row[backward], row.get("count"), row.get("rnn")
                )
                if all(name in row for name in LEXICAL_COLUMNS):
                    entry.lexical = row[LEXICAL_COLUMNS[0]], row[LEXICAL_COLUMNS[1]]
                if all(counts := [row.get(name) for name in COUNT_COLUMNS]):
                    both, sources, targets = counts[0], max(counts[:2]), max(counts[::2])
                    entry.significance = significance(
                        both, sources, targets, max(total, sources + targets - both)
                    )
                yield entry


def _function_words(files: TableFiles, side: str) -> shape.FunctionWords:
    words = clues(getattr(files.pipeline, side)).words
    if not words and files.examples:
        words = frozenset(
            word for word in commonest_short_words(files.examples, side) if not find_unspaced(word)
        )
    return shape.FunctionWords(words)


def _in_use(entries: list[TermPair], files: TableFiles, examples: Path) -> tuple[list[TermPair], Usage]:
    """The entries that stand as terms in the sentences, tested on sentence counts."""
    source_words, target_words = _function_words(files, "source"), _function_words(files, "target")
    sources = PhraseUsage(
        (entry.source for entry in entries), source_words.binds, negations(files.pipeline.source)
    )
    targets = PhraseUsage(
        (entry.target for entry in entries), target_words.binds, negations(files.pipeline.target)
    )
    usage = survey(examples, map(_pair, entries), sources, targets)
    counted = {_pair(entry): entry.count for entry in entries if entry.count}
    partial = halves(files.table, counted, (source_words.binds, target_words.binds))
    kept = []
    for entry in entries:
        pair = source, target = entry.source, entry.target
        if source in source_words or target in target_words:
            continue
        dangles = source_words.at_edge(source) or target_words.at_edge(target)
        is_cut = dangles or pair in partial or any(map(shape.is_letter, pair)) or usage.is_fragment(pair)
        if pair not in usage.whole and (is_cut or usage.loses_negation(pair)):
            continue
        counts = usage.together[pair], sources.sentences[source], targets.sentences[target]
        entry.significance = significance(*counts, usage.total)
        entry.source_example, entry.target_example = usage.examples.get(pair, (None, None))
        kept.append(entry)
    return kept, usage


def _without_unlikely(entries: list[TermPair], share: float) -> list[TermPair]:
    """`entries` less the `share` that is least plausible, if the table has the scores to tell."""
    columns = [entry.lexical for entry in entries], [entry.rnn for entry in entries]
    lexical, network = (None if None in column else np.array(column).T for column in columns)
    if not entries or (lexical is None and network is None):
        return entries
    words = np.array([(entry.source.count(" ") + 1, entry.target.count(" ") + 1) for entry in entries])
    scores = plausibility(words[:, 0], words[:, 1], lexical, network)
    return [entries[row] for row in np.argsort(scores, kind="stable")[int(share * len(entries)) :]]


def _commonest_first(entry: TermPair) -> tuple[int, float, str, str]:
    return -(entry.count or 0), -entry.probability, entry.target, entry.source


def _key(phrase: str, pipeline: TextPipeline) -> str:
    return f" {' '.join(map(pipeline.bare, phrase.split(' ')))} "


def _distinct(entries: list[TermPair], pipeline: TextPipeline) -> Iterator[TermPair]:
    """`entries` without the translations that repeat, extend or cut a better one of the same phrase."""
    taken: dict[str, list[str]] = defaultdict(list)
    for entry in sorted(entries, key=_commonest_first):
        better, translation = taken[_key(entry.source, pipeline)], _key(entry.target, pipeline)
        if not any(translation in other or other in translation for other in better):
            better.append(translation)
            yield entry


def _merged(family: list[TermPair], whole: set[Pair], pipeline: TextPipeline) -> TermPair:
    """One entry for the forms of a pair. The shortest source heads it, as the likeliest base form."""
    head = min(family, key=lambda one: (len(one.source), _pair(one) not in whole, len(one.target)))

    def others(side: str) -> str | None:
        forms = {_key(getattr(one, side), pipeline): getattr(one, side) for one in family}
        del forms[_key(getattr(head, side), pipeline)]
        return "; ".join(pipeline.join(form.split(" "), side) for form in forms.values()) or None

    return replace(
        head,
        probability=min(sum(one.probability for one in family if one.source == head.source), 1.0),
        reverse_probability=min(sum(o.reverse_probability for o in family if o.target == head.target), 1.0),
        count=head.count and sum(one.count or 0 for one in family),
        significance=head.significance and max(one.significance or 0 for one in family),
        source_forms=others("source"),
        target_forms=others("target"),
    )


def _best_translations(entries: list[TermPair], pipeline: TextPipeline, limit: int) -> Iterator[TermPair]:
    taken = Counter[str]()
    for entry in sorted(entries, key=_commonest_first):
        taken[phrase := _key(entry.source, pipeline)] += 1
        if taken[phrase] <= limit:
            yield entry


def _rank(entry: TermPair) -> tuple[float, float, str, str]:
    both_ways = entry.probability * entry.reverse_probability
    return -(entry.significance or 0), -both_ways, entry.source, entry.target


def select(files: TableFiles, settings: GlossarySettings) -> list[TermPair]:
    """The glossary, as text, the most significant pair first."""
    total = _total_count(files.table)
    most = max(_MOST_CANDIDATES, 10 * settings.max_entries)
    entries = heapq.nsmallest(most, _candidates(files.table, settings, total), key=_rank)
    pipeline, whole = files.pipeline, set[Pair]()
    languages = pipeline.source, pipeline.target
    wrong = opposites(map(_pair, entries), languages)
    if files.examples:
        entries, usage = _in_use(entries, files, files.examples)
        total, whole = usage.total, usage.whole
    entries = [entry for entry in entries if _pair(entry) not in wrong or _pair(entry) in whole]
    threshold = log(max(total, 1)) + settings.significance + _ROUNDING
    entries = [entry for entry in entries if entry.significance is None or entry.significance > threshold]
    entries = _without_unlikely(entries, settings.neural_drop)
    by_pair = {_pair(entry): entry for entry in _distinct(entries, pipeline)}
    entries = [
        _merged([by_pair[pair] for pair in family], whole, pipeline)
        for family in families(by_pair, languages)
    ]
    entries = sorted(_best_translations(entries, pipeline, settings.max_translations), key=_rank)
    for entry in entries[: settings.max_entries]:
        entry.source = pipeline.join(entry.source.split(" "), "source")
        entry.target = pipeline.join(entry.target.split(" "), "target")
    return entries[: settings.max_entries]
