"""Exact and close matches, among a corpus's pairs and a user's corrections."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from phraseloom.corpus.corrections import append_corrections, branches, parse_corrections, read_file
from phraseloom.corpus.folder import Written
from phraseloom.corpus.memory import Store, key_of
from phraseloom.ids.fuzzy import LONGEST_QUERY
from phraseloom.memory.choice import Match, choose
from phraseloom.memory.masks import has_same_offsets, hidden_spans, masked_pair, split_masks
from phraseloom.text.segment import Segment

CANDIDATES = 12  # from the index, to measure exactly
MASKED_CANDIDATES = 64  # more, since the names of placeholders count against a source
MATCHES = 3

_words = re.compile(r"\w+").findall


class Corrections:
    """What has been learnt since training, oldest first."""

    def __init__(self) -> None:
        self.pairs: list[Written] = []
        self.by_key: dict[str, list[Written]] = {}
        self.keys: list[str] = []  # the same keys, as a list to search

    def add(self, pair: Written) -> None:
        if (key := key_of(pair.source)) not in self.by_key:
            self.keys.append(key)
        # A later correction replaces an earlier one, so that the words of the first are not learnt.
        same = [
            one for one in self.by_key.get(key, ()) if (one.context, one.form) != (pair.context, pair.form)
        ]
        self.by_key[key] = [*same, pair]
        self.pairs.append(pair)

    def stands(self, pair: Written) -> bool:
        return any(one is pair for one in self.by_key[key_of(pair.source)])


class Memory:
    """`store` is absent from a system that was trained without one. `file` holds the corrections."""

    trained: Collection[str] = ()  # the digests of the corrections that the models were trained on

    def __init__(self, store: Store | None, file: Path | None = None) -> None:
        self.store, self.file = store, file
        self.corrections = Corrections()
        self._unsaved: list[Written] = []
        self._content, self._stamp = b"", (0, 0, 0)

    def refresh(self) -> None:
        """Take in what has been added to the file, by anyone; or start again if it was edited."""
        if not self.file:
            return
        status = self.file.stat() if self.file.exists() else None
        stamp = (status.st_ino, status.st_size, status.st_ctime_ns) if status else (0, 0, 0)
        if stamp == self._stamp:
            return
        content = read_file(self.file)
        if not content.startswith(self._content):
            self.corrections, self._content = Corrections(), b""
            for pair in self._unsaved:
                self.corrections.add(pair)
        for _, pair in parse_corrections(
            content[len(self._content) :], self.file, self._content.count(b"\n") + 1
        ):
            self.corrections.add(pair)
        self._content, self._stamp = content, stamp

    def learn(self, pairs: Sequence[Written], save: bool) -> None:
        if save and self.file and pairs:
            append_corrections(self.file, pairs)
        self.refresh()
        for pair in () if save and self.file else pairs:
            for one in pair, *branches(pair):
                self._unsaved.append(one)
                self.corrections.add(one)

    def is_taught(self, pair: Written) -> bool:
        """Whether `pair` is a correction that no later one has replaced."""
        found = self._under(key_of(pair.source), pair.segment)
        return found is not None and found.corrected and found.pair == pair

    def exact(self, segment: Segment) -> Match | None:
        """The stored translation of this very text. A plural form is not answered with another."""
        key = key_of(segment.text)
        return self._under(key, segment) or self._behind_masks(key, segment)

    def _under(self, key: str, segment: Segment) -> Match | None:
        stored, corrected = self.store.exact(key) if self.store else [], self.corrections.by_key.get(key, [])
        if not (stored or corrected):
            return None
        match = choose(segment, stored, corrected, 1.0)
        return match if match.pair.form == segment.form or not (segment.form and match.pair.form) else None

    def _behind_masks(self, key: str, segment: Segment) -> Match | None:
        """The match of a source that has markup where `key` has masks. Later corrections come first."""
        if len(parts := split_masks(key)) == 1:
            return None
        store, words = self.store, " ".join(parts[::2])[:LONGEST_QUERY]
        stored = map(store.key, store.near([words], MASKED_CANDIDATES)[0]) if store else ()
        raws = chain(reversed(self.corrections.keys), stored)
        found = [(raw, spans) for raw in raws if (spans := hidden_spans(parts, raw))]
        for raw, spans in sorted(found, key=lambda one: not has_same_offsets(parts, one[1])):
            if (match := self._under(raw, segment)) and (pair := masked_pair(match.pair, parts[1::2], spans)):
                return match._replace(pair=pair)
        return None

    def sources_of(self, targets: Container[str]) -> Iterator[tuple[str, str]]:
        """The pairs whose translation is one of `targets`. It reads the whole memory."""
        store, learnt = self.store, (pair for pairs in self.corrections.by_key.values() for pair in pairs)
        stored = (
            (one.pair for at in range(len(store.arrays.roles)) for one in store.pairs(at)) if store else ()
        )
        return ((pair.source, pair.target) for pair in chain(stored, learnt) if pair.target in targets)

    def close(self, segments: Sequence[Segment], least: float) -> Iterator[tuple[float, list[Match]]]:
        """For each segment, the similarity of the nearest source, and the best matches from `least` up."""
        keys = [key_of(segment.text[:LONGEST_QUERY]) for segment in segments]
        near = self.store.near(keys, CANDIDATES) if self.store else [[] for _ in keys]
        for segment, key, numbers in zip(segments, keys, near, strict=True):
            stored = {self.store.key(number): number for number in numbers} if self.store else {}
            learnt = _nearest(key, self.corrections.keys) if self.corrections.keys else []
            found = sorted(dict([*learnt, *_nearest(key, list(stored))]).items(), key=lambda one: -one[1])
            yield (
                found[0][1] if found else 0.0,
                [
                    choose(segment, self.store.pairs(stored[other]) if self.store and other in stored else [],
                           self.corrections.by_key.get(other, []), similarity)
                    for other, similarity in found[:MATCHES]
                    if similarity >= least
                ],
            )  # fmt: skip

    def holding(self, words: Sequence[str]) -> Iterator[list[Written]]:
        """For each word, a few stored pairs whose source has it."""
        near = self.store.near(words, CANDIDATES) if self.store else [[] for _ in words]
        for word, numbers in zip(words, near, strict=True):
            having = (n for n in numbers if self.store and word.lower() in _words(self.store.key(n).lower()))
            yield [self.store.pairs(number)[0].pair for number in islice(having, MATCHES) if self.store]


def scored_memory(folder: Path) -> Memory:
    """The memory as tuning and scoring see it: without the held-out pairs, and without corrections."""
    return Memory(Store.load(folder, held_out=False))


def _nearest(key: str, others: Sequence[str]) -> list[tuple[str, float]]:
    found = process.extract(key, others, scorer=Levenshtein.normalized_similarity, limit=MATCHES)
    return [(other, similarity) for other, similarity, _ in found]
