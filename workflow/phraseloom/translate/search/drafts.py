"""A pretrained model's drafts, linked to their source word by word, and as hypotheses in the lists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from phraseloom.arrays import offsets_of, owners
from phraseloom.corpus.folder import Written
from phraseloom.decode.batch import Origin
from phraseloom.decode.features import DRAFTED, LETTERS, REPAIR, Weights
from phraseloom.decode.hypotheses import Hypotheses, Step
from phraseloom.memory.links import Linked
from phraseloom.text.inflection import is_content_word
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Piece
from phraseloom.translate.search.queries import Query

LOST_WORDS, LOST_SHARE = 3, 0.25  # of a source's content words, when a draft has dropped a clause
SOMETIMES = 0.03  # the share of a word's translations that are negated, if a draft may negate it


def slot_places(piece: Piece, draft: Linked) -> list[int]:
    """Where the draft has each of the piece's placeholders."""
    slots = piece.source.parsed.slots
    return [
        place for at, places in enumerate(draft.links) if at + piece.start in slots for place in places[:1]
    ]


def _is_sound(piece: Piece, draft: Linked, models: Models) -> bool:
    """Whether placeholders such as `%s` keep their order, and no clause or negation is lost or added.

    A model rephrases more freely than the table: `failed to find` may become `nicht gefunden`.
    """
    polarity, language = models.polarity, models.pipeline.source
    if polarity.adds(draft.source, draft.target, SOMETIMES) or polarity.loses(draft.source, draft.target):
        return False
    ordered = [draft.links[at][:1] for at in piece.ordered()]
    words = [bool(draft.links[at]) for at, word in enumerate(piece.tokens) if is_content_word(word, language)]
    return ordered == sorted(ordered) and words.count(False) < max(LOST_WORDS, LOST_SHARE * len(words))


def linked_drafts(pieces: Sequence[Piece], models: Models) -> Iterator[list[Linked]]:
    """The drafts of each piece that can be used, best first."""
    assert models.pretrained
    readings = list(map(models.pretrained.reading, pieces))
    for piece, drafts in zip(pieces, models.pretrained.drafts(readings), strict=True):
        usable = []
        for draft in drafts:
            linked, tokens = models.linker.link(Written(draft.source, draft.target)), draft.tokens.split(" ")
            if linked and (len(linked.source), len(linked.target)) == (len(piece.tokens), len(tokens)):
                usable.append(Linked(piece.tokens, tokens, linked.links))
        yield [draft for draft in usable if _is_sound(piece, draft, models)]


def _steps(draft: Linked) -> list[Step]:
    """A step for each run of target tokens that have the same source tokens."""
    sources: list[list[int]] = [[] for _ in draft.target]
    for at, places in enumerate(draft.links):
        for place in places:
            sources[place].append(at)
    spans = ((own[0], own[-1] + 1) if own else (0, 0) for own in sources)
    return [Step(*span, len(list(run)), Origin.NETWORK) for span, run in groupby(spans)]


def with_drafts_marked(found: Hypotheses, searched: Sequence[int], queries: Sequence[Query]) -> Hypotheses:
    """Set the feature DRAFTED. Each list starts with so many hypotheses as were `searched` out.

    Markup is placed by a hypothesis's steps. Forced decoding leaves out words that the table lacks, and
    cannot tell placeholders apart. So where either matters, a draft gets its steps from its links.
    """
    steps = np.split(found.steps, found.step_offsets[1:-1])
    for number, query in enumerate(queries):
        drafts = {tuple(draft.target): draft for draft in reversed(query.drafts)}
        for rank, row in enumerate(range(*found.lists[number : number + 2]) if drafts else ()):
            if draft := drafts.get(tuple(found.text.tokens(row))):
                found.features[row, found.layout.starts[DRAFTED]] = 1
                places, is_forced = slot_places(query.piece, draft), rank >= searched[number]
                if places != sorted(places) or (
                    is_forced and (places[1:] or query.piece.source.parsed.pairs)
                ):
                    steps[row] = np.array(_steps(draft), found.steps.dtype)
    return replace(
        found, steps=np.concatenate(steps), step_offsets=offsets_of(np.array(list(map(len, steps))))
    )


def shortlist(found: Hypotheses, weights: Weights, size: int) -> Hypotheses:
    """The lists for the model to score, with the feature LETTERS.

    A repair stays only if it is among the `size` best of what is no draft.
    """
    starts, sentences = found.layout.starts, owners(found.lists)
    found.features[:, starts[LETTERS]] = list(map(len, found.text.lines()))
    if REPAIR[0] not in starts:
        return found
    is_repair = found.features[:, starts[REPAIR[0]]] != 0
    is_ranked = found.features[:, starts[DRAFTED]] == 0
    is_ranked[found.lists[:-1]] = True
    order = np.lexsort((-(found.scores(weights)), ~is_ranked, sentences))
    kept = np.flatnonzero(~is_repair | (np.argsort(order) - found.lists[sentences] < size))
    return found.take(kept, offsets_of(np.bincount(sentences[kept])))
