"""Models that read and write plain text, and the way from tokens to such text and back.

A model would mangle a stand-in such as `{x}`, so it sees an alias such as `X1`, which it takes for a name.
The count in a plural is a number of its category instead: Polish `{few}` is `22`, so the words agree with it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from phraseloom.arrays import Floats
from phraseloom.text.casing import SENTENCE_ENDS, capitalize, sentence_starts
from phraseloom.text.pipeline import SIDES, TextPipeline
from phraseloom.text.plurals import category

CLOSE_MATCH = 0.75  # the similarity from which a model is shown the memory's translation of another source
STAND_IN = re.compile(r"\{([a-z]+)2?\}")
_COUNTS = 1, *range(12, 200), *range(12)  # a small number may be written as a word


class Request(NamedTuple):
    text: str
    match: str = ""  # the translation of a similar text, as in Bulté and Tezcan (2019)


class PlainModel(Protocol):
    """It knows nothing of tokens, truecasing or markup. A score is the natural log of a probability."""

    def translate(self, requests: Sequence[Request]) -> list[dict[str, float]]:
        """Some translations of each request with their scores, best first."""

    def score(self, requests: Sequence[Request], targets: Sequence[str]) -> Floats: ...


def starts(tokens: Sequence[str], side: str, pipeline: TextPipeline) -> list[int]:
    """The places of the words that open a sentence."""
    casers = pipeline.truecasers
    return casers[SIDES.index(side)].starts(tokens) if casers else sentence_starts(tokens)


def _text(tokens: Sequence[str], side: str, pipeline: TextPipeline) -> str:
    """Truecased tokens, with a capital at the start of each sentence again."""
    written = list(tokens)
    for at in starts(tokens, side, pipeline):
        written[at] = capitalize(written[at], getattr(pipeline, side))
    return pipeline.join(written, side)


class Plain:
    """A source sentence as a model sees it."""

    def __init__(self, tokens: Sequence[str], pipeline: TextPipeline) -> None:
        self.pipeline, self.stand_ins = pipeline, dict[str, str]()  # by alias, in order
        text, self._letter = _text(tokens, "source", pipeline), "X"
        while re.search(rf"{self._letter}\d", text):
            self._letter += "Y"
        self.text = STAND_IN.sub(self._new_alias, text)
        ends = [at for at in starts(tokens, "source", pipeline) if at and tokens[at - 1] in SENTENCE_ENDS]
        aliases = iter(self.stand_ins)
        self.sentences = [
            STAND_IN.sub(lambda _: next(aliases), _text(tokens[start:end], "source", pipeline))
            for start, end in pairwise([0, *ends, len(tokens)])
        ]

    def _new_alias(self, found: re.Match[str]) -> str:
        text, alias = found.string, f"{self._letter}{len(self.stand_ins) + 1}"
        # Beside a digit, or another alias, a number could not be told from its neighbour.
        if not re.search(r"[\d{}]", text[found.start() - 1 : found.start()] + text[found.end() :][:1]):
            taken = {*re.findall(r"\d+", text), *self.stand_ins}
            counts = (str(n) for n in _COUNTS if category(self.pipeline.target, n) == found[1])
            alias = next((count for count in counts if count not in taken), alias)
        self.stand_ins[alias] = found[0]
        return alias

    def target(self, tokens: Sequence[str]) -> str:
        """The text of a translation, whose stand-ins are taken to be in the source's order."""
        left = defaultdict[str, deque[str]](deque)
        for alias, stand_in in self.stand_ins.items():
            left[stand_in].append(alias)
        return STAND_IN.sub(
            lambda found: left[found[0]].popleft() if left[found[0]] else self._letter,
            _text(tokens, "target", self.pipeline),
        )

    def with_placeholders(self, text: str) -> str | None:
        """`text` with `{0}`, `{1}` and so on for the aliases; None unless it has each of them once."""
        numbers = {alias: number for number, alias in enumerate(self.stand_ins)}
        patterns = (rf"(?<![\dXY]){one}(?!\d)" if one.isdigit() else one for one in reversed(numbers))
        aliases = re.compile("|".join(patterns) or "(?!)")
        if sorted(aliases.findall(text)) != sorted(numbers):
            return None
        return aliases.sub(lambda found: f"{{{numbers[found[0]]}}}", text)
