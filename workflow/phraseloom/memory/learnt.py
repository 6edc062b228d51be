"""Translation options from pairs that the table has not seen: corrections, and pairs that were held out.

A pair is linked, and its phrases are taken out, only when a sentence to translate shares words with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.corpus.folder import Written
from phraseloom.decode.batch import LEARNT
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import COLUMNS_AT, LM_AT, PREVIOUS_AT
from phraseloom.decode.offers import Offer, blank_features
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.query import score_spans
from phraseloom.memory.links import Linker, plain
from phraseloom.memory.matches import Corrections, Memory
from phraseloom.phrases.settings import LETTER_COLUMNS

LONGEST_PHRASE = 5
RECENT = 5  # corrections that are asked about a phrase
FADING, DOUBT = 0.8, 0.3  # the weight of each older correction, and of the chance that all are wrong
TRUST = 0.7  # the share of a phrase's probability that corrections take from the table, at most
PRIOR = 0.1  # each translation that the table has holds its own against this many corrections
# The language model has not read the corrections, so it would reject their words. A learnt phrase gets
# at least these log probabilities, for its first word and for each further one.
FIRST_WORD, NEXT_WORD = -6.0, -2.0
USUAL_REORDERING = np.log([0.6, 0.1, 0.3] * 2)

Phrase = tuple[str, ...]


@dataclass
class _Found:
    source: Phrase
    target: Phrase
    share: float  # of the pairs that have the source phrase
    times: int
    offers: list[Offer]


class Learnt:
    def __init__(self, memory: Memory, linker: Linker, decoder: Decoder) -> None:
        self.memory, self.linker, self.decoder = memory, linker, decoder
        self._corrections, self._indexed = memory.corrections, 0
        self._having: dict[Phrase, list[Written]] = defaultdict(list)
        self._phrases = lru_cache(maxsize=1 << 10)(self._extract)

    def _index(self, corrections: Corrections) -> None:
        if corrections is not self._corrections:
            self._corrections, self._indexed, self._having = corrections, 0, defaultdict(list)
        for pair in corrections.pairs[self._indexed :]:
            words = tuple(map(plain, self.linker.pipeline.parse(pair.source, form=pair.form).tokens))
            for phrase in {words[start:end] for start, end in _spans(len(words))}:
                self._having[phrase].append(pair)
        self._indexed = len(corrections.pairs)

    def _extract(self, pair: Written) -> dict[Phrase, list[Phrase]]:
        """For each source phrase of `pair`, its translation at each place; an empty one where it has none."""
        phrases: dict[Phrase, list[Phrase]] = {}
        if linked := self.linker.link(pair):
            words = tuple(map(plain, linked.source))
            for start, end in _spans(len(words)):
                target = tuple(linked.target[slice(*linked.target_span(start, end) or (0, 0))])
                phrases.setdefault(words[start:end], []).append(
                    target if len(target) <= end - start + 3 else ()
                )
        return phrases

    def _targets(self, phrase: Phrase, pairs: Sequence[Written]) -> dict[Phrase, float]:
        """The translations of `phrase` in `pairs`, as shares; the earlier in `pairs` count for more."""
        weights: dict[Phrase, float] = defaultdict(float)
        for age, pair in enumerate(pairs):
            for target in self._phrases(pair).get(phrase, ()):
                weights[target] += FADING**age
        total = sum(weights.values()) + DOUBT
        return {target: weight / total for target, weight in weights.items() if target}

    def offers(
        self, sentences: Sequence[Sequence[str]], unknown: Sequence[str]
    ) -> dict[tuple[int, int, int], list[Offer]]:
        """Options by sentence and span. The stored pairs are asked only about the `unknown` words."""
        self._index(self.memory.corrections)
        holding = {
            word: pairs for word, pairs in zip(unknown, self.memory.holding(unknown), strict=True) if pairs
        }
        by_phrase: dict[Phrase, list[Offer]] = {}
        by_span, found = {}, []
        for number, tokens in enumerate(sentences):
            if not self._having and holding.keys().isdisjoint(tokens):
                continue
            words = tuple(map(plain, tokens))
            for start, end in _spans(len(words)):
                if (source := tuple(tokens[start:end])) not in by_phrase:
                    corrected = filter(
                        self._corrections.stands, self._having.get(words[start:end], ())[: -RECENT - 1 : -1]
                    )
                    pairs = list(corrected) or [pair for word in source for pair in holding.get(word, ())]
                    targets = self._targets(words[start:end], pairs) if pairs else {}
                    by_phrase[source] = []
                    found += [_Found(source, *one, len(pairs), by_phrase[source]) for one in targets.items()]
                by_span[number, start, end] = by_phrase[source]
        self._score([one for one in found if self._is_intact(one)])
        return {span: offers for span, offers in by_span.items() if offers}

    def _is_intact(self, found: _Found) -> bool:
        protected = self.linker.pipeline.protected
        return list(filter(None, map(protected, found.source))) == list(
            filter(None, map(protected, found.target))
        )

    def _score(self, found: Sequence[_Found]) -> None:
        allowances = allowance(
            self.decoder.language_model, Text.from_lines(" ".join(one.target) for one in found)
        )
        for one, allowed in zip(found, allowances.tolist(), strict=True):
            features = self._features(one)
            features[LM_AT] = allowed
            one.offers.append(Offer(one.target, features, LEARNT))

    def _features(self, found: _Found) -> Floats:
        """Those of a table row whose probabilities are mixed from the table's and the corrections'."""
        index, size = self.decoder.index, len(found.target)
        scores = index.arrays.scores.shape[1]
        features = blank_features(found.target, COLUMNS_AT + scores + len(self.decoder.columns))
        entries = self.linker.dictionary(found.source)
        row = next(
            (entry.row for entry in entries if entry.target == found.target),
            None,
        )
        known = 0 if row is None else np.exp(index.arrays.scores[row])
        features[PREVIOUS_AT:COLUMNS_AT] = USUAL_REORDERING if row is None else index.arrays.reordering[row]
        learnt = np.full(scores, TRUST * found.share * found.times / (found.times + PRIOR * len(entries)))
        learnt[1::2] *= 0.5**size  # the lexical scores, which fall with every word
        features[COLUMNS_AT : COLUMNS_AT + scores] = np.log(learnt + (1 - learnt) * known)
        for at, name in enumerate(self.decoder.columns, COLUMNS_AT + scores):
            usual = 0 if name in LETTER_COLUMNS else np.log(learnt[-1])
            features[at] = max(usual, -np.inf if row is None else index.columns[name][row])
        return features


def allowance(model: LanguageModel, phrases: Text) -> Floats:
    """What to add to the log probability of each phrase, which a translator wrote, for it to be plausible."""
    alone = score_spans(model.automaton, model.ids(phrases.vocabulary)[phrases.words], phrases.offsets, False)
    return np.maximum(FIRST_WORD + NEXT_WORD * (phrases.lengths - 1) - alone.totals, 0)


def _spans(size: int) -> Iterator[tuple[int, int]]:
    return (
        (start, end)
        for start in range(size)
        for end in range(start + 1, min(start + LONGEST_PHRASE, size) + 1)
    )
