"""The fields of an answer to `/translate`. Each is a list, with an item for each text."""

import asyncio
from collections.abc import Sequence
from typing import Any

from phraseloom.server.fragments import Fragment
from phraseloom.server.languages import Served
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.segment import Segment
from phraseloom.translator import Translation

Answer = dict[str, list[Any]]


def verdict(translation: Translation) -> dict[str, Any]:
    """How far to trust a translation, and what the memory has like it."""
    matches = [
        {"source": one.pair.source, "target": one.pair.target, "context": one.pair.context,
         "match": int(100 * one.similarity), "corrected": one.corrected}
        for one in translation.matches
    ]  # fmt: skip
    facts = {name: getattr(translation, name) for name in ("origin", "match", "confidence", "flags")}
    return facts | {"matches": matches}


def _details(translation: Translation, pipeline: TextPipeline) -> dict[str, Any]:
    phrases = [
        {
            "source": pipeline.join(phrase.source.split(" "), "source"),
            "target": pipeline.join(phrase.target.split(" "), "target"),
            "origin": phrase.origin,
        }
        for phrase in translation.phrases
    ]
    return verdict(translation) | {"phrases": phrases}


async def for_text(served: Served, segments: Sequence[Segment], alternatives: int, details: bool) -> Answer:
    lists = await served.batcher.translate(segments, alternatives + 1, details)
    answer: Answer = {"translatedText": [best.text for best, *_ in lists]}
    if alternatives:
        answer["alternatives"] = [[one.text for one in others] for _, *others in lists]
    if details:
        answer["details"] = [_details(best, served.models.pipeline) for best, *_ in lists]
    return answer


async def for_html(served: Served, texts: Sequence[str], alternatives: int) -> Answer:
    """As in LibreTranslate, HTML has no alternatives."""
    fragments = await asyncio.to_thread(lambda: list(map(Fragment, texts)))
    lists = await served.batcher.translate([segment for one in fragments for segment in one.segments])
    translations = (best for best, *_ in lists)
    filled = await asyncio.to_thread(lambda: [one.filled(translations) for one in fragments])
    answer: Answer = {"translatedText": filled}
    if alternatives:
        answer["alternatives"] = [[] for _ in texts]
    return answer
