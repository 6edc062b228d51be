"""Options for a number and what it counts, from the phrases that have a count's placeholder in its place."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from phraseloom.decode.batch import Origin
from phraseloom.decode.choices import BatchSpan
from phraseloom.decode.features import LANGUAGE_MODEL
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.query import score_spans
from phraseloom.text.markup.stand_ins import PLACEHOLDER
from phraseloom.text.plurals import category
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import counts_in
from phraseloom.translate.search.options.source import Offer, OptionSource, Tokens
from phraseloom.translate.search.queries import Query

AROUND = 3  # tokens of a phrase on either side of the number
TARGETS = 5  # of each phrase
ANY_FORM = 0.3  # how far a placeholder is trusted that says nothing about the plural form


class Counts(OptionSource):
    def __init__(self, models: Models) -> None:
        super().__init__(models)
        self._offers = lru_cache(maxsize=1 << 12)(self._look_up)

    @staticmethod
    def applies(models: Models) -> bool:
        return models.pipeline.reads_counts

    def offers(self, queries: Sequence[Query], unknown: Sequence[str]) -> Iterator[tuple[BatchSpan, Offer]]:
        for number, query in enumerate(queries):
            for at in counts_in(query.tokens):
                for start in range(max(at - AROUND, 0), at + 1):
                    for end in range(at + 1, min(at + 1 + AROUND, len(query.tokens)) + 1):
                        offers = self._offers(tuple(query.tokens[start:end]), at - start)
                        yield from (((number, start, end), offer) for offer in offers)

    def _look_up(self, phrase: Tokens, at: int) -> list[Offer]:
        form, offers = category(self.models.pipeline.target, int(count := phrase[at])), []
        for stand_in, share in (f"{{{form}}}", 1.0), (PLACEHOLDER, ANY_FORM):
            entries = self.models.dictionary([*phrase[:at], stand_in, *phrase[at + 1 :]])
            # Where the noun is still to come, nothing may stand between it and the number.
            open_ended = (one for one in entries if at < len(phrase) - 1 or one.target[-1] == stand_in)
            for entry in [one for one in open_ended if one.target.count(stand_in) == 1][:TARGETS]:
                target = tuple(count if token == stand_in else token for token in entry.target)
                features = {LANGUAGE_MODEL: self._fluency_lost(entry.target, target)}
                origin = Origin.TABLE if entry.is_own else Origin.BACKGROUND
                offers.append(Offer(target, share, origin, like=entry.row, features=features))
        return offers

    def _fluency_lost(self, general: Tokens, particular: Tokens) -> float:
        """The language model has seen the placeholder in this phrase, and seldom this very number."""
        model, text = (
            self.models.decoder.language_model,
            Text.from_lines(map(" ".join, (general, particular))),
        )
        scores = score_spans(model.automaton, model.ids(text.vocabulary)[text.words], text.offsets, False)
        return max(float(scores.totals[0] - scores.totals[1]), 0)
