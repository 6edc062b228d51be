"""The search for translations. Translating, tuning and scoring the test sets all go through it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.batch import COPIED, FORCED, Batch, Forced
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.features import LM_AT, Layout, model_scores
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.decode.offers import Offer, blank_features, with_offers
from phraseloom.decode.widen import widened
from phraseloom.ids.vocabulary import Text
from phraseloom.memory import competing
from phraseloom.memory.competing import Outline, Repair
from phraseloom.memory.learnt import Learnt, allowance
from phraseloom.memory.links import Linker
from phraseloom.memory.matches import Memory
from phraseloom.memory.repair import Kept
from phraseloom.pretrained.options import Adviser, Question
from phraseloom.pretrained.plain import PlainModel
from phraseloom.systems.backoff import Backoff
from phraseloom.systems.repairing import Repairer
from phraseloom.systems.sources import Piece
from phraseloom.systems.tasks import Reader, Task
from phraseloom.systems.terms import Terms, Use
from phraseloom.text.casing import SENTENCE_ENDS
from phraseloom.text.marks import is_word
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.scripts import is_unspaced

# Added to the log probability of a term's inflected forms; subtracted where its source is inflected too.
OTHER_FORM = -2.0


class Query(NamedTuple):
    """A sentence as the decoder gets it."""

    tokens: list[str]
    uses: Sequence[Use] = ()  # the spans whose translation is given
    ordered: Sequence[int] = ()
    zones: Sequence[tuple[int, int]] = ()
    whole: Piece | None = None  # the sentence that a pretrained model is asked about


class Prepared(NamedTuple):
    """All that a search needs but the weights."""

    batch: Batch
    repairs: list[Repair]
    outlines: list[Outline]
    outline_batch: Batch | None


def layout_of(decoder: Decoder, memory: Memory | None) -> Layout:
    return decoder.layout.extended(competing.FEATURES if memory and memory.store else ())


class Engine:
    def __init__(
        self,
        pipeline: TextPipeline,
        decoder: Decoder,
        memory: Memory | None = None,
        terms: Iterable[tuple[str, str]] = (),
        pretrained: PlainModel | None = None,
    ) -> None:
        self.pipeline, self.decoder, self.memory = pipeline, decoder, memory
        self.dictionary, self.layout = Dictionary(decoder.index), layout_of(decoder, memory)
        self.read = Reader(pipeline, Terms(terms, pipeline, decoder.index.words if memory else ()), memory)
        self._linker = Linker(pipeline, self.dictionary)
        vocabulary = pipeline.truecasers[0].usual if pipeline.style and pipeline.truecasers else ()
        self._backoff = Backoff(vocabulary, decoder, self.dictionary)
        self._repairer = Repairer(self.read, self._linker) if memory and memory.store else None
        self._learnt = Learnt(memory, self._linker, decoder) if memory else None
        self._adviser = Adviser(pretrained, self._linker, decoder) if pretrained else None

    def query(self, piece: Piece, uses: Sequence[Use]) -> Query:
        """`uses` are those of the piece's whole source, in order."""
        inside = [
            use._replace(start=use.start - piece.start, end=use.end - piece.start)
            for use in uses[slice(*(bisect_left(uses, (at,)) for at in (piece.start, piece.end)))]
            if use.end <= piece.end
        ]
        runs = self._foreign_runs(piece.tokens)
        ordered = [*piece.ordered(), *(at for run in runs for at in range(*run))]
        return Query(piece.tokens, inside, ordered, [*piece.zones(self.pipeline.style is not None), *runs])

    def _foreign_runs(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """Unknown characters in a row of a script without spaces. They are copied, and must stay one word."""
        if not self.pipeline.style or "".join(tokens).isascii():
            return []
        flags = [bool(is_unspaced(token)) and not self.dictionary.certainty(token) for token in tokens]
        edges = np.flatnonzero(np.diff([False, *flags, False])).reshape(-1, 2).tolist()
        return [(start, end) for start, end in edges if end - start > 1]

    def batch(self, queries: Sequence[Query]) -> Batch:
        """The options of each query: the table's, the glossary's, and those learnt or guessed."""
        source = Text.from_lines(" ".join(query.tokens) for query in queries)
        uses = [(number, use) for number, query in enumerate(queries) for use in query.uses]
        forced = [Forced(number, use.start, use.end, use.forms[0]) for number, use in uses]
        ordered = [
            source.offsets[number] + at for number, query in enumerate(queries) for at in query.ordered
        ]
        batch = self.decoder.prepare(source, forced, ordered)
        offers = {
            (number, start, end): some
            for (number, start, end), some in self._offers(batch, queries).items()
            if not any(use.start < end and start < use.end for use in queries[number].uses)
        }
        offers |= {
            (n, use.start, use.end): list(_other_forms(use, batch)) for n, use in uses if len(use.forms) > 1
        }
        zones = {number: np.array(query.zones) for number, query in enumerate(queries) if query.zones}
        batch = replace(with_offers(batch, offers), zones=zones)
        return self._adviser(batch, list(map(_question, queries))) if self._adviser else batch

    def _offers(self, batch: Batch, queries: Sequence[Query]) -> dict[tuple[int, int, int], list[Offer]]:
        unknown = list(filter(is_word, batch.targets.take(np.flatnonzero(batch.rows == COPIED)).lines()))
        offers = self._learnt.offers([query.tokens for query in queries], unknown) if self._learnt else {}
        guesses = {word: some for word in unknown if (some := self._backoff.offers(word))}
        for number, query in enumerate(queries if guesses else ()):
            for at, word in enumerate(query.tokens):
                if word in guesses and (not at or word.islower()):  # or it is a name
                    offers.setdefault((number, at, at + 1), guesses[word])
        return offers

    def _outline_query(self, outline: Outline, task: Task) -> Query:
        places = {place: at for at, place in enumerate(outline.places) if not isinstance(place, Kept)}
        uses = [
            Use(at, at + 1, [list(place.tokens)], False)
            for at, place in enumerate(outline.places)
            if isinstance(place, Kept)
        ]
        for use in task.uses:
            if use.start in places and places.get(use.end - 1) == places[use.start] + use.end - 1 - use.start:
                uses.append(use._replace(start=places[use.start], end=places[use.end - 1] + 1))
        whole = self.query(task.pieces[0], ())
        ordered = [places[at] for at in whole.ordered if at in places]
        return Query(outline.tokens(task.source.tokens), uses, ordered, outline.zones, task.pieces[0])

    def _outline_batch(self, queries: Sequence[Query]) -> Batch:
        batch = self.batch(queries)
        if competing.KEPT_TOKEN in batch.source.vocabulary:
            is_kept = batch.source.words == batch.source.vocabulary.index(competing.KEPT_TOKEN)
            kept = batch.lists[batch.spans[is_kept, 0]]
            batch.features[kept, LM_AT] = allowance(self.decoder.language_model, batch.targets.take(kept))
        return batch

    def prepare(self, tasks: Sequence[Task]) -> Prepared:
        queries: list[Query] = []
        repairs: list[Repair] = []
        outlines: list[Outline] = []
        outline_queries: list[Query] = []
        for task in tasks:
            for repair in (
                self._repairer(task, len(queries)) if self._repairer and len(task.pieces) == 1 else ()
            ):
                repairs.append(repair)
                outlines.append(Outline.of(repair.template))
                outline_queries.append(self._outline_query(outlines[-1], task))
            queries += [self.query(piece, task.uses)._replace(whole=piece) for piece in task.pieces]
        return Prepared(
            self.batch(queries), repairs, outlines, self._outline_batch(outline_queries) if repairs else None
        )

    def decode(
        self,
        prepared: Prepared,
        weights: Floats,
        size: int = 1,
        threads: int = 1,
        own: Sequence[Sequence[str]] | None = None,
    ) -> Hypotheses:
        """A list for each piece, best first: `size` from the decoder, and any repaired matches.

        A network's `own` translations join them, with two more features. Such lists are yet to be ranked.
        """
        width = sum(self.decoder.layout.sizes.values())
        # A network may skip a whole sentence, and still score well.
        if own is not None and self.pipeline.style:
            sources = map(_stops, prepared.batch.source.lines())
            own = [
                [one for one in some if _stops(one) >= stops]
                for some, stops in zip(own, sources, strict=True)
            ]
        best = self.decoder.decode(prepared.batch, weights[:width], size, threads)
        found = Hypotheses.of(best if own is None else widened(self.decoder, best, own, weights[:width]))
        if len(weights) > width:
            found = replace(
                found, features=np.insert(found.features, [width] * (len(weights) - width), 0, axis=1)
            )
        if not prepared.outline_batch:
            return found
        repaired = self.decoder.decode(
            prepared.outline_batch, weights[:width], min(size, competing.VARIANTS), threads
        )
        found = competing.with_repairs(found, Hypotheses.of(repaired), prepared.repairs, prepared.outlines)
        return found.ranked(model_scores(found.features, weights)) if own is None else found


def _question(query: Query) -> Question:
    terms = [(use.start, use.end) for use in query.uses]
    return Question(query.whole.typed, query.whole.edges(), terms) if query.whole else Question((), (), terms)


def _stops(line: str) -> int:
    """How many sentences end inside a line of tokens."""
    return sum(token in SENTENCE_ENDS for token in line.split(" ")[:-1])


def _other_forms(use: Use, batch: Batch) -> Iterator[Offer]:
    for form in use.forms[1:]:
        features = blank_features(form, batch.features.shape[1])
        features[LM_AT] = -OTHER_FORM if use.inflected else OTHER_FORM
        yield Offer(form, features, FORCED)
