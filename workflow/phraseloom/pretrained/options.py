"""A pretrained model's part in the search: its phrases are options, and every option gets more features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phraseloom.decode.batch import LEARNT, NETWORK, Batch
from phraseloom.decode.chart import NONE
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import (
    COLUMNS_AT,
    LM_AT,
    PREVIOUS_AT,
    UNKNOWN_AT,
    UNKNOWN_VALUE,
)
from phraseloom.decode.offers import Offer, blank_features, with_offers
from phraseloom.ids.vocabulary import Text
from phraseloom.memory.learnt import USUAL_REORDERING, allowance
from phraseloom.memory.links import Linker, plain
from phraseloom.phrases.settings import LETTER_COLUMNS
from phraseloom.pretrained.advice import Advice, Phrase, advice_from
from phraseloom.pretrained.plain import Plain, PlainModel

# For an option: how far the model uses its words, whether only the model has it, and whether it copies an
# unknown word. The last takes the place of the fixed penalty, so that a name may still be copied.
FEATURES = "PretrainedWords0", "PretrainedOnly0", "Copied0"
WORDS, ONLY, COPY = range(-len(FEATURES), 0)
# With these, the weight from which every feature starts tuning is a sensible one. A dev set may be tiny.
SCALES = 5.0, -3.0, -30.0
# The table's scores for a pair that it lacks: a probability, and a lexical factor for each source word.
NEW_PAIR, NEW_WORD = 0.1, 0.3
NO_ADVICE = Advice({}, {})

Span = tuple[int, int, int]  # sentence, start and end


class Question(NamedTuple):
    """A sentence of a batch."""

    typed: Sequence[str]  # the tokens that the model is to translate; none if it is not to be asked
    edges: Sequence[int]  # the places in those where markup stands
    terms: Sequence[tuple[int, int]]  # the spans whose translation is given


class Adviser:
    def __init__(self, model: PlainModel, linker: Linker, decoder: Decoder) -> None:
        self.model, self.linker, self.decoder = model, linker, decoder
        self._latest: dict[str, list[str]] = {}  # the repairs of a batch ask about its sentences again

    def _advice(self, questions: Sequence[Question]) -> list[Advice]:
        sources = [Plain.of(question.typed, self.linker.pipeline) for question in questions]
        texts = list(dict.fromkeys(source.text for source in sources if source.text))
        if not all(text in self._latest for text in texts):
            self._latest = dict(zip(texts, self.model.translate(texts), strict=True))
        return [
            advice_from(source, self._latest[source.text], self.linker, question.edges)
            if source.text
            else NO_ADVICE
            for source, question in zip(sources, questions, strict=True)
        ]

    def _protected(self, tokens: Sequence[str]) -> list[tuple[str, bool]]:
        return list(filter(None, map(self.linker.pipeline.protected, tokens)))

    def _new_pairs(self, source: Sequence[str], targets: dict[Phrase, float], width: int) -> Iterator[Offer]:
        known = {entry.target for entry in self.linker.dictionary(source)}
        for target, share in targets.items():
            if target not in known and self._protected(target) == self._protected(source):
                features = blank_features(target, width)
                features[ONLY] = len(source)
                features[PREVIOUS_AT:COLUMNS_AT] = USUAL_REORDERING
                features[COLUMNS_AT:WORDS] = np.log(NEW_PAIR * share)
                first = WORDS - len(self.decoder.columns)
                features[first:WORDS] *= [name not in LETTER_COLUMNS for name in self.decoder.columns]
                lexical = slice(COLUMNS_AT + 1, first, 2)
                features[lexical] += np.log(NEW_WORD) * len(source)
                yield Offer(target, features, NETWORK)

    def _offers(
        self, batch: Batch, number: int, question: Question, advice: Advice
    ) -> Iterator[tuple[Span, list[Offer]]]:
        """A list for every span with options, even an empty one: then no two sentences share options."""
        tokens, spans = batch.source.tokens(number), batch.spans[batch.source.offsets[number] :]
        words = tuple(map(plain, tokens))
        lengths = sorted({*range(1, spans.shape[1] + 1), *map(len, advice.phrases)})
        for start, end in ((at, at + n) for n in lengths for at in range(len(words) - n + 1)):
            targets, offers = advice.phrases.get(words[start:end]), []
            if targets and not any(first < end and start < last for first, last in question.terms):
                offers = list(self._new_pairs(tokens[start:end], targets, batch.features.shape[1]))
            if offers or (end - start <= spans.shape[1] and spans[start, end - start - 1] != NONE):
                yield (number, start, end), offers

    def __call__(self, batch: Batch, questions: Sequence[Question]) -> Batch:
        """`batch` with the model's phrases, and with `FEATURES` after the decoder's own."""
        batch = replace(batch, features=np.pad(batch.features, ((0, 0), (0, len(FEATURES)))))
        advice, offers = self._advice(questions), dict[Span, list[Offer]]()
        for number, question in enumerate(questions):
            if advice[number].words:
                offers.update(self._offers(batch, number, question, advice[number]))
        if added := [offer for some in offers.values() for offer in some]:
            texts = Text.from_lines(" ".join(offer.target) for offer in added)
            for offer, allowed in zip(added, allowance(self.decoder.language_model, texts), strict=True):
                offer.features[LM_AT] = allowed
        batch = with_offers(batch, offers)
        for span in offers:
            _note_agreement(batch, span, advice[span[0]])
        features = batch.features
        features[:, COPY], features[:, UNKNOWN_AT] = features[:, UNKNOWN_AT] / UNKNOWN_VALUE, 0
        features[:, WORDS:] *= SCALES
        return batch


def _note_agreement(batch: Batch, span: Span, advice: Advice) -> None:
    """Fill in how far the model agrees with each option of a span. A correction counts as fully agreed."""
    number, start, end = span
    own = batch.spans[batch.source.offsets[number] + start, end - start - 1]
    for choice in range(batch.lists[own], batch.lists[own + 1]):
        shares = [advice.words.get(plain(word), 0) for word in batch.targets.tokens(choice)]
        agreed = len(shares) if batch.rows[choice] == LEARNT else sum(shares)
        batch.features[choice, WORDS] = agreed - len(shares) / 2
