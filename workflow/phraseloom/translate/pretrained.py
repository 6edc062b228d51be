"""A pretrained model among a system's sentence models. It reads and writes plain text, not our tokens."""

import re
from collections.abc import Sequence
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.pretrained.plain import CLOSE_MATCH, Plain, PlainModel, Request, starts
from phraseloom.text.casing import inner_ends
from phraseloom.text.marks import touch
from phraseloom.text.markup.stand_ins import PLACEHOLDER
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.scripts import width
from phraseloom.translate.read.sources import Piece
from phraseloom.translate.sentence_models import SentenceModel

SHORTEST, LONGEST = 0.65, 2.0  # a draft's length beside the usual
SLACK = 20  # letters that are first added to both, since short texts vary more
_stutters = re.compile(r"(.{8,80})\1|(\w.{0,4})\2{3}", re.IGNORECASE).search


class Draft(NamedTuple):
    """A translation by the model."""

    tokens: str  # joined by spaces
    score: float
    source: str  # these two are plain text, in which the same placeholder has the same name
    target: str


class _Reading(NamedTuple):
    source: Plain  # with the hints in it
    request: Request
    text: str | None  # the source without them, for a `Draft`


class Pretrained(SentenceModel):
    """It is loaded when first needed."""

    def __init__(self, folder: Path, pipeline: TextPipeline, threads: int = 1) -> None:
        self.folder, self.pipeline, self.threads = folder, pipeline, threads
        self.known: dict[str, list[Draft]] = {}  # the latest drafts, by `reading`

    @cached_property
    def _model(self) -> PlainModel:
        from phraseloom.pretrained.model import load_model

        return load_model(self.folder, self.threads)

    def reading(self, piece: Piece) -> str:
        """Three lines of tokens: its own, the same with its hints, and the target of a close match.

        It is empty if the memory answers the piece. Truecasing must not give the model's `png` capitals.
        """
        if piece.is_answered or not piece.tokens:
            return ""
        tokens = [
            one if one.islower() else usual for one, usual in zip(piece.typed, piece.tokens, strict=True)
        ]
        hinted = list(tokens)
        for start, end, words in reversed(piece.hints):
            hinted[start:end] = words
        pair = piece.match.pair if piece.match and piece.match.similarity >= CLOSE_MATCH else None
        match = self.pipeline.encode(pair.target, "target") if pair else []
        return "\n".join(map(" ".join, (tokens, hinted, match)))

    def _read(self, reading: str) -> _Reading:
        tokens, hinted, match = (line.split() for line in reading.split("\n"))
        source = Plain(hinted, self.pipeline)
        own = source if tokens == hinted else Plain(tokens, self.pipeline)
        return _Reading(source, Request(source.text, source.target(match)), own.with_placeholders(own.text))

    def drafts(self, readings: Sequence[str]) -> list[list[Draft]]:
        """The sound translations of each, best first. They are remembered until there are others to make."""
        if new := sorted(set(readings) - self.known.keys() - {""}):
            found = self._translate(new)
            found |= self._by_sentence([reading for reading in new if not found[reading]])
            self.known = {one: self.known[one] for one in readings if one in self.known} | found
        return [self.known.get(reading, []) for reading in readings]

    def _translate(self, readings: Sequence[str]) -> dict[str, list[Draft]]:
        read, found = list(map(self._read, readings)), {}
        answers = self._model.translate([one.request for one in read])
        for reading, one, texts in zip(readings, read, answers, strict=True):
            drafts = filter(None, (self._draft(one, text, score) for text, score in texts.items()))
            ends = len(one.source.sentences) - 1
            found[reading] = [draft for draft in drafts if inner_ends(draft.tokens.split(" ")) >= ends]
        return found

    def _by_sentence(self, readings: Sequence[str]) -> dict[str, list[Draft]]:
        """A second try. A model that was trained on single sentences tends to skip one of several."""
        read = {reading: one for reading in readings if (one := self._read(reading)).source.sentences[1:]}
        if not (texts := sorted({text for one in read.values() for text in one.source.sentences})):
            return {}
        answers = zip(texts, self._model.translate(list(map(Request, texts))), strict=True)
        best = {text: next(iter(some)) for text, some in answers if some}
        whole = {reading: one for reading, one in read.items() if best.keys() >= set(one.source.sentences)}
        joined = [reduce(_joined, map(best.__getitem__, one.source.sentences)) for one in whole.values()]
        scores = self._model.score([one.request for one in whole.values()], joined).tolist()
        drafts = map(self._draft, whole.values(), joined, scores)
        return {reading: [draft] for reading, draft in zip(whole, drafts, strict=True) if draft}

    def _draft(self, read: _Reading, text: str, score: float) -> Draft | None:
        """None if it spoils a placeholder, repeats itself, or is far too short or long."""
        pipeline, (source, _, ours) = self.pipeline, read
        theirs = source.with_placeholders(text)
        usual = width(source.text) * (pipeline.style.length_ratio if pipeline.style else 1)
        if not (ours and theirs and SHORTEST < (width(text) + SLACK) / (usual + SLACK) < LONGEST):
            return None
        if _stutters(f"{text} ") and not _stutters(f"{source.text} "):
            return None
        _, parsed = pipeline.parse_pair(ours, theirs, numbered=False)
        stand_ins = {f"{{{number}}}": one for number, one in enumerate(source.stand_ins.values())}
        if sorted(slot.text for slot in parsed.slots.values()) != sorted(stand_ins):
            return None
        tokens, truecased = parsed.tokens, pipeline.truecase(parsed.tokens, "target")
        for at in starts(tokens, "target", pipeline):  # elsewhere the model knows case better than the corpus
            tokens[at] = truecased[at]
        for at, slot in parsed.slots.items():
            tokens[at] = tokens[at].replace(PLACEHOLDER, stand_ins[slot.text])
        return Draft(" ".join(tokens), score, ours, theirs)

    def score(self, sources: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        """A draft has its score from the search that found it."""
        scores = {
            (one, draft.tokens): draft.score for one in sources for draft in self.known.get(one, [])[::-1]
        }
        pairs = list(zip(sources, hypotheses, strict=True))
        if new := sorted(pair for pair in set(pairs) - scores.keys() if pair[0]):
            read = [self._read(reading) for reading, _ in new]
            targets = [one.source.target(line.split()) for one, (_, line) in zip(read, new, strict=True)]
            scores |= zip(new, self._model.score([one.request for one in read], targets), strict=True)
        return np.array([scores.get(pair, 0) for pair in pairs], np.float32)


def _joined(left: str, right: str) -> str:
    return left + ("" if touch(left[-1], right[0]) else " ") + right
