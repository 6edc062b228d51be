"""Models that read and write plain text, and the way from tokens to such text and back.

A model would mangle a stand-in such as `{x}`, so it sees an alias such as `X1`, which it takes for a name.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from phraseloom.arrays import Floats
from phraseloom.text.pipeline import TextPipeline

_STAND_IN = re.compile(r"\{[a-z]+2?\}")


class PlainModel(Protocol):
    """A model that phraseloom does not train. It knows nothing of tokens, truecasing or markup."""

    def translate(self, sources: Sequence[str]) -> list[list[str]]:
        """Some translations of each source, best first."""

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> Floats:
        """The natural log of each target's probability, given its source."""


class Plain(NamedTuple):
    """A source sentence as a model sees it."""

    text: str
    stand_ins: dict[str, str]  # by alias, in order

    @classmethod
    def of(cls, tokens: Sequence[str], pipeline: TextPipeline) -> "Plain":
        text, stand_ins, letter = pipeline.join(tokens, "source"), dict[str, str](), "X"
        while re.search(rf"{letter}\d", text):
            letter += "Y"

        def alias(found: re.Match[str]) -> str:
            stand_ins[name := f"{letter}{len(stand_ins) + 1}"] = found[0]
            return name

        return cls(_STAND_IN.sub(alias, text), stand_ins)

    def _aliases(self) -> dict[str, deque[str]]:
        aliases = defaultdict[str, deque[str]](deque)
        for alias, stand_in in self.stand_ins.items():
            aliases[stand_in].append(alias)
        return aliases

    def target(self, tokens: Sequence[str], pipeline: TextPipeline) -> str:
        """The text of a translation's `tokens`."""
        left = self._aliases()
        return _STAND_IN.sub(
            lambda found: left[found[0]].popleft() if left[found[0]] else found[0], pipeline.join(tokens)
        )

    def restored(self, tokens: Sequence[str]) -> list[str] | None:
        """`tokens` with stand-ins for aliases; None unless each is there once, and like ones are in order."""
        left, result = self._aliases(), []
        for token in tokens:
            stand_in = self.stand_ins.get(token)
            if stand_in and not (left[stand_in] and left[stand_in].popleft() == token):
                return None
            result.append(stand_in or token)
        return None if any(left.values()) else result
