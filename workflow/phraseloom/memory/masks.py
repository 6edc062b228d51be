"""Texts in which Weblate has put a mask, such as `[X7X]`, in the place of each placeholder and tag."""

import re
from collections import defaultdict, deque
from functools import cache
from itertools import accumulate

import regex

from phraseloom.corpus.folder import Written
from phraseloom.text.markup.compare import markup_difference
from phraseloom.text.markup.patterns import KINDS, MASK

split_masks = re.compile(f"({MASK})").split  # the words and the masks by turns, with words at both ends
_MASKED_KINDS = "named", "positional", "variable", "tag", "sign", "ordered", "code", "link_open", "link_close"


@cache
def _patterns() -> list[regex.Pattern[str]]:
    return [regex.compile(one, regex.V1) for one in (*(KINDS[kind] for kind in _MASKED_KINDS), "%%")]


def hidden_spans(parts: list[str], raw: str) -> list[str] | None:
    """The markup behind each mask, if `parts`, from `split_masks`, are a masked form of `raw`."""
    if not (raw.startswith(parts[0]) and raw.endswith(parts[-1])):
        return None
    spans, at = [], len(parts[0])
    for words in parts[2::2]:
        found = (pattern.match(raw, at) for pattern in _patterns())
        span = next((one[0] for one in found if one and raw.startswith(words, one.end())), None)
        if span is None:
            return None
        spans.append(span)
        at += len(span) + len(words)
    return spans if at == len(raw) else None


def has_same_offsets(parts: list[str], spans: list[str]) -> bool:
    """A mask's number is where its span starts. That tells apart sources whose placeholders differ."""
    starts = accumulate(len(span) + len(words) for span, words in zip(["", *spans], parts[::2], strict=True))
    return all(mask == f"[X{start}X]" for mask, start in zip(parts[1::2], starts, strict=False))


def masked_pair(pair: Written, masks: list[str], spans: list[str]) -> Written | None:
    """`pair` with each of the `masks` for its span; None if the target does not have just those spans."""
    pattern = re.compile("|".join(map(re.escape, sorted(set(spans), key=len, reverse=True))))

    def masked(text: str) -> str:
        waiting: dict[str, deque[str]] = defaultdict(deque)
        for span, mask in zip(spans, masks, strict=True):
            waiting[span].append(mask)

        def next_mask(found: re.Match[str]) -> str:
            own = waiting[found[0]]
            return own.popleft() if len(own) > 1 else own[0]

        return pattern.sub(next_mask, text)

    source, target = masked(pair.source), masked(pair.target)
    return None if markup_difference(source, target) else pair._replace(source=source, target=target)
