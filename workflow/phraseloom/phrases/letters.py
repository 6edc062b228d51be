"""Scores of a phrase pair from its target's letters.

Most forms of a long word are rare, so counts of whole words say little about them. Its runs of letters recur,
in the language and beside the source's stems.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from phraseloom.arrays import Floats, Ints, float_sums, offsets_of, owners, ranges
from phraseloom.files import PathLike, check_output
from phraseloom.ids.blocks import Blocks
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import kernel
from phraseloom.phrases.settings import LETTER_COLUMNS
from phraseloom.phrases.table import read_blocks, write_blocks
from phraseloom.text.marks import is_word

RUN_LENGTHS = range(2, 7)
STEM = 5  # letters
SENTENCES, PER_STEM = 100_000, 1_000  # the most that are counted, in all and for one stem
SHORT_TEXT = 8  # words
DOUBT = 3  # sentences added to each stem's


def letter_runs(word: str) -> list[str]:
    lengths = RUN_LENGTHS if is_word(word) else ()
    return [word[at : at + length] for length in lengths for at in range(len(word) - length + 1)]


def _stem(word: str) -> list[str]:
    return [word[:STEM].lower()]


class _Parts:
    """Numbers the parts that `cut` finds in a corpus's words."""

    def __init__(self, cut: Callable[[str], list[str]], words: Sequence[str]) -> None:
        self.cut = cut
        self.ids = {part: n for n, part in enumerate(dict.fromkeys(p for word in words for p in cut(word)))}

    def __call__(self, words: Sequence[str]) -> csr_array:
        """[word, part]: how often each word holds each of those parts."""
        found = [[self.ids[part] for part in self.cut(word) if part in self.ids] for word in words]
        parts = np.array([part for some in found for part in some], np.int64)
        return _counts(parts, offsets_of(np.array(list(map(len, found)))), len(self.ids))


def _counts(members: Ints, offsets: Ints, width: int) -> csr_array:
    return csr_array((np.ones(len(members), np.float32), members, offsets), (len(offsets) - 1, width))


def _in_sentences(text: Text, parts: _Parts) -> csr_array:
    return _counts(text.words, text.offsets, len(text.vocabulary)) @ parts(text.vocabulary)


def _lists(matrix: csr_array) -> tuple[Ints, Ints]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)


@kernel
def _tally(sentences: Ints, runs: tuple[Ints, Ints], together: Floats, step: float) -> None:
    for sentence in sentences:
        for run in runs[1][runs[0][sentence] : runs[0][sentence + 1]]:
            together[run] += step


@kernel
def _lifts(
    stems: Ints,
    words: Ints,
    sentences_of: tuple[Ints, Ints],
    sentence_runs: tuple[Ints, Ints],
    word_runs: tuple[Ints, Ints],
    chance: Floats,
    together: Floats,
    lifts: Floats,
) -> None:
    """For pairs of a stem and a word, sorted by stem: how far the word's runs exceed chance beside it."""
    counted = sentences_of[1][:0]
    for pair, stem in enumerate(stems):
        if pair == 0 or stem != stems[pair - 1]:
            _tally(counted, sentence_runs, together, -1.0)
            sentences = sentences_of[1][sentences_of[0][stem] : sentences_of[0][stem + 1]]
            counted = sentences[:: len(sentences) // PER_STEM + 1]
            _tally(counted, sentence_runs, together, 1.0)
        for run in word_runs[1][word_runs[0][words[pair]] : word_runs[0][words[pair] + 1]]:
            lifts[pair] += max(together[run] - len(counted) * chance[run], 0) / (len(counted) + DOUBT)


class LetterModel:
    def __init__(self, source: Text, target: Text) -> None:
        self.stems, self.runs = _Parts(_stem, source.vocabulary), _Parts(letter_runs, target.vocabulary)
        runs = _in_sentences(target, self.runs)
        self.sentences_of = _lists(_in_sentences(source, self.stems).T.tocsr())
        self.sentence_runs = _lists(runs)
        self.chance = np.bincount(runs.indices, minlength=runs.shape[1]) / len(target)
        # The chance that a short text holds each run.
        self.common = -np.expm1(-runs.sum(axis=0) * SHORT_TEXT / len(target.words))

    def _best_lifts(self, sources: Text, targets: Text, word_runs: csr_array) -> Floats:
        """For each word of `targets`, its highest lift beside any word of its source."""
        stem_of = np.array([self.stems.ids.get(_stem(word)[0], -1) for word in sources.vocabulary], np.int64)
        rows = owners(targets.offsets)
        stems = stem_of[sources.words[ranges(sources.offsets[rows], sources.lengths[rows])]]
        words, width = np.repeat(targets.words, sources.lengths[rows]), len(targets.vocabulary)
        pairs, which = np.unique(stems * width + words, return_inverse=True)
        lifts, known = np.zeros(len(pairs)), int(np.searchsorted(pairs, 0))
        lists = self.sentences_of, self.sentence_runs, _lists(word_runs)
        _lifts(
            *np.divmod(pairs[known:], width), *lists, self.chance, np.zeros_like(self.chance), lifts[known:]
        )
        return np.maximum.reduceat(lifts[which], offsets_of(sources.lengths[rows])[:-1])

    def scores(self, sources: Text, targets: Text) -> Floats:
        """[pair, column], as `LETTER_COLUMNS` names them. No source is empty."""
        runs = self.runs(targets.vocabulary)
        letters = np.array([len(word) * is_word(word) for word in targets.vocabulary])
        by_word = [-letters[targets.words], (runs @ self.common)[targets.words]]
        by_word.append(self._best_lifts(sources, targets, runs))
        return np.column_stack([float_sums(one, targets.lengths) for one in by_word]) / len(RUN_LENGTHS)


def _columns(table: PathLike, model: LetterModel, usual: Floats) -> Iterator[pa.Table]:
    for block in read_blocks(table, ["source", "target"]):
        sources, targets = (Text.from_lines(column.to_pylist()) for column in block.columns)
        scores = model.scores(sources, targets) - np.outer(targets.lengths, usual)
        yield pa.table(list(scores.T.astype(np.float32)), LETTER_COLUMNS)


def score_letters(table: PathLike, source: PathLike, target: PathLike, output: PathLike) -> None:
    """Write the columns for `table`, from the tokenised text that it was made of.

    A usual word scores zero, so options from outside the table, which have no columns, lose nothing.
    """
    check_output(output, inputs=[table, source, target])
    pairs = [pair for pair in _sample(source, target) if all(map(str.strip, pair))]
    sources, targets = (Text.from_lines(side) for side in zip(*pairs, strict=True))
    model, few = LetterModel(sources, targets), np.arange(0, len(pairs), len(pairs) // PER_STEM + 1)
    usual = model.scores(sources.take(few), targets.take(few)).sum(axis=0) / targets.lengths[few].sum()
    schema = pa.schema((name, pa.float32()) for name in LETTER_COLUMNS)
    write_blocks(_columns(table, model, usual), schema, output)


def _sample(source: PathLike, target: PathLike) -> Iterator[tuple[str, str]]:
    """Up to `SENTENCES` pairs, from all over the text."""
    (files := Blocks([source, target])).require_text(2)
    pairs = zip(files.lines(0), files.lines(1), strict=True)
    return islice(pairs, 0, None, len(files.words[0]) // SENTENCES + 1)
