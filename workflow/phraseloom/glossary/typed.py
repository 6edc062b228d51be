"""A typed phrase as a table holds it, and the table's phrases as that user would have typed them.

A table has `delete {x}` for `Delete "%s"`: a stand-in for each placeholder, and no quotes or tags.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from phraseloom.text.marks import JOIN
from phraseloom.text.markup.stand_ins import PLACEHOLDER, count_slot
from phraseloom.text.pipeline import TextPipeline

PLURAL_FORMS = "zero", "one", "two", "few", "many", "other"

_STAND_IN = re.compile(r"\{[a-z]+2?\}")
_COUNTS = {f"{{{form}}}" for form in PLURAL_FORMS}


def stand_ins(phrase: str) -> list[str]:
    """The stand-ins among a phrase's tokens, in order."""
    return [token.strip(JOIN) for token in phrase.split(" ") if _STAND_IN.fullmatch(token.strip(JOIN))]


def as_placeholders(phrase: str) -> str:
    """`phrase` with the count of any plural form as an ordinary placeholder."""
    return _STAND_IN.sub(lambda found: PLACEHOLDER if found[0] in _COUNTS else found[0], phrase)


class Typed:
    def __init__(self, text: str, side: str, pipeline: TextPipeline) -> None:
        self.text, self.side, self.pipeline = text, side, pipeline
        self._parsed = pipeline.parse(text, side) if pipeline.parses_markup else None

    def spellings(self) -> Sequence[str]:
        """The texts to search for. A placeholder may be the count of any plural form."""
        if not self._parsed or not self._parsed.tokens:
            return [self.text]
        forms = ("", *PLURAL_FORMS) if count_slot(self._parsed) else ("",)
        parses = (self.pipeline.parse(self.text, self.side, form) for form in forms)
        return list(dict.fromkeys(self.pipeline.join(one.tokens, self.side) for one in parses))

    def shown(self, phrase: str, side: str, found: str | None = None) -> str:
        """The text of a `phrase`'s tokens, with what was typed for each stand-in.

        `found` is the table's spelling of the typed phrase, if it was looked up.
        """
        text = self.pipeline.join(phrase.split(" "), side)
        if not self._parsed:
            return text
        names = stand_ins(" ".join(self._parsed.tokens) if found is None else found)
        typed = defaultdict(list)
        for name, slot in zip(names, self._parsed.slots.values(), strict=False):
            typed[name].append(slot.text)
        return _STAND_IN.sub(lambda name: typed[name[0]].pop(0) if typed[name[0]] else name[0], text)
