"""Words to symbol ids and back, by shortlist or by subwords. Importing this loads neither torch nor Numba."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Ints, float_sums, offsets_of, run_sums
from phraseloom.files import PathLike, damaged, read_record, write_record
from phraseloom.neural.data.subwords import Splitter, alphabet, join_pieces, learn_merges
from phraseloom.neural.sequences import END, RESERVED, UNKNOWN, Sequences

if TYPE_CHECKING:
    from phraseloom.ids.words import WordTable

Texts: TypeAlias = Sequence[str] | pa.Array | pa.ChunkedArray

FILE = "vocabulary.json"
_KIND, _VERSION = "vocabulary", 1
_CHUNK = 1 << 17  # texts split at a time, which bounds memory


def as_arrow(texts: Texts) -> pa.Array:
    if isinstance(texts, pa.ChunkedArray):
        return texts.cast(pa.large_string()).combine_chunks()
    if isinstance(texts, pa.Array):
        return texts.cast(pa.large_string())
    return pa.array(texts, pa.large_string())


class Words(NamedTuple):
    """Texts cut at their spaces, so that work is done once for each distinct word."""

    distinct: list[str]
    tokens: Ints  # every text's words end to end, as indices into `distinct`
    lengths: Ints  # words in each text


def word_blocks(texts: Texts) -> Iterator[Words]:
    """The words of `texts`, a chunk of texts at a time."""
    from phraseloom.ids.arrow import strings_of
    from phraseloom.ids.words import number_words

    texts = as_arrow(texts)
    for start in range(0, len(texts), _CHUNK):
        yield Words(*number_words(strings_of(texts[start : start + _CHUNK])))


def count_words(texts: Texts) -> Counter[str]:
    counts: Counter[str] = Counter()
    for words in word_blocks(texts):
        counts.update(dict(zip(words.distinct, np.bincount(words.tokens).tolist(), strict=True)))
    return counts


def _by_frequency(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))


class Vocabulary:
    """One language's symbols, numbered from `RESERVED` by falling frequency.

    The symbols are the `words` of a shortlist, or the `pieces` that `merges` cut any word into.
    """

    def __init__(
        self, words: list[str], pieces: list[str] | None = None, merges: list[str] | None = None
    ) -> None:
        self.words, self.pieces, self.merges = words, pieces, merges
        self._symbols = words if pieces is None else pieces
        self._ids = {symbol: number for number, symbol in enumerate(self._symbols, RESERVED)}
        self._known = self._ids if pieces is None else frozenset(words)
        self._split = None if pieces is None else Splitter(merges or [], self._ids)
        self._spellings: dict[str, list[int]] = {}

    @classmethod
    def shortlist(cls, counts: Mapping[str, int], size: int, min_count: int = 1) -> "Vocabulary":
        return cls([word for word in _by_frequency(counts)[:size] if counts[word] >= min_count])

    @classmethod
    def subwords(
        cls,
        counts: Mapping[str, int],
        merges: int,
        ranked_by: Mapping[str, int] | None = None,
        min_count: int = 2,
    ) -> "Vocabulary":
        """Pieces for the words of `counts`, numbered by their frequency there or in `ranked_by`."""
        ranked_by = counts if ranked_by is None else ranked_by
        words = _by_frequency(counts)
        learned = learn_merges({word: counts[word] for word in words}, merges, min_count)
        split, pieces = Splitter(learned), dict.fromkeys(alphabet(words), 0)
        for word in words:
            for piece in split(word):
                pieces[piece] = pieces.get(piece, 0) + ranked_by.get(word, 0)
        return cls(words, _by_frequency(pieces), learned)

    def __len__(self) -> int:
        return RESERVED + len(self._symbols)

    def __contains__(self, word: str) -> bool:
        """Whether the network learned `word` as it is written."""
        return word in self._known

    def spell(self, word: str) -> list[int]:
        symbols = [word] if self._split is None else self._split(word)
        return [self._ids.get(symbol, UNKNOWN) for symbol in symbols]

    def encode(self, texts: Texts) -> Sequences:
        """The symbols of each text, followed by `END`."""
        from phraseloom.neural.data.spelling import look_up

        if self._split is None:
            return look_up(as_arrow(texts), self._shortlist)
        return Sequences.concatenate([self._subwords(words) for words in word_blocks(texts)])

    @cached_property
    def _shortlist(self) -> "WordTable":
        from phraseloom.neural.data.spelling import shortlist_table

        return shortlist_table(self._ids)

    def _subwords(self, words: Words) -> Sequences:
        known = self._spellings
        spellings = [known.get(word) or known.setdefault(word, self.spell(word)) for word in words.distinct]
        sizes = np.fromiter(map(len, spellings), np.int32, len(spellings))
        spelt = Sequences.packed(np.fromiter(chain(*spellings), np.int32), sizes).take(words.tokens)
        lengths = run_sums(spelt.lengths, offsets_of(words.lengths))
        return Sequences.packed(np.insert(spelt.flat(), np.cumsum(lengths), END), lengths + 1)

    def decode(self, ids: Iterable[int]) -> str:
        """The text that `ids` spell. Reserved ids spell nothing."""
        symbols = [self._symbols[number - RESERVED] for number in ids if number >= RESERVED]
        return " ".join(symbols) if self.pieces is None else join_pieces(symbols)


def save_vocabularies(folder: Path, sides: Mapping[str, Vocabulary]) -> None:
    content = {
        side: {"words": vocabulary.words, "pieces": vocabulary.pieces, "merges": vocabulary.merges}
        for side, vocabulary in sides.items()
    }
    write_record(folder / FILE, _KIND, _VERSION, content)


def load_vocabularies(folder: PathLike) -> dict[str, Vocabulary]:
    """A model's vocabularies by side: "target", and "source" if it reads the source."""
    path = Path(folder) / FILE
    try:
        return {side: Vocabulary(**parts) for side, parts in read_record(path, _KIND, _VERSION).items()}
    except TypeError:
        raise damaged(path) from None


@lru_cache(maxsize=8)
def _target_vocabulary(folder: Path, _modified: int | None) -> Vocabulary:
    """Cached, as a translator asks for every sentence; the file's time notices a retrained model."""
    return load_vocabularies(folder)["target"]


def count_unknown(model_folders: Sequence[Path], hypotheses: Sequence[str]) -> np.ndarray:
    """The paper's word penalty: how many words of each hypothesis are unknown to any of the networks."""
    files = [Path(folder).absolute() / FILE for folder in model_folders]
    vocabularies = [
        _target_vocabulary(file.parent, file.stat().st_mtime_ns if file.exists() else None) for file in files
    ]
    counts: list[np.ndarray] = [np.zeros(0)]
    for words in word_blocks(hypotheses):
        unknown = [any(UNKNOWN in each.spell(word) for each in vocabularies) for word in words.distinct]
        counts.append(float_sums(np.array(unknown, bool)[words.tokens], words.lengths))
    return np.concatenate(counts).astype(np.int64)
