"""Why a training pair is dropped."""

from collections.abc import Sequence

from phraseloom.corpus.settings import CleanSettings
from phraseloom.text.marks import JOIN, SPACE, is_word
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.scripts import is_unspaced, width

_SLACK = 10  # letters added to both sides, so that "FAQ" may be "Foire aux questions"
_LONGEST_TOKEN = 200  # letters; real tokens are shorter on average, even in a line of addresses


def is_oversized(text: str, settings: CleanSettings) -> bool:
    """Whether `text` is too long to be worth tokenising."""
    return len(text) > _LONGEST_TOKEN * settings.max_tokens


def _too_long(tokens: Sequence[str], limit: int) -> bool:
    if len(tokens) <= limit:
        return False
    halves = sum(1 for token in tokens if is_unspaced(token) or token in (JOIN, SPACE))
    return len(tokens) - halves / 2 > limit


def fault(
    source: str,
    target: str,
    source_tokens: Sequence[str],
    target_tokens: Sequence[str],
    settings: CleanSettings,
) -> str | None:
    """The reason to drop a normalised pair, or None to keep it."""
    if not (source_tokens and target_tokens and source.strip() and target.strip()):
        return "empty"
    if _too_long(source_tokens, settings.max_tokens) or _too_long(target_tokens, settings.max_tokens):
        return "too long"
    if source == target and sum(map(is_word, source_tokens)) > settings.max_copied_words:
        return "untranslated"
    shorter, longer = sorted((width(source), width(target)))
    if longer + _SLACK > settings.max_ratio * (shorter + _SLACK):
        return "length ratio"
    return None


def judged(
    source: str, target: str, pipeline: TextPipeline, settings: CleanSettings, form: str = ""
) -> Sequence[str]:
    """The reason to drop a pair, or "", and the tokens of its two sides."""
    if is_oversized(source, settings) or is_oversized(target, settings):
        return "too long", "", ""
    source_tokens, target_tokens = pipeline.tokenize_pair(source, target, form)
    if reason := fault(source, target, source_tokens, target_tokens, settings):
        return reason, "", ""
    return "", " ".join(source_tokens), " ".join(target_tokens)
