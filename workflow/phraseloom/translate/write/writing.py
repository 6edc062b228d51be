"""From a translation's tokens to its text: capitals, final punctuation, and the source's markup."""

from phraseloom.decode.batch import IN_TABLE, Origin
from phraseloom.decode.hypotheses import Hypothesis
from phraseloom.text.casing import SENTENCE_ENDS, capitalize, restore_case
from phraseloom.text.marks import JOIN, escape, is_word, text_of
from phraseloom.text.markup.restore import Placement, restore
from phraseloom.text.markup.style import Style, ending_at, ending_of
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.scripts import is_unspaced
from phraseloom.translate.read.sources import Source, counts_in

_NO_STYLE = Style()
_LINKS = frozenset({"￭,", "￭-￭", "￭-"})
_STOPS = SENTENCE_ENDS | {"", "￭:"}


def _opened(source: Source, found: Hypothesis, placement: Placement) -> list[int]:
    """The target tokens that open what the source's `openers` do."""
    quotes = {
        pair.start: span[0]
        for pair, span in zip(source.parsed.pairs, placement.pairs, strict=True)
        if pair.kind == "quote"
    }
    colons = [
        [at for at, token in enumerate(tokens, 1) if token.endswith(":")]
        for tokens in (source.tokens, found.tokens)
    ]
    places = (
        (dict(zip(*colons, strict=True)) if len(colons[0]) == len(colons[1]) else {})
        | placement.walls
        | quotes
    )
    return [places[at] for at in source.openers if places.get(at, len(found.tokens)) < len(found.tokens)]


def _without_stray_capitals(source: Source, found: Hypothesis, pipeline: TextPipeline) -> list[str]:
    """A phrase from a title or a quotation has capitals that a source in lower case does not call for."""
    tokens, caser = list(found.tokens), pipeline.truecasers[1]
    if pipeline.parses_markup and not caser.capitalizes_nouns:
        for step, first in found.spans():
            if step.origin in IN_TABLE and "".join(source.tokens[step.start : step.end]).islower():
                for at in range(first, first + step.length):
                    tokens[at] = caser.usual_form(tokens[at]) if tokens[at].istitle() else tokens[at]
    return tokens


def _recased(source: Source, found: Hypothesis, placement: Placement, pipeline: TextPipeline) -> list[str]:
    if not pipeline.truecasers:
        return list(found.tokens)
    tokens = restore_case(
        _without_stray_capitals(source, found, pipeline), source.parsed.tokens, pipeline.truecasers
    )
    for at in _opened(source, found, placement) if source.openers else ():
        if is_word(tokens[at]):
            tokens[at] = capitalize(tokens[at], pipeline.truecasers[1].language)
    for step, first in found.spans() if any(step.origin == Origin.GLOSSARY for step in found.steps) else ():
        term, typed = found.tokens[first : first + step.length], source.parsed.tokens[step.start : step.end]
        is_name = "".join(term).lower() == "".join(typed).lower() or not "".join(term).islower()
        if step.origin == Origin.GLOSSARY and is_name and (len(term) == 1 or not term[0].islower()):
            tokens[first : first + step.length] = term
    return tokens


def _end_as_usual(source: Source, tokens: list[str], placement: Placement, pipeline: TextPipeline) -> None:
    """Give `tokens` the final punctuation that the corpus has for the source's, if they have another."""
    usual = pipeline.style.endings.get(ending_of(source.tokens)) if pipeline.style else None
    if not usual or not tokens or ending_of(tokens) in usual:
        return
    at, size = ending_at(tokens), len(tokens)
    abbreviated = pipeline.truecasers and tokens[at - 1] in pipeline.truecasers[1].abbreviations
    if abbreviated or any(start >= at for start, _ in placement.pairs):
        return
    tokens[at:] = usual[0].split()
    inside = (
        len(source.tokens) if ending_of(source.tokens) else None
    )  # a pair that ends here holds the ending
    for number, (pair, (start, end)) in enumerate(zip(source.parsed.pairs, placement.pairs, strict=True)):
        placement.pairs[number] = start, len(tokens) if pair.end == inside and end >= at else min(end, at)
    placement.walls.update(
        {wall: len(tokens) if place == size else min(place, at) for wall, place in placement.walls.items()}
    )


def _seams(found: Hypothesis) -> set[int]:
    """What is left where two phrases meet: a word twice, half a quotation, or a loose comma or hyphen."""
    tokens, firsts = ["", *found.tokens, ""], {first for _, first in found.spans()}
    return {
        at
        for at, (before, token, after) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False))
        if (token in _LINKS and (before in ("", "￭,") or after in _STOPS))
        or (token.strip(JOIN) in ("'", "‘", "’", "‚") and "{x}" in (before.strip(JOIN), after.strip(JOIN)))
        or (token == "￭," and before in _STOPS and after.istitle())
        or (token == before and token.isalpha() and not is_unspaced(token) and (at in firsts or not firsts))
    }


def _hyphens_after_counts(source: Source, found: Hypothesis) -> set[int]:
    """A phrase that was the end of a compound must not make `5-Dateien` of `5 files`."""
    counts, firsts = {source.tokens[at] for at in counts_in(source.tokens)}, (at for _, at in found.spans())
    return {
        at for at in firsts if at and found.tokens[at : at + 1] == ["￭-￭"] and found.tokens[at - 1] in counts
    }


def write(
    source: Source, found: Hypothesis, placement: Placement, pipeline: TextPipeline, has_seams: bool = True
) -> str:
    """A pretrained model's own sentence has no seams to mend: its `vous vous` is meant."""
    mends = has_seams and pipeline.parses_markup
    seams = _seams(found) | _hyphens_after_counts(source, found) if mends else set()
    if seams and not _seams(Hypothesis(source.tokens, [])):
        seams -= {at for start, end in placement.pairs for at in (start, end - 1)}
        found = found._replace(tokens=["" if at in seams else token for at, token in enumerate(found.tokens)])
    tokens = _recased(source, found, placement, pipeline)
    _end_as_usual(source, tokens, placement, pipeline)
    joined = pipeline.join(tokens)
    if source.parsed.is_plain:
        return joined
    return restore(source.parsed, tokens, joined, placement, pipeline.style or _NO_STYLE)


def shown(tokens: list[str], slots: dict[int, int], source: Source) -> list[str]:
    """`tokens` with the spans that they stand for. `slots` gives the source token behind each stand-in."""
    tokens = list(tokens)
    for at, origin in slots.items():
        tokens[at] = tokens[at].replace(
            escape(text_of(tokens[at])), escape(" ".join(source.parsed.slots[origin].text.split()))
        )
    return tokens
