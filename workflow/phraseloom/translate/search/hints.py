"""Telling a pretrained model the user's words, by writing them into the source. It then inflects them."""

from collections.abc import Iterator, Sequence

from phraseloom.pretrained.plain import CLOSE_MATCH
from phraseloom.text.inflection import is_content_word
from phraseloom.text.languages import primary
from phraseloom.translate.models import Models
from phraseloom.translate.read.sources import Hint, Piece
from phraseloom.translate.read.tasks import Task
from phraseloom.translate.read.terms import missing_terms, terms_within, with_forms_in
from phraseloom.translate.search.options.learnt import LearntPhrases

LIKELY = 0.3  # the probability from which a correction's word is a hint


def _glossary_hints(piece: Piece, language: str) -> Iterator[Hint]:
    """An English plural passes on its `s`. Any other ending cannot be shown, so such a term stays."""
    for term in terms_within(piece.terms, piece.start, piece.end):
        *words, last = term.forms[0]
        if not term.inflected:
            yield Hint(term.start, term.end, term.forms[0])
        elif primary(language) == "en":
            is_plural = piece.tokens[term.end - 1].endswith("s") and not last.endswith("s")
            yield Hint(term.start, term.end, [*words, last + "s" * is_plural])


def _correction_hints(piece: Piece, learnt: LearntPhrases) -> Iterator[Hint]:
    """Only for words that the corpus lacks. For others, a correction's links mislead more than they teach."""
    pipeline, dictionary = learnt.models.pipeline, learnt.models.dictionary
    taken = {at - piece.start for term in piece.terms for at in range(term.start, term.end)}
    for at, word in enumerate(piece.tokens):
        if at not in taken and is_content_word(word, pipeline.source) and not dictionary([word]):
            likely = (one.target for one in learnt.taught((word,)) if (one.probability or 0) >= LIKELY)
            target = next(likely, ())
            if any(is_content_word(token, pipeline.target) for token in target):
                yield Hint(at, at + 1, target)


def _hinted(piece: Piece, models: Models, learnt: LearntPhrases | None) -> Piece:
    """A match that goes against the glossary is not shown. One that is shown says more than single words."""
    pipeline, match = models.pipeline, piece.match
    if (
        match
        and piece.terms
        and missing_terms(piece.terms, pipeline.encode(match.pair.target, "target"), pipeline)
    ):
        match = None
    hints = list(_glossary_hints(piece, pipeline.source))
    if learnt and not (match and match.corrected and match.similarity >= CLOSE_MATCH):
        hints += _correction_hints(piece, learnt)
    plain = (one for one in hints if "{" not in "".join([*piece.tokens[one.start : one.end], *one.tokens]))
    return piece._replace(match=match, hints=sorted(plain))


def add_hints(tasks: Sequence[Task], models: Models, learnt: LearntPhrases | None) -> None:
    """Give each piece its hints, and let each term take the forms that the model then writes."""
    assert models.pretrained
    for task in tasks:
        task.pieces = [_hinted(piece, models, learnt) for piece in task.pieces]
    if not any(task.terms for task in tasks):
        return
    drafts = iter(models.pretrained.drafts([models.pretrained.reading(p) for t in tasks for p in t.pieces]))
    for task in tasks:
        lines = [draft.tokens.split(" ") for _ in task.pieces for draft in next(drafts)]
        task.terms = [with_forms_in(lines, term, task.source.tokens, models.pipeline) for term in task.terms]
        task.pieces = [piece._replace(terms=task.terms) for piece in task.pieces]
