"""What a source of options is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from phraseloom.decode.batch import Batch, Origin
from phraseloom.decode.choices import BatchSpan
from phraseloom.translate.models import Models
from phraseloom.translate.search.queries import Query

Tokens = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Offer:
    """A translation for a span. `scoring.py` gives it the scores of a table row.

    One object may be offered for many spans, and is then scored once.
    """

    target: Tokens
    probability: float | None  # None if the user prescribes it, so that it needs no scores
    origin: Origin
    lexical: float = 1.0  # the lexical weights, as a share of `probability`
    like: int | None = None  # a table row whose scores it takes, times `probability`
    features: Mapping[str, float] = field(default_factory=dict)  # values to add, by the feature's name


class OptionSource:
    """The search drops an offer that touches a glossary term, or that changes a placeholder or a number."""

    features: tuple[str, ...] = ()  # its own, which tuning weights. They are zero unless it sets them.

    def __init__(self, models: Models) -> None:
        self.models = models

    @staticmethod
    def applies(models: Models) -> bool:
        """Whether a system with these models has this source."""
        return True

    def offers(self, queries: Sequence[Query], unknown: Sequence[str]) -> Iterator[tuple[BatchSpan, Offer]]:
        """`unknown` are the words for which neither the table nor an earlier source has anything."""
        raise NotImplementedError

    def score(self, batch: Batch, queries: Sequence[Query]) -> Batch:
        """Once all offers are in, set its features on any of the batch's choices, the table's too."""
        return batch
