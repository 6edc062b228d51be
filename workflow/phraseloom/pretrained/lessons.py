"""Which pairs a fine-tuned model has learnt, so that a later run can tell whether to go on from it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from phraseloom.files import read_record, write_record
from phraseloom.pretrained.examples import Pair

FILE, _FORMAT = "lessons.json", ("fine-tuning lessons", 1)
HELD_OUT, MOST_HELD_OUT = 100, 0.05  # pairs, and their share of a small corpus
MOST_NEW = 0.1  # the share by which a corpus may grow before fine-tuning starts again


@dataclass(frozen=True)
class Lessons:
    identity: str  # the model as it came, and the settings
    trained: Sequence[str]  # the pairs' digests
    held_out: Sequence[str]
    first_size: int  # of the corpus, when fine-tuning last started from the model as it came

    @classmethod
    def first(cls, identity: str, pairs: Sequence[Pair]) -> "Lessons":
        """Nothing is learnt yet. `pairs` are in a random order."""
        size = min(HELD_OUT, math.ceil(MOST_HELD_OUT * len(pairs)))
        sources = {pair.source.casefold() for pair in pairs[:size]}
        return cls(
            identity, [], [pair.digest for pair in pairs if pair.source.casefold() in sources], len(pairs)
        )

    @classmethod
    def read(cls, folder: Path) -> "Lessons | None":
        return cls(**read_record(folder / FILE, *_FORMAT)) if (folder / FILE).is_file() else None

    def save(self, folder: Path) -> None:
        write_record(folder / FILE, *_FORMAT, asdict(self))

    def lead_to(self, identity: str, pairs: Sequence[Pair]) -> bool:
        """Only if pairs were added: one that is gone may have been private, or may be in a test set now."""
        is_whole = {*self.trained, *self.held_out} <= {pair.digest for pair in pairs}
        return identity == self.identity and is_whole and len(pairs) <= (1 + MOST_NEW) * self.first_size

    def divide(self, pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair], list[Pair]]:
        """The pairs that are new, those that are learnt, and those that are held out."""
        parts: tuple[list[Pair], list[Pair], list[Pair]] = [], [], []
        places = dict.fromkeys(self.trained, 1) | dict.fromkeys(self.held_out, 2)
        for pair in pairs:
            parts[places.get(pair.digest, 0)].append(pair)
        return parts
