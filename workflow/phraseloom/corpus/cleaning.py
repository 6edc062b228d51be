"""From a file's units to normalised training pairs, and why a pair is dropped."""

from collections.abc import Iterator, Sequence

from phraseloom.corpus.folder import Written
from phraseloom.corpus.settings import CleanSettings
from phraseloom.formats.base import Unit
from phraseloom.text.marks import JOIN, SPACE, is_word
from phraseloom.text.markup import icu
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.scripts import is_unspaced, width

_SLACK = 10  # letters added to both sides, so that "FAQ" may be "Foire aux questions"
_LONGEST_TOKEN = 200  # letters; real tokens are shorter on average, even in a line of addresses


def written_pairs(unit: Unit) -> list[Written]:
    """A pair for each reference."""
    source = unit.source.lstrip("\ufeff")
    return [Written(source, target.lstrip("\ufeff"), unit.context, unit.form) for target in unit.targets]


def normalized(text: str, pipeline: TextPipeline) -> str:
    return pipeline.normalize(text.lstrip("\ufeff"))


def normalized_pairs(pair: Written, pipeline: TextPipeline) -> Iterator[Written]:
    """`pair` itself, or a pair for each branch if it is an ICU message."""
    whole = pair.segment
    branches = icu.branch_pairs(whole._replace(form=""), pair.target) if pipeline.parses_markup else []
    for (source, context, form), target in branches or [(whole, pair.target)]:
        yield Written(normalized(source, pipeline), normalized(target, pipeline), context, form)


def _too_long(tokens: Sequence[str], limit: int) -> bool:
    if len(tokens) <= limit:
        return False
    halves = sum(1 for token in tokens if is_unspaced(token) or token in (JOIN, SPACE))
    return len(tokens) - halves / 2 > limit


def judged(pair: Written, pipeline: TextPipeline, settings: CleanSettings) -> Sequence[str]:
    """The reason to drop a normalised pair, or "" to keep it, and then the tokens of its two sides."""
    source, target = pair.source, pair.target
    if max(len(source), len(target)) > _LONGEST_TOKEN * settings.max_tokens:  # not worth tokenising
        return "too long", "", ""
    source_tokens, target_tokens = pipeline.tokenize_pair(source, target, pair.form)
    if not (source_tokens and target_tokens and source.strip() and target.strip()):
        return "empty", "", ""
    if _too_long(source_tokens, settings.max_tokens) or _too_long(target_tokens, settings.max_tokens):
        return "too long", "", ""
    if source == target and sum(map(is_word, source_tokens)) > settings.max_copied_words:
        return "untranslated", "", ""
    shorter, longer = sorted((width(source), width(target)))
    if longer + _SLACK > settings.max_ratio * (shorter + _SLACK):
        return "length ratio", "", ""
    return "", " ".join(source_tokens), " ".join(target_tokens)
