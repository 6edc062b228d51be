"""Everything that could translate a span of some sentences, before the weights are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats, Ints, offsets_of, owners, ranges
from phraseloom.decode.chart import NONE
from phraseloom.decode.faithfulness import Faithfulness
from phraseloom.decode.features import (
    PHRASES_AT,
    REORDERING,
    TRANSLATION,
    UNKNOWN_AT,
    UNKNOWN_VALUE,
    WORDS_AT,
    Layout,
)
from phraseloom.decode.index import PhraseIndex, extend_hashes, hash_words
from phraseloom.decode.protection import Protection, last_ordered, mark_words, signatures
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.settings import OUTSIDE
from phraseloom.text.escape import escape


class Origin(IntEnum):
    """Where an option comes from. `--explain` shows these names, and flags and confidence depend on them."""

    TABLE = 0
    COPIED = 1  # the source's own word, which the table lacks
    GLOSSARY = 2  # a `Forced` span, or another form of its translation
    NETWORK = 3
    LEARNT = 4  # from a correction, or from a pair that was held out
    MEMORY = 5  # kept from a close match
    GUESSED = 6  # from another form of the source word
    BACKGROUND = 7  # from the table, but not from the user's own text


IN_TABLE = Origin.TABLE, Origin.BACKGROUND


class Forced(NamedTuple):
    """A span that must be translated as `target`, and by nothing else."""

    sentence: int
    start: int
    end: int
    target: Sequence[str]


@dataclass(frozen=True)
class Batch:
    source: Text
    spans: Ints  # [position, length - 1]: a list of choices, or NONE
    last_ordered: Ints  # by position; see `Sentence`
    lists: Ints  # offsets of the lists of choices
    origins: Ints  # of each choice
    rows: Ints  # of each choice in the table, or NONE
    targets: Text  # a phrase for each choice
    features: Floats  # [choice, feature]
    layout: Layout
    zones: Mapping[int, Ints] = field(default_factory=dict)  # by sentence; see `Sentence`


def _match(index: PhraseIndex, source: Text, width: int) -> Ints:
    """The table's number for the phrase in each span, or NONE."""
    vocabulary = [escape(word) for word in source.vocabulary] if index.escaped else source.vocabulary
    words = hash_words(vocabulary)[source.words]
    left = source.offsets[1:][owners(source.offsets)] - np.arange(len(words))
    phrases = np.full((len(words), width), NONE)
    hashes = np.zeros(len(words), np.uint64)
    for place in range(min(index.longest, len(words))):
        hashes = extend_hashes(hashes[: len(words) - place], words[place:])
        fits = np.flatnonzero(left > place)
        phrases[fits, place] = index.find(hashes[fits])
    return phrases


def _targets(index: PhraseIndex, firsts: Ints, counts: Ints) -> Text:
    """The targets in some runs of the table's rows."""
    # A run of n rows has n + 1 offsets. The step from one run's last to the next run's first is no length.
    offsets, bounds = index.rows("target_offsets").runs(firsts, counts + 1), offsets_of(counts + 1)
    starts, ends = offsets[bounds[:-1]], offsets[bounds[1:] - 1]
    lengths = np.delete(np.diff(offsets), bounds[1:-1] - 1)
    words = index.rows("target_words").runs(starts, ends - starts)
    used = np.bincount(words) > 0
    vocabulary = [index.words[word] for word in np.flatnonzero(used).tolist()]
    return Text(vocabulary, (np.cumsum(used, dtype=np.int32) - 1)[words], offsets_of(lengths))


def appended(text: Text, phrases: Sequence[Sequence[str]]) -> Text:
    numbers = {word: number for number, word in enumerate(text.vocabulary)}
    words = [numbers.setdefault(word, len(numbers)) for phrase in phrases for word in phrase]
    lengths = np.concatenate([text.lengths, np.array([len(phrase) for phrase in phrases], np.int64)])
    return Text(list(numbers), np.concatenate([text.words, np.array(words, np.int32)]), offsets_of(lengths))


def blank_features(lengths: Ints, layout: Layout) -> Floats:
    """Features for phrases of these lengths, with their words and themselves counted, and no score yet."""
    features = np.zeros((len(lengths), layout.width), np.float32)
    features[:, WORDS_AT], features[:, PHRASES_AT] = -lengths, 1
    return features


def _force(spans: Ints, start: int, end: int, choices: int) -> None:
    for place in range(spans.shape[1]):
        spans[max(start - place, 0) : end, place] = NONE
    spans[start, end - start - 1] = choices


def gather(
    index: PhraseIndex,
    layout: Layout,
    source: Text,
    protection: Protection | None = None,
    forced: Sequence[Forced] = (),
    ordered: Sequence[int] = (),
    faithfulness: Faithfulness | None = None,
) -> Batch:
    """Look up every span of `source`. A word with no entry of its own is copied.

    `ordered` are positions in `source.words` that keep their order, beside those that `protection` names.
    """
    matched = _match(index, source, max([index.longest, *(term.end - term.start for term in forced)]))
    starts, places = np.nonzero(matched != NONE)
    # A phrase has fewer translations in an affirmative sentence, so there it has a list of its own.
    affirms = faithfulness.affirmative(source)[owners(source.offsets)[starts]] if faithfulness else 0
    keys, example, span_phrase = np.unique(
        2 * matched[starts, places] + affirms, return_index=True, return_inverse=True
    )
    phrases, lengths = keys // 2, places[example] + 1
    sources = Text(source.vocabulary, source.words[ranges(starts[example], lengths)], offsets_of(lengths))
    firsts, counts = index.rows("first_rows").take(phrases), index.rows("row_counts").take(phrases)
    rows, row_phrase = ranges(firsts, counts), owners(offsets_of(counts))
    targets = _targets(index, firsts, counts)
    columns = [name for name in layout.sizes if name in index.columns]
    stored = "reordering", "scores", *(f"column_{name}" for name in columns)
    values = np.column_stack([index.rows(name).runs(firsts, counts) for name in stored])

    word_marks = mark_words(source.vocabulary, protection or (lambda _: None))
    marks, usable = word_marks.take(source.words), np.ones(len(rows), bool)
    if protection:
        wanted = signatures(word_marks.take(sources.words), sources.offsets)
        given = signatures(mark_words(targets.vocabulary, protection).take(targets.words), targets.offsets)
        usable &= given == wanted[row_phrase]
    if faithfulness:
        scores = values[:, layout.sizes[REORDERING] :]
        usable &= faithfulness.allows(sources, keys % 2 == 1, row_phrase, targets, scores)
    if not usable.all():
        rows, row_phrase, values = rows[usable], row_phrase[usable], values[usable]
        targets = targets.take(np.flatnonzero(usable))
    sizes = np.bincount(row_phrase, minlength=len(phrases))
    spans = np.full(matched.shape, NONE, np.int32)
    spans[starts, places] = np.where(sizes > 0, np.cumsum(sizes > 0) - 1, NONE)[span_phrase]
    sizes = sizes[sizes > 0]

    unknown = spans[:, 0] == NONE
    copied, copy_of = np.unique(source.words[unknown], return_inverse=True)
    spans[unknown, 0] = len(sizes) + copy_of
    for number, term in enumerate(forced, len(sizes) + len(copied)):
        _force(
            spans,
            source.offsets[term.sentence] + term.start,
            source.offsets[term.sentence] + term.end,
            number,
        )
    added = [*([source.vocabulary[word]] for word in copied.tolist()), *(term.target for term in forced)]
    targets = appended(targets, added)

    features = blank_features(targets.lengths, layout)
    features[: len(rows), layout.places(REORDERING, TRANSLATION, *columns)] = values
    features[len(rows) + np.flatnonzero(word_marks.hashes[copied] == 0), UNKNOWN_AT] = UNKNOWN_VALUE
    kinds = np.array([Origin.TABLE, Origin.COPIED, Origin.GLOSSARY], np.int8)
    origins = np.repeat(kinds, [len(rows), len(copied), len(forced)])
    if OUTSIDE in columns:
        origins[features[:, layout.starts[OUTSIDE]] < 0] = Origin.BACKGROUND
    rows = np.append(rows, np.full(len(added), NONE))
    lists = offsets_of(np.concatenate([sizes, np.ones(len(added), np.int64)]))
    marks.ordered[list(ordered)] = True
    in_order = last_ordered(marks.ordered, source.offsets)
    return Batch(source, spans, in_order, lists, origins, rows, targets, features, layout)
