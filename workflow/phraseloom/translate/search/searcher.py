"""From tasks to n-best lists: the decoder's hypotheses, repaired matches, and a network's own sentences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.batch import Batch, Forced, Origin
from phraseloom.decode.choices import BatchSpan, with_choices, with_lists
from phraseloom.decode.features import DRAFTED, LETTERS, REPAIR, UNEXPLAINED, Weights
from phraseloom.decode.hypotheses import Hypotheses, Hypothesis
from phraseloom.decode.widen import widened
from phraseloom.ids.vocabulary import Text
from phraseloom.text.casing import inner_ends
from phraseloom.text.marks import is_word
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import mark_edges, pieces_of
from phraseloom.translate.read.tasks import Task
from phraseloom.translate.read.terms import TermMatch
from phraseloom.translate.search import competing
from phraseloom.translate.search.competing import Repair
from phraseloom.translate.search.drafts import linked_drafts, shortlist, with_drafts_marked
from phraseloom.translate.search.hints import add_hints
from phraseloom.translate.search.options import SOURCES
from phraseloom.translate.search.options.learnt import LearntPhrases
from phraseloom.translate.search.options.scoring import offer_features
from phraseloom.translate.search.options.source import Offer, OptionSource, Tokens
from phraseloom.translate.search.queries import Query, query_of
from phraseloom.translate.search.repairing import Repairer


class Prepared(NamedTuple):
    """All that a search needs but the weights."""

    batch: Batch
    repairs: list[Repair]
    repair_batch: Batch | None  # a sentence for each repair
    queries: list[Query]
    proposals: list[list[str]] | None  # the networks' translations of each sentence


class Searcher:
    def __init__(self, models: Models, sources: Sequence[type[OptionSource]] = SOURCES) -> None:
        self.models = models
        self.sources = [source(models) for source in sources if source.applies(models)]
        added = [name for source in self.sources for name in source.features]
        self.decoder = replace(models.decoder, extras=[*models.decoder.extras, *added])
        self._repairer = Repairer(models) if models.memory and models.memory.store else None
        self.layout = self.decoder.layout.extended(REPAIR if self._repairer else ())  # what is tuned
        added = [*UNEXPLAINED * models.has_proposals, *(DRAFTED, LETTERS) * models.drafts_compete]
        self.list_layout = self.layout.extended(added)  # what `decode` gives

    def add_hints(self, tasks: Sequence[Task]) -> None:
        """For a pretrained model. Tuning and scoring need none: they have no glossary and no corrections."""
        if self.models.pretrained:
            add_hints(
                tasks,
                self.models,
                next((one for one in self.sources if isinstance(one, LearntPhrases)), None),
            )

    def prepare(self, tasks: Sequence[Task]) -> Prepared:
        queries: list[Query] = []
        repairs: list[Repair] = []
        repair_queries: list[Query] = []
        pieces = [piece for task in tasks for piece in task.pieces]
        drafts = linked_drafts(pieces, self.models) if self.models.pretrained else repeat([])
        for task in tasks:
            own = [query_of(one, self.models)._replace(drafts=next(drafts)) for one in task.pieces]
            if self._repairer and len(own) == 1:
                repairs += (found := self._repairer(task, len(queries)))
                repair_queries += [repair.query(own[0]) for repair in found]
            queries += own
        batch, repair_batch = self._batch(queries), None
        if repairs:
            repair_batch = self._batch(repair_queries)
            competing.trust_kept_words(repair_batch, self.decoder.language_model)
        return Prepared(batch, repairs, repair_batch, queries, self._proposals(queries))

    def decode(self, prepared: Prepared, weights: Floats, size: int = 1, threads: int = 1) -> Hypotheses:
        """A list for each piece: the decoder's `size` best, any repaired matches, and any proposals.

        It is ranked unless it has proposals, which only the rerankers can judge.
        """
        own_weights = weights[self.layout.places(*self.decoder.layout.sizes)]
        best = self.decoder.decode(prepared.batch, own_weights, size, threads)
        if prepared.proposals is None:
            found = Hypotheses.of(best)
        else:
            found = widened(self.decoder, best, prepared.proposals, own_weights)
        found = found.widened_to(self.list_layout)
        competes = self.models.drafts_compete and bool(prepared.queries)
        if competes:
            found = with_drafts_marked(found, np.diff(best.lists).tolist(), prepared.queries)
        if prepared.repair_batch:
            variants = min(size, competing.VARIANTS)
            best = self.decoder.decode(prepared.repair_batch, own_weights, variants, threads)
            found = competing.with_repairs(found, Hypotheses.of(best), prepared.repairs)
            found = found.ranked(self.layout.named(weights)) if prepared.proposals is None else found
        return shortlist(found, self.layout.named(weights), size) if competes else found

    def between_marks(self, task: Task, weights: Weights) -> tuple[Hypothesis, Hypotheses]:
        """Translate each stretch between two marks alone. Returns the whole, and the stretches' own."""
        source, anchors = task.source, set(task.source.anchors)
        copies = [TermMatch(at, at + 1, [[source.tokens[at]]], False) for at in anchors]
        terms = sorted([*copies, *(term for term in task.terms if term.start not in anchors)])
        pieces = pieces_of(source, self.models.pipeline, mark_edges(source))
        batch = self._batch([query_of(piece._replace(terms=terms), self.models) for piece in pieces])
        found = Hypotheses.of(self.decoder.decode(batch, self.decoder.layout.vector(weights)))
        return Hypothesis.joined([found[n] for n in range(len(pieces))], [p.start for p in pieces]), found

    def _batch(self, queries: Sequence[Query]) -> Batch:
        """The options of each query: the table's, the glossary's, and those that the sources offer."""
        source = Text.from_lines(" ".join(query.tokens) for query in queries)
        forced = [
            Forced(number, term.start, term.end, term.forms[0])
            for number, query in enumerate(queries)
            for term in query.terms
        ]
        ordered = [source.offsets[n] + at for n, query in enumerate(queries) for at in query.ordered]
        zones = {number: np.array(query.zones) for number, query in enumerate(queries) if query.zones}
        batch = replace(self.decoder.prepare(source, forced, ordered), zones=zones)
        batch = self._with_offers(batch, queries)
        for option_source in self.sources:
            batch = option_source.score(batch, queries)
        return batch

    def _with_offers(self, batch: Batch, queries: Sequence[Query]) -> Batch:
        copied = batch.targets.take(np.flatnonzero(batch.origins == Origin.COPIED))
        unknown = dict.fromkeys(filter(is_word, copied.lines()))
        numbers: dict[tuple[Tokens, Offer], int] = {}  # of the choice that each offer becomes
        spans: dict[BatchSpan, list[int]] = defaultdict(list)
        for source in self.sources:
            for (sentence, start, end), offer in source.offers(queries, list(unknown)):
                phrase = tuple(queries[sentence].tokens[start:end])
                if offer.origin == Origin.GLOSSARY or self._allows(queries[sentence], start, end, offer):
                    choice = numbers.setdefault((phrase, offer), len(batch.rows) + len(numbers))
                    spans[sentence, start, end].append(choice)
                    unknown.pop(" ".join(phrase), None)
        if not numbers:
            return batch
        targets, origins = [offer.target for _, offer in numbers], [offer.origin for _, offer in numbers]
        features = offer_features(list(numbers), batch.layout, self.models)
        return with_lists(with_choices(batch, targets, origins, features), spans)

    def _allows(self, query: Query, start: int, end: int, offer: Offer) -> bool:
        """No offer may touch a glossary term, or change a negation, a placeholder or a number."""
        polarity, phrase = self.models.polarity, query.tokens[start:end]
        # A correction may have a negation for a word that the table does not know to be negative.
        adds = offer.origin != Origin.LEARNT and polarity.adds(query.tokens, offer.target)
        if adds or polarity.loses(phrase, offer.target):
            return False
        protected = self.models.pipeline.protected
        ours, theirs = (list(filter(None, map(protected, s))) for s in (phrase, offer.target))
        return ours == theirs and not any(term.start < end and start < term.end for term in query.terms)

    def _proposals(self, queries: Sequence[Query]) -> list[list[str]] | None:
        models = self.models
        if not models.has_proposals:
            return None
        proposals = [
            [" ".join(one.target) for one in query.drafts if models.drafts_compete] for query in queries
        ]
        if models.proposer and queries:
            proposed = models.proposer.propose([query.piece for query in queries])
            for query, lines, own in zip(queries, proposed, proposals, strict=True):
                own += (line for line in lines if self._is_faithful(query.tokens, line.split(" ")))
        return proposals

    def _is_faithful(self, source: Sequence[str], target: Sequence[str]) -> bool:
        """A network may skip a negation, or a whole sentence of a paragraph, and still score well."""
        if not self.models.pipeline.parses_markup:
            return True
        is_whole = inner_ends(target) >= inner_ends(source) and (
            any(map(is_word, target)) or not any(map(is_word, source))
        )
        return is_whole and self.models.polarity.is_kept(source, target)
